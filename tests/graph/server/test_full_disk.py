"""The private server on a small tmpfs that fills up.

Each test is one scenario with several stages, because every start of Neo4j takes seconds.
"""

import os
import re
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

import dimbound
from dimbound.errors import NotStoredError
from dimbound.graph.server.directory import RESERVED_BYTES
from tests.support import TOY_CORPUS, run_cli, run_cypher, skip_or_fail, start_cli, wait_until, write_corpus
from tests.support.graphs import LARGE_CORPUS, assert_graphs_consistent, is_storing_edges

LOG_HEADER_BYTES = 128

pytestmark = pytest.mark.slow


@pytest.fixture
def manager(server_manager):
    """The manager of a private server whose directory is a 700 MB tmpfs."""
    mount_point = server_manager.directory.path
    mount_point.mkdir()
    with suppress(FileNotFoundError):
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=700m", "tmpfs", mount_point], capture_output=True)
    if not mount_point.is_mount():
        skip_or_fail("a tmpfs cannot be mounted here")
    yield server_manager
    subprocess.run(["umount", "--lazy", mount_point], check=True)


def fill_disk(directory, remaining_bytes=0):
    """Allocate all but `remaining_bytes` of the disk of `directory`, as another program would."""
    with (directory.path / "filler").open("ab") as file:
        while (excess_bytes := directory.get_free_bytes() - remaining_bytes) > 0:
            # An allocation fails if the server wrote meanwhile, and is then undone, so use small ones.
            with suppress(OSError):
                os.posix_fallocate(file.fileno(), os.fstat(file.fileno()).st_size, min(excess_bytes, 10**6))


def delete_filler(directory):
    (directory.path / "filler").unlink()


def find_last_log(directory, prefix="neostore.transaction.db"):
    log_paths = (directory.data_directory / "transactions" / "neo4j").glob(f"{prefix}.*")
    return max(log_paths, key=lambda path: int(path.suffix[1:]))


def append_incomplete_entries(directory):
    """Append part of an entry to both the transaction log and the checkpoint log in `directory`."""
    with find_last_log(directory).open("ab") as transaction_log:
        transaction_log.write(b"\xd0 half of an entry" * 10)
    checkpoint_log = find_last_log(directory, "checkpoint")
    content = checkpoint_log.read_bytes()
    checkpoint_log.write_bytes(content + content[LOG_HEADER_BYTES : LOG_HEADER_BYTES + 100])


@contextmanager
def suspend_watchdog(manager):
    with manager.lock():  # so that the watchdog is not suspended while it holds the lock
        watchdog = next(
            child
            for child in psutil.Process().children()
            if child.status() != psutil.STATUS_ZOMBIE and str(manager.directory.path) in child.cmdline()
        )
        watchdog.suspend()
    try:
        yield
    finally:
        watchdog.resume()


def test_load_on_full_disk_loses_no_earlier_graph(manager, tmp_path, caplog):
    directory, large_corpus = manager.directory, write_corpus(tmp_path / "large.txt", LARGE_CORPUS)
    with dimbound.Store() as store:
        for name in ("a", "b"):
            dimbound.load(TOY_CORPUS, name, store=store, min_count=1)
        expected_bound = dimbound.bound(graph="a", store=store)
        # Corrupt graph b, so that the integrity check after recovery has something to report.
        run_cypher(store, "MATCH (word:Word {graph: 'b', text: 'cats'}) DETACH DELETE word")

        # A load that would fill the disk is rejected.
        fill_disk(directory, remaining_bytes=RESERVED_BYTES + 10**7)
        with pytest.raises(NotStoredError, match=r"Nothing was stored.*MB free"):
            dimbound.load(LARGE_CORPUS, "a", store=store, min_count=2, near_words=0)
        delete_filler(directory)

        # A load fails if the disk fills while it is writing.
        load_process = start_cli("load", large_corpus, "--name", "a", "--min-count", 2, "--near-words", 0)
        wait_until(lambda: load_process.poll() is not None or is_storing_edges(store))
        fill_disk(directory)
        stderr = load_process.communicate(timeout=60)[1]
        assert load_process.returncode == 1, stderr
        assert re.search(f"{re.escape(str(directory.path))} (is|was) full", stderr), stderr

        # While the disk is full, commands fail without launching the server.
        wait_until(lambda: manager.find_process() is None)
        fill_disk(directory)  # the server's exit freed some space
        start_time = time.monotonic()
        assert f"disk of {directory.path}" in run_cli("db", "drop", "a", exit_code=1).stderr
        assert time.monotonic() - start_time < 60
        assert manager.find_process() is None
        with pytest.raises(dimbound.StoreError, match="is full"):
            dimbound.graphs(store)

        # Once space is available, the same store recovers.
        delete_filler(directory)
        assert dimbound.bound(graph="a", store=store) == expected_bound

        # Force the worst case, in which both logs are torn. Stop the server cleanly first. Otherwise the
        # appended bytes could continue an entry that is already incomplete, which a full disk never causes.
        store.disconnect()
        with manager.lock():
            manager.stop_server()
        caplog.clear()
        append_incomplete_entries(directory)
        assert dimbound.bound(graph="a", store=store) == expected_bound
        assert "SIMILAR edges: a." in caplog.text
        assert re.search(r"corrupt.*: b\.", caplog.text)
        dimbound.drop("b", store)
        assert_graphs_consistent(store)


def test_store_recovers_from_temporarily_full_disk(manager):
    directory = manager.directory

    # With the watchdog suspended, Neo4j itself encounters the full disk.
    with dimbound.Store() as store:
        dimbound.load(TOY_CORPUS, "a", store=store, min_count=1)
        with (
            suspend_watchdog(manager),
            pytest.raises(dimbound.StoreError, match=r"disk of .* full"),
            store.session() as session,
        ):
            transaction = session.begin_transaction()
            transaction.run("CREATE (:Uncommitted {numbers: range(1, 3000000)})").consume()
            fill_disk(directory, remaining_bytes=3 * 10**6)  # a checkpoint may use some of this first
            try:
                transaction.commit()
            finally:
                delete_filler(directory)
    torn_log = find_last_log(directory).read_bytes()

    with dimbound.Store() as store:
        # The next launch removes the repeated write, and only the failed transaction is lost.
        directory.prepare_launch()
        repaired_log = find_last_log(directory).read_bytes()
        removed_suffix = torn_log.removeprefix(repaired_log)
        assert removed_suffix
        assert repaired_log.endswith(removed_suffix)
        assert dimbound.bound(graph="a", store=store).clique_size == 4
        assert run_cypher(store, "MATCH (node:Uncommitted) RETURN count(node)") == [(0,)]
        assert_graphs_consistent(store)

        # Now the watchdog detects the full disk, and the space is freed before the next statement.
        fill_disk(directory)
        wait_until(lambda: manager.find_process() is None)
        delete_filler(directory)
        with pytest.raises(dimbound.StoreError, match=r"disk of .* was full"):
            run_cypher(store, "RETURN 1")
    directory.prepare_launch()
    assert directory.describe_disk_problem() is None
