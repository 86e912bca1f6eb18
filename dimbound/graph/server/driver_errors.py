"""Classification of the Neo4j driver's exceptions, and their translation to errors with a cause and a remedy.

Importing this module imports the driver, which is slow, so other modules import it inside functions.
"""

import socket
import ssl
from urllib.parse import urlsplit

from neo4j import exceptions
from neo4j._exceptions import BoltError  # raised for a port that does not speak Bolt

from dimbound.errors import NotStoredError, StoreError
from dimbound.graph.server.directory import ServerDirectory
from dimbound.graph.server.errors import ServerFailureError
from dimbound.messages import Parameter

MIN_NEO4J_VERSION = "5.7"
DRIVER_ERRORS = (exceptions.Neo4jError, exceptions.DriverError, BoltError)

_DATABASE_NOT_FOUND_CODE = "Neo.ClientError.Database.DatabaseNotFound"
_TRANSACTION_LOG_ERROR_CODE = "Neo.DatabaseError.Transaction.TransactionLogError"
_WRITE_REJECTED_CODES = (
    "Neo.ClientError.Cluster.NotALeader",
    "Neo.ClientError.General.ForbiddenOnReadOnlyDatabase",
    "Neo.ClientError.General.WriteOnReadOnlyAccessDatabase",
    "Neo.ClientError.Security.Forbidden",
)


def is_write_rejected(error: BaseException) -> bool:
    """Return whether the driver's `error` means that the database does not accept writes from this user."""
    if isinstance(error, exceptions.Neo4jError):
        return error.code in _WRITE_REJECTED_CODES
    return isinstance(error, exceptions.WriteServiceUnavailable)


def is_server_failure(error: Exception) -> bool:
    """Return whether the driver's `error` means that the server or its database has failed."""
    return isinstance(
        error, exceptions.ServiceUnavailable | exceptions.DatabaseUnavailable | exceptions.DatabaseError
    )


def create_read_only_error(error: Exception) -> NotStoredError:
    """Return the NotStoredError for the driver's `error`, with which the database rejected a write."""
    reason = error.message if isinstance(error, exceptions.Neo4jError) else str(error)
    return NotStoredError(f"The database is read-only for this user. Neo4j reported: {reason}")


def translate_local_error(error: Exception, directory: ServerDirectory) -> StoreError:
    """Return the StoreError for the driver's `error` from the private server in `directory`."""
    if isinstance(error, exceptions.AuthError):
        return _create_auth_error(directory.uri, f"{directory.password_file} has changed; restore it.")
    if isinstance(error, exceptions.ClientError):
        return StoreError(f"Neo4j reported: {error.message}")
    if disk_problem := directory.describe_disk_problem():
        return StoreError(disk_problem)
    if isinstance(error, exceptions.DatabaseError) and error.code == _TRANSACTION_LOG_ERROR_CODE:
        # The debug log has the cause only if the disk had space for the entry.
        return ServerFailureError(
            f"Neo4j could not write to the disk of {directory.path}, which may have been temporarily full or "
            "over its quota.",
            f"See {directory.debug_log}, free some space, and run the command again.",
        )
    if isinstance(error, exceptions.Neo4jError):
        return ServerFailureError(f"Neo4j reported: {error.message}", f"See {directory.debug_log}.")
    return ServerFailureError(
        f"Lost the connection to Neo4j at {directory.uri}.",
        f"See {directory.console_log}, and run the command again.",
    )


def translate_remote_error(error: Exception, uri: str, was_connected: bool) -> StoreError:
    """Return the StoreError for the driver's `error` from the server at `uri`.

    `was_connected` is false if the error occurred while connecting.
    """
    if isinstance(error, exceptions.AuthError):
        return _create_auth_error(uri, "Set NEO4J_USERNAME and NEO4J_PASSWORD.")
    if isinstance(error, exceptions.Neo4jError):
        remedy = " Check NEO4J_DATABASE." if error.code == _DATABASE_NOT_FOUND_CODE else ""
        return StoreError(f"Neo4j reported: {error.message}{remedy}")
    if not was_connected and _is_unsupported_version(error):
        return StoreError(
            f"Neo4j at {uri} is too old: dimbound needs {MIN_NEO4J_VERSION} or later. Upgrade it, or omit ",
            Parameter("uri"),
            " and unset DIMBOUND_URI to use the private server.",
        )
    if not was_connected and (tls_problem := _describe_tls_problem(uri)):
        return StoreError(tls_problem)
    failure = "Lost the connection to" if was_connected else "Cannot reach"
    return StoreError(f"{failure} Neo4j at {uri}. Check the URI, and that the server is running.")


def _create_auth_error(uri: str, remedy: str) -> StoreError:
    return StoreError(f"Neo4j at {uri} refused the user name or password. {remedy}")


def _is_unsupported_version(error: BaseException | None) -> bool:
    """Return whether `error` or one of its causes shows that the server predates MIN_NEO4J_VERSION.

    Such a server cannot filter notifications, and may share no Bolt version with the driver. The driver
    raises a ConfigurationError in both cases.
    """
    if error is None:
        return False
    return isinstance(error, exceptions.ConfigurationError) or _is_unsupported_version(error.__cause__)


def _describe_tls_problem(uri: str) -> str | None:
    """Return an error message if the server at `uri` requires TLS or has an untrusted certificate.

    A routing driver discards the cause of a connection failure, so this repeats the TLS handshake.
    """
    url = urlsplit(uri)
    base_scheme, _, tls_mode = url.scheme.partition("+")
    try:
        with socket.create_connection(
            (url.hostname or "localhost", url.port or 7687), timeout=2
        ) as tcp_socket:
            ssl.create_default_context().wrap_socket(tcp_socket, server_hostname=url.hostname).close()
    except ssl.SSLCertVerificationError as error:
        if tls_mode == "s":
            return (
                f"The certificate of Neo4j at {uri} is not trusted: {error.verify_message}. "
                "Set SSL_CERT_FILE to its issuer's certificate, "
                f"or use {base_scheme}+ssc://, which accepts any certificate."
            )
    except (OSError, ValueError):
        return None
    if tls_mode:
        return None
    return f"Neo4j at {uri} expects encrypted connections. Begin the URI with {base_scheme}+s://."
