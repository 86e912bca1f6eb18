"""Creation of Neo4j drivers and sessions with dimbound's settings."""

from typing import TYPE_CHECKING, Any

from dimbound.errors import UsageError
from dimbound.graph.statements import load_statement
from dimbound.messages import Parameter

if TYPE_CHECKING:
    import neo4j


def connect_driver(uri: str, auth: tuple[str, str] | None, database: str | None) -> "neo4j.Driver":
    """Return a driver for `uri` that has logged in with `auth` and run a statement on `database`."""
    import neo4j

    try:
        driver = neo4j.GraphDatabase.driver(
            uri,
            auth=auth,
            connection_timeout=10,
            connection_acquisition_timeout=20,
            max_transaction_retry_time=10,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (ValueError, neo4j.exceptions.ConfigurationError) as error:
        raise UsageError(Parameter("uri", uri), f" is not valid: {error}") from None
    try:
        # In a cluster the leader runs this, so its bookmark covers all writes of earlier commands.
        with create_session(driver, database) as session:
            session.run(load_statement("server/ping")).consume()
    except BaseException:
        driver.close()
        raise
    return driver


def create_session(driver: "neo4j.Driver", database: str | None, **options: Any) -> "neo4j.Session":
    """Return a session on `database` that sees the writes of all earlier sessions of `driver`.

    `options` are passed to `neo4j.Driver.session`.
    """
    bookmark_manager = driver.execute_query_bookmark_manager
    return driver.session(database=database, bookmark_manager=bookmark_manager, **options)


def abort_session(session: "neo4j.Session") -> None:
    """Close the socket of `session`, which ends its statement. `session.close` would wait for all records."""
    if connection := getattr(session, "_connection", None):
        connection.kill()
