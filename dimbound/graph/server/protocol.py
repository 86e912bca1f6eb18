"""The interface between a `Store` and its server."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import neo4j

    from dimbound.errors import StoreError
    from dimbound.graph.server.manager import ServerManager
    from dimbound.graph.server.status import ServerStatus


class Connection(Protocol):
    """The methods of `Store` that a server calls."""

    def connect(self) -> "neo4j.Driver":
        """Return the driver, connecting first if necessary."""

    def fetch_scalar(self, name: str, /, **parameters: Any) -> Any:
        """Run the statement `name` with `parameters`, and return the first value of its first record."""

    def disconnect(self) -> None:
        """Close the driver, but do not release the server."""

    def close(self) -> None:
        """Close the driver and release the server."""


class Server(Protocol):
    """A Neo4j server: either a `LocalServer` or a `RemoteServer`."""

    @property
    def uri(self) -> str:
        """The Bolt URI."""

    @property
    def auth(self) -> tuple[str, str] | None:
        """The user name and password, or None to connect without authentication."""

    @property
    def database(self) -> str | None:
        """The name of the database, or None for the server's default."""

    @property
    def password_file(self) -> Path | None:
        """The file that contains the password, if dimbound generated it."""

    @property
    def is_empty(self) -> bool:
        """Whether the database is known to be empty without connecting to it."""

    @property
    def reclaim_space_hint(self) -> str:
        """A sentence that tells the user how to remove deleted data from the server's files."""

    def prepare(self, connection: Connection, download: bool) -> None:
        """Begin making the server available to `connection`, so that a failure is reported early.

        If `download` is false, skip a first launch, which may have to download Neo4j.
        """

    def acquire(self, connection: Connection) -> None:
        """Ensure that the server is launched, and keep it running until `connection` releases it."""

    def release(self, connection: Connection) -> None:
        """Undo `acquire` for `connection`. Do nothing if the server was not acquired."""

    def acquire_extra_lease(self) -> Callable[[], None]:
        """Keep the server running until the returned function is called, or the interpreter exits."""

    def create_driver(self) -> "neo4j.Driver":
        """Return a connected driver, waiting for the server to start if necessary."""

    def check_recovery(self, connection: Connection) -> None:
        """If startup truncated a transaction log, check the graphs through `connection` and warn."""

    def requires_restart(self, error: Exception) -> bool:
        """Return whether the driver's `error` means that the server may need to be launched again."""

    def translate_error(self, error: Exception, was_connected: bool) -> "StoreError":
        """Return a StoreError for the driver's `error`. `was_connected` is false if connecting failed."""

    def record_fingerprint(self, fingerprint: str) -> None:
        """Record that a graph with `fingerprint` may be stored, for `may_contain`."""

    def may_contain(self, fingerprint: str) -> bool:
        """Return False if it is known, without connecting, that no stored graph has `fingerprint`."""

    def contains_path(self, path: Path) -> bool:
        """Return whether `path` is known to be inside the server's directory."""

    def check_free_space(self, required_bytes: int) -> None:
        """Raise NotStoredError if the server's disk is known to have less than `required_bytes` to spare."""

    def erase_if_unused(self, connection: Connection) -> bool:
        """Delete the database's files if only `connection` uses them and they hold only hidden graphs.

        Returns:
            Whether the files were deleted.
        """

    def get_status(self, connection: Connection) -> "ServerStatus":
        """Return the server's status, using `connection` if there is no other source for it."""

    def require_manager(self) -> "ServerManager":
        """Return the manager of the server's process, or raise UsageError for a remote server."""
