"""The nearest neighbours that a truncation preserves."""

import numpy as np

from dimbound.advice.neighbour_overlap import compute_neighbour_overlap
from dimbound.vectors.pca import reduce_dimension


def test_compute_neighbour_overlap_is_complete_only_at_matrix_rank():
    generator = np.random.default_rng(0)
    rank, full_dimension = 12, 40
    latent_vectors = generator.normal(size=(400, rank))
    basis, _ = np.linalg.qr(generator.normal(size=(full_dimension, rank)))
    matrix = latent_vectors @ basis.T
    rotated_matrix = reduce_dimension(matrix - matrix.mean(axis=0), full_dimension)
    truncations = [rotated_matrix[:, :dimension] for dimension in (4, 8, rank)]
    overlaps = compute_neighbour_overlap(rotated_matrix, truncations, worker_count=2)
    assert overlaps[0] < overlaps[1] < 0.6
    assert overlaps[2] > 0.999


def test_compute_neighbour_overlap_covers_whole_vocabulary():
    generator = np.random.default_rng(0)
    matrix = generator.normal(size=(6_000, 8))
    damaged_matrix = np.vstack([matrix[:3_000], generator.normal(size=(3_000, 8))])
    assert 0.2 < compute_neighbour_overlap(matrix, [damaged_matrix], worker_count=1)[0] < 0.3
