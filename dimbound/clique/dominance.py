"""The dominance reduction, which removes vertices without changing the size of a maximum clique."""

from dimbound.arrays import BitsetArray, IntArray
from dimbound.clique.bitgraph import (
    ONE,
    add_vertex,
    has_vertex,
    intersect_bitsets,
    list_vertices,
    remove_vertex,
)
from dimbound.runtime.budget import iter_row_ranges
from dimbound.runtime.jit import compile_kernel, count_trailing_zeros


def remove_dominated_vertices(graph: BitsetArray, vertices: BitsetArray) -> IntArray:
    """Return what remains of `vertices` when dominated vertices of `graph` are removed until none is left.

    A vertex u dominates v if they are not adjacent and every neighbour of v is a neighbour of u. Then u can
    replace v in any clique. In a sunflower, a word whose petal has only one shared context dominates every
    other word with that context. Each removal creates more such words, so on text little more than the
    clique remains.
    """
    remaining, scratch, removed_count = vertices.copy(), vertices.copy(), 1
    while removed_count:
        removed_count = sum(
            _remove_dominated_in_range(graph, remaining, scratch, start, stop)
            for start, stop in iter_row_ranges(len(graph))
        )
    return list_vertices(remaining)


@compile_kernel
def _remove_dominated_in_range(
    graph: BitsetArray, remaining: BitsetArray, neighbours: BitsetArray, start: int, stop: int
) -> int:
    """Remove the dominated vertices in `range(start, stop)` from `remaining`, and return their number.

    `neighbours` is scratch space.
    """
    removed_count, block_count = 0, len(remaining)
    for vertex in range(start, stop):
        if has_vertex(remaining, vertex):
            remove_vertex(remaining, vertex)
            intersect_bitsets(graph[vertex], remaining, neighbours)
            is_dominated = False
            for block in range(block_count):
                # Test 64 non-neighbours at once: a dominator must be adjacent to each neighbour.
                dominators, neighbour_block = remaining[block] & ~neighbours[block], 0
                while dominators and neighbour_block < block_count:
                    bits = neighbours[neighbour_block]
                    while bits and dominators:
                        dominators &= graph[neighbour_block * 64 + count_trailing_zeros(bits), block]
                        bits &= bits - ONE
                    neighbour_block += 1
                if dominators:
                    is_dominated = True
                    break
            if is_dominated:
                removed_count += 1
            else:
                add_vertex(remaining, vertex)
    return removed_count
