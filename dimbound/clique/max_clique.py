"""`max_clique`: the solver for any graph that is given as an edge list."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from dimbound.arrays import BitsetArray, IntArray
from dimbound.clique.bitgraph import build_graph
from dimbound.clique.solver import solve_max_clique
from dimbound.errors import UsageError
from dimbound.messages import Parameter
from dimbound.runtime.budget import Budget, validate_time_limit

# A graph is solved as one bit matrix if it is this small, or if the matrix has this few bits for each edge.
MAX_UNSPLIT_VERTICES = 8192
MAX_UNSPLIT_BITS_PER_EDGE = 1024
# Any other graph is split into subgraphs of about this size.
SUBGRAPH_VERTICES = 2048


@dataclass(frozen=True)
class MaxClique:
    """The result of `max_clique`.

    Attributes:
        vertices: The largest clique found, in ascending order.
        proven: Whether the clique is proven to be a maximum clique.
        upper_bound: A size that no clique exceeds.
        floating_point: Whether `upper_bound` depends on HiGHS's floating-point bound for an integer program.
    """

    vertices: list[int]
    proven: bool
    upper_bound: int
    floating_point: bool = False


def max_clique(edges: ArrayLike, time_limit: float | None = None) -> MaxClique:
    """Find a maximum clique of an undirected graph.

    Args:
        edges: An (m, 2) array of integers, with one edge in each row. Vertices may be any integers. Edge
            direction, duplicate edges and self-loops are ignored.
        time_limit: The seconds after which the search stops. Default: None, for no limit.

    Returns:
        The largest clique found and an upper bound. They are equal unless the time limit was reached.

    Raises:
        UsageError: If `edges` has another shape or type, or `time_limit` is not a positive number.
    """
    budget = Budget.from_seconds(validate_time_limit(time_limit))
    labels, heads, tails = _renumber_edges(_validate_edges(edges))
    if not len(heads):
        return MaxClique(labels[:1].tolist(), proven=True, upper_bound=min(len(labels), 1))
    incumbent = np.array([heads[0], tails[0]])
    upper_bound, uses_floating_point = 2, False
    for vertices, subgraph, remaining_upper_bound in _iter_subgraphs(len(labels), heads, tails):
        solution = solve_max_clique(subgraph, len(incumbent) + 1, budget)
        incumbent = max(incumbent, vertices[solution.vertices], key=len)
        upper_bound = max(upper_bound, solution.upper_bound)
        uses_floating_point |= solution.uses_floating_point
        if remaining_upper_bound <= len(incumbent) or budget.is_expired:
            upper_bound = max(upper_bound, remaining_upper_bound)
            break
    return MaxClique(
        vertices=np.sort(labels[incumbent]).tolist(),
        proven=upper_bound == len(incumbent),
        upper_bound=upper_bound,
        floating_point=uses_floating_point,
    )


def _validate_edges(edges: ArrayLike) -> IntArray:
    """Return `edges` as an (m, 2) integer array, or raise UsageError."""
    constraint = " must be an (m, 2) array of integers"
    try:
        array = np.asarray(edges)
    except ValueError:
        raise UsageError(Parameter("edges"), f"{constraint}; got rows of different lengths.") from None
    if not array.size:
        return np.zeros((0, 2), np.int64)
    if array.ndim != 2 or array.shape[1] != 2 or array.dtype.kind not in "iu":
        raise UsageError(
            Parameter("edges"), f"{constraint}; got shape {array.shape} and dtype {array.dtype}."
        )
    return array


def _renumber_edges(edges: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Number the vertices from 0. Return their original labels, and the heads and tails without loops."""
    if edges.size and edges.min() >= 0 and edges.max() < edges.size:  # small labels need no sort
        edges = edges.astype(np.int64, copy=False)
        is_used = np.bincount(edges.ravel()) > 0
        labels, vertex_ids = np.flatnonzero(is_used), (is_used.cumsum() - 1)[edges]
    else:
        labels, vertex_ids = np.unique(edges, return_inverse=True)
    heads, tails = vertex_ids.reshape(-1, 2).T
    is_proper = heads != tails
    return labels, heads[is_proper], tails[is_proper]


def _iter_subgraphs(
    vertex_count: int, heads: IntArray, tails: IntArray
) -> Iterator[tuple[IntArray, BitsetArray, int]]:
    """Yield subgraphs that together contain every clique, as `(vertices, subgraph, remaining_upper_bound)`.

    `remaining_upper_bound` bounds the cliques that are in no subgraph so far.

    A large sparse graph does not fit in one bit matrix. Orient each edge towards its end of higher degree.
    Then every clique lies in the closed out-neighbourhood of one of its vertices, and those are small.
    """
    if vertex_count <= MAX_UNSPLIT_VERTICES or vertex_count**2 <= MAX_UNSPLIT_BITS_PER_EDGE * len(heads):
        yield np.arange(vertex_count), build_graph(vertex_count, heads, tails), 0
        return
    successors = _orient_by_degree(vertex_count, heads, tails)
    neighbourhood_sizes = np.diff(successors.indptr) + 1
    order = np.argsort(-neighbourhood_sizes, kind="stable")
    sorted_sizes = neighbourhood_sizes[order]
    batch_starts = np.flatnonzero(np.diff(sorted_sizes.cumsum() // SUBGRAPH_VERTICES)) + 1
    remaining_upper_bounds = [*sorted_sizes[batch_starts].tolist(), 0]
    new_ids = np.full(vertex_count, -1)
    for batch, remaining_upper_bound in zip(
        np.split(order, batch_starts), remaining_upper_bounds, strict=True
    ):
        vertices = np.union1d(batch, successors[batch].indices)
        out_edges = successors[vertices].tocoo()
        new_ids[vertices] = np.arange(len(vertices))
        is_internal = new_ids[out_edges.col] >= 0
        subgraph = build_graph(
            len(vertices), out_edges.row[is_internal].astype(np.int64), new_ids[out_edges.col[is_internal]]
        )
        new_ids[vertices] = -1
        yield vertices, subgraph, remaining_upper_bound


def _orient_by_degree(vertex_count: int, heads: IntArray, tails: IntArray) -> csr_array:
    """Return the adjacency matrix in which each edge points to its end of higher degree."""
    degrees = np.bincount(heads, minlength=vertex_count) + np.bincount(tails, minlength=vertex_count)
    ranks = np.argsort(np.argsort(degrees, kind="stable"))
    is_forward = ranks[heads] < ranks[tails]
    sources, targets = np.where(is_forward, heads, tails), np.where(is_forward, tails, heads)
    return csr_array((np.ones(len(heads), bool), (sources, targets)), shape=(vertex_count, vertex_count))
