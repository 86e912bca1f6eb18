"""The exact maximum-clique solver for one bit matrix.

It applies these stages in order of cost, and stops as soon as one completes the proof:

1. Reduce the graph to its core, and bound it by a greedy clique and a greedy colouring.
2. Run a short branch and bound.
3. Find the sunflowers, and solve each one separately after the dominance reduction.
4. Solve the nearly complete sunflowers that remain as set packing.
5. Run branch and bound with a cap on each solved sunflower.
"""

import math
from dataclasses import dataclass

import numpy as np

from dimbound.arrays import BitsetArray, IntArray
from dimbound.clique.bitgraph import compute_core_order, create_full_bitset, extract_subgraph
from dimbound.clique.branching import BranchAndBound
from dimbound.clique.greedy import colour_vertex_sets, compute_colouring_bound, find_greedy_clique
from dimbound.clique.packing import SetPacking, is_nearly_complete
from dimbound.clique.sunflowers import Sunflower, compute_cap, find_sunflower
from dimbound.runtime.budget import Budget, check_deadline
from dimbound.runtime.progress import log_progress

INITIAL_OPERATIONS = 3_000_000  # for a short branch and bound; about the cost of finding the sunflowers
OPERATIONS_PER_SLICE = 50_000_000  # between two checks of the deadline
CAP_OPERATIONS_PER_PAIR = 50  # the estimated cost of computing the caps, for each pair of vertices
MAX_SUNFLOWERS = 12
MAX_RELAXATION_RATIO = 1.25  # of the LP bound to the required size, above which no integer program is tried

type CappedSet = tuple[BitsetArray, int]  # the members of a solved sunflower, and its cap


@dataclass(frozen=True)
class Solution:
    """The result of `solve_max_clique`.

    Attributes:
        vertices: The largest clique found, sorted. It is empty if none reached the minimum size.
        upper_bound: A size that no clique exceeds.
        uses_floating_point: Whether `upper_bound` depends on HiGHS's bound for an integer program.
    """

    vertices: IntArray
    upper_bound: int
    uses_floating_point: bool = False


def solve_max_clique(graph: BitsetArray, min_clique_size: int, budget: Budget) -> Solution:
    """Find a maximum clique of `graph`, or prove that no clique has `min_clique_size` vertices.

    If `budget` runs out first, return the incumbent and a valid upper bound.
    """
    core = compute_core_order(graph, min_clique_size - 1)
    if not len(core):
        return Solution(core, min_clique_size - 1)
    solver = _Solver(extract_subgraph(graph, core), min_clique_size, budget)
    # This precedes the deadline's enforcement, so that even an expired budget yields a clique.
    if solver.upper_bound >= min_clique_size:
        solver.update_incumbent(find_greedy_clique(solver.graph, create_full_bitset(solver.graph)))
    is_finished = False
    with budget.enforce_deadline():
        is_finished = solver.run()
    # The solver's own bound applies to the core. A clique outside it is smaller than the required size.
    upper_bound = solver.min_clique_size - 1
    if not is_finished:
        upper_bound = max(upper_bound, solver.upper_bound)
    return Solution(np.sort(core[solver.incumbent]), upper_bound, solver.uses_floating_point)


class _Solver:
    """The state that the stages share. `min_clique_size` rises to stay above the incumbent's size."""

    def __init__(self, graph: BitsetArray, min_clique_size: int, budget: Budget) -> None:
        self.graph = graph
        self.min_clique_size = min_clique_size
        self.budget = budget
        self.operations_left = budget.operation_limit
        self.upper_bound = compute_colouring_bound(graph)
        self.incumbent = np.zeros(0, np.int64)
        self.uses_floating_point = False

    def run(self) -> bool:
        """Run stages 2 to 5, and return whether no clique of `min_clique_size` remains to be found."""
        graph, all_vertices = self.graph, np.arange(len(self.graph))
        if self.run_branch_and_bound(graph, all_vertices, INITIAL_OPERATIONS):
            return True

        solved, nearly_complete, has_unsolvable_sunflower = [], [], False
        for sunflower in self.find_sunflowers():
            # A sunflower with 90% of the vertices is practically the problem that has just failed.
            is_smaller = 10 * len(sunflower.vertices) < 9 * len(graph)
            if is_smaller and self.run_branch_and_bound(
                sunflower.graph, sunflower.vertices, 10 * INITIAL_OPERATIONS
            ):
                solved.append(sunflower)
            elif is_nearly_complete(sunflower.graph):
                nearly_complete.append(sunflower)
            elif is_smaller:
                has_unsolvable_sunflower = True
        if self.run_branch_and_bound(graph, all_vertices, INITIAL_OPERATIONS):  # with the new incumbent
            return True
        if has_unsolvable_sunflower and self.operations_left < len(graph) ** 2 * CAP_OPERATIONS_PER_PAIR:
            return False  # the caps alone would exceed the budget, and one sunflower would still have none

        # No solved sunflower contains a clique of the size now required, so its cap applies to any such.
        capped_sets = [(sunflower.members, compute_cap(graph, sunflower.members)) for sunflower in solved]
        if nearly_complete:
            if self.run_with_caps(capped_sets, 100 * INITIAL_OPERATIONS):
                return True
            for sunflower in nearly_complete:
                if self.solve_as_set_packing(sunflower):
                    capped_sets.append((sunflower.members, compute_cap(graph, sunflower.members)))
            # Leave enough operations to complete the proof with the new caps.
            self.operations_left = max(self.operations_left, INITIAL_OPERATIONS)
        return self.run_with_caps(capped_sets, math.inf)

    def update_incumbent(self, clique: IntArray) -> None:
        """Make `clique` the incumbent if it has the required size."""
        if len(clique) >= self.min_clique_size:
            self.incumbent, self.min_clique_size = clique.copy(), len(clique) + 1

    def find_sunflowers(self) -> list[Sunflower]:
        """Find sunflowers until the other vertices need fewer colours than half of the required size."""
        sunflowers: list[Sunflower] = []
        remaining = create_full_bitset(self.graph)
        while len(sunflowers) < MAX_SUNFLOWERS and self.upper_bound >= self.min_clique_size:
            check_deadline()
            (colour_count,), (seed_vertex,) = colour_vertex_sets(self.graph, remaining[None])
            if 2 * colour_count < self.min_clique_size:
                break
            sunflower = find_sunflower(self.graph, int(seed_vertex), remaining)
            sunflowers.append(sunflower)
            clique = find_greedy_clique(sunflower.graph, create_full_bitset(sunflower.graph))
            self.update_incumbent(sunflower.vertices[clique])
            remaining &= ~sunflower.members
        return sunflowers

    def solve_as_set_packing(self, sunflower: Sunflower) -> bool:
        """Solve `sunflower` as set packing, and return whether it is proven to have no better clique.

        The integer program cannot be limited by an operation count, and is intractable if the relaxation is
        loose. So it runs only without an operation limit, and after a tight relaxation.
        """
        packing = SetPacking.from_graph(sunflower.graph)
        outside = create_full_bitset(self.graph) & ~sunflower.members
        (outside_bound,), _ = colour_vertex_sets(self.graph, outside[None])

        clique, bound = packing.solve_relaxation(self.budget)
        self.update_incumbent(sunflower.vertices[clique])
        self.upper_bound = min(self.upper_bound, bound + int(outside_bound))
        if bound < self.min_clique_size:
            return True
        is_loose = bound > MAX_RELAXATION_RATIO * self.min_clique_size
        if self.operations_left < math.inf or is_loose or self.budget.is_expired:
            return False

        clique, bound = packing.solve_integer_program(self.budget)
        self.update_incumbent(sunflower.vertices[clique])
        if bound < self.min_clique_size or bound + outside_bound < self.upper_bound:
            self.uses_floating_point = True
        self.upper_bound = min(self.upper_bound, bound + int(outside_bound))
        return bound < self.min_clique_size

    def run_with_caps(self, capped_sets: list[CappedSet], operation_limit: float) -> bool:
        """Search the whole graph within `operation_limit`, with those `capped_sets` that can prune."""
        useful_sets = [(members, cap) for members, cap in capped_sets if cap < self.min_clique_size - 2]
        bitsets = np.array([members for members, _ in useful_sets], np.uint64).reshape(
            -1, self.graph.shape[1]
        )
        caps = np.array([cap for _, cap in useful_sets], np.int64)
        all_vertices = np.arange(len(self.graph))
        return self.run_branch_and_bound(self.graph, all_vertices, operation_limit, bitsets, caps)

    def run_branch_and_bound(
        self,
        subgraph: BitsetArray,
        vertices: IntArray,
        operation_limit: float,
        capped_sets: BitsetArray | None = None,
        caps: IntArray | None = None,
    ) -> bool:
        """Search a subgraph, update the incumbent, and return whether the subgraph has no better clique.

        Args:
            subgraph: The solver's graph, or an induced subgraph of it.
            vertices: The id in the solver's graph of each vertex of `subgraph`.
            operation_limit: The limit for this call. The solver's own budget also applies.
            capped_sets: As for `BranchAndBound`.
            caps: As for `BranchAndBound`.
        """
        if min(self.upper_bound, len(subgraph)) < self.min_clique_size:
            return True
        search = BranchAndBound(subgraph, self.upper_bound, self.min_clique_size, capped_sets, caps)
        while (
            not search.is_finished
            and min(operation_limit, self.operations_left) > 0
            and not self.budget.is_expired
        ):
            operation_count = search.run(
                int(min(OPERATIONS_PER_SLICE, operation_limit, self.operations_left))
            )
            operation_limit -= operation_count
            self.operations_left -= operation_count
            if not search.is_finished and operation_count >= OPERATIONS_PER_SLICE:
                sizes = f"{max(self.min_clique_size, len(search.incumbent) + 1)} to {self.upper_bound}"
                log_progress(f"Searching for a clique of {sizes} words{self.budget.progress_suffix}")
        self.update_incumbent(vertices[search.incumbent])
        return search.is_finished or self.upper_bound < self.min_clique_size
