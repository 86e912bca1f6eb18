"""The public `max_clique`."""

import itertools

import igraph
import numpy as np
import pytest

import dimbound
from dimbound.clique.max_clique import MAX_UNSPLIT_VERTICES
from tests.clique.graphs import is_clique
from tests.support import expect_error


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_max_clique_solves_large_sparse_graph_in_subgraphs(seed):
    generator = np.random.default_rng(seed)
    vertex_count = 4 * MAX_UNSPLIT_VERTICES
    planted_edges = list(itertools.combinations(generator.choice(vertex_count, 4 + seed, replace=False), 2))
    random_edges = (generator.random((150_000, 2)) ** 2 * vertex_count).astype(int)
    edges = np.concatenate([random_edges, planted_edges])
    graph = igraph.Graph(vertex_count, edges).simplify()
    result = dimbound.max_clique(edges)
    assert result.proven
    assert is_clique(graph, result.vertices)
    assert len(result.vertices) == len(graph.largest_cliques()[0])


def test_max_clique_accepts_arbitrary_labels_loops_and_duplicates():
    edges = [(-5, 10**15), (10**15, 7), (7, -5), (7, 7), (-5, 7), (3, 7)]
    assert dimbound.max_clique(edges) == dimbound.MaxClique([-5, 7, 10**15], proven=True, upper_bound=3)


@pytest.mark.parametrize(("edges", "expected"), [([], []), ([(4, 4)], [4])])
def test_max_clique_handles_graph_without_proper_edges(edges, expected):
    assert dimbound.max_clique(edges).vertices == expected


@pytest.mark.parametrize("edges", [[1, 2], [(1, 2, 3)], [(0.5, 1)], [(1, 2), (3,)]])
def test_max_clique_rejects_malformed_edge_list(edges):
    with expect_error(dimbound.UsageError, "edges", match=r"\(m, 2\)"):
        dimbound.max_clique(edges)


def test_max_clique_is_unproven_at_time_limit():
    edges = np.argwhere(np.triu(np.random.default_rng(0).random((600, 600)) < 0.9, 1))
    result = dimbound.max_clique(edges, time_limit=0.2)
    assert not result.proven
    assert result.upper_bound > len(result.vertices) > 30
