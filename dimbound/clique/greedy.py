"""Greedy cliques and greedy colourings, which give fast lower and upper bounds on the clique number."""

import numpy as np

from dimbound.arrays import BitsetArray, IntArray
from dimbound.clique.bitgraph import (
    ONE,
    add_vertex,
    copy_bitset,
    count_intersection,
    create_full_bitset,
    intersect_bitsets,
    list_vertices,
    remove_vertex,
)
from dimbound.runtime.budget import check_deadline
from dimbound.runtime.jit import compile_helper, compile_kernel, count_trailing_zeros

OPERATIONS_PER_CALL = 100_000_000  # a fraction of a second


def find_greedy_clique(graph: BitsetArray, candidates: BitsetArray) -> IntArray:
    """Return a clique of `graph` that is maximal within the bitset `candidates`.

    Each step adds the candidate with the most neighbours among the remaining candidates.
    """
    clique, candidates = np.zeros_like(candidates), candidates.copy()
    while _grow_clique(graph, candidates, clique):
        check_deadline()
    return list_vertices(clique)


@compile_kernel
def _grow_clique(graph: BitsetArray, candidates: BitsetArray, clique: BitsetArray) -> int:
    """Extend `clique` for about `OPERATIONS_PER_CALL`, and return the number of `candidates` left."""
    candidate_count, operation_count = count_intersection(candidates, candidates), 0
    while candidate_count and operation_count < OPERATIONS_PER_CALL:
        operation_count += candidate_count * len(candidates)
        best_vertex, max_degree = 0, -1
        for block in range(len(candidates)):
            bits = candidates[block]
            while bits:
                vertex = block * 64 + count_trailing_zeros(bits)
                bits &= bits - ONE
                degree = count_intersection(graph[vertex], candidates)
                if degree == candidate_count - 1:  # adjacent to all other candidates, so add it at once
                    add_vertex(clique, vertex)
                    remove_vertex(candidates, vertex)
                    candidate_count, max_degree = candidate_count - 1, max_degree - 1
                elif degree > max_degree:
                    best_vertex, max_degree = vertex, degree
        if candidate_count:
            add_vertex(clique, best_vertex)
            candidate_count = intersect_bitsets(candidates, graph[best_vertex], candidates)
    return candidate_count


@compile_helper
def extract_colour_class(graph: BitsetArray, uncoloured: BitsetArray, colour_class: BitsetArray) -> int:
    """Move a maximal independent set of `graph` from `uncoloured` to `colour_class`, and return its size.

    Vertices are chosen greedily, in ascending order.
    """
    class_size, block_count = 0, len(uncoloured)
    copy_bitset(uncoloured, colour_class)
    for block in range(block_count):
        bits = colour_class[block]
        while bits:
            neighbours = graph[np.uint64(block * 64 + count_trailing_zeros(bits))]
            bits &= (bits - ONE) & ~neighbours[block]
            for later_block in range(np.uint64(block), np.uint64(block_count)):
                colour_class[later_block] &= ~neighbours[later_block]
            class_size += 1
        uncoloured[block] &= ~colour_class[block]
    return class_size


def colour_vertex_sets(graph: BitsetArray, vertex_sets: BitsetArray) -> tuple[IntArray, IntArray]:
    """Greedily colour the subgraph of `graph` that each row of `vertex_sets` induces.

    Return two arrays with an entry for each row: the number of colours, and a vertex of the last colour.
    """
    colour_counts, last_vertices = np.zeros((2, len(vertex_sets)), np.int64)
    scratch = np.empty(vertex_sets.shape[1], np.uint64)
    _count_colour_classes(graph, vertex_sets.copy(), scratch, colour_counts, last_vertices)
    return colour_counts, last_vertices


def compute_colouring_bound(graph: BitsetArray) -> int:
    """Return the number of colours in a greedy colouring of `graph`. No clique has more vertices."""
    colour_counts, _ = colour_vertex_sets(graph, create_full_bitset(graph)[None])
    return int(colour_counts[0])


@compile_kernel
def _count_colour_classes(
    graph: BitsetArray,
    vertex_sets: BitsetArray,
    colour_class: BitsetArray,
    colour_counts: IntArray,
    last_vertices: IntArray,
) -> None:
    for row in range(len(vertex_sets)):
        block = 0
        while extract_colour_class(graph, vertex_sets[row], colour_class):
            while not colour_class[block]:  # each class starts at a later vertex than the previous one
                block += 1
            colour_counts[row] += 1
            last_vertices[row] = block * 64 + count_trailing_zeros(colour_class[block])
