"""Co-occurrence counts of words, and their positive pointwise mutual information (PPMI)."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import TokenIdArray
from dimbound.counts.pairs import PairCounter
from dimbound.runtime.threads import raise_if_cancelled
from dimbound.text.token_stream import TokenStream

# PMI overrates rare words, so Levy, Goldberg and Dagan (TACL 2015) raise the context counts to the power
# 0.75. Splitting that between both words keeps the matrix symmetric, which halves the cost of the SVD.
SMOOTHING_EXPONENT = 0.875


def count_cooccurrences(
    stream: TokenStream, window: int, jobs: int = 1, uniform_weights: bool = False
) -> csr_array:
    """Return the weighted counts of unordered word pairs, as an upper triangle in which id 1 is row 0.

    The weights are integers, so the sums do not depend on the order in which threads finish.

    Args:
        stream: The tokens. No pair spans two sentences.
        window: The maximum distance between the words of a pair.
        jobs: The number of threads.
        uniform_weights: Whether every pair has weight 1, rather than `window + 1 - distance`.
    """
    distance_weights = None if uniform_weights else range(window, 0, -1)
    counter = PairCounter(window, include_boundary=False, distance_weights=distance_weights)
    counter.add_chunks(_iter_until_cancelled(stream.chunks), jobs)
    return counter.pop_counts(len(stream.id_to_token))[1:, 1:]


def _iter_until_cancelled(chunks: Iterable[TokenIdArray]) -> Iterator[TokenIdArray]:
    for chunk in chunks:
        raise_if_cancelled()
        yield chunk


def compute_ppmi(counts: csr_array) -> csr_array:
    """Return the symmetric PPMI matrix of the upper triangle `counts`.

    PPMI(i, j) = max(0, log(p(i, j) / (p(i) * p(j)))), where p(i) is proportional to the total count of
    word i to the power SMOOTHING_EXPONENT.
    """
    totals = counts.sum(axis=0) + counts.sum(axis=1)
    smoothed = np.maximum(totals, 1) ** SMOOTHING_EXPONENT
    # log(p(i) * sqrt(N)), so that the terms of two words also divide a pair's count by the total N.
    log_marginals = np.log(smoothed / smoothed.sum() * np.sqrt(max(totals.sum(), 1))).astype(np.float32)
    values = np.log(counts.data, dtype=np.float32)
    values -= np.repeat(log_marginals, np.diff(counts.indptr))
    values -= log_marginals.take(counts.indices)
    # `upper` shares `values`, which are updated in place below.
    upper = csr_array((values, counts.indices.copy(), counts.indptr.copy()), shape=counts.shape)
    # A pair of equal words counts twice, and the final sum doubles the diagonal. A diagonal entry is the
    # first of its row.
    diagonal_offsets = counts.indptr[np.flatnonzero(counts.diagonal())]
    values[diagonal_offsets] = (values[diagonal_offsets] + np.log(2)) / 2
    np.maximum(values, 0, out=values)
    upper.eliminate_zeros()
    return upper + upper.T
