"""Tuning of a projection by gradient descent, so that it preserves the order of each row's neighbours.

An SVD minimizes the error of all cosines, but recall depends only on those between near neighbours. The
result is still one matrix, so it costs nothing when it is applied.
"""

import numpy as np

from dimbound.arrays import FloatArray, IntArray, split_rows
from dimbound.runtime.threads import open_thread_pool
from dimbound.vectors.embeddings import RowMatrix, read_rows
from dimbound.vectors.neighbours import search_rows
from dimbound.vectors.word_vectors import normalize_float32_rows

MIN_TRAINING_ROWS = 2_000  # with fewer, the projection would fit only those rows
MAX_TUNED_DIMENSION = 384  # the time of a step is proportional to the dimension
MAX_AXIS_COUNT = 768  # the tuned projection combines at most this many singular vectors
NEIGHBOURHOOD_COUNT = 2_000
NEIGHBOURHOOD_SIZE = 20
STEP_COUNT = 100
BATCH_SHAPE = (2, 64)  # the parts that threads compute, and the neighbourhoods in each
LEARNING_RATE = 0.002  # it falls linearly to 0
MOMENT_DECAYS = (0.8, 0.99)  # of Adam's first and second moments


class ProjectionTuner:
    """Samples neighbourhoods of the shuffled `training_rows` of `matrix`, and tunes projections on them.

    Args:
        matrix: The original vectors.
        training_rows: The rows to learn from.
        singular_vectors: The axes of those rows as columns, in descending order of energy.
        worker_count: The number of threads. It does not affect the result.
    """

    def __init__(
        self, matrix: RowMatrix, training_rows: IntArray, singular_vectors: FloatArray, worker_count: int
    ) -> None:
        def get_unit_vectors(rows: IntArray) -> FloatArray:
            return normalize_float32_rows(read_rows(matrix, rows))

        centres = get_unit_vectors(training_rows[:NEIGHBOURHOOD_COUNT])
        no_rows = np.full(len(centres), -1)
        neighbourhoods = search_rows(
            centres, no_rows, np.sort(training_rows), get_unit_vectors, NEIGHBOURHOOD_SIZE, worker_count
        )
        groups = map(get_unit_vectors, neighbourhoods)
        self._cosines = np.array([vectors @ vectors.T for vectors in groups])
        self._axes = np.ascontiguousarray(singular_vectors[:, :MAX_AXIS_COUNT])
        rows, self._members = np.unique(neighbourhoods, return_inverse=True)
        blocks = split_rows(len(rows), matrix.shape[1])
        self._coordinates = np.concatenate([get_unit_vectors(rows[block]) @ self._axes for block in blocks])
        self._worker_count = worker_count

    def tune_projection(self, components: FloatArray) -> FloatArray:
        """Return the projection `components` after STEP_COUNT steps of Adam (Kingma and Ba, ICLR 2015)."""
        weights = self._axes.T @ components
        first_moment, second_moment = np.zeros_like(weights), np.zeros_like(weights)
        first_decay, second_decay = MOMENT_DECAYS
        batches = np.random.default_rng(0).integers(len(self._members), size=(STEP_COUNT, *BATCH_SHAPE))
        with open_thread_pool(self._worker_count) as pool:
            for step, parts in enumerate(batches, 1):
                gradient = sum(pool.map(self._compute_gradient, parts, [weights] * len(parts)))
                first_moment += (1 - first_decay) * (gradient - first_moment)
                second_moment += (1 - second_decay) * (np.square(gradient) - second_moment)
                rate = LEARNING_RATE * (1 - step / (STEP_COUNT + 1)) / (1 - first_decay**step)
                weights -= rate * first_moment / (np.sqrt(second_moment / (1 - second_decay**step)) + 1e-12)
        return np.asarray(self._axes @ weights)

    def _compute_gradient(self, indices: IntArray, weights: FloatArray) -> FloatArray:
        """Return the gradient, with respect to `weights`, of the loss on the neighbourhoods at `indices`."""
        coordinates = self._coordinates[self._members[indices]]
        return compute_loss_gradient(coordinates, self._cosines[indices], weights)


def compute_loss_gradient(
    coordinates: FloatArray, expected_cosines: FloatArray, weights: FloatArray
) -> FloatArray:
    """Return the gradient of half the squared error of the cosines within each neighbourhood.

    Each member's mean error is subtracted first, since a constant does not change its ranking of the others.

    Args:
        coordinates: The vectors, of shape (neighbourhoods, members, axes).
        expected_cosines: The original cosines, of shape (neighbourhoods, members, members).
        weights: The projection, of shape (axes, dimension).
    """
    group_count, member_count, axis_count = coordinates.shape
    inputs = coordinates.reshape(-1, axis_count)
    projected = (inputs @ weights).reshape(group_count, member_count, -1)
    norms = np.sqrt(np.einsum("gmd,gmd->gm", projected, projected) + 1e-12)[:, :, None]
    units = projected / norms
    cosines = units @ units.mT
    is_other_member = ~np.eye(member_count, dtype=bool)
    errors = (cosines - expected_cosines) * is_other_member
    errors = (errors - errors.sum(axis=2, keepdims=True) / (member_count - 1)) * is_other_member
    errors = errors + errors.mT
    output_gradient = (errors @ units - (errors * cosines).sum(axis=2, keepdims=True) * units) / norms
    return np.asarray(inputs.T @ output_gradient.reshape(len(inputs), -1))
