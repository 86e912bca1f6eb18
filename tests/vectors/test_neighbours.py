"""Nearest neighbours, compared with a full sort of all distances."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.preprocessing import normalize

from dimbound.vectors import neighbours


@pytest.mark.parametrize("row_count", [2, 3, 11, 40, 41, 163, 700])
def test_find_nearest_neighbours_matches_full_sort(row_count, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_ELEMENT_COUNT", 5000)
    matrix = np.random.default_rng(row_count).normal(size=(row_count, 6))
    distances = squareform(pdist(matrix, "cosine"))
    indices, cosines = neighbours.find_nearest_neighbours(matrix, count=10, jobs=2)
    assert np.array_equal(indices, distances.argsort()[:, 1:11])
    assert cosines == pytest.approx(1 - np.sort(distances)[:, 1:11], abs=1e-5)


@pytest.mark.parametrize("row_count", [2, 9, 163, 700])
def test_search_rows_matches_full_sort(row_count, monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_BLOCK_ROW_COUNT", 200)
    matrix = normalize(np.random.default_rng(row_count).normal(size=(2 * row_count, 6)))
    rows = np.arange(0, len(matrix), 2)
    actual = neighbours.search_rows(matrix[rows], rows, rows, matrix.__getitem__, count=10, jobs=2)
    assert np.array_equal(actual, rows[squareform(pdist(matrix[rows], "cosine")).argsort()[:, 1:11]])


def test_find_nearest_neighbours_breaks_ties_by_index():
    indices, _ = neighbours.find_nearest_neighbours(np.tile([1.0, 0], (200, 1)), count=2, jobs=1)
    assert indices[[0, 1, -1]].tolist() == [[1, 2], [0, 2], [0, 1]]
