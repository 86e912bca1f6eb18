"""The steps before the write lock is taken: find the stored graph, and plan what it must contain."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from dimbound.errors import NotStoredError
from dimbound.graph.metadata import GraphProperties, StoredGraph, read_graph_properties
from dimbound.graph.store import Store
from dimbound.graph.write.request import GraphRequest
from dimbound.graph.write.write_lock import clean_up_incomplete_writes
from dimbound.messages import Parameter
from dimbound.similarity.parts import Part, count_edges

MAX_REPLACEABLE_NEAR_WORDS = 100_000  # one transaction can replace the NEAR edges of this many words


@dataclass(frozen=True)
class GraphWritePlan:
    """What a write must achieve.

    Attributes:
        request: The graph that the command needs.
        graph: The stored graph to extend, or None if none was found.
        required_parts: The parts whose edges the graph must have afterwards. Some may be stored already.
    """

    request: GraphRequest
    graph: StoredGraph | None
    required_parts: tuple[Part, ...]


def find_stored_graph(store: Store, request: GraphRequest) -> StoredGraph | None:
    """Return the graph in `store` that can serve `request`, or None.

    This does not wait for the private server to start if the fingerprint was never stored there.
    """
    if store.may_contain(request.fingerprint):
        with suppress(NotStoredError):  # raised again when the graph is written
            clean_up_incomplete_writes(store)
            return select_matching_graph(read_graph_properties(store), request)
    return None


def select_matching_graph(graph_nodes: list[GraphProperties], request: GraphRequest) -> StoredGraph | None:
    """Return the first of `graph_nodes` with the fingerprint, name and NEAR edges of `request`, or None.

    A graph with other NEAR edges matches only if the request names it, since only a name that the user
    passes may replace anything.
    """
    for node in graph_nodes:
        if node.get("fingerprint") != request.fingerprint or request.name not in (None, node["name"]):
            continue
        graph = StoredGraph.from_properties(node)
        if request.near_words is None or graph.near_word_count == request.near_word_count:
            return graph
        if request.name and max(graph.near_word_count, request.near_word_count) <= MAX_REPLACEABLE_NEAR_WORDS:
            return graph
    return None


def plan_graph_write(
    store: Store, request: GraphRequest, graph: StoredGraph | None, parts: Sequence[Part]
) -> GraphWritePlan:
    """Return the plan that gives `graph`, or a new graph for `request` if it is None, the edges of `parts`.

    A new graph, or one with stale proofs, also requires the candidate parts of the first pass.

    Raises:
        NotStoredError: The server of `store` is unavailable, the time limit has expired, or the required
            parts exceed `max_edges`.
    """
    store.prepare()
    computation = request.computation
    if graph is None or graph.has_stale_proofs:
        parts = list(dict.fromkeys([*computation.first_pass.search.get_candidate_parts(), *parts]))
    if computation.execution.remaining_seconds <= 0:
        raise NotStoredError(
            "the time limit expired before the levels were bounded. Increase ", Parameter("time_limit"), "."
        )
    check_edge_limit(count_edges(parts), computation.execution.max_edges)
    return GraphWritePlan(request, graph, tuple(parts))


def check_edge_limit(required_edge_count: int, max_edges: int) -> None:
    """Raise NotStoredError if `required_edge_count` exceeds `max_edges`."""
    if required_edge_count > max_edges:
        raise NotStoredError(
            f"the parts that the graph requires have {required_edge_count:,} edges, more than ",
            Parameter("max_edges"),
            f" ({max_edges:,}). Increase it, or ",
            Parameter("min_count"),
            ".",
        )
