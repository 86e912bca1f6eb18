"""Branch and bound, and the caps that it prunes with, against igraph."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dimbound.clique.bitgraph import pack_bits
from dimbound.clique.branching import BranchAndBound
from dimbound.clique.greedy import compute_colouring_bound
from dimbound.clique.sunflowers import compute_cap
from tests.clique.graphs import graph_strategy, is_clique, seed_strategy, to_bit_matrix


def generate_vertex_masks(graph, seed):
    """Return three vertex sets as boolean rows: the neighbourhood of vertex 0, and two random sets."""
    generator = np.random.default_rng(seed)
    masks = generator.random((3, graph.vcount())) < generator.random((3, 1))
    masks[0] = np.isin(np.arange(graph.vcount()), graph.neighborhood(0))
    return masks


def compute_caps(matrix, masks):
    return np.array([compute_cap(matrix, members) for members in pack_bits(masks)])


@given(graph_strategy, st.integers(1, 10**4))
def test_branch_and_bound_finds_maximum_clique_for_any_slice_size(graph, operation_limit):
    matrix = to_bit_matrix(graph)
    search = BranchAndBound(matrix, compute_colouring_bound(matrix), 1)
    while not search.is_finished:
        search.run(operation_limit)
    assert is_clique(graph, search.incumbent)
    assert len(search.incumbent) == graph.clique_number()


@pytest.mark.slow
@given(graph_strategy, seed_strategy)
def test_compute_cap_bounds_every_clique_with_outside_vertex(graph, seed):
    masks = generate_vertex_masks(graph, seed)
    caps = compute_caps(to_bit_matrix(graph), masks)
    for clique in graph.maximal_cliques(max_results=200):
        member_counts = masks[:, list(clique)].sum(axis=1)
        assert ((member_counts == len(clique)) | (member_counts <= caps)).all()


@pytest.mark.slow
@given(graph_strategy, seed_strategy)
def test_branch_and_bound_with_caps_finds_any_clique_larger_than_those_within_sets(graph, seed):
    matrix, masks = to_bit_matrix(graph), generate_vertex_masks(graph, seed)
    max_size_within_sets = max(
        graph.induced_subgraph(np.flatnonzero(mask).tolist()).clique_number() for mask in masks
    )
    search = BranchAndBound(
        matrix,
        upper_bound=compute_colouring_bound(matrix),
        min_clique_size=max_size_within_sets + 1,
        capped_sets=pack_bits(masks),
        caps=compute_caps(matrix, masks),
    )
    search.run(10**12)
    assert max(max_size_within_sets, len(search.incumbent)) == graph.clique_number()
