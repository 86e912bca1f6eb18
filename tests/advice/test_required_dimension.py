"""The dimension that a curve requires, on synthetic scores with known answers."""

import numpy as np
import pytest

from dimbound.advice.required_dimension import compute_required_dimension
from dimbound.advice.score_curves import build_score_curve
from dimbound.advice.truncation import CANDIDATE_DIMENSIONS
from dimbound.evaluation.task_kind import TaskKind
from tests.advice.synthetic_scores import (
    FULL_DIMENSION,
    SyntheticDataset,
    compute_text_like_score,
    make_saturating_function,
)


def compute_requirement(*datasets, quality=0.95):
    """Return the required dimension of the pooled curve of `datasets`, which share one task."""
    scores_by_dimension = {
        dimension: [dataset.compute_score(dimension) for dataset in datasets]
        for dimension in CANDIDATE_DIMENSIONS
        if dimension <= FULL_DIMENSION
    }
    curve = build_score_curve(datasets[0].task, scores_by_dimension)
    return compute_required_dimension(curve, quality, requires_retraining=False)


def compute_score_with_knee_at_20(dimension):
    return 0.1 * min(dimension / 20, 1) - dimension / 30_000


@pytest.mark.parametrize("scale", [3, 10, 20, 40])
@pytest.mark.parametrize("quality", [0.8, 0.95, 0.99])
def test_required_dimension_is_at_most_50_percent_above_exact_threshold(scale, quality):
    score_function = make_saturating_function(scale, chance=0.5)
    dataset = SyntheticDataset(TaskKind.CLASSIFICATION, score_function, standard_error=0.001, chance=0.5)
    exact_threshold = -scale * np.log(1 - quality)
    dimension = compute_requirement(dataset, quality=quality).dimension
    assert exact_threshold <= dimension <= max(1.5 * exact_threshold, exact_threshold + 2)


def test_required_dimension_ignores_single_outlier():
    def compute_score_with_outlier(dimension):
        return make_saturating_function(10)(dimension) + (0.048 if dimension == 200 else 0)

    dataset = SyntheticDataset(TaskKind.SIMILARITY, compute_score_with_outlier)
    assert compute_requirement(dataset).threshold_dimension < 64


def test_required_dimension_follows_most_precise_dataset():
    precise = SyntheticDataset(TaskKind.ANALOGY, make_saturating_function(40), name="precise")
    noisy = [
        SyntheticDataset(TaskKind.ANALOGY, make_saturating_function(2), standard_error=0.1, name=f"noisy {i}")
        for i in range(5)
    ]
    at_chance = SyntheticDataset(TaskKind.ANALOGY, lambda _: 0, standard_error=0.0001, name="at chance")
    requirement = compute_requirement(precise, *noisy, at_chance)
    assert requirement.threshold_dimension == pytest.approx(3 * 40, rel=0.05)


def test_required_dimension_follows_knee_of_completion():
    dataset = SyntheticDataset(TaskKind.COMPLETION, compute_score_with_knee_at_20, standard_error=0.002)
    assert 20 <= compute_requirement(dataset).dimension <= 50


@pytest.mark.parametrize(("quality", "expected_dimension"), [(0.8, 52), (0.95, 200), (1, 300)])
def test_required_dimension_falls_back_if_completion_has_no_knee(quality, expected_dimension):
    dataset = SyntheticDataset(TaskKind.COMPLETION, compute_text_like_score, standard_error=0.002)
    assert compute_requirement(dataset, quality=quality).dimension == expected_dimension


def test_required_dimension_falls_back_if_completion_is_inconclusive():
    dataset = SyntheticDataset(TaskKind.COMPLETION, compute_score_with_knee_at_20, standard_error=0.012)
    requirement = compute_requirement(dataset)
    assert requirement.is_fallback
    assert requirement.dimension == 200
