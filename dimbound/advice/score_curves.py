"""Curves of score against dimension: one for each task, pooled from the task's datasets."""

import math
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from dimbound.arrays import FloatArray
from dimbound.evaluation.scores import Score, compute_standard_error
from dimbound.evaluation.task_kind import TaskKind

# A curve is conclusive if its standard error is below this fraction of its best score above chance. All
# truncations are scored on the same items, so most of that error cancels between them. The random variation
# of a clustering does not cancel, so its limit is lower.
MAX_RELATIVE_ERROR = 0.1
MAX_RELATIVE_CLUSTERING_ERROR = 0.05

NEGLIGIBLE_WEIGHT = 1e-12  # for a dataset at chance level; 0 could make the sum of the weights 0


@dataclass(frozen=True)
class ScoreCurve:
    """The pooled score of one task at each dimension.

    Attributes:
        task: The task whose datasets are pooled.
        weights: The weight of each dataset, by name. It is empty if no dataset could be scored.
        chance: The pooled chance level.
        dimensions: The scored dimensions, in ascending order.
        scores: The pooled score at each of `dimensions`.
        standard_errors: The standard error of each of `scores`.
        best_score: The maximum of the smoothed `scores` and of the baseline's score, if there is one.
    """

    task: TaskKind
    weights: dict[str, float]
    chance: float
    dimensions: list[int]
    scores: FloatArray
    standard_errors: FloatArray
    best_score: float

    @classmethod
    def create_empty(cls, task: TaskKind, dimensions: list[int]) -> "ScoreCurve":
        """Return an inconclusive curve over `dimensions`, for a `task` that has no scores."""
        zeros = np.zeros(len(dimensions))
        return cls(task, {}, 0, dimensions, scores=zeros, standard_errors=zeros, best_score=0)

    @property
    def peak_standard_error(self) -> float:
        """The standard error of the highest of `scores`."""
        return float(self.standard_errors[self.scores.argmax()])

    @property
    def is_conclusive(self) -> bool:
        """Whether the curve is precise enough to determine a dimension."""
        is_clustering = self.task is TaskKind.CATEGORIZATION
        max_relative_error = MAX_RELATIVE_CLUSTERING_ERROR if is_clustering else MAX_RELATIVE_ERROR
        return bool(self.peak_standard_error < max_relative_error * (self.best_score - self.chance))

    def normalize(self, scores: FloatArray | float) -> FloatArray:
        """Return the quality of `scores`, which is (score - chance) / (best_score - chance)."""
        return np.asarray((scores - self.chance) / (self.best_score - self.chance))


def smooth_scores(scores: FloatArray) -> FloatArray:
    """Return `scores` with the interior filtered by the kernel [1, 2, 1] / 4, to damp single outliers."""
    smoothed_scores = scores.copy()
    smoothed_scores[1:-1] = (scores[:-2] + 2 * scores[1:-1] + scores[2:]) / 4
    return smoothed_scores


def pool_scores(weights: dict[str, float], scores: list[Score]) -> tuple[float, float]:
    """Return the weighted mean and its standard error, over the `scores` whose dataset is in `weights`."""
    terms = [(weights[score["dataset"]], score) for score in scores if score["dataset"] in weights]
    mean = sum(weight * (score["score"] or 0) for weight, score in terms)
    standard_error = math.hypot(*(weight * (compute_standard_error(score) or 0) for weight, score in terms))
    return mean, standard_error


def build_score_curve(
    task: TaskKind, scores_by_dimension: dict[int, list[Score]], baseline_scores: list[Score] | None = None
) -> ScoreCurve | None:
    """Return the curve of `task`, or None if none of its datasets has a score at every dimension.

    Args:
        task: The task whose datasets are pooled.
        scores_by_dimension: The scores at each dimension, with the datasets in the same order.
        baseline_scores: The scores of the original vectors, which may exceed those of every truncation.
    """
    raw_weights, chances = {}, {}
    for dataset_scores in zip(*scores_by_dimension.values(), strict=True):
        if dataset_scores[0]["task"] == task and all(score["score"] is not None for score in dataset_scores):
            name = dataset_scores[0]["dataset"]
            chances[name] = fmean(score["chance"] or 0 for score in dataset_scores)
            raw_weights[name] = _compute_raw_weight(dataset_scores, chances[name])
    if not raw_weights:
        return None
    total_weight = sum(raw_weights.values())
    weights = {name: weight / total_weight for name, weight in raw_weights.items()}
    chance = sum(weight * chances[name] for name, weight in weights.items())
    means, errors = np.array([pool_scores(weights, scores) for scores in scores_by_dimension.values()]).T
    best_score = float(smooth_scores(means).max())
    if baseline_scores:
        best_score = max(best_score, pool_scores(weights, baseline_scores)[0])
    return ScoreCurve(task, weights, chance, list(scores_by_dimension), means, errors, best_score)


def _compute_raw_weight(dataset_scores: tuple[Score, ...], chance: float) -> float:
    """Return the unnormalized weight of a dataset, given its score at each dimension.

    A dataset measures the quality with a precision of (gain / standard error)², where the gain is its best
    score minus `chance`. Weighting qualities by that precision is equivalent to weighting scores by
    gain / standard error². Custom scoring functions have no standard error, so their qualities get equal
    weights.
    """
    gain = smooth_scores(np.array([score["score"] for score in dataset_scores])).max() - chance
    variance = fmean((compute_standard_error(score) or 0) ** 2 for score in dataset_scores)
    return float(gain / (variance or gain**2)) if gain > 0 else NEGLIGIBLE_WEIGHT
