"""Vertex sets as bitsets, graphs as bit matrices, and the polynomial-time operations on them.

A bitset is an array of 64-bit *blocks*, in which vertex `v` is bit `v % 64` of block `v // 64`. A graph is
a matrix whose row `v` is the bitset of the neighbours of `v`.

Kernels iterate over a block by taking its lowest set bit, and clearing it with `bits &= bits - ONE`. They
cast indices to `np.uint64` in hot loops, so that Numba omits its check for negative indices.
"""

from collections.abc import Iterator

import numpy as np

from dimbound.arrays import BitsetArray, BoolArray, IntArray
from dimbound.runtime.budget import iter_row_ranges
from dimbound.runtime.jit import compile_helper, compile_kernel, count_trailing_zeros, popcount

ONE = np.uint64(1)


def create_empty_bitsets(row_count: int, vertex_count: int) -> BitsetArray:
    """Return a matrix of `row_count` empty bitsets, each with capacity for `vertex_count` vertices."""
    return np.zeros((row_count, (vertex_count + 63) // 64), np.uint64)


def pack_bits(mask: BoolArray) -> BitsetArray:
    """Return the boolean `mask` with its last axis packed into bitsets."""
    padded = np.zeros((*mask.shape[:-1], (mask.shape[-1] + 63) // 64 * 64), bool)
    padded[..., : mask.shape[-1]] = mask
    return np.packbits(padded, axis=-1, bitorder="little").view(np.uint64)


def unpack_bits(bitsets: BitsetArray, vertex_count: int) -> BoolArray:
    """Return `bitsets` as a boolean mask whose last axis has length `vertex_count`."""
    return np.unpackbits(bitsets.view(np.uint8), axis=-1, count=vertex_count, bitorder="little").view(bool)


def list_vertices(bitset: BitsetArray) -> IntArray:
    """Return the vertices in `bitset`, in ascending order."""
    return np.flatnonzero(unpack_bits(bitset, 64 * len(bitset)))


def create_full_bitset(graph: BitsetArray) -> BitsetArray:
    """Return the bitset of all vertices of `graph`."""
    return pack_bits(np.ones(len(graph), bool))


def create_bitset(graph: BitsetArray, vertices: IntArray) -> BitsetArray:
    """Return the bitset of `vertices`, sized for `graph`."""
    mask = np.zeros(len(graph), bool)
    mask[vertices] = True
    return pack_bits(mask)


@compile_helper
def add_vertex(bitset: BitsetArray, vertex: int) -> None:
    """Add `vertex` to `bitset`."""
    bitset[vertex >> 6] |= ONE << np.uint64(vertex & 63)


@compile_helper
def remove_vertex(bitset: BitsetArray, vertex: int) -> None:
    """Remove `vertex` from `bitset`, if it is present."""
    bitset[vertex >> 6] &= ~(ONE << np.uint64(vertex & 63))


@compile_helper
def has_vertex(bitset: BitsetArray, vertex: int) -> bool:
    """Return whether `bitset` contains `vertex`."""
    return bool((bitset[vertex >> 6] >> np.uint64(vertex & 63)) & ONE)


@compile_helper
def copy_bitset(source: BitsetArray, out: BitsetArray) -> None:
    """Copy `source` to `out`."""
    for block in range(len(out)):
        out[block] = source[block]


@compile_helper
def subtract_bitset(bitset: BitsetArray, removed: BitsetArray) -> None:
    """Remove the vertices of `removed` from `bitset`, in place."""
    for block in range(len(bitset)):
        bitset[block] &= ~removed[block]


@compile_helper
def intersect_bitsets(left: BitsetArray, right: BitsetArray, out: BitsetArray) -> int:
    """Set `out` to the intersection of `left` and `right`, and return its size."""
    size = 0
    for block in range(len(out)):
        out[block] = left[block] & right[block]
        size += popcount(out[block])
    return size


@compile_helper
def count_intersection(left: BitsetArray, right: BitsetArray) -> int:
    """Return the number of vertices in both `left` and `right`."""
    size = 0
    for block in range(len(left)):
        size += popcount(left[block] & right[block])
    return size


def build_graph(vertex_count: int, heads: IntArray, tails: IntArray) -> BitsetArray:
    """Return the undirected graph on `vertex_count` vertices with the edges `(heads[i], tails[i])`."""
    graph = create_empty_bitsets(vertex_count, vertex_count)
    _add_edges(graph, heads, tails)
    return graph


@compile_kernel
def _add_edges(graph: BitsetArray, heads: IntArray, tails: IntArray) -> None:
    for edge in range(len(heads)):
        add_vertex(graph[heads[edge]], tails[edge])
        add_vertex(graph[tails[edge]], heads[edge])


def compute_degrees(graph: BitsetArray, subset: BitsetArray | None = None) -> IntArray:
    """Return the degree of each vertex of `graph`, counting only neighbours in `subset` if it is given."""
    degrees = np.empty(len(graph), np.int64)
    _count_neighbours(graph, create_full_bitset(graph) if subset is None else subset, degrees)
    return degrees


@compile_kernel
def _count_neighbours(graph: BitsetArray, subset: BitsetArray, degrees: IntArray) -> None:
    for vertex in range(len(graph)):
        degrees[vertex] = count_intersection(graph[vertex], subset)


def symmetrize_in_place(graph: BitsetArray) -> BitsetArray:
    """Add the transpose to the lower-triangular matrix `graph`, and return `graph`."""
    for start, stop in iter_row_ranges(len(graph)):
        _symmetrize_rows(graph, start, stop)
    return graph


@compile_kernel
def _symmetrize_rows(graph: BitsetArray, start: int, stop: int) -> None:
    for vertex in range(start, stop):
        for block in range(graph.shape[1]):
            bits = graph[vertex, block]
            while bits:
                add_vertex(graph[block * 64 + count_trailing_zeros(bits)], vertex)
                bits &= bits - ONE


def extract_subgraph(graph: BitsetArray, vertices: IntArray) -> BitsetArray:
    """Return the subgraph of `graph` induced by `vertices`, in which `vertices[i]` becomes vertex `i`."""
    new_ids = np.full(len(graph), -1)
    new_ids[vertices] = np.arange(len(vertices))
    subgraph = create_empty_bitsets(len(vertices), len(vertices))
    vertices, subset = np.ascontiguousarray(vertices), pack_bits(new_ids >= 0)
    for start, stop in iter_row_ranges(len(vertices)):
        _renumber_rows(graph, vertices[start:stop], subset, new_ids, subgraph[start:stop])
    return subgraph


@compile_kernel
def _renumber_rows(
    graph: BitsetArray, vertices: IntArray, subset: BitsetArray, new_ids: IntArray, subgraph: BitsetArray
) -> None:
    for row in range(len(vertices)):
        for block in range(len(subset)):
            bits = graph[vertices[row], block] & subset[block]
            while bits:
                add_vertex(subgraph[row], new_ids[np.uint64(block * 64 + count_trailing_zeros(bits))])
                bits &= bits - ONE


def compute_core_order(graph: BitsetArray, min_degree: int) -> IntArray:
    """Return the vertices of the `min_degree`-core of `graph`, in reverse degeneracy order.

    The k-core is the largest subgraph in which every degree is at least k, so it contains every clique of
    k + 1 vertices. The order starts with the densest core.
    """
    degrees = compute_degrees(graph)
    order = np.argsort(degrees, kind="stable")
    bucket_starts = np.searchsorted(degrees[order], np.arange(len(graph) + 1))
    remaining, positions = create_full_bitset(graph), np.argsort(order)
    for start, stop in iter_row_ranges(len(graph)):
        _remove_min_degree_vertices(graph, remaining, degrees, order, positions, bucket_starts, start, stop)
    core_numbers = np.maximum.accumulate(degrees[order])
    return order[core_numbers >= min_degree][::-1]


@compile_kernel
def _remove_min_degree_vertices(
    graph: BitsetArray,
    remaining: BitsetArray,
    degrees: IntArray,
    order: IntArray,
    positions: IntArray,
    bucket_starts: IntArray,
    start: int,
    stop: int,
) -> None:
    """Run steps `start` to `stop` of the core decomposition. Each removes a vertex of minimum degree.

    `order` is a bucket queue: the remaining vertices are sorted by degree, and those of degree `d` begin at
    `bucket_starts[d]`. `positions` is the inverse of `order`.
    """
    for step in range(start, stop):
        vertex = order[step]
        remove_vertex(remaining, vertex)
        for block in range(len(remaining)):
            bits = graph[vertex, block] & remaining[block]
            while bits:
                neighbour = np.uint64(block * 64 + count_trailing_zeros(bits))
                bits &= bits - ONE
                # Swap the neighbour to the front of its bucket, and move the boundary past it.
                bucket = np.uint64(degrees[neighbour])
                front = max(bucket_starts[bucket], step + 1)
                displaced = order[np.uint64(front)]
                order[np.uint64(positions[neighbour])], order[np.uint64(front)] = displaced, neighbour
                positions[np.uint64(displaced)], positions[neighbour] = positions[neighbour], front
                bucket_starts[bucket] = front + 1
                degrees[neighbour] -= 1


def iter_adjacency_lists(labels: IntArray, graph: BitsetArray) -> Iterator[tuple[int, IntArray]]:
    """Yield `(vertex, neighbours)` for each non-empty row of `graph`, with vertex `v` named `labels[v]`."""
    for row in np.flatnonzero(graph.any(axis=1)).tolist():
        yield int(labels[row]), labels[list_vertices(graph[row])]
