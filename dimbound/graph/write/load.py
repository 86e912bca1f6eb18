"""The writes of the `load` command, which store a graph without searching it."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from dimbound.bounds.computation import BoundComputation, ExecutionConfig
from dimbound.errors import NotStoredError, StoreError
from dimbound.graph.metadata import StoredGraph
from dimbound.graph.store import Store
from dimbound.graph.write.execution import execute_graph_write
from dimbound.graph.write.near_future import submit_near_words
from dimbound.graph.write.request import GraphRequest, create_stored_graph_request
from dimbound.graph.write.write_lock import acquire_write_lock
from dimbound.graph.write.write_plan import find_stored_graph, plan_graph_write
from dimbound.messages import Parameter
from dimbound.runtime.threads import open_thread_pool
from dimbound.similarity.parts import Part


def load_graph(store: Store, request: GraphRequest, level: Fraction | None) -> StoredGraph:
    """Create or extend the graph of `request` in `store`, and return it.

    The graph gets the candidate parts of the first pass, and every part of the cosine `level`, if given.
    """
    with _wrap_not_stored_error():
        store.prepare()
        graph = find_stored_graph(store, request)
        return _write_graph(store, request, graph, level)


def add_level(store: Store, graph: StoredGraph, level: Fraction, execution: ExecutionConfig) -> StoredGraph:
    """Add every part of the cosine `level` to `graph` in `store`, under `execution`, and return the graph."""
    with _wrap_not_stored_error():
        return _write_graph(store, create_stored_graph_request(store, graph, {}, execution), graph, level)


def _write_graph(
    store: Store, request: GraphRequest, graph: StoredGraph | None, level: Fraction | None
) -> StoredGraph:
    computation = request.computation
    with open_thread_pool(1) as executor:
        near_future = submit_near_words(executor, request, graph)
        parts = computation.first_pass.search.get_candidate_parts() if request.has_corpus else []
        if level is not None:
            parts = list(dict.fromkeys(parts + _get_level_parts(computation, level)))
        plan = plan_graph_write(store, request, graph, parts)
        with acquire_write_lock(store) as lock:
            return execute_graph_write(lock, plan, near_future)


def _get_level_parts(computation: BoundComputation, level: Fraction) -> list[Part]:
    parts = [part for part in computation.levels.get_parts(2) if part.level == level]
    if not parts:
        raise StoreError(
            f"No two words of one class have cosine {level}. Choose another ", Parameter("level"), "."
        )
    return parts


@contextmanager
def _wrap_not_stored_error() -> Iterator[None]:
    """Complete the message of a NotStoredError, which is only a clause that gives the reason."""
    try:
        yield
    except NotStoredError as error:
        raise NotStoredError("Nothing was stored: ", error.message) from None
