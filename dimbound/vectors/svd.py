"""A multithreaded truncated SVD of a sparse symmetric matrix, by subspace iteration with momentum.

With momentum (Xu, He, De Sa, Mitliagkas and Re, AISTATS 2018), iteration k applies the Chebyshev polynomial
of degree k to the matrix. On a spectrum as flat as that of PPMI, this needs far fewer iterations than plain
powers. scikit-learn's `randomized_svd` takes about twice the CPU time for similar accuracy.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import FloatArray, IntArray
from dimbound.runtime.jit import compile_kernel
from dimbound.runtime.threads import map_in_threads, use_single_blas_thread

MIN_OVERSAMPLES = 20  # the basis has at least this many more columns than the requested rank
SIMD_COLUMN_MULTIPLE = 32  # a row of the basis fills a whole number of vector registers
CACHE_LINE_BYTES = 64
# The rows in one task. Partial sums are formed per block, so the result is independent of the thread count.
BLOCK_ROW_COUNT = 1024


@use_single_blas_thread()
def compute_truncated_svd(
    matrix: csr_array, rank: int, jobs: int, iteration_count: int
) -> tuple[FloatArray, FloatArray]:
    """Return the top singular vectors of `matrix`, as columns, and their singular values.

    Args:
        matrix: A symmetric matrix.
        rank: The number of singular vectors. Those beyond the size of `matrix` are zero.
        jobs: The number of threads.
        iteration_count: The number of products with `matrix`, not counting the final one.
    """
    column_count = -(-(rank + MIN_OVERSAMPLES) // SIMD_COLUMN_MULTIPLE) * SIMD_COLUMN_MULTIPLE
    if matrix.shape[0] <= 2 * column_count:
        eigenvalues, eigenvectors = np.linalg.eigh(matrix.toarray())
    else:
        iteration = _SubspaceIteration(matrix, column_count, jobs)
        eigenvalues, eigenvectors = iteration.compute_eigenpairs(iteration_count)
    top_indices = np.argsort(-abs(eigenvalues), kind="stable")[:rank]
    padding = (0, rank - len(top_indices))
    singular_vectors = np.pad(eigenvectors[:, top_indices], ((0, 0), padding))
    return singular_vectors, np.pad(abs(eigenvalues[top_indices]), padding)


class _SubspaceIteration:
    """The state of the iteration: an orthonormal basis, the previous basis, and `matrix @ basis`."""

    def __init__(self, matrix: csr_array, column_count: int, jobs: int) -> None:
        row_count = matrix.shape[0]
        self._indptr = matrix.indptr.astype(np.int64)
        self._indices = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
        self._data = matrix.data.astype(np.float32, copy=False)
        self._jobs = jobs
        self._blocks = [
            slice(start, start + BLOCK_ROW_COUNT) for start in range(0, row_count, BLOCK_ROW_COUNT)
        ]
        self._basis = _allocate_aligned(row_count, column_count)
        self._product = _allocate_aligned(row_count, column_count)
        self._previous_basis = _allocate_aligned(row_count, column_count)
        np.random.default_rng(0).random(dtype=np.float32, out=self._basis)
        self._basis -= 0.5

    def compute_eigenpairs(self, iteration_count: int) -> tuple[FloatArray, FloatArray]:
        """Return the dominant eigenvalues and eigenvectors after `iteration_count` iterations."""
        for iteration in range(iteration_count):
            gram = self._sum_over_blocks(self._multiply_block)
            # In the first two iterations, the estimate of the spectrum is too poor to set the momentum.
            momentum = float(np.linalg.eigvalsh(gram)[0]) / 4 if iteration > 1 else 0
            self._update_basis(momentum, gram)
        self._sum_over_blocks(self._multiply_block)
        projected_matrix = self._sum_over_blocks(lambda rows: self._basis[rows].T @ self._product[rows])
        eigenvalues, rotation = np.linalg.eigh(projected_matrix)
        # Use the product: it is one iteration ahead of the basis, and is exactly zero for an empty row.
        eigenvectors = self._product @ rotation.astype(np.float32)
        eigenvectors /= np.maximum(np.sqrt(np.einsum("ij,ij->j", eigenvectors, eigenvectors)), 1e-30)
        return eigenvalues.astype(np.float32), eigenvectors

    def _multiply_block(self, rows: slice) -> FloatArray:
        """Compute `rows` of the product, and return their Gram matrix."""
        product = self._product[rows]
        _multiply_sparse_dense(self._indptr[rows.start :], self._indices, self._data, self._basis, product)
        return product.T @ product

    def _update_basis(self, momentum: float, gram: FloatArray) -> None:
        """Set the basis to `product - momentum * previous_basis`, orthonormalised.

        `gram` is the Gram matrix of the product.
        """

        def subtract_momentum(rows: slice) -> FloatArray:
            product = self._product[rows]
            product -= momentum * self._previous_basis[rows]
            return product.T @ product

        if momentum:
            gram = self._sum_over_blocks(subtract_momentum)
        eigenvalues, eigenvectors = np.linalg.eigh(gram)
        # Clamp the eigenvalues, so that rounding noise in a low-rank matrix is not amplified.
        clamped = np.maximum(eigenvalues, eigenvalues[-1] * 1e-7 + 1e-30)
        whitening = (eigenvectors / np.sqrt(clamped)).astype(np.float32)

        def apply_whitening(rows: slice) -> None:
            np.matmul(self._basis[rows], whitening, out=self._previous_basis[rows])
            np.matmul(self._product[rows], whitening, out=self._basis[rows])

        map_in_threads(apply_whitening, self._blocks, self._jobs)

    def _sum_over_blocks(self, compute_term: Callable[[slice], FloatArray]) -> FloatArray:
        return sum(map_in_threads(compute_term, self._blocks, self._jobs), np.zeros(1))


def _allocate_aligned(row_count: int, column_count: int) -> FloatArray:
    """Return a float32 zero matrix whose rows start on a cache line, so that no SIMD load spans two."""
    item_size = np.dtype(np.float32).itemsize
    buffer = np.zeros(row_count * column_count + CACHE_LINE_BYTES // item_size, np.float32)
    offset = -buffer.ctypes.data % CACHE_LINE_BYTES // item_size
    return buffer[offset : offset + row_count * column_count].reshape(row_count, column_count)


@compile_kernel
def _multiply_sparse_dense(
    indptr: IntArray, indices: IntArray, data: FloatArray, dense: FloatArray, product: FloatArray
) -> None:
    """Store in `product` the first rows of the CSR matrix (`indptr`, `indices`, `data`) times `dense`.

    The loop over nonzero entries is unrolled by four, so that four rows of `dense` load concurrently.
    """
    for row in range(len(product)):
        sums = product[row]
        for k in range(len(sums)):
            sums[k] = 0
        unrolled_end = indptr[row + 1] - (indptr[row + 1] - indptr[row]) % 4
        for i in range(indptr[row], unrolled_end, 4):
            x0, x1 = dense[indices[i]], dense[indices[i + 1]]
            x2, x3 = dense[indices[i + 2]], dense[indices[i + 3]]
            a0, a1, a2, a3 = data[i], data[i + 1], data[i + 2], data[i + 3]
            for k in range(len(sums)):
                sums[k] += (a0 * x0[k] + a1 * x1[k]) + (a2 * x2[k] + a3 * x3[k])
        for i in range(unrolled_end, indptr[row + 1]):
            x0, a0 = dense[indices[i]], data[i]
            for k in range(len(sums)):
                sums[k] += a0 * x0[k]
