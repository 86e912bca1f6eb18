"""Set packing by linear and integer programming, against igraph."""

import numpy as np
import pytest
from hypothesis import given

from dimbound.clique.packing import SetPacking
from dimbound.runtime.budget import Budget
from tests.clique.graphs import generate_set_packing_graph, graph_strategy, is_clique, to_bit_matrix

small_incomplete_graphs = graph_strategy.filter(lambda graph: graph.vcount() < 60 and graph.density() < 1)


@given(small_incomplete_graphs)
def test_from_graph_covers_exactly_the_non_edges(graph):
    independent_sets = SetPacking.from_graph(to_bit_matrix(graph)).independent_sets
    shares_set = (independent_sets.T @ independent_sets).toarray() > 0
    np.fill_diagonal(shares_set, False)
    is_non_edge = np.array(graph.complementer(loops=False).get_adjacency().data, bool)
    assert (shares_set == is_non_edge).all()


@given(small_incomplete_graphs)
def test_solve_relaxation_brackets_clique_number(graph):
    clique, upper_bound = SetPacking.from_graph(to_bit_matrix(graph)).solve_relaxation(Budget())
    assert is_clique(graph, clique)
    assert 1 <= len(clique) <= graph.clique_number() <= upper_bound


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_solve_integer_program_is_exact(seed):
    graph = generate_set_packing_graph(seed, vertex_count=36, context_count=40)
    clique, upper_bound = SetPacking.from_graph(to_bit_matrix(graph)).solve_integer_program(Budget())
    assert is_clique(graph, clique)
    assert len(clique) == upper_bound == graph.clique_number()


def test_solve_integer_program_returns_valid_bounds_at_deadline():
    graph = generate_set_packing_graph(0, vertex_count=1500, context_count=900)
    packing = SetPacking.from_graph(to_bit_matrix(graph))
    clique, upper_bound = packing.solve_integer_program(Budget.from_seconds(1.5))
    assert is_clique(graph, clique)
    assert 200 < len(clique) < upper_bound
