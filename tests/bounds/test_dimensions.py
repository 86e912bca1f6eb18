"""The dimension bounds that follow from a clique's size."""

import numpy as np
import pytest

from dimbound.bounds.dimensions import (
    compute_dimension_within_tolerance,
    compute_min_dimension,
    get_max_equiangular_lines,
)
from dimbound.similarity.cosine import Cosine

ONE_HALF = Cosine.parse("1/2")


@pytest.mark.parametrize(
    ("clique_size", "expected", "expected_by_paper"),
    [
        (1, 1, 1),
        (2, 2, 2),
        (3, 2, 2),
        (4, 3, 3),
        (7, 5, 5),
        (15, 6, 6),
        (29, 15, 14),
        (60, 19, 18),
        (62, 19, 19),
        (174, 22, 22),
        (277, 42, 42),
        (345, 44, 44),
        (1715, 78, 78),
        (10000, 167, 167),
    ],
)
def test_compute_min_dimension_matches_reference_values(clique_size, expected, expected_by_paper):
    assert compute_min_dimension(clique_size) == expected
    assert compute_min_dimension(clique_size, use_paper_table=True) == expected_by_paper


def test_get_max_equiangular_lines_is_non_decreasing():
    line_counts = [get_max_equiangular_lines(dimension) for dimension in range(1, 700)]
    assert line_counts == sorted(line_counts)


def test_get_max_equiangular_lines_is_within_gerzon_bound():
    for dimension in range(1, 700):
        assert dimension <= get_max_equiangular_lines(dimension) <= dimension * (dimension + 1) // 2


@pytest.mark.parametrize(
    ("clique_size", "tolerance", "expected"), [(60, 0.05, 38), (1715, 0.05, 95), (60, 0, 60), (5, 0.125, 4)]
)
def test_compute_dimension_within_tolerance_matches_reference_values(clique_size, tolerance, expected):
    assert compute_dimension_within_tolerance(clique_size, ONE_HALF, tolerance) == expected


@pytest.mark.parametrize("rank", [2, 5, 12])
def test_compute_dimension_within_tolerance_never_exceeds_rank_of_actual_vectors(rank):
    vectors = np.random.default_rng(rank).normal(size=(30, rank)) / np.sqrt(rank) + np.eye(rank)[0]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    errors = (vectors @ vectors.T - 0.5)[np.triu_indices(30, 1)]
    rms_error = float(np.sqrt(np.mean(errors**2)))
    assert 1 < compute_dimension_within_tolerance(30, ONE_HALF, rms_error) <= rank
