"""A lower bound on the dimension that preserves the cosines of all words, from their eigenvalues."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from dimbound.advice.eigenvalues import iter_ritz_values
from dimbound.arrays import FloatArray, IntArray
from dimbound.runtime.jit import compile_kernel

ROW_BLOCK_SIZE = 16  # frequent words per sparse-dense product
COLUMN_BLOCK_SIZE = 2_000  # columns per kernel call; Python handles Ctrl-C only between calls
MAX_NONZERO_COUNT = 6_000_000  # the running time is about quadratic in the count matrix's nonzeros


@dataclass(frozen=True)
class SpectralBound:
    """The result of `compute_spectral_bound`. The field names are JSON keys.

    Attributes:
        dimension: In fewer dimensions, any unit vectors have an RMS cosine error above `tolerance`.
        tolerance: The maximum RMS error.
        estimated: Whether only a sample of the words was used, evenly spaced by frequency rank.
    """

    dimension: int
    tolerance: float
    estimated: bool


def compute_spectral_bound(rows: csr_array, tolerance: float) -> SpectralBound:
    """Return a lower bound on the dimension that keeps the cosines of `rows` to an RMS error of `tolerance`.

    `rows` are the words' context counts, in descending order of frequency.
    """
    stride = math.ceil(rows.nnz / MAX_NONZERO_COUNT)
    rows = rows[stride // 2 :: stride].astype(np.float64)
    word_count = rows.shape[0]
    rows = csr_array(diags_array(1 / np.sqrt(rows.multiply(rows).sum(axis=1))) @ rows)
    columns = rows.T.tocsr()
    squared_cosine_sum = sum_squared_cosines(rows)
    dimension = 1
    for ritz_values in iter_ritz_values(lambda block: rows @ (columns @ block), word_count, np.float64):
        errors = compute_error_lower_bounds(ritz_values, word_count, squared_cosine_sum)
        max_insufficient_dimension = int(np.flatnonzero(errors > tolerance).max(initial=-1)) + 1
        previous_dimension, dimension = dimension, max(dimension, max_insufficient_dimension + 1)
        has_converged = len(ritz_values) >= 5 * dimension and dimension <= previous_dimension * 1.02
        if has_converged:
            break
    return SpectralBound(dimension, tolerance, estimated=stride > 1)


def compute_error_lower_bounds(
    ritz_values: FloatArray, word_count: int, squared_cosine_sum: float
) -> FloatArray:
    """Return, for d = 1, 2, ..., a lower bound on the RMS cosine error of unit vectors in d dimensions.

    With exact eigenvalues, the bound is sqrt((T2 + T1² / d) / (n (n - 1))), where T1 is the sum of the
    eigenvalues after the first d, and T2 is the sum of their squares. Ritz values underestimate the
    eigenvalues, so the trace minus the first d of them would overestimate T1. The part of
    `squared_cosine_sum` that they leave unexplained bounds that underestimate.

    Args:
        ritz_values: The Ritz values of the cosine matrix on any subspace, largest first.
        word_count: The size n of the cosine matrix, which is also its trace.
        squared_cosine_sum: The sum of its squared entries.
    """
    values = np.maximum(ritz_values, 0)
    d = np.arange(1, len(values) + 1)
    head_sums, head_square_sums = values.cumsum(), np.square(values).cumsum()
    residual = max(squared_cosine_sum - head_square_sums[-1], 0)
    max_underestimates = d * (np.sqrt(np.square(values) + residual / d) - values)
    tail_sums = np.maximum(head_sums[-1] - head_sums, word_count - head_sums - max_underestimates)
    tail_square_sums = head_square_sums[-1] - head_square_sums
    pair_count = max(word_count * (word_count - 1), 1)
    errors: FloatArray = np.sqrt((tail_square_sums + tail_sums * tail_sums / d) / pair_count)
    return errors


def sum_squared_cosines(rows: csr_array) -> float:
    """Return the sum of the squared cosines of all ordered pairs of `rows`.

    `rows` have unit length, and are in descending order of frequency. Frequent words have many contexts, so
    their products with all rows are computed directly. For the matrix R of the rare words, |R Rᵀ|² equals
    |Rᵀ R|², and Rᵀ R is sparse because each of those words has few contexts.
    """
    context_counts = np.diff(rows.indptr).astype(np.float64)
    direct_costs = np.arange(len(context_counts) + 1) * rows.nnz / 2
    transposed_costs = np.r_[np.square(context_counts)[::-1].cumsum()[::-1], 0]
    frequent_count = int((direct_costs + transposed_costs).argmin())

    total = 0.0
    for start in range(0, frequent_count, ROW_BLOCK_SIZE):
        stop = min(start + ROW_BLOCK_SIZE, frequent_count)
        squares = np.square(rows @ rows[start:stop].T.toarray(order="C"))
        # A frequent word and a rare word meet only once in this loop, but form two ordered pairs.
        total += squares.sum() + squares[frequent_count:].sum()

    rare_rows = rows[frequent_count:]
    rare_rows.sort_indices()
    column_arrays, row_arrays = _get_csr_arrays(rare_rows.T.tocsr()), _get_csr_arrays(rare_rows)
    column_count = rows.shape[1]
    products, nonzero_columns = np.zeros(column_count), np.zeros(column_count + 1, np.int64)
    for start in range(0, column_count, COLUMN_BLOCK_SIZE):
        stop = min(start + COLUMN_BLOCK_SIZE, column_count)
        total += _sum_squared_column_products(
            *column_arrays, *row_arrays, start, stop, products, nonzero_columns
        )
    return float(total)


def _get_csr_arrays(matrix: csr_array) -> tuple[IntArray, IntArray, FloatArray]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data


@compile_kernel
def _sum_squared_column_products(
    column_offsets: IntArray,
    row_indices: IntArray,
    column_values: FloatArray,
    row_offsets: IntArray,
    column_indices: IntArray,
    row_values: FloatArray,
    start: int,
    stop: int,
    products: FloatArray,
    nonzero_columns: IntArray,
) -> float:
    """Return the sum of (c_j · c_j)² + 2 (c_i · c_j)² over columns i < j, for `start` <= j < `stop`.

    The first six arguments are one matrix in CSC and in CSR format. `products` and `nonzero_columns` are
    work buffers, and `products` is all zero on entry and on return.
    """
    total = 0.0
    for column in range(start, stop):
        nonzero_count = np.uint64(0)
        for entry in range(column_offsets[column], column_offsets[column + 1]):
            value, row_entry = column_values[entry], np.uint64(row_offsets[row_indices[entry]])
            while column_indices[row_entry] < column:
                nonzero_columns[nonzero_count] = other_column = column_indices[row_entry]
                nonzero_count += np.uint64(products[other_column] == 0)
                products[other_column] += value * row_values[row_entry]
                row_entry += np.uint64(1)
            products[column] += value * value
        total += products[column] ** 2
        products[column] = 0
        for other_column in nonzero_columns[:nonzero_count]:
            total += 2 * products[other_column] ** 2
            products[other_column] = 0
    return total
