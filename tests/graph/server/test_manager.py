"""Launching, sharing and stopping the private server."""

import logging
import shutil
import signal
import socket
import stat
import threading
from pathlib import Path

import psutil
import pytest

import dimbound
from dimbound.graph.server.manager import ServerManager
from tests.support import TOY_CORPUS, run_cli, run_cli_json, run_cypher, start_cli, wait_until, write_corpus
from tests.support.graphs import LARGE_CORPUS, assert_graphs_consistent, is_storing_edges

OUTBOUND_TRAFFIC_SETTINGS = [
    "client.allow_telemetry",
    "dbms.fleet_manager.enabled",
    "dbms.usage_report.enabled",
    "server.fleet_discovery.enabled",
]
ENDLESS_QUERY = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"


def assert_listens_only_on_loopback(process):
    listening_addresses = [
        connection.laddr.ip.removeprefix("::ffff:")
        for connection in process.net_connections()
        if connection.status == "LISTEN"
    ]
    assert listening_addresses == ["127.0.0.1"]
    assert not process.net_connections("udp")


def assert_password_is_private(directory, process, server_status):
    password = directory.read_password()
    assert stat.S_IMODE(directory.password_file.stat().st_mode) == 0o600
    for exposed_data in (server_status, process.cmdline(), process.environ(), run_cli("db", "status").stdout):
        assert password not in str(exposed_data)
    files = [path for path in directory.path.rglob("*") if path.is_file() and path.stat().st_size < 10**7]
    assert [path for path in files if password.encode() in path.read_bytes()] == [directory.password_file]


def assert_external_access_is_disabled(store, local_file):
    values = run_cypher(store, "SHOW SETTINGS $names YIELD value", names=OUTBOUND_TRAFFIC_SETTINGS)
    assert values == [("false",)] * len(OUTBOUND_TRAFFIC_SETTINGS)
    with pytest.raises(dimbound.StoreError, match="allow_csv_import_from_file_urls"):
        dimbound.query(f"LOAD CSV FROM '{local_file.as_uri()}' AS row RETURN row", store=store, write=True)


def test_private_server_lifecycle(server_manager, tmp_path):
    """One scenario with several stages, because every start of Neo4j takes seconds."""
    directory, toy_corpus = server_manager.directory, write_corpus(tmp_path / "toy.txt", TOY_CORPUS)
    assert not run_cli_json("db", "status")["running"]

    # Ctrl-C during the first start leaves no process, and no files that break the next start.
    bound_process = start_cli("bound", toy_corpus, "--min-count", 1)
    wait_until(server_manager.find_process)
    bound_process.send_signal(signal.SIGINT)
    assert bound_process.wait(60) == 130
    assert server_manager.find_process() is None

    # A command launches the server even if its port is in use, and ignores another server's variables.
    with socket.socket() as blocking_socket, pytest.MonkeyPatch.context() as patch:
        blocking_socket.bind(("127.0.0.1", directory.port))
        patch.setenv("NEO4J_URI", directory.uri)
        patch.setenv("NEO4J_PASSWORD", "for-another-server")
        run_cli("load", toy_corpus, "--name", "a", "--min-count", 1)
    assert server_manager.find_process() is None

    # After `db start`, the server outlives a command.
    server_status = run_cli_json("db", "start")
    server_process = psutil.Process(server_status["pid"])
    expected_bound = run_cli_json("bound", "--graph", "a")
    assert server_manager.find_process() == server_process
    assert_listens_only_on_loopback(server_process)
    assert_password_is_private(directory, server_process, server_status)
    with dimbound.Store() as store:
        assert_external_access_is_disabled(store, toy_corpus)

        # `db stop` waits for the open store.
        assert run_cli_json("db", "stop")["running"]

        # Killing the server makes the running load fail cleanly.
        load_process = start_cli(
            "load", write_corpus(tmp_path / "large.txt", LARGE_CORPUS), "--name", "a", "--min-count", 2
        )
        wait_until(lambda: is_storing_edges(store))
        server_process.kill()
        stderr = load_process.communicate(timeout=60)[1]
        assert load_process.returncode == 1
        assert "Lost the connection" in stderr
        assert "Traceback" not in stderr

    # The earlier graph is intact, and the stale lease of a killed client does not keep the server running.
    query_process = start_cli("query", ENDLESS_QUERY)
    wait_until(lambda: server_manager.find_process() and any(directory.lease_directory.iterdir()))
    with dimbound.Store() as store:
        assert dimbound.bound(graph="a", store=store).to_dict() == expected_bound
        assert_graphs_consistent(store)
        query_process.kill()
        query_process.communicate()
    assert server_manager.find_process() is None


def test_private_server_opens_files_of_neo4j_5_26(server_manager):
    """Commit 1be49bb loaded TOY as `old`. A note and its index were added, and the server was killed."""
    archive_path = Path(__file__).parents[2] / "support" / "neo4j-5.26.tar.xz"
    shutil.unpack_archive(archive_path, server_manager.directory.path, filter="data")
    find_annotated_word = """
        CALL db.index.fulltext.queryNodes('notes', 'own') YIELD node
        MATCH (node)-->(word) RETURN word.text
    """
    with dimbound.Store() as store:
        assert dimbound.bound(graph="old", store=store).words == dimbound.bound(TOY_CORPUS, 1).words
        assert run_cypher(store, find_annotated_word) == [("cats",)]
        dimbound.load(TOY_CORPUS, "new", store=store, min_count=1)
        assert_graphs_consistent(store)


@pytest.mark.slow
def test_db_start_reports_log_and_remedy_if_java_fails(server_manager, monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:NoSuchOption")
    stderr = run_cli("db", "start", exit_code=1).stderr
    assert str(server_manager.directory.console_log) in stderr
    assert f"move {server_manager.directory.path} " in stderr
    assert "NoSuchOption" in server_manager.directory.console_log.read_text()


@pytest.mark.parametrize("value", ["5m", "-1", "inf"])
def test_store_rejects_invalid_idle_timeout(monkeypatch, value):
    monkeypatch.setenv("DIMBOUND_IDLE_SECONDS", value)
    with pytest.raises(dimbound.UsageError, match="DIMBOUND_IDLE_SECONDS"):
        dimbound.Store()


@pytest.mark.parametrize("stale_directory", ["compacting/from/users", "compacting/from/data"])
def test_lock_does_not_report_compaction_that_has_ended(tmp_path, caplog, stale_directory):
    """An exiting watchdog recreates the first directory, and a killed compaction leaves the second."""
    caplog.set_level(logging.DEBUG, "dimbound")
    (tmp_path / stale_directory).mkdir(parents=True)
    with ServerManager(tmp_path).lock():
        assert "db compact" not in caplog.text


def test_lock_reports_running_compaction(tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "dimbound")
    (tmp_path / "compacting" / "from" / "data").mkdir(parents=True)
    waiting_client = threading.Thread(target=ServerManager(tmp_path).is_in_use)
    with ServerManager(tmp_path).lock():
        waiting_client.start()
        wait_until(lambda: "db compact" in caplog.text, 10)
    waiting_client.join()
