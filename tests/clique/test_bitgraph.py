"""The core decomposition, against igraph."""

import igraph
from hypothesis import given
from hypothesis import strategies as st

from dimbound.clique.bitgraph import compute_core_order
from dimbound.runtime.budget import Budget
from tests.clique.graphs import graph_strategy, to_bit_matrix


@given(graph_strategy, st.integers(0, 12))
def test_compute_core_order_returns_exactly_the_core(graph, min_degree):
    order = compute_core_order(to_bit_matrix(graph), min_degree).tolist()
    expected = [vertex for vertex, core_number in enumerate(graph.coreness()) if core_number >= min_degree]
    assert sorted(order) == expected


@given(graph_strategy, st.integers(0, 12))
def test_compute_core_order_returns_reverse_degeneracy_order(graph, min_degree):
    order = compute_core_order(to_bit_matrix(graph), min_degree).tolist()
    core_numbers = graph.coreness()
    for index, vertex in enumerate(order):
        earlier_neighbours = set(graph.neighbors(vertex)) & set(order[:index])
        assert len(earlier_neighbours) <= core_numbers[vertex]


def test_compute_core_order_obeys_deadline_only_while_enforced():
    matrix = to_bit_matrix(igraph.Graph.Full(5))
    order = None
    with Budget.from_seconds(0).enforce_deadline():
        order = compute_core_order(matrix, 0)
    assert order is None
    assert len(compute_core_order(matrix, 0)) == 5
