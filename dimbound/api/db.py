"""Managing the stored graphs and the private server: `graphs`, `drop`, `compact` and the `db` commands.

Modules that load NumPy are imported inside functions, so that `db status` and `db stop` start quickly.
"""

from typing import TYPE_CHECKING, Any

from dimbound.graph.server.status import ServerStatus as ServerStatus
from dimbound.graph.store import Store, open_store

if TYPE_CHECKING:
    import pandas


def list_graph_summaries(store: Store) -> list[dict[str, Any]]:
    """Return a summary of each graph in `store`, after cleaning up any interrupted write."""
    from dimbound.graph.metadata import read_graph_properties, summarize_graph
    from dimbound.graph.write.write_lock import clean_up_incomplete_writes

    clean_up_incomplete_writes(store)
    return [summarize_graph(properties) for properties in read_graph_properties(store)]


def graphs(store: Store | None = None) -> "pandas.DataFrame":
    """List the stored graphs.

    Args:
        store: The store to list. The default, None, opens the default store for this call.

    Returns:
        A DataFrame with one row for each graph.

    Raises:
        StoreError: If Neo4j is unreachable or fails.
    """
    import pandas

    from dimbound.graph.metadata import SUMMARY_COLUMNS

    with open_store(store) as store:
        return pandas.DataFrame(list_graph_summaries(store), columns=list(SUMMARY_COLUMNS))


def drop(name: str, store: Store | None = None) -> None:
    """Delete a stored graph and its cached counts, but no other data in its database.

    If the private server is then empty, its files are deleted too. Otherwise, `compact` frees the disk space.

    Args:
        name: The name of the graph.
        store: The store that contains the graph. The default, None, opens the default store for this call.

    Raises:
        StoreError: If there is no such graph, the database is read-only, or Neo4j is unreachable or fails.
    """
    from dimbound.graph.metadata import get_graph
    from dimbound.graph.write.drop import drop_graph

    with open_store(store) as store:
        drop_graph(store, get_graph(store, str(name)))


def compact(store: Store | None = None) -> int:
    """Rewrite the private server's files without deleted data.

    Your own data, indexes, constraints and Neo4j users are preserved.

    Args:
        store: A store on the private server. The default, None, opens the default store for this call.

    Returns:
        The number of bytes freed.

    Raises:
        UsageError: If the store is not on the private server.
        StoreError: If another command or `Store` is using the server, the disk has no space for a copy, or
            the copy differs from the original. The database is then unchanged.
    """
    from dimbound.graph.compaction import compact_store

    with open_store(store) as store:
        return compact_store(store)


def create_private_store() -> Store:
    """Return a store on the private server, even if DIMBOUND_URI is set."""
    from dimbound.graph.server.local import LocalServer

    return Store.from_server(LocalServer())


def get_server_status(store: Store) -> ServerStatus:
    """Return the status of the server of `store`, or raise StoreError if a remote server is unreachable."""
    return store.server.get_status(store)


def start_private_server() -> ServerStatus:
    """Start the private server, disable its idle timeout, and return its status."""
    with create_private_store() as store:
        store.connect()
        store.server.require_manager().disable_idle_shutdown()
    return get_server_status(store)


def stop_private_server() -> ServerStatus:
    """Stop the private server now, or when its last client disconnects, and return its status."""
    store = create_private_store()
    manager = store.server.require_manager()
    if manager.find_process():
        manager.request_shutdown()
    return get_server_status(store)
