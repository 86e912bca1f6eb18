"""The data for exploring a graph: semantic neighbours, their communities, and wide contexts.

The neighbours come from the count model (PPMI and a truncated SVD). The bound's own cosines, of raw counts in
a narrow window, are dominated by function words, and are a poor measure of meaning.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import FloatArray, IntArray
from dimbound.config import NEAR_WORDS, NEIGHBOURS
from dimbound.graph.communities import detect_communities
from dimbound.runtime.threads import raise_if_cancelled, use_single_blas_thread
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.neighbours import find_nearest_neighbours
from dimbound.vectors.training.cooccurrence import compute_ppmi, count_cooccurrences
from dimbound.vectors.training.count_model import factorize_ppmi
from dimbound.vectors.training.streams import restrict_to_vocabulary, subsample_tokens

WINDOW = 6
DIMENSION = 200
SVD_ITERATION_COUNT = 4
SUBSAMPLING_COUNT = 1_000  # the subsampling threshold as a count, so that a small corpus loses no tokens
MIN_COSINE = 1e-3  # a smaller cosine is a rounding error

# The PPMI of a pair that was adjacent n times is multiplied by n / (n + DISCOUNT), because a low count gives
# an unreliable estimate.
DISCOUNT = 3

MAX_WIDE_CONTEXTS = 100  # per word
FUNCTION_WORD_FRACTION = 1 / 300  # this most frequent fraction of the vocabulary is never a wide context


@dataclass(frozen=True)
class NearWord:
    """A word that has at least one neighbour.

    Attributes:
        id: The word's id.
        neighbours: The ids of its nearest neighbours, by decreasing cosine.
        cosines: Their cosines.
        community: The number of its community.
        centrality: log(1 + its count), times the total cosine of its incoming edges from its community.
        contexts: The ids of its wide contexts, by decreasing weight.
        context_weights: Their discounted PPMI values, in tenths.
    """

    id: int
    neighbours: IntArray
    cosines: FloatArray
    community: int
    centrality: float
    contexts: IntArray
    context_weights: IntArray


@use_single_blas_thread()
def compute_near_words(
    stream: TokenStream, min_count: int, word_count: int, worker_count: int
) -> list[NearWord]:
    """Return the neighbours among the most frequent words, omitting any word that has none.

    Args:
        stream: The corpus's tokens.
        min_count: The minimum count of a word in the vocabulary.
        word_count: How many words to compare, at least 2. The model uses at least NEAR_WORDS as contexts.
        worker_count: The number of threads.
    """
    context_count = min(max(word_count, NEAR_WORDS), stream.get_vocabulary_size(min_count))
    frequencies = -np.sort(-stream.frequencies)[:context_count]
    ppmi = _compute_discounted_ppmi(stream, frequencies, worker_count)
    raise_if_cancelled()
    vectors = factorize_ppmi(ppmi, DIMENSION, worker_count, SVD_ITERATION_COUNT)[:word_count]
    vectors[np.diff(ppmi.indptr)[:word_count] == 0] = 0  # without contexts, a vector is only rounding errors
    raise_if_cancelled()

    neighbours, cosines = find_nearest_neighbours(vectors, NEIGHBOURS, worker_count)
    cosines = np.where(cosines >= MIN_COSINE, cosines.astype(np.float64).round(6), 0)
    edges = np.column_stack([np.arange(word_count).repeat(neighbours.shape[1]), neighbours.ravel()])
    communities = detect_communities(word_count, edges, cosines.ravel())
    centralities = _compute_centralities(neighbours, cosines, communities, frequencies[:word_count])
    return [
        NearWord(
            word_id,
            neighbours[word_id, :neighbour_count],
            cosines[word_id, :neighbour_count],
            int(communities[word_id]),
            round(float(centralities[word_id]), 2),
            *_select_wide_contexts(ppmi, word_id),
        )
        for word_id, neighbour_count in enumerate(np.count_nonzero(cosines, axis=1).tolist())
        if neighbour_count
    ]


def _compute_discounted_ppmi(stream: TokenStream, frequencies: IntArray, worker_count: int) -> csr_array:
    """Return the discounted PPMI matrix of the most frequent words, whose counts are `frequencies`."""
    stream_in_vocabulary = restrict_to_vocabulary(stream, int(frequencies[-1]))
    subsampled_stream = subsample_tokens(stream_in_vocabulary, SUBSAMPLING_COUNT / stream.token_count, seed=1)
    word_count = len(frequencies)
    cooccurrences = count_cooccurrences(subsampled_stream, WINDOW, worker_count)[:word_count, :word_count]
    discounts = (cooccurrences + cooccurrences.T).astype(np.float32)
    discounts.data /= discounts.data + DISCOUNT * WINDOW  # an adjacent pair has the weight WINDOW
    return compute_ppmi(cooccurrences) * discounts


def _compute_centralities(
    neighbours: IntArray, cosines: FloatArray, communities: IntArray, frequencies: IntArray
) -> FloatArray:
    """Return each word's weighted in-degree within its community, scaled to favour frequent words."""
    community_cosines = cosines * (communities[neighbours] == communities[:, None])
    centralities: FloatArray = np.log1p(frequencies, dtype=np.float64)
    centralities *= np.bincount(neighbours.ravel(), community_cosines.ravel(), len(frequencies))
    return centralities


def _select_wide_contexts(ppmi: csr_array, word_id: int) -> tuple[IntArray, IntArray]:
    """Return the strongest contexts of `word_id`, and their weights in tenths."""
    span = slice(ppmi.indptr[word_id], ppmi.indptr[word_id + 1])
    contexts = ppmi.indices[span]
    weights = np.rint(10 * ppmi.data[span]).astype(np.int16)  # NumPy sorts int16 in linear time
    weights[(contexts < int(ppmi.shape[0] * FUNCTION_WORD_FRACTION)) | (contexts == word_id)] = 0
    order = np.argsort(-weights, kind="stable")[: min(np.count_nonzero(weights), MAX_WIDE_CONTEXTS)]
    return contexts[order], weights[order]
