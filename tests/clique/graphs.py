"""Random graphs for the solver's tests. They are igraph graphs, and igraph is the reference solver."""

import itertools
import random

import igraph
import numpy as np
from hypothesis import strategies as st

from dimbound.clique.bitgraph import build_graph


def generate_random_graph(seed):
    """Return an Erdős-Rényi graph. Dense ones are small, so that igraph solves them quickly."""
    generator = random.Random(seed)
    density = generator.choice([0.05, 0.2, 0.5, 0.7, 0.9])
    vertex_count = generator.randint(1, 140 if density < 0.6 else 36)
    pairs = itertools.combinations(range(vertex_count), 2)
    return igraph.Graph(vertex_count, [pair for pair in pairs if generator.random() < density])


def generate_level_graph(seed):
    """Return a graph of overlapping sunflowers: sets that are adjacent if they share exactly one element."""
    generator = random.Random(seed)
    kernel_count, context_count = generator.randint(1, 4), generator.randint(8, 30)
    sets = []
    for _ in range(generator.randint(10, 90)):
        kernel = -1 - generator.randrange(kernel_count)
        petal = generator.sample(range(context_count), generator.randint(2, 3))
        sets.append({kernel, *petal})
    pairs = itertools.combinations(range(len(sets)), 2)
    return igraph.Graph(len(sets), [(a, b) for a, b in pairs if len(sets[a] & sets[b]) == 1])


def generate_set_packing_graph(seed, vertex_count, context_count):
    """Return one sunflower whose petals have three contexts each. None is rare, so few are dominated."""
    generator = random.Random(seed)
    petals = [set(generator.sample(range(context_count), 3)) for _ in range(vertex_count)]
    pairs = itertools.combinations(range(vertex_count), 2)
    return igraph.Graph(vertex_count, [(a, b) for a, b in pairs if not petals[a] & petals[b]])


def to_bit_matrix(graph):
    """Return `graph` in the solver's representation."""
    edges = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2)
    return build_graph(graph.vcount(), edges[:, 0].copy(), edges[:, 1].copy())


def is_clique(graph, vertices):
    """Return whether `vertices` are pairwise adjacent in `graph`."""
    return all(graph.are_adjacent(int(a), int(b)) for a, b in itertools.combinations(vertices, 2))


seed_strategy = st.integers(0, 10**6)
graph_strategy = st.one_of(seed_strategy.map(generate_random_graph), seed_strategy.map(generate_level_graph))
