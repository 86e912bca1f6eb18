"""Exact nearest neighbours by cosine similarity."""

import math
from collections.abc import Callable

import numpy as np

from dimbound.arrays import FloatArray, IntArray
from dimbound.runtime.threads import iter_results_in_order, map_in_threads, open_thread_pool
from dimbound.vectors.word_vectors import normalize_rows

BLOCK_ELEMENT_COUNT = 1 << 24  # the number of cosines that one thread holds at a time
MAX_BLOCK_ROW_COUNT = 8_192  # the number of rows that one thread of `search_rows` holds at a time
GROUPS_PER_NEIGHBOUR = 8  # more groups give a tighter threshold, but take longer to partition

type Neighbours = tuple[IntArray, FloatArray]  # indices and cosines, in descending order of cosine


def find_nearest_neighbours(matrix: FloatArray, count: int, jobs: int) -> Neighbours:
    """Return the `count` nearest other rows of each row of `matrix`. `jobs` is the number of threads."""
    normalized = normalize_rows(matrix).astype(np.float32)
    count = min(count, len(matrix) - 1)
    block_size = max(BLOCK_ELEMENT_COUNT // len(matrix), 1)

    def search_block(start: int) -> Neighbours:
        cosines = normalized[start : start + block_size] @ normalized.T
        np.fill_diagonal(cosines[:, start:], -np.inf)
        return _select_top_columns(cosines, count)

    blocks = map_in_threads(search_block, range(0, len(matrix), block_size), jobs)
    neighbour_blocks, cosine_blocks = zip(*blocks, strict=True)
    return np.concatenate(neighbour_blocks), np.concatenate(cosine_blocks).clip(-1, 1)


def search_rows(
    queries: FloatArray,
    excluded_rows: IntArray,
    rows: IntArray,
    get_unit_vectors: Callable[[IntArray], FloatArray],
    count: int,
    jobs: int,
) -> IntArray:
    """Return the nearest `rows` to each query, in descending order of cosine. Only a few blocks are held.

    Args:
        queries: One query in each row.
        excluded_rows: For each query, one row that it must not find, or -1.
        rows: The rows to search, in ascending order.
        get_unit_vectors: Returns the vectors of some of `rows`, with length 1 or 0.
        count: The number of neighbours, which is reduced to `len(rows) - 1` if it is larger.
        jobs: The number of threads.
    """
    count = min(count, len(rows) - 1)

    def search_block(block_rows: IntArray) -> Neighbours:
        cosines = queries @ get_unit_vectors(block_rows).T
        has_excluded_row = np.isin(excluded_rows, block_rows)
        cosines[has_excluded_row, np.searchsorted(block_rows, excluded_rows[has_excluded_row])] = -np.inf
        columns, top_cosines = _select_top_columns(cosines, count)
        return block_rows[columns], top_cosines

    # The blocks do not depend on `jobs`, so neither does the result. An even number balances two threads.
    blocks = np.array_split(rows, min(2 * math.ceil(len(rows) / MAX_BLOCK_ROW_COUNT / 2), len(rows)))
    neighbours, cosines = np.empty((len(queries), 0), np.int64), np.empty((len(queries), 0), np.float32)
    with open_thread_pool(jobs) as pool:
        futures = (pool.submit(search_block, block_rows) for block_rows in blocks)
        for block_neighbours, block_cosines in iter_results_in_order(futures, jobs):
            columns, cosines = _select_top_columns(np.hstack([cosines, block_cosines]), count)
            neighbours = np.take_along_axis(np.hstack([neighbours, block_neighbours]), columns, 1)
    return neighbours


def compute_recalls(expected: IntArray, actual: IntArray) -> FloatArray:
    """Return, for each row, the fraction of the neighbours in `expected` that are also in `actual`."""
    merged = np.sort(np.hstack([expected, actual]))
    return np.asarray((merged[:, 1:] == merged[:, :-1]).sum(axis=1) / expected.shape[1])


def _select_top_columns(values: FloatArray, count: int) -> Neighbours:
    """Return the columns and values of the `count` highest `values` in each row, or of all if fewer."""
    row_count, column_count = values.shape
    count = min(count, column_count)
    # `count` groups of columns have a maximum of at least the threshold, so that many values reach it.
    group_size = max(column_count // (GROUPS_PER_NEIGHBOUR * max(count, 1)), 1)
    groups = values[:, : column_count - column_count % group_size].reshape(row_count, group_size, -1)
    thresholds = np.partition(groups.max(axis=1), -count)[:, -count, None]
    rows, columns = np.divmod(np.flatnonzero(values >= thresholds), column_count)
    # Move each row's candidates to its left, and pad it on the right.
    positions = np.arange(len(rows)) - np.searchsorted(rows, np.arange(row_count))[rows]
    candidates = np.zeros((row_count, positions.max() + 1), np.int64)
    candidate_values = np.full(candidates.shape, -np.inf, values.dtype)
    candidates[rows, positions], candidate_values[rows, positions] = columns, values[rows, columns]
    order = np.argsort(-candidate_values, kind="stable")[:, :count]
    return np.take_along_axis(candidates, order, 1), np.take_along_axis(candidate_values, order, 1)
