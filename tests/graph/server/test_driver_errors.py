"""Errors for remote servers that dimbound cannot use. Small listeners on loopback simulate the servers."""

import socketserver
import struct
import threading
from contextlib import contextmanager, suppress

import pytest

import dimbound
from tests.support import create_self_signed_context

BOLT_HANDSHAKE_BYTES = 20


@contextmanager
def serve_tcp(handle_client):
    """Yield the address of a server on loopback that calls `handle_client` with each client's socket."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                handle_client(self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


@pytest.fixture(scope="module")
def tls_address(tmp_path_factory):
    """The address of a TLS server with a self-signed certificate."""
    context = create_self_signed_context(tmp_path_factory.mktemp("certificate"))
    with serve_tcp(lambda client: context.wrap_socket(client, server_side=True).close()) as address:
        yield address


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
@pytest.mark.parametrize("bolt_version", [(5, 1), (4, 4), (0, 0)], ids=["5.6", "4.4", "no common version"])
def test_prepare_reports_minimum_version_for_old_server(scheme, bolt_version):
    major, minor = bolt_version

    def send_bolt_version(client):
        client.recv(BOLT_HANDSHAKE_BYTES)
        client.sendall(struct.pack("4B", 0, 0, minor, major))
        client.recv(1000)

    with serve_tcp(send_bolt_version) as address, pytest.raises(dimbound.StoreError, match=r"5\.7 or later"):
        dimbound.Store(f"{scheme}://{address}").prepare()


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_prepare_reports_self_signed_certificate(tls_address, scheme):
    with pytest.raises(dimbound.StoreError, match=rf"self.signed certificate.*{scheme}\+ssc://"):
        dimbound.Store(f"{scheme}+s://{tls_address}").prepare()


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_prepare_suggests_encrypted_scheme_for_tls_server(tls_address, scheme):
    with pytest.raises(dimbound.StoreError, match=rf"encrypted.*{scheme}\+s://"):
        dimbound.Store(f"{scheme}://{tls_address}").prepare()
