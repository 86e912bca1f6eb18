"""Maximum clique in a nearly complete graph, as set packing.

A clique contains at most one vertex of each independent set. If the sets cover every non-edge, those
constraints define the cliques exactly.

The dominance reduction starts from words with rare contexts. A corpus without its stop words has
sunflowers that it cannot shrink, and for those the linear relaxation is far tighter than any colouring.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import BitsetArray, IntArray
from dimbound.clique.bitgraph import compute_degrees, create_bitset, create_full_bitset, list_vertices
from dimbound.clique.greedy import find_greedy_clique
from dimbound.clique.integer_program import get_time_limit_option, solve_set_packing
from dimbound.runtime.budget import Budget, check_deadline

MIN_DENSITY = 0.8
MAX_NON_EDGES = 500_000
ROUNDING_TOLERANCE = 1e-6  # far above the rounding error of the sums that it is added to
INTEGER_BOUND_TOLERANCE = 1e-3  # well above HiGHS's own tolerances


def is_nearly_complete(graph: BitsetArray) -> bool:
    """Return whether `graph` is dense enough for set packing, and has at least one non-edge."""
    pair_count = len(graph) * (len(graph) - 1) // 2
    edge_count = int(compute_degrees(graph).sum()) // 2
    return edge_count >= MIN_DENSITY * pair_count and 0 < pair_count - edge_count <= MAX_NON_EDGES


@dataclass(frozen=True)
class SetPacking:
    """The set-packing formulation of `graph`.

    `independent_sets` is a 0/1 matrix with a row for each set and a column for each vertex. Every pair of
    non-adjacent vertices is in at least one set.
    """

    graph: BitsetArray
    independent_sets: csr_array

    @classmethod
    def from_graph(cls, graph: BitsetArray) -> Self:
        """Cover the non-edges of `graph` with greedy independent sets.

        In a sunflower, each set turns out to be the words that share one context.
        """
        vertex_count = len(graph)
        complement = ~graph & create_full_bitset(graph)
        for vertex in range(vertex_count):  # clear the diagonal
            complement[vertex, vertex >> 6] ^= np.uint64(1 << (vertex & 63))
        uncovered, independent_sets = complement.copy(), []
        for vertex in range(vertex_count):
            check_deadline()
            while uncovered[vertex].any():
                non_neighbour = list_vertices(uncovered[vertex])[0]
                extension = find_greedy_clique(complement, complement[vertex] & complement[non_neighbour])
                independent_set = np.append(extension, [vertex, non_neighbour])
                independent_sets.append(independent_set)
                uncovered[independent_set] &= ~create_bitset(graph, independent_set)
        columns = np.concatenate(independent_sets)
        row_starts = np.cumsum([0, *map(len, independent_sets)])
        shape = len(independent_sets), vertex_count
        return cls(graph, csr_array((np.ones(len(columns)), columns, row_starts), shape=shape))

    def solve_relaxation(self, budget: Budget) -> tuple[IntArray, int]:
        """Solve the linear relaxation within `budget`, and return a clique and an upper bound.

        The bound is recomputed from the dual solution, so it holds even if the LP solver is wrong. Give the
        sets any non-negative weights, and give each vertex the amount by which its sets' total is below 1.
        Every vertex then has weight 1 or more, and a clique counts no weight twice, so the sum of all
        weights bounds its size.
        """
        from scipy.optimize import linprog

        set_count, vertex_count = self.independent_sets.shape
        solution = linprog(
            -np.ones(vertex_count),
            self.independent_sets,
            np.ones(set_count),
            bounds=(0, 1),
            method="highs-ipm",
            options=get_time_limit_option(budget.remaining_seconds),
        )
        if not solution.success:
            return np.zeros(0, np.int64), vertex_count
        set_weights = np.maximum(-solution.ineqlin.marginals, 0)
        vertex_weights = np.maximum(1 - self.independent_sets.T @ set_weights, 0)
        total_weight = set_weights.sum() + vertex_weights.sum()
        return self._round_to_clique(solution.x), math.floor(total_weight + ROUNDING_TOLERANCE)

    def solve_integer_program(self, budget: Budget) -> tuple[IntArray, int]:
        """Return a clique and an upper bound from the integer program, equal unless `budget` expires."""
        values, upper_bound = solve_set_packing(self.independent_sets, budget)
        clique = self._round_to_clique(values)
        return clique, max(math.floor(upper_bound + INTEGER_BOUND_TOLERANCE), len(clique))

    def _round_to_clique(self, values: np.ndarray) -> IntArray:
        """Return a clique that starts from the vertices with `values` above 1/2 and is extended greedily.

        Each vertex is checked against the graph, so the result is a clique for any `values`.
        """
        candidates, clique = create_full_bitset(self.graph), []
        for vertex in np.flatnonzero(values > 0.5 + ROUNDING_TOLERANCE).tolist():
            if int(candidates[vertex >> 6]) >> (vertex & 63) & 1:
                clique.append(vertex)
                candidates &= self.graph[vertex]
        return np.append(np.array(clique, np.int64), find_greedy_clique(self.graph, candidates))
