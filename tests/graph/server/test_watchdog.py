"""The idle timeout. A sleeping process replaces Java, since only the process's lifetime matters here."""

import subprocess
import sys
import time
from datetime import datetime

import psutil
import pytest

from dimbound.graph.server import java
from dimbound.graph.server.manager import ServerManager
from dimbound.runtime.processes import is_alive
from tests.support import run_cli, run_cli_json, wait_until

pytestmark = pytest.mark.slow


def launch_fake_java(directory, class_path, arguments, process_tag, log_path):
    log_path.write_text(" Started.")
    return subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)", process_tag])


def count_watchdogs(manager):
    command_lines = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
    return sum("-m" in arguments and str(manager.directory.path) in arguments for arguments in command_lines)


def wait_for_exit(process):
    wait_until(lambda: not is_alive(process), 10)


@pytest.fixture
def manager(server_manager, monkeypatch):
    """A manager with an idle timeout of 0. In this test, every manager launches a fake server."""
    monkeypatch.setattr(java, "launch_java", launch_fake_java)
    yield server_manager
    server_manager.request_shutdown()
    wait_until(lambda: count_watchdogs(server_manager) == 0, 10)


def test_watchdog_counts_idle_timeout_from_release_of_lease(manager):
    client = ServerManager(idle_seconds=1)
    process = client.wait_until_started()
    time.sleep(2)
    client.release_lease()
    release_time = time.monotonic()
    assert is_alive(process)
    assert count_watchdogs(manager) == 1
    wait_for_exit(process)
    assert time.monotonic() - release_time > 0.9


def test_watchdog_stops_server_after_client_is_killed(manager, monkeypatch):
    monkeypatch.setenv("DIMBOUND_IDLE_SECONDS", "1")
    process = manager.wait_until_started()
    script = "import dimbound; store = dimbound.Store(); store.prepare(); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as client:
        client.stdout.readline()
        manager.release_lease()
        assert is_alive(process)
        client.kill()
    wait_for_exit(process)


def test_watchdog_stops_persistent_server_only_when_directory_is_removed(manager):
    process = manager.wait_until_started()
    manager.disable_idle_shutdown()
    manager.release_lease()
    time.sleep(1)
    assert is_alive(process)
    manager.directory.path.rename(manager.directory.path.with_name("moved"))
    wait_for_exit(process)


def test_db_status_reports_idle_timeout(manager):
    client = ServerManager(idle_seconds=100)
    client.wait_until_started()
    assert "idle for 100 s" in run_cli("db", "status").stdout
    client.release_lease()
    server_status = run_cli_json("db", "status")
    assert not server_status["in_use"]
    assert 60 < datetime.fromisoformat(server_status["stops_at"]).timestamp() - time.time() <= 100


def test_db_stop_does_not_wait_for_idle_timeout(manager):
    client = ServerManager(idle_seconds=100)
    client.wait_until_started()
    client.release_lease()
    assert not run_cli_json("db", "stop")["running"]


def test_request_shutdown_takes_effect_when_last_lease_is_released(manager):
    client = ServerManager(idle_seconds=100)
    process = client.wait_until_started()
    manager.request_shutdown()
    assert is_alive(process)
    client.release_lease()
    assert not is_alive(process)
