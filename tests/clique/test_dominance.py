"""The dominance reduction, against igraph."""

import itertools

import pytest
from hypothesis import given

from dimbound.clique.bitgraph import create_full_bitset
from dimbound.clique.dominance import remove_dominated_vertices
from tests.clique.graphs import graph_strategy, to_bit_matrix

pytestmark = pytest.mark.slow


def reduce_graph(graph):
    matrix = to_bit_matrix(graph)
    return graph.induced_subgraph(remove_dominated_vertices(matrix, create_full_bitset(matrix)).tolist())


@given(graph_strategy)
def test_remove_dominated_vertices_preserves_clique_number(graph):
    assert reduce_graph(graph).clique_number() == graph.clique_number()


@given(graph_strategy)
def test_remove_dominated_vertices_leaves_none_dominated(graph):
    neighbourhoods = [set(neighbours) for neighbours in reduce_graph(graph).get_adjlist()]
    assert not any(a <= b for a, b in itertools.permutations(neighbourhoods, 2))
