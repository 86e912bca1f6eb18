"""`browse`: view a stored graph in Neo4j Browser."""

import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dimbound.graph.browser import BrowserServer, build_initial_query
from dimbound.graph.metadata import get_graph
from dimbound.graph.server.directory import DEFAULT_USERNAME
from dimbound.graph.store import Store, open_store
from dimbound.validation import validate_int

_SHUTDOWN_POLL_SECONDS = 0.1


@dataclass(frozen=True, repr=False)
class Browsing:
    """A running Neo4j Browser. It is served until `close()`, the end of a `with` block, or interpreter exit.

    Attributes:
        url: The URL of the Browser's page.
        query: The Cypher query that the Browser runs after login.
        password_file: The file that contains the private server's password, or None for your own server.
        close: Stops serving the Browser.
    """

    url: str
    query: str
    password_file: Path | None
    close: Callable[[], None]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    def __repr__(self) -> str:
        login_instructions = "Log in with your server's user name and password."
        if self.password_file:
            login_instructions = f"Log in as {DEFAULT_USERNAME}, with the password in {self.password_file}"
        return (
            f"Neo4j Browser is at {self.url}\n{login_instructions}\n"
            "Unlike `dimbound query`, the Browser can write, so a query there can change or delete a graph."
        )


def browse(
    graph: str | None = None,
    *,
    word: str | None = None,
    store: Store | None = None,
    port: int = 0,
    open_browser: bool = True,
) -> Browsing:
    """Serve Neo4j Browser on loopback in a background thread, showing a word's neighbours.

    Args:
        graph: The name of the graph. The default, None, selects the only stored graph.
        word: The word whose neighbours are shown. The default, None, selects a frequent word, or shows the
            cliques if the graph has no NEAR edges.
        store: The store that contains the graph. The default, None, opens the default store.
        port: The HTTP port. The default, 0, selects a free port.
        open_browser: Whether to open the page in the system's web browser. The default is True.

    Returns:
        A handle with the page's `url` and a `close` function. Print it for login instructions.

    Raises:
        UsageError: If `port` is not an integer from 0 to 65535.
        StoreError: If the graph is not found, `word` has no neighbours, `port` is unavailable, or the Browser
            cannot be downloaded.
    """
    port = validate_int("port", port, 0, 65535)
    with open_store(store) as store, ExitStack() as cleanup:
        query = build_initial_query(store, get_graph(store, graph), word)
        release_lease = store.server.acquire_extra_lease()  # the Browser outlives `store`
        cleanup.callback(release_lease)
        http_server = cleanup.enter_context(BrowserServer(store, query, port))
        threading.Thread(
            target=http_server.serve_forever, args=(_SHUTDOWN_POLL_SECONDS,), daemon=True
        ).start()
        cleanup.callback(http_server.shutdown)
        if open_browser:  # in a thread, because a text-mode browser blocks its caller until it exits
            threading.Thread(target=webbrowser.open, args=(http_server.url,), daemon=True).start()
        return Browsing(http_server.url, query, store.server.password_file, close=cleanup.pop_all().close)
