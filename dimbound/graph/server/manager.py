"""Launching and stopping the private Neo4j server, which all of a user's dimbound processes share.

Each client of the server holds a lease, which is a lock file in `users/`. When no lease has been held for the
idle timeout, the watchdog stops the server, unless `db start` made it persistent. Nothing becomes stale: the
operating system releases a lock when its process dies, and the server is found in the process list.
"""

import errno
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from dimbound.errors import NotStoredError, StoreError, UsageError
from dimbound.graph.server import cds_archive, jars, java
from dimbound.graph.server.directory import ServerDirectory
from dimbound.graph.server.errors import IN_MEMORY_HINT, ServerFailureError
from dimbound.graph.server.state import ServerState
from dimbound.runtime.processes import DETACHED_POPEN_OPTIONS, is_alive
from dimbound.runtime.progress import log_progress
from dimbound.runtime.system import get_data_directory

DEFAULT_IDLE_SECONDS = 300
START_TIMEOUT_SECONDS = 300
STOP_TIMEOUT_SECONDS = 30  # the server is then killed, which loses no committed transaction
MAX_LAUNCH_ATTEMPTS = 3

# Named rather than imported, because the watchdog imports this module.
WATCHDOG_MODULE = "dimbound.graph.server.watchdog"


class ServerManager:
    """One client's handle on the private server's process. It holds at most one lease.

    Args:
        path: The server's directory. None selects `neo4j` in dimbound's data directory.
        idle_seconds: The idle timeout. None selects DIMBOUND_IDLE_SECONDS, or else DEFAULT_IDLE_SECONDS.
    """

    def __init__(self, path: Path | None = None, idle_seconds: int | None = None) -> None:
        self.directory = ServerDirectory(path or get_data_directory() / "neo4j")
        self._idle_seconds = _read_idle_seconds() if idle_seconds is None else idle_seconds
        self._process_tag = f"-Ddimbound.server={self.directory.path}"
        self._server_lock = FileLock(self.directory.server_lock_file)
        self._lease: FileLock | None = None
        self._child_processes: list[subprocess.Popen[bytes]] = []

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Hold the reentrant server lock, so that no other client changes a lease or the server's process."""
        try:
            self.directory.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.directory.lease_directory.mkdir(exist_ok=True)
            if self._is_blocked_by_compaction():
                log_progress("Waiting for `dimbound db compact` to finish")
            with self._server_lock:
                yield
        except OSError as error:
            error_type = NotStoredError if error.errno in (errno.ENOSPC, errno.EDQUOT) else StoreError
            raise error_type(
                f"Cannot run Neo4j on the disk of {self.directory.path}: {error.strerror or error}. "
                "Set DIMBOUND_HOME to a writable directory. ",
                IN_MEMORY_HINT,
            ) from None

    def _is_blocked_by_compaction(self) -> bool:
        return (
            not self._server_lock.is_locked
            and ServerState.COMPACTING in self.directory.get_state()
            and _is_locked(self.directory.server_lock_file)
        )

    # Leases

    def acquire_lease(self) -> psutil.Process:
        """Acquire a lease, launch the server and watchdog if necessary, and return the server's process.

        The server may not accept connections yet. See `wait_until_started`.
        """
        with self.lock():
            if self._lease is None:
                lease_file = self.directory.lease_directory / secrets.token_hex(8)
                self._lease = FileLock(lease_file, thread_local=False)
                self._lease.acquire()
                self.directory.start_idle_timer(self._idle_seconds)
            process = self.find_process() or self._launch_server()
            if not _is_locked(self.directory.watchdog_lock_file):
                self._launch_watchdog()
            return process

    def release_lease(self) -> None:
        """Release the lease, if there is one, and stop the server if no idle timeout remains."""
        if self._lease is None or not self.directory.path.is_dir():
            return
        with self.lock():
            self._lease.release()
            self._lease = None
            self.directory.reset_idle_timer()
            self.stop_if_idle()

    def is_in_use(self) -> bool:
        """Return whether another client holds a lease."""
        with self.lock():
            return self.has_other_leases()

    def has_other_leases(self) -> bool:
        """Return whether another client holds a lease, and delete stale ones. Requires the server lock."""
        for lease_file in self.directory.lease_directory.iterdir():
            if self._lease and lease_file == Path(self._lease.lock_file):
                continue
            if _is_locked(lease_file):
                return True
            lease_file.unlink(missing_ok=True)
        return False

    # Startup

    def find_process(self) -> psutil.Process | None:
        """Return the server's Java process, or None if it is not running."""
        for process in psutil.process_iter(["cmdline"]):
            if self._process_tag in (process.info["cmdline"] or ()):
                return process
        return None

    def wait_until_started(self) -> psutil.Process:
        """Acquire a lease, wait until the server accepts connections, and return its process."""
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        for _ in range(MAX_LAUNCH_ATTEMPTS):
            process = self.acquire_lease()
            while is_alive(process) and not self.directory.has_started():
                if time.monotonic() > deadline:
                    raise self.create_startup_error(f"it did not start within {START_TIMEOUT_SECONDS} s")
                log_progress("Starting Neo4j")
                time.sleep(0.03)
            if is_alive(process):
                self.directory.mark_started()
                return process
            # Another launch helps only if it will choose another port, or truncate a torn log.
            if not self.directory.has_port_conflict() and not self.directory.has_torn_log():
                break
        raise self.create_startup_error("the server could not start")

    def create_startup_error(self, reason: str) -> StoreError:
        """Return the error for a failed startup. It reports a full disk, or otherwise `reason`."""
        if disk_problem := self.directory.describe_disk_problem():
            return StoreError(disk_problem)
        logs = [log for log in (self.directory.console_log, self.directory.debug_log) if log.exists()]
        return ServerFailureError(
            f"Cannot open the private database: {reason}.",
            f"See {' and '.join(map(str, logs))}. To start again with an empty database, move "
            f"{self.directory.path} elsewhere and load your corpora again. ",
            IN_MEMORY_HINT,
        )

    def _launch_server(self) -> psutil.Process:
        class_path = jars.fetch_jars(jars.list_server_jars())
        self.finish_maintenance()
        self.directory.prepare_launch()
        arguments = [
            *cds_archive.get_java_flags(class_path),
            "org.neo4j.server.Neo4jCommunity",
            f"--home-dir={self.directory.path}",
            f"--config-dir={self.directory.config_directory}",
            "--console-mode",
        ]
        server = java.launch_java(
            self.directory.path, class_path, arguments, self._process_tag, self.directory.console_log
        )
        self._child_processes.append(server)
        return psutil.Process(server.pid)

    def _launch_watchdog(self) -> None:
        watchdog = subprocess.Popen(
            [sys.executable, "-m", WATCHDOG_MODULE, self.directory.path, jars.get_jar_directory()],
            env=java.get_child_environment(),
            cwd=Path(__file__).parents[3],  # so that `-m` imports this installation of dimbound
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **DETACHED_POPEN_OPTIONS,
        )
        self._child_processes.append(watchdog)

    # Shutdown

    def disable_idle_shutdown(self) -> None:
        """Keep the server running until `request_shutdown`, however long it is idle."""
        with self.lock():
            self.directory.mark_persistent()

    def request_shutdown(self) -> None:
        """Stop the server now, or as soon as the last lease is released."""
        with self.lock():
            self.directory.mark_stop_requested()
            self.stop_if_idle()

    def stop_if_idle(self) -> None:
        """Stop the server if that is due and no other client holds a lease. Requires the server lock."""
        if self._is_shutdown_due() and not self.has_other_leases():
            self.stop_server()

    def _is_shutdown_due(self) -> bool:
        state = self.directory.get_state()
        if ServerState.PERSISTENT in state:
            return False
        if ServerState.STOP_REQUESTED in state:
            return True
        last_use_time, shutdown_time = self.directory.read_idle_period()
        # A timeout of 0 has always expired, even if the file system's clock is ahead of ours.
        return shutdown_time == last_use_time or shutdown_time <= time.time()

    def stop_server(self) -> None:
        """Stop the server, if it is running, regardless of leases. Requires the server lock."""
        if process := self.find_process():
            log_progress("Stopping Neo4j")
            # A server that is still starting has nothing to flush, and would ignore SIGTERM for seconds.
            terminate_process(process, STOP_TIMEOUT_SECONDS if self.directory.has_started() else 0)
        self._child_processes = [child for child in self._child_processes if child.poll() is None]

    @contextmanager
    def stop_temporarily(self) -> Iterator[None]:
        """Stop the server for the block, and restart it if it was persistent. Requires the server lock."""
        was_persistent = ServerState.PERSISTENT in self.directory.get_state()
        self.stop_server()
        try:
            yield
        finally:
            if was_persistent:
                self.wait_until_started()
                self.disable_idle_shutdown()

    def kill_process(self, process: psutil.Process) -> None:
        """Kill the server `process`, whose database has failed. Its replacement will not be persistent."""
        with self.lock():
            terminate_process(process, timeout=0)

    # Maintenance of a stopped server

    def erase_database(self) -> None:
        """Delete the database's files, but keep the Neo4j users and their passwords."""
        self.directory.mark_erased()
        self.finish_maintenance()

    def create_compaction_managers(self) -> tuple["ServerManager", "ServerManager"]:
        """Return managers for the source and target servers of a compaction."""
        return (
            ServerManager(self.directory.compaction_source, idle_seconds=0),
            ServerManager(self.directory.compaction_target, idle_seconds=0),
        )

    def finish_maintenance(self) -> None:
        """Stop the servers of a compaction, and complete or roll back any compaction or erasure."""
        if self.directory.compaction_directory.exists():
            for manager in self.create_compaction_managers():
                manager.stop_server()
        self.directory.finish_maintenance()


def terminate_process(process: psutil.Process, timeout: float) -> None:
    """Terminate `process`, kill it if it still runs after `timeout` seconds, and wait until it exits."""
    deadline = time.monotonic() + timeout
    with suppress(psutil.NoSuchProcess):
        if timeout:
            process.terminate()
        while is_alive(process):
            if time.monotonic() >= deadline:
                process.kill()
            time.sleep(0.02)


def _read_idle_seconds() -> int:
    value = os.environ.get("DIMBOUND_IDLE_SECONDS", "").strip() or str(DEFAULT_IDLE_SECONDS)
    if not value.isdecimal() or len(value) > 8:
        raise UsageError(f"DIMBOUND_IDLE_SECONDS must be an integer from 0 to 99999999; got {value!r}.")
    return int(value)


def _is_locked(lock_file: Path) -> bool:
    try:
        with FileLock(lock_file, timeout=0):
            return False
    except Timeout:
        return True
