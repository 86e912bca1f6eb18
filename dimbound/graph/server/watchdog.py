"""The watchdog: a small process that monitors the private server for as long as the server runs.

It stops the server after the idle timeout, even if the last command was killed, and builds the class-data
sharing archive while the server is idle. On a full disk, Neo4j neither responds nor exits, so the watchdog
kills it just before the disk fills. That loses no committed transaction, and unblocks waiting commands.

Usage: python -m dimbound.graph.server.watchdog SERVER_DIRECTORY JAR_DIRECTORY
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from dimbound.graph.server import cds_archive, jars
from dimbound.graph.server.manager import ServerManager, terminate_process
from dimbound.runtime.processes import is_alive

POLL_INTERVAL_SECONDS = 0.2
MIN_FREE_BYTES = 4 * 10**6  # with less free space, the server is killed
ARCHIVE_DELAY_SECONDS = 10  # the idle time before the archive is built


def run_watchdog(manager: ServerManager, class_path: list[Path]) -> None:
    """Monitor the server of `manager` until it has stopped, and archive the classes of `class_path`.

    Raises:
        filelock.Timeout: If another watchdog is monitoring the server.
    """
    with FileLock(manager.directory.watchdog_lock_file, timeout=1) as watchdog_lock:
        while manager.directory.path.exists():
            with manager.lock():
                process = manager.find_process()
                if process is None:
                    # Release it under the server lock, so that the next launch starts a new watchdog.
                    watchdog_lock.release()
                    return
            _monitor_process(manager, process, class_path)


def _monitor_process(manager: ServerManager, process: psutil.Process, class_path: list[Path]) -> None:
    is_archive_finished = False
    while is_alive(process):
        is_idle = _poll_server(manager, process)
        if is_idle and not is_archive_finished:
            is_archive_finished = cds_archive.build_archive(
                class_path, manager.directory.path, should_continue=lambda: _poll_server(manager, process)
            )


def _poll_server(manager: ServerManager, process: psutil.Process) -> bool:
    """Sleep for one interval, and stop the server `process` if necessary.

    Returns:
        Whether the server has been idle for ARCHIVE_DELAY_SECONDS.
    """
    directory = manager.directory
    time.sleep(POLL_INTERVAL_SECONDS)
    is_disk_full = directory.get_free_bytes() < MIN_FREE_BYTES
    if is_disk_full:
        directory.mark_disk_filled()
    if is_disk_full or not directory.path.exists():
        terminate_process(process, timeout=0)
        return False
    with manager.lock():
        if not is_alive(process):
            return False
        if directory.get_state().is_initializing and directory.has_started():
            directory.mark_started()
        if manager.has_other_leases():
            directory.reset_idle_timer()  # on behalf of a client that may be killed before it can do so
        manager.stop_if_idle()
    last_use_time, shutdown_time = directory.read_idle_period()
    return shutdown_time > last_use_time and time.time() > last_use_time + ARCHIVE_DELAY_SECONDS


def main() -> None:
    """Run the watchdog at low priority, for the directories on the command line."""
    if hasattr(os, "nice"):
        os.nice(10)
    server_directory, jar_directory = map(Path, sys.argv[1:])
    class_path = [jar.path for jar in jars.list_server_jars(jar_directory)]
    with suppress(Timeout):  # another watchdog is running
        run_watchdog(ServerManager(server_directory), class_path)


if __name__ == "__main__":
    main()
