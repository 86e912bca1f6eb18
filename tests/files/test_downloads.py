"""Downloads, against a mock HTTP server on the loopback interface."""

import base64
import hashlib
import http.server
import ssl
import threading
import time
from concurrent.futures import CancelledError
from contextlib import contextmanager

import pytest
import truststore

import dimbound
from dimbound.files import http_client
from dimbound.files.downloads import RemoteFile, download_missing_files
from dimbound.runtime.threads import call_in_daemon_thread, open_thread_pool
from tests.support import create_self_signed_context

CONTENT = b"content" * 100
OK = (200, {}, CONTENT)


@contextmanager
def serve_responses(*responses, tls_context=None):
    """Serve each (status, headers, body) of `responses`, repeating the last. Yield (URL, request log)."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = responses[min(len(requests), len(responses) - 1)]
            requests.append((self.path, self.headers, time.monotonic()))
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls_context:
            server.socket = tls_context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls_context else 'http'}://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


@pytest.fixture
def download(tmp_path, monkeypatch):
    """A function that downloads CONTENT from a URL, and returns the reason for a failure."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(http_client, "RETRY", http_client.RETRY.new(backoff_factor=0))
    file = RemoteFile("a.jar", hashlib.sha256(CONTENT).hexdigest(), tmp_path / "cache" / "a.jar")

    def download_from(url):
        failure = download_missing_files([file], url, file.path.parent, "a test file")
        assert file.path.exists() == (failure is None)
        return failure

    return download_from


def test_download_sends_user_agent_across_redirect(download):
    with serve_responses((302, {"Location": "/b.jar"}, b""), OK) as (url, requests):
        assert download(url) is None
    assert [headers["User-Agent"] for _, headers, _ in requests] == [f"dimbound/{dimbound.__version__}"] * 2


def test_download_honours_retry_after(download):
    with serve_responses((429, {"Retry-After": 1}, b""), OK) as (url, requests):
        assert download(url) is None
    assert requests[1][2] - requests[0][2] >= 1


@pytest.mark.parametrize("failure", [(502, {}, b""), (200, {"Content-Length": len(CONTENT)}, CONTENT[:9])])
def test_download_retries_transient_failure(download, failure):
    with serve_responses(failure, failure, OK) as (url, _):
        assert download(url) is None


@pytest.mark.parametrize(("status", "request_count"), [(404, 1), (403, 1), (503, 5)])
def test_download_reports_status_of_persistent_failure(download, status, request_count):
    with serve_responses((status, {}, b"")) as (url, requests):
        assert f"HTTP {status}" in download(url)
    assert len(requests) == request_count


def test_download_reports_refused_connection(download):
    with serve_responses(OK) as (url, _):
        pass
    assert download(url).endswith("Connection refused")


def test_download_uses_proxy_of_environment(download, monkeypatch):
    with serve_responses(OK) as (proxy_url, requests), serve_responses((404, {}, b"")) as (url, _):
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("http_proxy", proxy_url.replace("//", "//user:p%40ss@"))
        assert download(url) is None
    ((path, headers, _),) = requests
    assert path == f"{url}/a.jar"
    assert headers["Proxy-Authorization"] == f"Basic {base64.b64encode(b'user:p@ss').decode()}"


def test_download_reads_file_url(download, tmp_path):
    (tmp_path / "a.jar").write_bytes(CONTENT)
    assert download(tmp_path.as_uri()) is None


def test_download_trusts_only_system_certificates(download, tmp_path, monkeypatch):
    context = create_self_signed_context(tmp_path)
    with serve_responses(OK, tls_context=context) as (url, _):
        assert "certificate" in download(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))  # the system's store, on Linux
        assert download(url) is None


def test_use_system_certificates_restores_ssl_module():
    original = ssl.SSLContext
    with http_client.use_system_certificates():
        assert isinstance(ssl.create_default_context(), truststore.SSLContext)
    assert ssl.SSLContext is original


def test_call_in_daemon_thread_is_abandoned_on_cancellation():
    started, released = threading.Event(), threading.Event()
    with open_thread_pool(1) as pool:
        future = pool.submit(call_in_daemon_thread, lambda: (started.set(), released.wait(60)))
        started.wait()
    assert isinstance(future.exception(), CancelledError)
    released.set()
