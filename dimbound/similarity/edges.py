"""The edges of one level, computed as a bit matrix."""

from fractions import Fraction

import numpy as np

from dimbound.arrays import BitsetArray, IntArray
from dimbound.runtime.budget import iter_row_ranges
from dimbound.runtime.jit import compile_kernel
from dimbound.similarity.classes import WordClasses
from dimbound.similarity.inverted_index import InvertedIndex, fill_pair_values
from dimbound.similarity.parts import Part


def compute_part_edges(classes: WordClasses, part: Part, words: IntArray) -> BitsetArray:
    """Return the edges of `part` among `words`, which belong to its class in `classes`.

    The result is lower triangular, as from `compute_level_edges`.
    """
    return compute_level_edges(classes.build_index(words), part.level * part.square_free)


def compute_level_edges(index: InvertedIndex, ratio: Fraction | int) -> BitsetArray:
    """Return the pairs of `index` whose `value / (a_i * a_j)` equals `ratio`, as a bit matrix.

    The matrix is lower triangular: an edge with j < i is bit `j` of row `i`.
    """
    word_count = len(index.scale)
    matrix = np.zeros((word_count, (word_count + 63) // 64), np.uint64)
    scales = np.unique(index.scale)
    scale_ids = scales.searchsorted(index.scale)
    values, expected_values = np.empty(word_count, np.int64), np.empty_like(scales)
    numerator, denominator = ratio.as_integer_ratio()
    for start, stop in iter_row_ranges(word_count):
        _mark_edges(
            index, scales, scale_ids, numerator, denominator, start, stop, values, expected_values, matrix
        )
    return matrix


@compile_kernel
def _mark_edges(
    index: InvertedIndex,
    scales: IntArray,
    scale_ids: IntArray,
    numerator: int,
    denominator: int,
    start: int,
    stop: int,
    values: IntArray,
    expected_values: IntArray,
    matrix: BitsetArray,
) -> None:
    """Fill rows `start` to `stop` of `matrix`. `values` and `expected_values` are scratch arrays."""
    for word in range(start, stop):
        fill_pair_values(index, word, values[:word])
        # The pair value that makes an edge depends only on the other word's scale, and is -1 if none does.
        for scale_id in range(len(scales)):
            product = index.scale[word] * scales[scale_id]
            # Dividing first keeps the result below q * a_i * a_j, and so within 64 bits.
            expected_values[scale_id] = (
                product // denominator * numerator if product % denominator == 0 else -1
            )
        for block in range((word + 63) >> 6):
            bits, offset = np.uint64(0), np.uint64(block * 64)
            for bit in range(np.uint64(min(64, word - block * 64))):
                bits |= (
                    np.uint64(values[offset + bit] == expected_values[np.uint64(scale_ids[offset + bit])])
                    << bit
                )
            matrix[word, block] = bits
