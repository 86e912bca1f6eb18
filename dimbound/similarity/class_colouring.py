"""The colouring bound, edge count and vertex degrees of every part of a class, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dimbound.arrays import IntArray
from dimbound.runtime.budget import Budget, iter_row_ranges
from dimbound.runtime.hash_table import KEY_COLUMN, VALUE_COLUMN
from dimbound.similarity.colouring_pass import (
    COLOUR_COUNT,
    EDGE_COUNT,
    PARTS,
    RESULT_COLUMN_COUNT,
    ColouringPass,
)
from dimbound.similarity.inverted_index import PairMetric, compute_overlap_weights

# In a large class, a few dense parts have nearly all the edges. They are found from a sample of the words,
# and each gets an array with a cell for every word, which is faster and smaller than the hash table.
LARGE_CLASS_WORDS = 2_500
SAMPLE_STEP = 12
MAX_DENSE_BYTES = 1 << 27

# This many cells fill a hash table of 1 GiB. A class with more has its parts divided among several passes.
MAX_SPARSE_CELLS = 1 << 25


@dataclass(frozen=True)
class ClassColouring:
    """The parts of one class, or the levels of one band of distances.

    Attributes:
        part_table: A row `(numerator, denominator, edge_count, colour_count)` for each part. The fraction
            is `pair value / (a_i * a_j)`, in lowest terms.
        member_starts: The members of part `r` are entries `member_starts[r]` to `member_starts[r + 1]` of
            the next two arrays.
        member_indices: Each member's index in `words`.
        member_degrees: Each member's degree in its part.
        words: The ids of all words of the class, in colouring order.
        unprocessed_count: The number of words that were not coloured before the deadline.
    """

    part_table: IntArray
    member_starts: IntArray
    member_indices: NDArray[np.int32]
    member_degrees: NDArray[np.int32]
    words: IntArray
    unprocessed_count: int

    @property
    def upper_bound(self) -> int:
        """A size that no clique in the class exceeds, even one that includes unprocessed words."""
        return int(self.part_table[:, COLOUR_COUNT].max(initial=1)) + self.unprocessed_count

    def summarize_parts(self, min_colour_count: int) -> Iterator[tuple[int, list[int]]]:
        """Return `(row, part_table[row])` for each part with at least `min_colour_count` colours."""
        rows = np.flatnonzero(self.part_table[:, COLOUR_COUNT] >= min_colour_count)
        return zip(rows.tolist(), self.part_table[rows].tolist(), strict=True)

    def get_members(self, row: int, min_degree: int) -> IntArray:
        """Return the sorted ids of the words with at least `min_degree` edges in the part in `row`."""
        span = slice(*self.member_starts[row : row + 2])
        return np.sort(self.words[self.member_indices[span][self.member_degrees[span] >= min_degree]])


def colour_class(metric: PairMetric, words: IntArray, budget: Budget) -> ClassColouring:
    """Greedily colour every part that `metric` defines on `words`, until the deadline of `budget`."""
    words = _sort_by_overlap(metric, words)
    index = metric.build_index(words)
    dense_parts = _find_dense_parts(metric, words)
    part_table = np.zeros((0, RESULT_COLUMN_COUNT), np.int64)
    pending_partitions = [(1, 0)]
    processed_count = len(words)
    members_by_pass = []
    while pending_partitions:
        colouring_pass = ColouringPass(index, dense_parts, pending_partitions.pop())
        coloured_count = _run_pass(colouring_pass, budget)
        if coloured_count is None:  # too many cells, so retry with each half of these parts
            modulus, residue = colouring_pass.partition
            pending_partitions += [(2 * modulus, residue + modulus), (2 * modulus, residue)]
            continue
        part_table = _merge_part_tables(part_table, colouring_pass)
        processed_count = min(processed_count, coloured_count)
        members_by_pass.append(_extract_members(colouring_pass))

    if len(members_by_pass) == 1:
        rows, indices, degrees = members_by_pass[0]
    else:
        rows, indices, degrees = map(np.concatenate, zip(*members_by_pass, strict=True))
        order = np.argsort(rows, kind="stable")
        rows, indices, degrees = rows[order], indices[order], degrees[order]
    starts = rows.searchsorted(np.arange(len(part_table) + 1, dtype=np.int32))
    return ClassColouring(part_table, starts, indices, degrees, words, len(words) - processed_count)


def _sort_by_overlap(metric: PairMetric, words: IntArray) -> IntArray:
    """Return `words`, those with rare contexts first. On text, no other order tried needed fewer colours."""
    index = metric.build_index(words)
    return words[np.argsort(compute_overlap_weights(index) // index.scale, kind="stable")]


def _find_dense_parts(metric: PairMetric, words: IntArray) -> IntArray:
    """Return the table rows of the parts that a sample estimates to have `len(words) / 2` edges or more."""
    if len(words) < LARGE_CLASS_WORDS:
        return np.zeros((0, RESULT_COLUMN_COUNT), np.int64)
    sample_table = colour_class(metric, words[::SAMPLE_STEP], Budget()).part_table
    sample_table = sample_table[np.argsort(-sample_table[:, EDGE_COUNT], kind="stable")]
    is_dense = 2 * sample_table[:, EDGE_COUNT] * SAMPLE_STEP**2 >= len(words)
    max_part_count = MAX_DENSE_BYTES // (8 * len(words))
    return sample_table[is_dense][:max_part_count]


def _run_pass(colouring_pass: ColouringPass, budget: Budget) -> int | None:
    """Return the number of words coloured before the deadline, or None if the cells exceed their limit."""
    for word, stop in iter_row_ranges(colouring_pass.word_count):
        while word < stop:
            if colouring_pass.required_sparse_cells >= max(MAX_SPARSE_CELLS, 8 * colouring_pass.word_count):
                return None
            word = colouring_pass.colour_range(word, stop)
        if budget.is_expired:
            break
    return word


def _merge_part_tables(part_table: IntArray, colouring_pass: ColouringPass) -> IntArray:
    """Return the sum of the counts in `part_table` and in `colouring_pass`.

    Every pass numbers the parts in the same order, and leaves the counts of other passes' parts at 0.
    """
    pass_table = colouring_pass.parts[: colouring_pass.table_sizes[PARTS], :RESULT_COLUMN_COUNT].copy()
    shorter, longer = sorted((part_table, pass_table), key=len)
    longer[: len(shorter), EDGE_COUNT:] += shorter[:, EDGE_COUNT:]
    return longer


def _extract_members(colouring_pass: ColouringPass) -> list[NDArray[np.int32]]:
    """Return the part, the word index and the degree of every cell, as three arrays sorted by part.

    The pass's hash table is released, to lower the peak memory.
    """
    is_occupied = colouring_pass.sparse_cells[:, KEY_COLUMN] != 0
    keys = colouring_pass.sparse_cells[is_occupied, KEY_COLUMN]
    sparse_degrees = colouring_pass.sparse_cells[is_occupied, VALUE_COLUMN].astype(np.int32)
    colouring_pass.sparse_cells = colouring_pass.sparse_cells[:0].copy()
    order = np.argsort(keys)
    keys = keys[order]
    rows, columns = np.nonzero(colouring_pass.dense_cells)
    dense_and_sparse = (
        (rows, (keys >> 32) - 1),
        (colouring_pass.column_words[columns], keys),
        (colouring_pass.dense_cells[rows, columns], sparse_degrees[order]),
    )
    # The cast keeps the low 32 bits, which are the word of a key and the degree of a cell.
    return [np.concatenate(arrays, dtype=np.int32, casting="unsafe") for arrays in dense_and_sparse]
