"""PCA, compared with scikit-learn's."""

import tracemalloc

import numpy as np
import pytest
from sklearn.decomposition import PCA

from dimbound import arrays
from dimbound.vectors import pca


@pytest.fixture
def matrix(monkeypatch):
    """Return correlated, uncentred vectors that span many blocks."""
    monkeypatch.setattr(arrays, "BLOCK_ELEMENT_COUNT", 10_000)
    rng = np.random.default_rng(0)
    return (rng.normal(size=(30_001, 20)) @ rng.normal(size=(20, 20)) + 50).astype(np.float32)


def test_reduce_dimension_matches_scikit_learn(matrix):
    expected = PCA(4).fit_transform(matrix.astype(float))
    np.testing.assert_allclose(pca.reduce_dimension(matrix, 4), expected, atol=0.01)


def test_reduce_dimension_does_not_copy_matrix(matrix):
    tracemalloc.start()
    pca.reduce_dimension(matrix, 4)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < matrix.nbytes / 3
