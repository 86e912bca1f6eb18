"""The greedy lower and upper bounds, against igraph."""

from hypothesis import given

from dimbound.clique.bitgraph import create_full_bitset
from dimbound.clique.greedy import compute_colouring_bound, find_greedy_clique
from tests.clique.graphs import graph_strategy, is_clique, to_bit_matrix


@given(graph_strategy)
def test_find_greedy_clique_returns_nonempty_clique(graph):
    matrix = to_bit_matrix(graph)
    clique = find_greedy_clique(matrix, create_full_bitset(matrix))
    assert is_clique(graph, clique)
    assert 1 <= len(clique) <= graph.clique_number()


@given(graph_strategy)
def test_compute_colouring_bound_is_at_least_clique_number(graph):
    assert compute_colouring_bound(to_bit_matrix(graph)) >= graph.clique_number()
