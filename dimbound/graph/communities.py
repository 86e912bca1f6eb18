"""Community detection in a nearest-neighbour graph, by igraph's Leiden algorithm (Traag et al., 2019)."""

import random
import threading

import numpy as np

from dimbound.arrays import FloatArray, IntArray

SEED = 0

# At resolution 1, modularity merges the topics of a large vocabulary into a few broad communities. Above
# this size the resolution grows as sqrt(word_count / 625), which gives 10,000 words about 100 communities.
MAX_WORDS_AT_UNIT_RESOLUTION = 625

_random_generator_lock = threading.Lock()  # igraph has one random number generator for the whole process


def detect_communities(word_count: int, edges: IntArray, weights: FloatArray) -> IntArray:
    """Return each word's community, numbered from 0 by decreasing size, or -1 if the word has no edge.

    Args:
        word_count: The number of words.
        edges: A pair of word ids in each row. A pair that occurs in both directions counts twice.
        weights: The weight of each edge. An edge is ignored unless its weight is positive.
    """
    import igraph

    edges, weights = edges[weights > 0], weights[weights > 0]
    communities = np.full(word_count, -1)
    if not len(edges):
        return communities
    word_ids, vertex_indices = np.unique(edges.ravel(), return_inverse=True)
    graph = igraph.Graph(len(word_ids), vertex_indices.reshape(-1, 2).tolist())
    resolution = max(len(word_ids) / MAX_WORDS_AT_UNIT_RESOLUTION, 1) ** 0.5
    with _random_generator_lock:
        igraph.set_random_number_generator(random.Random(SEED))
        try:
            clustering = graph.community_leiden("modularity", weights=weights.tolist(), resolution=resolution)
        finally:
            igraph.set_random_number_generator(random)
    order_by_size = np.argsort(-np.bincount(clustering.membership), kind="stable")
    communities[word_ids] = np.argsort(order_by_size)[clustering.membership]
    return communities
