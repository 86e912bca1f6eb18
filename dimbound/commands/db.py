"""The `db` commands, which manage the private server and the stored graphs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

import dimbound
from dimbound.commands import options
from dimbound.commands.rendering import render_graphs
from dimbound.commands.terminal import print_result

if TYPE_CHECKING:
    from dimbound.api.db import ServerStatus

db = Typer(
    help="Manage the private server and the stored graphs.", no_args_is_help=True, rich_markup_mode=None
)


@db.command("list")
def list_graphs(uri: options.Uri = None, json: options.Json = False) -> None:
    """List the stored graphs, with what each contains and omits."""
    from dimbound.api.db import list_graph_summaries

    with dimbound.Store(uri) as store:
        summaries = list_graph_summaries(store)
    print_result(summaries, render_graphs(summaries), json)


@db.command("drop")
def drop_graph(
    name: Annotated[str, Argument(metavar="NAME")], uri: options.Uri = None, json: options.Json = False
) -> None:
    """Delete a stored graph."""
    with dimbound.Store(uri) as store:
        dimbound.drop(name, store)
    print_result({"dropped": name}, [f"Dropped {name}."], json)


@db.command("compact")
def compact_server(json: options.Json = False) -> None:
    """Free the disk space of dropped graphs, and remove their words from the private server's files."""
    from dimbound.api.db import create_private_store

    with create_private_store() as store:
        freed_bytes = dimbound.compact(store)
    message = f"Compacted the private server, which freed {freed_bytes / 1e6:,.1f} MB."
    print_result({"freed_bytes": freed_bytes}, [message], json)


@db.command("start")
def start_server(json: options.Json = False) -> None:
    """Start the private server, and keep it running however long it is idle."""
    from dimbound.api.db import start_private_server

    _print_status(start_private_server(), json)


@db.command("stop")
def stop_server(json: options.Json = False) -> None:
    """Stop the private server, once no other command is using it."""
    from dimbound.api.db import stop_private_server

    _print_status(stop_private_server(), json)


@db.command("status")
def show_server_status(uri: options.Uri = None, json: options.Json = False) -> None:
    """Show whether the server is running, when it will stop, and how to connect to it."""
    from dimbound.api.db import get_server_status

    with dimbound.Store(uri) as store:
        _print_status(get_server_status(store), json)


def _print_status(server_status: "ServerStatus", as_json: bool) -> None:
    print_result(server_status.to_dict(), _render_status(server_status), as_json)


def _render_status(server_status: "ServerStatus") -> Iterator[str]:
    if not server_status.is_private:
        yield f"Neo4j is running at {server_status.uri}."
    elif not server_status.is_running:
        yield "The private Neo4j server is stopped. `dimbound db start` starts it."
    else:
        yield f"The private Neo4j server is running, {_describe_shutdown(server_status)}."
        fields = {
            "Address": server_status.uri,
            "User": server_status.username,
            "Password file": server_status.password_file,
            "Directory": server_status.directory,
        }
        yield from (f"  {label:<16}{value}" for label, value in fields.items())


def _describe_shutdown(server_status: "ServerStatus") -> str:
    """Return a clause that states when the running private server will stop."""
    if server_status.is_persistent:
        return "until `dimbound db stop`"
    if not server_status.is_in_use:
        return f"and stops at {server_status.stops_at:%H:%M:%S} unless a command uses it"
    clause = "until the commands that are using it end"
    if server_status.idle_seconds > 0:
        clause += f" and it has been idle for {server_status.idle_seconds:.0f} s"
    return clause
