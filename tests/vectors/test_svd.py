"""The truncated SVD, compared with NumPy's dense SVD."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from dimbound.vectors import svd
from dimbound.vectors.training.count_model import SVD_ITERATION_COUNT

RANK = 8


def generate_symmetric_matrix(size, rank):
    """Return a matrix with `rank` slowly decaying eigenvalues of random sign."""
    rng = np.random.default_rng(0)
    eigenvectors = np.linalg.qr(rng.normal(size=(size, rank)))[0]
    eigenvalues = rng.choice([-50, 50], rank) / np.arange(1, rank + 1) ** 0.5
    return (eigenvectors * eigenvalues @ eigenvectors.T).astype(np.float32)


@pytest.mark.parametrize(("size", "matrix_rank"), [(3, 3), (60, 60), (403, 403), (403, 4), (403, 0)])
def test_compute_truncated_svd_matches_numpy(size, matrix_rank, monkeypatch):
    monkeypatch.setattr(svd, "BLOCK_ROW_COUNT", 100)
    matrix = generate_symmetric_matrix(size, matrix_rank)
    expected_vectors, expected_values, _ = np.linalg.svd(matrix)
    expected_vectors = expected_vectors[:, :RANK]

    vectors, values = svd.compute_truncated_svd(csr_array(matrix), RANK, 2, SVD_ITERATION_COUNT)

    assert vectors.shape == (size, RANK)
    np.testing.assert_allclose(values, np.pad(expected_values, (0, RANK))[:RANK], atol=0.01)
    # Compare U S U^T, which does not depend on the signs of the vectors.
    expected_product = expected_vectors * expected_values[:RANK] @ expected_vectors.T
    np.testing.assert_allclose(vectors * values @ vectors.T, expected_product, atol=0.01)
