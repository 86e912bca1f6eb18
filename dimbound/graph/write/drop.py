"""Dropping a graph. Dropping the private server's last graph also erases the database's files."""

from dimbound.counts.cache import delete_cached_counts
from dimbound.graph.metadata import StoredGraph, reload_graph
from dimbound.graph.store import Store
from dimbound.graph.write.write_lock import acquire_write_lock
from dimbound.runtime.progress import log_info


def drop_graph(store: Store, graph: StoredGraph) -> None:
    """Delete `graph` from `store`, and its cached counts, which also contain the corpus's words."""
    with acquire_write_lock(store) as lock, lock.open_transaction() as transaction:
        transaction.run_statement("write/hide_graph", graph=reload_graph(store, graph).name)
    delete_cached_counts(graph.token_count)
    if store.erase_if_unused():
        return
    with acquire_write_lock(store):  # acquiring the lock deletes the hidden graph
        pass
    log_info(
        "Neo4j keeps the space for later graphs, and the words stay in its files until then. ",
        store.server.reclaim_space_hint,
    )
