"""A Neo4j server that the user runs and identifies by its URI."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from dimbound.errors import StoreError, UsageError
from dimbound.graph.server.directory import DEFAULT_USERNAME
from dimbound.graph.server.driver import connect_driver
from dimbound.graph.server.protocol import Connection
from dimbound.graph.server.status import ServerStatus
from dimbound.messages import Parameter

if TYPE_CHECKING:
    import neo4j

_URI_SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")


class RemoteServer:
    """A `Server` that is reachable only over Bolt. dimbound controls neither its process nor its files.

    Args:
        uri: The Bolt URI, without credentials.
        username: The user name. None selects NEO4J_USERNAME, or else "neo4j".
        password: The password. None selects NEO4J_PASSWORD, or else no authentication.
        database: The name of the database. None selects NEO4J_DATABASE, or else the server's default.

    Raises:
        UsageError: If `uri` contains credentials or has an unsupported scheme.
    """

    password_file = None
    is_empty = False
    reclaim_space_hint = "The server's administrator can remove them by copying the database."

    def __init__(self, uri: str, username: str | None, password: str | None, database: str | None) -> None:
        _validate_uri(uri)
        username = username or os.environ.get("NEO4J_USERNAME") or DEFAULT_USERNAME
        password = password or os.environ.get("NEO4J_PASSWORD")
        self.uri = uri
        self.auth = (username, password) if password else None
        self.database = database or os.environ.get("NEO4J_DATABASE") or None

    def prepare(self, connection: Connection, download: bool) -> None:
        """Connect `connection`, to check that the server is reachable. `download` has no effect."""
        connection.connect()

    def acquire(self, connection: Connection) -> None:
        """Do nothing: the server's lifetime does not depend on `connection`."""

    def release(self, connection: Connection) -> None:
        """Do nothing: the server's lifetime does not depend on `connection`."""

    def acquire_extra_lease(self) -> Callable[[], None]:
        """Return a function that does nothing, since the server has no leases."""
        return lambda: None

    def create_driver(self) -> "neo4j.Driver":
        """Return a connected driver."""
        return connect_driver(self.uri, self.auth, self.database)

    def check_recovery(self, connection: Connection) -> None:
        """Do nothing: a recovery cannot be detected through `connection`."""

    def requires_restart(self, error: Exception) -> bool:
        """Return False for any `error`, since dimbound cannot restart the server."""
        return False

    def translate_error(self, error: Exception, was_connected: bool) -> StoreError:
        """Return a StoreError for the driver's `error`. `was_connected` is false if connecting failed."""
        from dimbound.graph.server.driver_errors import translate_remote_error

        return translate_remote_error(error, self.uri, was_connected)

    def record_fingerprint(self, fingerprint: str) -> None:
        """Ignore `fingerprint`: other machines store graphs too, so a local record would be incomplete."""

    def may_contain(self, fingerprint: str) -> bool:
        """Return True for any `fingerprint`."""
        return True

    def contains_path(self, path: Path) -> bool:
        """Return False for any `path`, since the server's directory is unknown."""
        return False

    def check_free_space(self, required_bytes: int) -> None:
        """Accept any `required_bytes`, since the server's free space is unknown."""

    def erase_if_unused(self, connection: Connection) -> bool:
        """Return False: files cannot be deleted through `connection`."""
        return False

    def get_status(self, connection: Connection) -> ServerStatus:
        """Return the status of a running server, or raise StoreError if `connection` cannot connect."""
        connection.connect()
        return ServerStatus(is_private=False, is_running=True, uri=self.uri)

    def require_manager(self) -> NoReturn:
        """Raise UsageError, since dimbound does not run this server."""
        raise UsageError(
            "Only the private server can be compacted. Omit ", Parameter("uri"), " and unset DIMBOUND_URI."
        )


def _validate_uri(uri: str) -> None:
    # The messages omit the value, which may contain a password.
    if "@" in uri:
        raise UsageError(
            Parameter("uri"),
            " (or DIMBOUND_URI) must not contain credentials. Set NEO4J_USERNAME and NEO4J_PASSWORD.",
        )
    if uri.partition("://")[0] not in _URI_SCHEMES:
        raise UsageError(
            Parameter("uri"),
            " (or DIMBOUND_URI) must be a Bolt URI, such as bolt://localhost:7687 or neo4j+s://HOST.",
        )
