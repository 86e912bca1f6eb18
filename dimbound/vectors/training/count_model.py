"""The count model: PPMI and a truncated SVD (Levy, Goldberg and Dagan, TACL 2015)."""

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import FloatArray
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.training.cooccurrence import compute_ppmi, count_cooccurrences
from dimbound.vectors.training.streams import convert_to_shuffled_sets, subsample_tokens
from dimbound.vectors.word_vectors import normalize_rows

SVD_ITERATION_COUNT = 9


def compute_count_vectors(
    stream: TokenStream,
    dimension: int,
    window: int,
    sample: float = 0,
    unordered: bool = False,
    jobs: int = 1,
) -> FloatArray:
    """Return a unit vector for each word of `stream`. The random seeds are fixed.

    Args:
        stream: The result of `restrict_to_vocabulary`.
        dimension: The dimension of the vectors.
        window: The maximum distance between a word and its context.
        sample: The subsampling threshold, or 0 for no subsampling.
        unordered: Whether each sentence is a set, in which all pairs have the same weight.
        jobs: The number of threads.
    """
    if unordered:
        stream = convert_to_shuffled_sets(stream, seed=0)
    stream = subsample_tokens(stream, sample, seed=1)
    vectors = factorize_ppmi(
        compute_ppmi(count_cooccurrences(stream, window, jobs, uniform_weights=unordered)), dimension, jobs
    )
    # A word without contexts has a zero vector, which has no cosine. A random vector is near no other.
    is_zero = ~vectors.any(axis=1)
    vectors[is_zero] = np.random.default_rng(0).standard_normal((is_zero.sum(), dimension))
    return normalize_rows(vectors).astype(np.float32)


def factorize_ppmi(
    matrix: csr_array, dimension: int, jobs: int, iteration_count: int = SVD_ITERATION_COUNT
) -> FloatArray:
    """Return the word vectors `U * sqrt(S)` from the truncated SVD of a PPMI matrix.

    Args:
        matrix: A symmetric matrix, with a row for each word.
        dimension: The rank of the SVD.
        jobs: The number of threads.
        iteration_count: The number of subspace iterations.
    """
    from dimbound.vectors.svd import compute_truncated_svd  # imports Numba

    vectors, singular_values = compute_truncated_svd(matrix, dimension, jobs, iteration_count)
    vectors *= np.sqrt(singular_values)
    return vectors
