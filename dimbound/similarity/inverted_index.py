"""Dot products or squared distances within a set of words, computed through an inverted index."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dimbound.arrays import IntArray
from dimbound.runtime.jit import compile_helper, compile_kernel


class InvertedIndex(NamedTuple):
    """The count rows of a set of words, arranged by context.

    A *posting* is one nonzero count. Postings are sorted by context and then by word, so those of one
    context are contiguous. Words are numbered from 0 within the set.

    Attributes:
        word_starts: Word `i` has the postings `word_postings[word_starts[i]:word_starts[i + 1]]`.
        word_postings: The positions of all postings, grouped by word.
        scan_starts: For each posting, the first posting of its context.
        scan_ends: For each posting, the end of the postings that it is multiplied with. By default it is
            the posting itself, so that a word is compared only with earlier words.
        posting_words: The word of each posting.
        posting_counts: The count of each posting.
        scale: The scale a of each word. A pair belongs to the level `value / (a_i * a_j)`.
        squared_norms: The squared norm of each word for the Euclidean metric, and empty for the cosine.
        distance_range: The minimum and maximum squared distance to report, for the Euclidean metric.
    """

    word_starts: IntArray
    word_postings: IntArray
    scan_starts: IntArray
    scan_ends: IntArray
    posting_words: NDArray[np.uint32]
    posting_counts: IntArray
    scale: IntArray
    squared_norms: IntArray
    distance_range: tuple[int, int]


class PairMetric(Protocol):
    """Count rows together with the rule that gives each pair of them an integer value."""

    def build_index(self, words: IntArray) -> InvertedIndex:
        """Return an index of `words` whose pair values follow this metric."""


def build_inverted_index(rows: csr_array, words: IntArray, scale: IntArray) -> InvertedIndex:
    """Return an index for the dot products of `rows[words]`. `scale` has one entry for each of `words`."""
    row_starts = rows.indptr[words]
    row_lengths = rows.indptr[words + 1] - row_starts
    word_starts = np.zeros(len(words) + 1, np.int64)
    row_lengths.cumsum(out=word_starts[1:])
    positions = np.arange(word_starts[-1])
    csr_positions = positions + (row_starts - word_starts[:-1]).repeat(row_lengths)

    # Sorting one key that packs (context, position) is a stable sort by context.
    keys = rows.indices[csr_positions].astype(np.int64) << 32 | positions
    keys.sort()
    order, contexts = keys & 0xFFFFFFFF, keys >> 32
    word_postings = np.empty_like(positions)
    word_postings[order] = positions
    return InvertedIndex(
        word_starts=word_starts,
        word_postings=word_postings,
        scan_starts=contexts.searchsorted(contexts),
        scan_ends=positions,
        posting_words=np.arange(len(words), dtype=np.uint32).repeat(row_lengths)[order],
        posting_counts=rows.data[csr_positions[order]],
        scale=scale,
        squared_norms=positions[:0],
        distance_range=(0, 0),
    )


def limit_comparisons(index: InvertedIndex, word_count: int) -> InvertedIndex:
    """Return a copy of `index` that compares every word with the first `word_count` words only."""
    scan_starts = index.scan_starts
    scan_lengths = np.bincount(scan_starts[index.posting_words < word_count], minlength=len(scan_starts))
    return index._replace(scan_ends=scan_starts + scan_lengths[scan_starts])


def compute_overlap_weights(index: InvertedIndex) -> IntArray:
    """Return, for each word of `index`, the sum over its contexts of count * words with that context.

    The weights are integers, so an order derived from them is the same on every machine.
    """
    context_sizes = np.bincount(index.scan_starts)[index.scan_starts]
    posting_weights = (context_sizes * index.posting_counts)[index.word_postings]
    weights: IntArray = np.add.reduceat(posting_weights, index.word_starts[:-1])
    return weights


@compile_helper
def fill_pair_values(index: InvertedIndex, word: int, values: IntArray) -> None:
    """Set `values[j]` to the dot product of `word` with each word `j` that `index` compares it with.

    For the Euclidean metric, the value is the squared distance, or 0 if that is outside the range.
    """
    for other in range(len(values)):
        values[other] = 0
    for position in range(index.word_starts[word], index.word_starts[word + 1]):
        posting = index.word_postings[position]
        count = index.posting_counts[posting]
        for scanned in range(np.uint64(index.scan_starts[posting]), np.uint64(index.scan_ends[posting])):
            values[index.posting_words[scanned]] += count * index.posting_counts[scanned]
    if len(index.squared_norms):
        squared_norms, (minimum, maximum) = index.squared_norms, index.distance_range
        for other in range(len(values)):
            distance = squared_norms[word] + squared_norms[other] - 2 * values[other]
            values[other] = distance * ((minimum <= distance) & (distance <= maximum))


def compute_pair_values(
    index: InvertedIndex, start: int, stop: int, column_count: int | None = None
) -> IntArray:
    """Return a matrix with a row of `fill_pair_values` for each word of `index` in `range(start, stop)`.

    `column_count` defaults to the number of words. It must cover every word that a row is compared with.
    """
    values = np.empty((stop - start, column_count or len(index.scale)), np.int64)
    _fill_rows(index, start, values)
    return values


@compile_kernel
def _fill_rows(index: InvertedIndex, start: int, values: IntArray) -> None:
    for row in range(len(values)):
        fill_pair_values(index, start + row, values[row])
