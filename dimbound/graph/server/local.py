"""The private Neo4j server, as a `Store` uses it."""

import atexit
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from dimbound.errors import StoreError
from dimbound.graph.server.directory import DEFAULT_USERNAME
from dimbound.graph.server.driver import connect_driver
from dimbound.graph.server.manager import ServerManager
from dimbound.graph.server.protocol import Connection
from dimbound.graph.server.state import ServerState
from dimbound.graph.server.status import ServerStatus
from dimbound.runtime.progress import log_warning

if TYPE_CHECKING:
    import neo4j

MAX_CONNECT_ATTEMPTS = 3

# If any of these statements returns true, the database must not be erased.
_USAGE_CHECKS = ("server/has_user_schema", "server/has_user_data", "server/has_other_transactions")


class LocalServer:
    """A `Server` that dimbound downloads, launches and stops on this machine.

    Args:
        manager: The manager of the server's process. None selects the server in the default directory.
    """

    database = "neo4j"
    reclaim_space_hint = "`dimbound db compact` rewrites the files without them."

    def __init__(self, manager: ServerManager | None = None) -> None:
        self.manager = manager or ServerManager()
        self.directory = self.manager.directory
        self._is_acquired = False

    @property
    def uri(self) -> str:
        """The Bolt URI of the last launch."""
        return self.directory.uri

    @property
    def auth(self) -> tuple[str, str]:
        """The user name and the generated password."""
        return DEFAULT_USERNAME, self.directory.read_password()

    @property
    def password_file(self) -> Path:
        """The file that contains the generated password."""
        return self.directory.password_file

    @property
    def is_empty(self) -> bool:
        """Whether the database was never created, or was erased."""
        return self.directory.get_state().is_empty

    def prepare(self, connection: Connection, download: bool) -> None:
        """Acquire the server for `connection`, unless `download` is false and the database is empty."""
        if download or not self.is_empty:
            self.acquire(connection)

    def acquire(self, connection: Connection) -> None:
        """Acquire a lease and launch the server. Close `connection` at interpreter exit."""
        if not self._is_acquired:
            self._is_acquired = True
            atexit.register(connection.close)
        self.manager.acquire_lease()

    def release(self, connection: Connection) -> None:
        """Release the lease of `connection`, if it has one."""
        if self._is_acquired:
            self._is_acquired = False
            atexit.unregister(connection.close)
            self.manager.release_lease()

    def acquire_extra_lease(self) -> Callable[[], None]:
        """Acquire a lease that outlasts `release`, and return the function that releases it."""
        manager = ServerManager(self.directory.path)

        def release_lease() -> None:
            atexit.unregister(release_lease)
            manager.release_lease()

        atexit.register(release_lease)
        manager.acquire_lease()
        return release_lease

    def create_driver(self) -> "neo4j.Driver":
        """Wait for the server, and return a connected driver.

        If the database has failed, restart the server, and once more if recovery must truncate a torn log.
        """
        from neo4j.exceptions import DatabaseError, DatabaseUnavailable

        for attempt in range(MAX_CONNECT_ATTEMPTS):
            process = self.manager.wait_until_started()
            try:
                return connect_driver(self.uri, self.auth, self.database)
            except (DatabaseError, DatabaseUnavailable):
                self.manager.kill_process(process)
                if attempt > 0 and not self.directory.has_torn_log():
                    break
        raise self.manager.create_startup_error("the server started without it")

    def check_recovery(self, connection: Connection) -> None:
        """If startup truncated a transaction log, count each graph's elements through `connection`, and warn.

        Neo4j does not guarantee a consistent database after such a recovery.
        """
        if not self.directory.discarded_transactions.exists():
            return
        is_intact = dict(connection.fetch_scalar("server/check_graph_integrity"))
        backup_path = self.directory.move_discarded_transactions()
        if backup_path is None:  # another command has already reported this recovery
            return
        log_warning(
            f"Neo4j recovered from an incomplete write, and moved the unreadable data to {backup_path}."
        )
        if intact_names := [name for name in is_intact if is_intact[name]]:
            log_warning(f"These graphs have all of their words and SIMILAR edges: {', '.join(intact_names)}.")
        if corrupt_names := [name for name in is_intact if not is_intact[name]]:
            log_warning(
                "These graphs are corrupt, so remove them with `dimbound db drop` and load them again: "
                f"{', '.join(corrupt_names)}."
            )

    def requires_restart(self, error: Exception) -> bool:
        """Return whether the driver's `error` means that the server or its database has failed."""
        from dimbound.graph.server.driver_errors import is_server_failure

        return is_server_failure(error)

    def translate_error(self, error: Exception, was_connected: bool) -> StoreError:
        """Return a StoreError for the driver's `error`. `was_connected` has no effect."""
        from dimbound.graph.server.driver_errors import translate_local_error

        return translate_local_error(error, self.directory)

    def record_fingerprint(self, fingerprint: str) -> None:
        """Record `fingerprint` as an empty file in the server's directory."""
        self.directory.fingerprint_directory.mkdir(exist_ok=True)
        (self.directory.fingerprint_directory / fingerprint).touch()

    def may_contain(self, fingerprint: str) -> bool:
        """Return whether `fingerprint` was recorded."""
        return (self.directory.fingerprint_directory / fingerprint).exists()

    def contains_path(self, path: Path) -> bool:
        """Return whether `path` is inside the server's directory."""
        return path.resolve().is_relative_to(self.directory.path.resolve())

    def check_free_space(self, required_bytes: int) -> None:
        """Raise NotStoredError unless the server's disk has `required_bytes` to spare."""
        self.directory.check_free_space(required_bytes)

    def erase_if_unused(self, connection: Connection) -> bool:
        """Delete the database's files if only `connection` uses them and they hold only hidden graphs.

        Returns:
            Whether the files were deleted.
        """
        with self.manager.lock():
            if self.manager.has_other_leases() or any(
                connection.fetch_scalar(name) for name in _USAGE_CHECKS
            ):
                return False
            connection.disconnect()
            with self.manager.stop_temporarily():
                self.manager.erase_database()
        return True

    def get_status(self, connection: Connection) -> ServerStatus:
        """Return the server's status. Do not use `connection`, which would launch the server."""
        process = self.manager.find_process()
        is_running = process is not None
        last_use_time, shutdown_time = self.directory.read_idle_period()
        is_in_use = is_running and self.manager.is_in_use()
        is_persistent = is_running and ServerState.PERSISTENT in self.directory.get_state()
        stops_at = None
        if is_running and not is_in_use and not is_persistent:
            stops_at = datetime.fromtimestamp(max(shutdown_time, time.time())).astimezone()
        return ServerStatus(
            is_private=True,
            is_running=is_running,
            uri=self.uri if is_running else None,
            is_persistent=is_persistent,
            is_in_use=is_in_use,
            idle_seconds=shutdown_time - last_use_time,
            stops_at=stops_at,
            pid=process.pid if process else None,
            username=DEFAULT_USERNAME,
            password_file=self.password_file,
            directory=self.directory.path,
        )

    def require_manager(self) -> ServerManager:
        """Return the manager of the server's process."""
        return self.manager
