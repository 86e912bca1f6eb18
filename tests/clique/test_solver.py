"""The complete solver, with and without limits, against igraph."""

import itertools
import random

import igraph
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import dimbound
from dimbound.clique import solver
from dimbound.clique.packing import SetPacking
from dimbound.clique.solver import solve_max_clique
from dimbound.runtime import budget
from dimbound.runtime.budget import Budget
from tests.clique.graphs import (
    generate_set_packing_graph,
    graph_strategy,
    is_clique,
    seed_strategy,
    to_bit_matrix,
)


class FakeClock:
    """A clock that returns 0 for `reads_left` calls, and then a time after every deadline."""

    def __init__(self, reads_left):
        self.reads_left = reads_left

    def get_time(self):
        self.reads_left -= 1
        return 0.0 if self.reads_left >= 0 else 1e6


def generate_sunflower_and_clique(seed):
    """Return a graph whose maximum clique can be outside the searched core, and its clique number.

    One component is a sunflower with an extra vertex, whose cliques have at most 16 vertices. The other is
    a larger clique, which leaves the core when the required size exceeds it.
    """
    generator = random.Random(seed)
    graph = generate_set_packing_graph(seed, vertex_count=150, context_count=48)
    clique_number = generator.randint(17, 19)
    extra_vertex = graph.add_vertex().index
    neighbours = generator.sample(range(extra_vertex), clique_number + 1)
    graph.add_edges((extra_vertex, neighbour) for neighbour in neighbours)
    return graph.disjoint_union(igraph.Graph.Full(clique_number)), clique_number


@given(graph_strategy, st.integers(1, 12), st.sampled_from([1, 300, solver.INITIAL_OPERATIONS]))
def test_solve_max_clique_is_exact_at_every_stage(graph, min_clique_size, initial_operations):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "INITIAL_OPERATIONS", initial_operations)
        solution = solve_max_clique(to_bit_matrix(graph), min_clique_size, Budget())
    clique_number = graph.clique_number()
    assert is_clique(graph, solution.vertices)
    if clique_number >= min_clique_size:
        assert (len(solution.vertices), solution.upper_bound) == (clique_number, clique_number)
    else:
        assert (len(solution.vertices), solution.upper_bound) == (0, min_clique_size - 1)


@pytest.mark.slow
def test_solve_max_clique_brackets_proven_optimum_of_irreducible_sunflower():
    graph = generate_set_packing_graph(0, vertex_count=400, context_count=400)
    optimum = dimbound.max_clique(graph.get_edgelist(), time_limit=120)
    assert optimum.proven
    assert is_clique(graph, optimum.vertices)
    limited = solve_max_clique(to_bit_matrix(graph), 1, Budget(operation_limit=10**8))
    assert len(limited.vertices) <= len(optimum.vertices) <= limited.upper_bound


@given(graph_strategy, st.integers(0, 3000))
def test_solve_max_clique_returns_valid_bounds_at_operation_limit(graph, operation_limit):
    solution = solve_max_clique(to_bit_matrix(graph), 1, Budget(operation_limit=operation_limit))
    assert is_clique(graph, solution.vertices)
    assert len(solution.vertices) <= graph.clique_number() <= solution.upper_bound


@pytest.mark.slow
@given(
    st.one_of(
        graph_strategy.map(lambda graph: (graph, graph.clique_number())),
        seed_strategy.map(generate_sunflower_and_clique),
    ),
    st.integers(-2, 2),
    st.sampled_from([0, 300]),
)
@settings(max_examples=30)
@example(generate_sunflower_and_clique(0), 1, 0)
def test_solve_max_clique_returns_valid_bounds_at_any_deadline(case, size_offset, initial_operations):
    graph, clique_number = case
    matrix, min_clique_size = to_bit_matrix(graph), max(clique_number + size_offset, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "INITIAL_OPERATIONS", initial_operations)
        # The integer program's worker process would use the real clock.
        patch.setattr(SetPacking, "solve_integer_program", SetPacking.solve_relaxation)
        for read_count in itertools.count():
            patch.setattr(budget, "clock", clock := FakeClock(read_count))
            solution = solve_max_clique(matrix, min_clique_size, Budget(deadline=100, operation_limit=10**4))
            assert is_clique(graph, solution.vertices)
            assert len(solution.vertices) <= clique_number <= solution.upper_bound
            if clock.reads_left >= 0:  # the search ended before the deadline
                break
