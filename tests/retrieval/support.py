"""Generated embeddings, and recall by brute force."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group

PRECISIONS = ["float32", "float16", "int8", "int4", "binary"]


def generate_embeddings(row_count=600, dimension=48, *, seed=0, is_ordered=False, shared_length=0.0):
    """Return unit rows with a decaying spectrum, along the axes if `is_ordered`, plus a shared component."""
    generator = np.random.default_rng(seed)
    matrix = generator.normal(size=(row_count, dimension)) * np.exp(-np.arange(dimension) / 8)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    matrix[:, -1] += shared_length
    if not is_ordered:
        matrix = matrix @ ortho_group.rvs(dimension, random_state=0)
    return (matrix / np.linalg.norm(matrix, axis=1, keepdims=True)).astype(np.float32)


def find_neighbours(queries, documents, count=10):
    return cdist(queries, documents, "cosine").argsort()[:, :count]


def compute_overlap(expected, actual):
    pairs = zip(expected, actual, strict=True)
    return np.mean([len(set(first) & set(second)) / len(first) for first, second in pairs])


def compute_recall(compressor, queries, documents, codes=None):
    """Return the recall@10 of `codes`, which by default are those that `compressor` gives `documents`."""
    decoded = compressor.decode(compressor.encode(documents) if codes is None else codes)
    actual = find_neighbours(compressor.transform(queries), decoded)
    return compute_overlap(find_neighbours(queries, documents), actual)
