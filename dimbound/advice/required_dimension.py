"""The dimension that a score curve requires for a given quality.

The constants were fitted on Brown, 20 Newsgroups, samples of both, and synthetic baskets.
docs/performance.md shows their accuracy on these and on other corpora.
"""

import math
from dataclasses import dataclass

import numpy as np

from dimbound.advice.score_curves import ScoreCurve, smooth_scores
from dimbound.evaluation.task_kind import TaskKind

SAFETY_FACTOR = 1.1  # allows for the curve's sampling error

# Data is low-dimensional if the quality of completion rises from 0.5 to 0.95 within this ratio of
# dimensions. The ratio was 2 to 4.4 on synthetic baskets, and at least 7.8 on samples of Brown and
# 20 Newsgroups.
MAX_KNEE_RATIO = 5
KNEE_SAFETY_FACTOR = 1.5

# On text, classifiers required up to quality ** FALLBACK_EXPONENT of the model's dimensions.
FALLBACK_EXPONENT = 8
# The least and the most that five labelled sets required for a quality of 0.95. docs/advice.md lists them.
LABELLED_RANGE = (2, 176)

# A plain gensim model that is trained in few dimensions scores lower than a truncated large one. To match a
# truncation to d dimensions, it requires RETRAINING_FACTOR * d + RETRAINING_OFFSET.
RETRAINING_FACTOR = 1.25
RETRAINING_OFFSET = 16


@dataclass(frozen=True)
class RequiredDimension:
    """The dimension that one use case requires.

    Attributes:
        threshold_dimension: The dimension at which the curve reaches the quality.
        dimension: `threshold_dimension` plus a safety margin.
        is_fallback: Whether both are a conservative default, because the curve cannot show that fewer
            dimensions suffice.
    """

    threshold_dimension: int
    dimension: int
    is_fallback: bool = False


def compute_required_dimension(
    curve: ScoreCurve, quality: float, requires_retraining: bool
) -> RequiredDimension | None:
    """Return the dimension that `curve` requires for `quality`, or None if the curve is inconclusive.

    A completion curve always gives a result. If `requires_retraining`, the margin allows for training a new
    model in that dimension instead of truncating this one.
    """
    if curve.task is TaskKind.COMPLETION:
        return _compute_from_completion(curve, quality, requires_retraining)
    if not curve.is_conclusive:
        return None
    threshold = find_threshold_dimension(curve, quality)
    dimension = _add_margin(threshold, requires_retraining)
    return RequiredDimension(math.ceil(threshold), min(dimension, curve.dimensions[-1]))


def _compute_from_completion(
    curve: ScoreCurve, quality: float, requires_retraining: bool
) -> RequiredDimension:
    """Return the dimension for classifying documents, given only the completion `curve`.

    A knee in the curve shows the intrinsic dimension of the data. Text has no knee: its curve flattens
    slowly, and a classifier keeps improving well beyond that, so it gets the fallback dimension.
    """
    full_dimension = curve.dimensions[-1]
    threshold = find_threshold_dimension(curve, quality) if curve.is_conclusive else 0
    if curve.is_conclusive and _has_knee(curve):
        dimension = max(
            round_dimension_up(KNEE_SAFETY_FACTOR * threshold), _add_margin(threshold, requires_retraining)
        )
        return RequiredDimension(math.ceil(threshold), min(dimension, full_dimension))
    dimension = min(
        round_dimension_up(max(full_dimension * quality**FALLBACK_EXPONENT, threshold)), full_dimension
    )
    return RequiredDimension(dimension, dimension, is_fallback=True)


def _has_knee(curve: ScoreCurve) -> bool:
    return find_threshold_dimension(curve, 0.95) <= MAX_KNEE_RATIO * find_threshold_dimension(curve, 0.5)


def find_threshold_dimension(curve: ScoreCurve, quality: float) -> float:
    """Return the dimension at which the smoothed `curve` first reaches `quality`, or else its last one.

    The result is interpolated linearly in the logarithm of the dimension.
    """
    qualities = curve.normalize(smooth_scores(curve.scores))
    if qualities.max() < quality:
        return curve.dimensions[-1]
    index = int(np.argmax(qualities >= quality))
    segment = slice(max(index - 1, 0), index + 1)
    log_dimension = np.interp(quality, qualities[segment], np.log(curve.dimensions[segment]))
    return round(float(np.exp(log_dimension)), 6)


def _add_margin(threshold: float, requires_retraining: bool) -> int:
    if requires_retraining:
        return round_dimension_up(RETRAINING_FACTOR * threshold + RETRAINING_OFFSET)
    return round_dimension_up(SAFETY_FACTOR * threshold)


def round_dimension_up(dimension: float) -> int:
    """Round `dimension` up to an integer, or to a multiple of 4 if it is at least 32."""
    step = 1 if dimension < 32 else 4
    return step * math.ceil(round(dimension / step, 6))
