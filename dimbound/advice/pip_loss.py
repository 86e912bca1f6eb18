"""The dimension that minimizes the PIP loss (Yin and Shen, NeurIPS 2018), with exponent 1/2.

Their method estimates the signal as the PMI matrix's singular values minus 2t, where t is the noise's
standard deviation times the square root of the vocabulary size. It then simulates that signal under that
noise with dense SVDs. The simulation has a known limit: a signal s is observed as s + t²/s, in a direction
whose squared cosine with the true one is 1 - t²/s². Keeping that direction lowers the loss exactly when
s² > 3t². The optimal dimension is therefore the number of singular values above (2 + sqrt(3)) t, and only
those have to be computed.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from dimbound.advice.eigenvalues import estimate_eigenvalue_count, iter_ritz_values
from dimbound.counts.pairs import PairCounter
from dimbound.text.token_stream import TokenStream

MAX_PIP_WORDS = 200_000
MAX_EXACT_DIMENSION = 300  # computing more singular values is slower than estimating their number


@dataclass(frozen=True)
class PipDimension:
    """The result of `compute_pip_dimension`. The field names are JSON keys.

    Attributes:
        dimension: The dimension that minimizes the loss.
        words: The number of words in the PMI matrix.
        noise: The estimated standard deviation of the noise in its entries.
        estimated: Whether `dimension` is only accurate to a few percent. This applies to dimensions in the
            hundreds, where the loss is flat.
    """

    dimension: int
    words: int
    noise: float
    estimated: bool


def compute_pip_dimension(stream: TokenStream, word_count: int, window: int) -> PipDimension:
    """Return the PIP-optimal dimension for the `word_count` most frequent words of `stream`, at `window`."""
    first_half, second_half = count_cooccurrences_by_half(stream, word_count, window)
    noise = _estimate_noise(first_half, second_half)
    pmi = compute_pmi(first_half + second_half)
    del first_half, second_half  # free them before the Krylov basis is allocated
    threshold = (2 + math.sqrt(3)) * noise * math.sqrt(word_count)

    previous_dimension = -1
    for ritz_values in iter_ritz_values(pmi.__matmul__, word_count, np.float32):
        dimension = int(np.count_nonzero(abs(ritz_values) > threshold))
        has_converged = len(ritz_values) >= max(3 * dimension, 128) and dimension <= previous_dimension * 1.01
        if has_converged or len(ritz_values) == word_count:
            return PipDimension(dimension, word_count, noise, estimated=False)
        if dimension > MAX_EXACT_DIMENSION:
            break
        previous_dimension = dimension
    return PipDimension(estimate_eigenvalue_count(pmi, threshold), word_count, noise, estimated=True)


def _estimate_noise(first_half: csr_array, second_half: csr_array) -> float:
    """Return half the standard deviation of the difference between the PMI matrices of the two halves."""
    differences = (compute_pmi(first_half) - compute_pmi(second_half)).data.astype(np.float64)
    entry_count = int(first_half.shape[0]) ** 2
    variance = differences @ differences / entry_count - (differences.sum() / entry_count) ** 2
    return math.sqrt(max(variance, 0)) / 2


def count_cooccurrences_by_half(stream: TokenStream, word_count: int, window: int) -> list[csr_array]:
    """Return a symmetric co-occurrence matrix for the first half of `stream`, and one for the second.

    The matrices cover the `word_count` most frequent words, at most `window` positions apart.
    """
    # Rank 0 is the sentence boundary. All rarer words share the last rank, so that they still occupy their
    # positions in a window. The rows and columns of both are dropped at the end.
    ranks = np.full(len(stream.id_to_token), word_count + 1, np.int32)
    ranks[np.argsort(-stream.frequencies, kind="stable")[:word_count]] = np.arange(1, word_count + 1)
    ranks[0] = 0
    counters = [PairCounter(window), PairCounter(window)]
    tokens_until_midpoint = stream.token_count // 2
    for chunk in stream.chunks:
        token_indices = np.flatnonzero(chunk)
        if tokens_until_midpoint < len(token_indices):
            split_index = token_indices[max(tokens_until_midpoint, 0)]
        else:
            split_index = len(chunk)
        tokens_until_midpoint -= len(token_indices)
        for counter, part in zip(counters, np.split(ranks[chunk], [split_index]), strict=True):
            counter.add_chunks([part])
    matrices = [counter.pop_counts(word_count + 2)[1:-1, 1:-1] for counter in counters]
    return [matrix + matrix.T for matrix in matrices]


def compute_pmi(counts: csr_array) -> csr_array:
    """Return the pointwise mutual information of the symmetric `counts`, with 0 where the count is 0."""
    row_sums = counts.sum(axis=1).astype(np.float64)
    marginal_products = np.repeat(row_sums, np.diff(counts.indptr)) * row_sums[counts.indices]
    expected_counts = marginal_products / max(row_sums.sum(), 1)
    values = np.log(counts.data / expected_counts).astype(np.float32)
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
