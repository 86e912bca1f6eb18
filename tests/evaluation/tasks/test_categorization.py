"""The purity of word clusters, and its chance level."""

import numpy as np
import pytest

from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.task_kind import TaskKind
from tests.evaluation.support import score_dataset


def create_dataset(words, category_count):
    """Return a dataset that assigns `words` to `category_count` categories, round robin."""
    categories = [index % category_count for index in range(len(words))]
    return Dataset("", TaskKind.CATEGORIZATION, [(word,) for word in words], categories)


def test_score_clusters_without_using_labels():
    # The second coordinate separates the categories, but the third forms two much more distant clusters.
    vectors = {f"w{index}": [1, index % 2 / 9, 3 * (index < 6)] for index in range(12)}
    assert score_dataset(create_dataset(vectors, 2), vectors)["score"] == 0.5


def test_score_reports_mean_purity_of_random_vectors_as_chance():
    words = [f"w{index}" for index in range(60)]
    dataset = create_dataset(words, 5)
    matrices = np.random.default_rng(0).normal(size=(12, 60, 4))

    rows = [score_dataset(dataset, dict(zip(words, matrix, strict=True))) for matrix in matrices]

    assert np.mean([row["score"] - row["chance"] for row in rows]) == pytest.approx(0, abs=0.025)
    assert min(row["chance"] for row in rows) > 0.25
