"""Execution of a write plan under the write lock: create a graph, or extend a stored one.

`operations` is imported inside functions, because it imports Numba, which a stored answer must not need.
"""

from collections.abc import Iterable

from dimbound.config import NEIGHBOURS
from dimbound.formatting import build_default_name
from dimbound.graph.disk_usage import check_free_space, estimate_disk_usage
from dimbound.graph.metadata import (
    GRAPH_FORMAT,
    GraphProperties,
    StoredGraph,
    make_unique_name,
    read_graph_properties,
    reload_graph,
)
from dimbound.graph.store import Store
from dimbound.graph.stored_parts import StoredParts
from dimbound.graph.write.near_future import NearFuture
from dimbound.graph.write.write_lock import WriteLock
from dimbound.graph.write.write_plan import GraphWritePlan, check_edge_limit, select_matching_graph
from dimbound.messages import Parameter
from dimbound.runtime.progress import log_info
from dimbound.similarity.parts import Part, count_edges

LARGE_WRITE_EDGE_COUNT = 1_000_000  # a write of more edges logs its disk usage first


def execute_graph_write(lock: WriteLock, plan: GraphWritePlan, near_future: NearFuture) -> StoredGraph:
    """Create or extend the graph of `plan` while `lock` is held, and return the graph.

    `near_future` is awaited only if NEAR edges are written.

    Raises:
        NotStoredError: The disk is too full, or the graph would exceed `max_edges`.
        StoreError: Another command has replaced or dropped the plan's graph.
    """
    # Another command may have created or changed the graph while this one waited for the lock.
    graph_nodes = read_graph_properties(lock.store)
    if plan.graph:
        graph: StoredGraph | None = reload_graph(lock.store, plan.graph, graph_nodes)
    else:
        graph = select_matching_graph(graph_nodes, plan.request)
    if graph:
        return _extend_graph(lock, plan, graph, near_future)
    return _write_new_graph(lock, plan, graph_nodes, near_future)


def _write_new_graph(
    lock: WriteLock, plan: GraphWritePlan, graph_nodes: list[GraphProperties], near_future: NearFuture
) -> StoredGraph:
    """Create the plan's graph, replacing the one among `graph_nodes` that has the requested name."""
    from dimbound.graph.write.operations import create_graph

    request, computation = plan.request, plan.request.computation
    nodes_by_name = {node["name"]: node for node in graph_nodes}
    name = request.name or make_unique_name(
        build_default_name(computation.name, request.fingerprint), nodes_by_name
    )
    replaced_graph = StoredGraph.from_properties(nodes_by_name[name]) if name in nodes_by_name else None

    parts = list(plan.required_parts)
    parts += _select_extra_parts(plan, parts, count_edges(parts))
    _check_disk_space(
        lock.store,
        similar_edge_count=count_edges(parts),
        near_word_count=request.near_word_count,
        node_count=computation.counts.vocabulary_size + len(computation.levels.get_parts(3)) + len(parts),
        context_count=computation.counts.rows.nnz,
    )
    graph = create_graph(lock, name, request, parts, near_future)
    lock.store.record_fingerprint(request.fingerprint)
    if replaced_graph:
        models = ", ".join(replaced_graph.models)
        trained_clause = f", and its TRAINED edges from {models}" if models else ""
        log_info(f"Replaced the earlier graph called {name}{trained_clause}.")
    return graph


def _extend_graph(
    lock: WriteLock, plan: GraphWritePlan, graph: StoredGraph, near_future: NearFuture
) -> StoredGraph:
    """Give `graph` the parts, NEAR edges and current proofs that it lacks."""
    from dimbound.graph.write.operations import add_parts, replace_near_edges, reset_proofs

    request, computation = plan.request, plan.request.computation
    stored_parts = StoredParts(lock.store, graph, 0, graph.config.min_count)
    new_parts = [part for part in plan.required_parts if not stored_parts.contains(part)]
    total_edge_count = graph.stored_edge_count + count_edges(new_parts)
    if new_parts:
        check_edge_limit(total_edge_count, computation.execution.max_edges)
    new_parts += _select_extra_parts(plan, [*stored_parts.upper_bounds, *new_parts], total_edge_count)

    needs_near_edges = request.needs_near_edges(graph)
    near_word_count = request.near_word_count if needs_near_edges else 0
    if new_parts or near_word_count:
        _check_disk_space(
            lock.store, similar_edge_count=count_edges(new_parts), near_word_count=near_word_count
        )
    if new_parts:
        graph = add_parts(lock, graph, computation.levels, new_parts)
    if needs_near_edges:
        previous_format = graph.format
        graph = replace_near_edges(lock, graph, near_word_count, near_future.result())
        if previous_format < GRAPH_FORMAT:
            log_info(f"Upgraded {graph.name} to format {GRAPH_FORMAT}, with neighbours from the count model.")
    if graph.has_stale_proofs:
        graph = reset_proofs(lock, graph, computation)
    return graph


def _select_extra_parts(
    plan: GraphWritePlan, included_parts: Iterable[Part], included_edge_count: int
) -> list[Part]:
    """Return the parts that fit the request's `max_extra_edges`, chosen greedily by colouring bound.

    The graph has, or is about to have, `included_parts`, with `included_edge_count` edges in total.
    """
    computation = plan.request.computation
    edge_limit = count_edges(plan.required_parts) + plan.request.max_extra_edges
    capacity = min(edge_limit, computation.execution.max_edges) - included_edge_count
    if capacity <= 0:
        return []
    included_keys = {part.key for part in included_parts}
    extra_parts = []
    # Comparing fractions is slow, and their floats are precise enough for this order.
    for part in sorted(
        computation.levels.get_parts(2),
        key=lambda part: (-part.colour_count, float(part.level), part.square_free),
    ):
        if part.edge_count <= capacity and part.key not in included_keys:
            extra_parts.append(part)
            capacity -= part.edge_count
    return extra_parts


def _check_disk_space(
    store: Store,
    *,
    similar_edge_count: int,
    near_word_count: int,
    node_count: int = 0,
    context_count: int = 0,
) -> None:
    """Raise NotStoredError if the write does not fit on the disk, and log its size if it is large."""
    total_edge_count = similar_edge_count + NEIGHBOURS * near_word_count
    # A word's wide contexts take as much space as a node.
    required_bytes = estimate_disk_usage(node_count + near_word_count, context_count, total_edge_count)
    check_free_space(store, required_bytes)
    if total_edge_count > LARGE_WRITE_EDGE_COUNT:
        log_info(
            f"Storing {total_edge_count:,} edges, which takes up to about {required_bytes / 1e6:,.0f} MB of "
            "disk. With ",
            Parameter("store", None),
            ", `bound` and `levels` need none.",
        )
