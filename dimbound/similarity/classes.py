"""Twins and square-free classes, which limit the pairs of words that have to be compared.

*Twins* are words with proportional rows, so cosine 1. One *representative* replaces them all.

Write a row's squared norm as `q * a**2`, where q is square-free. If three words have one positive pairwise
cosine, the ratio of any two of their norms is rational, so they have the same q. The words with one q form
a *class*, and a is a word's *scale*. Within a class, a cosine is the fraction `dot / (q * a_i * a_j)`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import IntArray
from dimbound.errors import CorpusError
from dimbound.messages import Parameter
from dimbound.runtime.jit import compile_kernel
from dimbound.similarity.inverted_index import InvertedIndex, build_inverted_index

# A dot product and q * a_i * a_j are both at most the larger squared norm, so below this limit neither
# overflows 64 bits. Two squared norms are never multiplied in fixed-width arithmetic.
MAX_SQUARED_NORM = 2.0**62


@dataclass(frozen=True)
class WordClasses:
    """The class of every word. Each attribute is indexed by word id.

    Attributes:
        rows: The count rows, each divided by its greatest common divisor, which changes no cosine.
        representative: The id of the word's first twin, which may be the word itself.
        square_free: The square-free part q of the squared norm, which identifies the class.
        scale: The factor a, such that the squared norm is `q * a**2`.
        squared_norms: The squared norms of `rows`.
    """

    rows: csr_array
    representative: IntArray
    square_free: IntArray
    scale: IntArray
    squared_norms: IntArray

    def select_words(self, words: IntArray) -> "WordClasses":
        """Return the classes of the representatives `words` only, renumbered from 0 in that order."""
        return WordClasses(
            rows=self.rows[words],
            representative=np.arange(len(words)),
            square_free=self.square_free[words],
            scale=self.scale[words],
            squared_norms=self.squared_norms[words],
        )

    def build_index(self, words: IntArray) -> InvertedIndex:
        """Return an index of `words` whose pair values are dot products."""
        return build_inverted_index(self.rows, words, self.scale[words])

    def get_representatives(self, vocabulary_size: int) -> IntArray:
        """Return the ids of the representatives among the first `vocabulary_size` words."""
        return np.flatnonzero(self.representative[:vocabulary_size] == np.arange(vocabulary_size))

    def group_by_class(self, vocabulary_size: int) -> dict[int, IntArray]:
        """Return the representatives among the first `vocabulary_size` words, keyed by q.

        A class with a single representative has no pairs, and is omitted.
        """
        words = self.get_representatives(vocabulary_size)
        words = words[np.argsort(self.square_free[words], kind="stable")]
        keys, starts, sizes = np.unique(self.square_free[words], return_index=True, return_counts=True)
        has_pairs = sizes >= 2
        spans = zip(keys[has_pairs].tolist(), starts[has_pairs], sizes[has_pairs], strict=True)
        return {square_free: words[start : start + size] for square_free, start, size in spans}


def classify_words(rows: csr_array) -> WordClasses:
    """Return the representative, class and scale of each of the count `rows`."""
    counts = rows.data.copy()
    _divide_rows_by_gcd(rows.indptr.astype(np.int64), counts)
    reduced_rows = csr_array((counts, rows.indices, rows.indptr), shape=rows.shape)
    squared_norms = compute_squared_norms(reduced_rows)
    square_free, scale = squared_norms.copy(), np.ones_like(squared_norms)
    _extract_square_factors(square_free, scale)
    representative = _find_representatives(reduced_rows, squared_norms)
    return WordClasses(reduced_rows, representative, square_free, scale, squared_norms)


def compute_squared_norms(rows: csr_array) -> IntArray:
    """Return the exact squared norms of `rows`, or raise CorpusError if one reaches `MAX_SQUARED_NORM`."""
    squared_norms = np.empty(rows.shape[0], np.int64)
    if _sum_squares(rows.indptr.astype(np.int64), rows.data, squared_norms) >= MAX_SQUARED_NORM:
        raise CorpusError(
            "A word has over two billion context counts, which overflows exact 64-bit arithmetic. Decrease ",
            Parameter("window"),
            ", or use a subset of the corpus.",
        )
    return squared_norms


def _find_representatives(reduced_rows: csr_array, squared_norms: IntArray) -> IntArray:
    """Return, for each word, the lowest id with the same reduced row.

    Words are ordered by descending frequency and then by code point, so that is the most frequent twin.
    """
    starts, ends = reduced_rows.indptr[:-1], reduced_rows.indptr[1:]
    # Hash the norm with the first and last context, and compare rows only on a collision. It may overflow.
    hashes = (
        squared_norms
        + (reduced_rows.indices[starts].astype(np.int64) << 40)
        + (reduced_rows.indices[ends - 1].astype(np.int64) << 16)
    )
    _, hash_ids, hash_counts = np.unique(hashes, return_inverse=True, return_counts=True)
    representative = np.arange(len(squared_norms))
    first_word_by_row: dict[tuple[bytes, bytes], int] = {}
    for word in np.flatnonzero(hash_counts[hash_ids] > 1).tolist():
        span = slice(starts[word], ends[word])
        row = reduced_rows.indices[span].tobytes(), reduced_rows.data[span].tobytes()
        representative[word] = first_word_by_row.setdefault(row, word)
    return representative


@compile_kernel
def _divide_rows_by_gcd(row_starts: IntArray, counts: IntArray) -> None:
    for word in range(len(row_starts) - 1):
        gcd, position = 0, row_starts[word]
        while gcd != 1 and position < row_starts[word + 1]:
            remainder, position = counts[position], position + 1
            while remainder:
                gcd, remainder = remainder, gcd % remainder
        for position in range(row_starts[word], row_starts[word + 1] if gcd > 1 else 0):
            counts[position] //= gcd


@compile_kernel
def _sum_squares(row_starts: IntArray, counts: IntArray, squared_norms: IntArray) -> float:
    """Fill `squared_norms`, and return their maximum in floating point, which reveals any overflow."""
    maximum = 0.0
    for word in range(len(squared_norms)):
        exact_sum, float_sum = 0, 0.0
        for count in counts[row_starts[word] : row_starts[word + 1]]:
            exact_sum, float_sum = exact_sum + count * count, float_sum + float(count) ** 2
        squared_norms[word], maximum = exact_sum, max(maximum, float_sum)
    return maximum


@compile_kernel
def _extract_square_factors(values: IntArray, scale: IntArray) -> None:
    """Replace each n in `values` by q, and multiply its `scale` by a, where `n = q * a**2`."""
    for word in range(len(values)):
        cofactor, divisor = values[word], 2
        while divisor * divisor * divisor <= cofactor:
            while cofactor % (divisor * divisor) == 0:
                cofactor //= divisor * divisor
                scale[word] *= divisor
            if cofactor % divisor == 0:
                cofactor //= divisor
            divisor += 1
        # After trial division up to its cube root, the cofactor has at most two prime factors. So it is
        # either a square or square-free.
        root = int(np.sqrt(cofactor) + 0.5)
        if root * root == cofactor:
            scale[word] *= root
        values[word] //= scale[word] * scale[word]
