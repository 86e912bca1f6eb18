"""The selection of one dimension across use cases, on synthetic scores with known answers."""

import numpy as np
import pytest

from dimbound.advice.selection import QualityTarget, select_dimension
from dimbound.advice.truncation import TruncationScorer
from dimbound.advice.use_cases import UseCase
from dimbound.errors import DimboundError
from dimbound.evaluation.task_kind import TaskKind
from dimbound.messages import Parameter
from tests.advice.synthetic_scores import (
    FULL_DIMENSION,
    SyntheticDataset,
    compute_text_like_score,
    make_saturating_function,
)
from tests.support import expect_error

WORD_COUNT = 10_000
SIMILARITY = SyntheticDataset(TaskKind.SIMILARITY, make_saturating_function(10))
ANALOGY = SyntheticDataset(TaskKind.ANALOGY, make_saturating_function(25))
NOISY_CATEGORIES = SyntheticDataset(
    TaskKind.CATEGORIZATION, make_saturating_function(90), standard_error=0.05
)
WORD_DATASETS = [SIMILARITY, ANALOGY, NOISY_CATEGORIES]
COMPLETION = SyntheticDataset(TaskKind.COMPLETION, compute_text_like_score, standard_error=0.002)


class FakeEvaluator:
    def __init__(self, datasets):
        self.datasets = datasets

    def compute_scores(self, matrix):
        return [dataset.compute_score(matrix.shape[1]) for dataset in self.datasets]


def select_for_datasets(datasets, **target_options):
    scorer = TruncationScorer(FakeEvaluator(datasets), np.zeros((1, FULL_DIMENSION)), worker_count=1)
    return select_dimension(scorer, QualityTarget(**target_options), WORD_COUNT)


def make_labelled_dataset(standard_error):
    score_function = make_saturating_function(5, best=0.8, chance=0.5)
    return SyntheticDataset(TaskKind.CLASSIFICATION, score_function, standard_error, chance=0.5)


@pytest.fixture(scope="module")
def selection():
    return select_for_datasets(WORD_DATASETS)


def test_select_dimension_takes_largest_requirement(selection):
    similarity, analogies = selection.summaries["similarity"], selection.summaries["analogies"]
    assert similarity["dimension"] < analogies["dimension"] == selection.dimension < 100
    assert selection.deciding_use_case is UseCase.ANALOGIES


def test_select_dimension_returns_range_around_dimension(selection):
    assert selection.low < selection.dimension < selection.high


def test_select_dimension_summarizes_size_and_score(selection):
    analogies = selection.summaries["analogies"]
    assert analogies["megabytes"] == 4 * WORD_COUNT * selection.dimension / 1e6
    assert analogies["advised"]["score"] == pytest.approx(ANALOGY.score_function(selection.dimension))


def test_select_dimension_ignores_inconclusive_use_case(selection):
    categories = selection.summaries["categories"]
    assert (categories["dimension"], categories["judged"]) == (None, False)
    assert "inconclusive" in categories["note"]


def test_select_dimension_lists_unscored_use_case(selection):
    assert list(selection.summaries) == ["similarity", "analogies", "categories", "documents"]
    assert selection.summaries["documents"]["note"] == "not scored"


def test_select_dimension_considers_only_requested_use_case(selection):
    restricted = select_for_datasets(WORD_DATASETS, use_case=UseCase.SIMILARITY)
    assert restricted.dimension == selection.summaries["similarity"]["dimension"]


def test_select_dimension_adds_margin_for_retraining(selection):
    assert select_for_datasets(WORD_DATASETS, requires_retraining=True).dimension >= 1.25 * selection.low + 15


def test_select_dimension_raises_if_requested_use_case_is_inconclusive():
    with expect_error(DimboundError, "use", match="categories: inconclusive"):
        select_for_datasets(WORD_DATASETS, use_case=UseCase.CATEGORIES)


def test_select_dimension_respects_min_dimension():
    selection = select_for_datasets([SIMILARITY], min_dimension=78)
    assert selection.dimension == selection.low == 78
    assert "clique bound" in selection.reason
    assert not selection.notes


def test_select_dimension_warns_about_rising_curve():
    rising = SyntheticDataset(TaskKind.SIMILARITY, make_saturating_function(500))
    assert "still rises" in select_for_datasets([rising]).notes[0]


def test_select_dimension_warns_about_curve_that_rises_after_reaching_quality():
    rising = SyntheticDataset(TaskKind.CLASSIFICATION, lambda d: 0.6 * (1 - np.exp(-d / 5)) + d / 5_000)
    selection = select_for_datasets([rising])
    assert selection.dimension < 200
    assert "still rises" in selection.notes[0]


def test_select_dimension_calls_fallback_a_default():
    selection = select_for_datasets([COMPLETION])
    assert selection.summaries["documents"]["default"]
    assert "200 is a default, not a measurement" in selection.reason


def test_select_dimension_suggests_use_case_whose_curve_declines():
    rising = SyntheticDataset(TaskKind.SIMILARITY, make_saturating_function(40))
    declining = SyntheticDataset(TaskKind.ANALOGY, lambda d: make_saturating_function(5)(d) - d / 1000)
    assert select_for_datasets([rising, declining]).notes[0].parameters == (Parameter("use", "analogies"),)


def test_select_dimension_prefers_labels_to_completion():
    selection = select_for_datasets([make_labelled_dataset(standard_error=0.005), COMPLETION])
    documents = selection.summaries["documents"]
    assert documents["basis"] == "classification"
    assert documents["dimension"] < 24


def test_select_dimension_uses_completion_if_labels_are_inconclusive():
    selection = select_for_datasets([make_labelled_dataset(standard_error=0.06), COMPLETION])
    documents = selection.summaries["documents"]
    assert (documents["basis"], documents["dimension"]) == ("completion", 200)
    assert "labels inconclusive" in documents["note"]
