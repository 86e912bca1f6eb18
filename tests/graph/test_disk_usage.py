"""The check for free disk space before a write."""

import pytest

import dimbound
from dimbound.errors import NotStoredError
from dimbound.graph.disk_usage import check_free_space, estimate_disk_usage
from dimbound.graph.server.directory import RESERVED_BYTES, ServerDirectory
from dimbound.graph.server.local import LocalServer
from dimbound.graph.server.manager import ServerManager


@pytest.fixture
def local_store(tmp_path, monkeypatch):
    """A store on a private server that has never started, and has 100 MB to spare."""
    monkeypatch.setattr(ServerDirectory, "get_free_bytes", lambda _: RESERVED_BYTES + 10**8)
    return dimbound.Store.from_server(LocalServer(ServerManager(tmp_path / "missing" / "server")))


def test_check_free_space_accepts_write_that_fits(local_store):
    check_free_space(local_store, estimate_disk_usage(word_count=2_000, cell_count=50_000, edge_count=50_000))


def test_check_free_space_rejects_write_that_would_fill_disk(local_store):
    required_bytes = estimate_disk_usage(word_count=15_000, cell_count=700_000, edge_count=900_000)
    with pytest.raises(NotStoredError, match=r"missing.server\b.* 132 MB"):
        check_free_space(local_store, required_bytes)


def test_check_free_space_accepts_any_write_to_remote_server():
    check_free_space(dimbound.Store("bolt://127.0.0.1"), 10**15)
