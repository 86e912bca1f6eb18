"""Scoring of PCA-rotated vectors, truncated to each of several dimensions (Wang, arXiv 1909.01761)."""

import itertools
import warnings
from collections.abc import Iterable

import numpy as np

from dimbound.advice.score_curves import ScoreCurve, build_score_curve
from dimbound.advice.use_cases import USE_CASE_TASKS
from dimbound.arrays import FloatArray
from dimbound.evaluation.evaluator import Evaluator
from dimbound.evaluation.scores import Score
from dimbound.evaluation.task_kind import TaskKind
from dimbound.runtime.progress import log_progress
from dimbound.runtime.threads import map_in_threads
from dimbound.vectors.quantization import Precision, Setting, quantize_word_matrix

CANDIDATE_DIMENSIONS = (
    2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 80, 100, 128, 160, 200, 250, 300, 400, 550, 750, 1000, 2000,
)  # fmt: skip


class TruncationScorer:
    """Scores the leading columns of a PCA-rotated matrix, and caches the scores of each setting.

    Args:
        evaluator: The evaluator for the matrix's vocabulary.
        rotated_matrix: The vectors, with their columns in descending order of variance.
        worker_count: The number of threads for `score_settings`.
    """

    def __init__(self, evaluator: Evaluator, rotated_matrix: FloatArray, worker_count: int) -> None:
        self.evaluator = evaluator
        self.rotated_matrix = rotated_matrix
        self.full_dimension: int = rotated_matrix.shape[1]
        self.dimensions = [d for d in CANDIDATE_DIMENSIONS if d < self.full_dimension] + [self.full_dimension]
        self._worker_count = worker_count
        self._scores_by_setting: dict[Setting, list[Score]] = {}

    def score_dimension(self, dimension: int) -> list[Score]:
        """Return the score of the first `dimension` columns on each dataset."""
        return self.score_setting(Setting(dimension, Precision.FLOAT32))

    def score_setting(self, setting: Setting) -> list[Score]:
        """Return the score on each dataset of the vectors that a file in `setting` would hold."""
        if setting not in self._scores_by_setting:
            log_progress(f"Scoring the vectors as {setting}")
            matrix = np.ascontiguousarray(self.rotated_matrix[:, : setting.dimension])
            if setting.precision is not Precision.FLOAT32:
                matrix = quantize_word_matrix(matrix, setting.precision)[:]
            self._scores_by_setting[setting] = self.evaluator.compute_scores(matrix)
        return self._scores_by_setting[setting]

    def score_settings(self, settings: Iterable[Setting]) -> None:
        """Cache the scores of `settings`, in parallel."""
        descending_settings = sorted(set(settings), key=lambda setting: -setting.dimension)
        # The tasks' own `catch_warnings` blocks interleave across threads, which would leak their filters.
        with warnings.catch_warnings():
            map_in_threads(self.score_setting, descending_settings, self._worker_count)

    def build_curves(self, baseline_scores: list[Score] | None) -> dict[TaskKind, ScoreCurve]:
        """Score all of `dimensions`, and return the curve of each task that has scores.

        `baseline_scores` are those of the vectors before rotation, if they count towards the best score.
        """
        self.score_settings(Setting(dimension, Precision.FLOAT32) for dimension in self.dimensions)
        scores_by_dimension = {dimension: self.score_dimension(dimension) for dimension in self.dimensions}
        evaluated_tasks = {score["task"] for score in scores_by_dimension[self.full_dimension]}
        if TaskKind.CUSTOM in evaluated_tasks:
            self._set_custom_chance_levels(scores_by_dimension)
        curves = {
            task: curve
            for task in itertools.chain(*USE_CASE_TASKS.values())
            if (curve := build_score_curve(task, scores_by_dimension, baseline_scores))
        }
        if TaskKind.COMPLETION in evaluated_tasks and TaskKind.COMPLETION not in curves:
            # With too few held-out records for a score, documents still get the fallback dimension.
            curves[TaskKind.COMPLETION] = ScoreCurve.create_empty(TaskKind.COMPLETION, self.dimensions)
        return curves

    def _set_custom_chance_levels(self, scores_by_dimension: dict[int, list[Score]]) -> None:
        """Set each custom function's chance level to its score on the row-shuffled smallest truncation."""
        shuffled_matrix = np.random.default_rng(0).permutation(self.rotated_matrix[:, : self.dimensions[0]])
        for index, shuffled_score in enumerate(self.evaluator.compute_scores(shuffled_matrix)):
            if shuffled_score["task"] == TaskKind.CUSTOM:
                for scores in scores_by_dimension.values():
                    scores[index]["chance"] = shuffled_score["score"]
