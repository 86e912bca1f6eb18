"""The `browse` command."""

import sys
import time
from contextlib import suppress
from typing import Annotated

from typer import Option

import dimbound
from dimbound.commands import options
from dimbound.commands.terminal import print_result


def browse(
    graph: options.DefaultGraph = None,
    word: Annotated[
        str | None,
        Option("--word", metavar="WORD", help="Show this word's neighbours.  [default: a frequent word]"),
    ] = None,
    port: Annotated[
        int, Option(metavar="N", show_default=False, help="The HTTP port.  [default: any free port]")
    ] = 0,
    no_open: Annotated[bool, Option("--no-open", help="Print the URL without opening it.")] = False,
    uri: options.Uri = None,
    json: options.Json = False,
) -> None:
    """View a stored graph in Neo4j Browser, until Ctrl-C."""
    with dimbound.Store(uri) as store:
        browsing = dimbound.browse(graph, word=word, store=store, port=port, open_browser=not no_open)
    with browsing, suppress(KeyboardInterrupt):
        password_file = str(browsing.password_file) if browsing.password_file else None
        details = {"url": browsing.url, "query": browsing.query, "password_file": password_file}
        print_result(details, [*str(browsing).splitlines(), "Press Ctrl-C to stop."], json)
        sys.stdout.flush()
        while True:
            time.sleep(3600)
