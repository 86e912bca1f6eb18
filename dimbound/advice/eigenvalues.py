"""Extreme eigenvalues of a large symmetric matrix, computed from matrix-vector products alone."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import qr
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh

from dimbound.arrays import FloatArray

MAX_BASIS_BYTES = 1_600_000_000
MAX_BASIS_SIZE = 6_000
PROBE_COUNT = 16  # random vectors for the trace estimate
# Chebyshev terms per unit of spectral radius / threshold. This resolves the threshold to about 5%.
STEPS_PER_THRESHOLD = 25


def iter_ritz_values(
    multiply: Callable[[FloatArray], FloatArray], size: int, dtype: type[np.floating]
) -> Iterator[FloatArray]:
    """Yield the Ritz values of a symmetric matrix on a growing block Krylov subspace, largest first.

    The k-th Ritz value from either end converges quickly to the k-th eigenvalue from that end, and never
    lies beyond it. The subspace grows by at least 20% between results, until it spans the full space or
    reaches `MAX_BASIS_SIZE` or `MAX_BASIS_BYTES`.

    Args:
        multiply: A function that returns the product of the matrix and a block of column vectors.
        size: The number of rows of the matrix.
        dtype: The floating-point type of the basis.
    """
    block_size = 16 if size <= 30_000 else 32
    vector_bytes = size * np.dtype(dtype).itemsize
    capacity = min(size, MAX_BASIS_SIZE, max(MAX_BASIS_BYTES // vector_bytes, block_size))
    basis = np.empty((capacity, size), dtype)
    projection = np.zeros((capacity, capacity))
    block: FloatArray = np.random.default_rng(0).standard_normal((size, block_size)).astype(dtype)
    basis_size = last_yielded_size = 0
    while basis_size < capacity:
        block = _compute_orthonormal_basis(block[:, : capacity - basis_size])
        # Reorthogonalize: if a block lay in the span of the basis, the first pass left only rounding error.
        block = _compute_orthonormal_basis(block - basis[:basis_size].T @ (basis[:basis_size] @ block))
        block_start, basis_size = basis_size, basis_size + block.shape[1]
        basis[block_start:basis_size] = block.T
        block = multiply(np.ascontiguousarray(block))
        coefficients = basis[:basis_size] @ block
        projection[:basis_size, block_start:basis_size] = coefficients
        block -= basis[:basis_size].T @ coefficients
        next_yield_size = max(last_yielded_size * 1.2, last_yielded_size + 2 * block_size)
        if basis_size == capacity or basis_size >= next_yield_size:
            last_yielded_size = basis_size
            yield np.linalg.eigvalsh(projection[:basis_size, :basis_size], "U")[::-1]


def _compute_orthonormal_basis(columns: FloatArray) -> FloatArray:
    orthonormal_columns: FloatArray = qr(columns, mode="economic", check_finite=False)[0]
    return orthonormal_columns


def estimate_eigenvalue_count(matrix: csr_array, threshold: float) -> int:
    """Estimate how many eigenvalues of the symmetric `matrix` exceed `threshold` in absolute value.

    The count is the trace of a step function of `matrix`. The step is approximated by a damped Chebyshev
    series, and the trace by the mean over random sign vectors. The step is an even function, so only even
    terms occur, and T_2k = 2 T_k² - 1 gives the trace of term 2k from term k.
    """
    size: int = matrix.shape[0]
    spectral_radius = 1.02 * abs(float(eigsh(matrix, 1, v0=np.ones(size), tol=1e-3)[0][0]))
    recurrence_matrix = matrix * (2 / spectral_radius)
    step_count = math.ceil(STEPS_PER_THRESHOLD * spectral_radius / threshold)
    previous_term = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (size, PROBE_COUNT))
    term = recurrence_matrix @ previous_term / 2
    angle = math.acos(min(threshold / spectral_radius, 1))
    total = angle * size
    for k in range(1, step_count):
        trace = 2 * np.square(term).sum(dtype=np.float64) / PROBE_COUNT - size
        damping = math.cos(math.pi * k / (2 * step_count)) ** 2
        total += trace * math.sin(2 * k * angle) / k * damping
        previous_term, term = term, recurrence_matrix @ term - previous_term
    return round(2 * total / math.pi)
