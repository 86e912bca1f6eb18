"""Sunflowers: the dense subgraphs of a level.

A sunflower is a family of sets whose pairwise intersections all equal one *kernel*; the rest of each set
is its *petal*. Here the sets are words' contexts. The term also covers words that have the kernel but
whose petals overlap, so the cliques inside are the exact sunflowers.

Sunflowers can be found from the edges alone. A word with the kernel is adjacent to nearly all of a large
clique in the sunflower. A word without it can be adjacent to a member only through that member's petal.
The petals of a clique are disjoint, so such a word has at most as many neighbours in it as it has contexts.

Correctness does not depend on this heuristic: any vertex set can be solved separately and then capped. A
good choice only makes the cap small.
"""

from dataclasses import dataclass

import numpy as np

from dimbound.arrays import BitsetArray, IntArray
from dimbound.clique.bitgraph import (
    compute_core_order,
    compute_degrees,
    create_bitset,
    extract_subgraph,
    pack_bits,
    unpack_bits,
)
from dimbound.clique.dominance import remove_dominated_vertices
from dimbound.clique.greedy import colour_vertex_sets, find_greedy_clique
from dimbound.runtime.budget import check_deadline

CAP_BATCH_SIZE = 256  # neighbourhoods that are coloured between two checks of the deadline


@dataclass(frozen=True)
class Sunflower:
    """A sunflower within a larger graph.

    Attributes:
        members: The bitset of all its vertices.
        vertices: The members that survive the dominance reduction, in reverse degeneracy order.
        graph: The subgraph induced by `vertices`.
    """

    members: BitsetArray
    vertices: IntArray
    graph: BitsetArray


def find_sunflower(graph: BitsetArray, seed_vertex: int, candidates: BitsetArray) -> Sunflower:
    """Return the sunflower of `graph` around a greedy clique grown from `seed_vertex` within `candidates`."""
    clique = np.append(find_greedy_clique(graph, graph[seed_vertex] & candidates), seed_vertex)
    # The first clique may include vertices of an overlapping sunflower, so refine it once.
    clique = max(clique, find_greedy_clique(graph, _find_members(graph, clique)), key=len)
    members = _find_members(graph, clique)
    members[seed_vertex >> 6] |= np.uint64(1 << (seed_vertex & 63))
    vertices = remove_dominated_vertices(graph, members)
    vertices = vertices[compute_core_order(extract_subgraph(graph, vertices), 0)]
    return Sunflower(members, vertices, extract_subgraph(graph, vertices))


def _find_members(graph: BitsetArray, clique: IntArray) -> BitsetArray:
    """Return the bitset of `clique` and of the vertices adjacent to more than half of it."""
    clique_bitset = create_bitset(graph, clique)
    return pack_bits(2 * compute_degrees(graph, clique_bitset) > len(clique)) | clique_bitset


def compute_cap(graph: BitsetArray, members: BitsetArray) -> int:
    """Return an upper bound on the vertices of `members` in any clique of `graph` that also has another.

    Those vertices are all neighbours of the outside vertex, so the bound is the largest colouring bound of
    any outside vertex's neighbourhood in `members`.
    """
    degrees = np.where(unpack_bits(members, len(graph)), 0, compute_degrees(graph, members))
    outside_vertices, cap = np.argsort(-degrees, kind="stable"), 0
    # A vertex with at most `cap` neighbours in `members` cannot raise the cap.
    while len(outside_vertices := outside_vertices[degrees[outside_vertices] > cap]):
        check_deadline()
        colour_counts, _ = colour_vertex_sets(graph, graph[outside_vertices[:CAP_BATCH_SIZE]] & members)
        cap = int(colour_counts.max(initial=cap))
        outside_vertices = outside_vertices[CAP_BATCH_SIZE:]
    return cap
