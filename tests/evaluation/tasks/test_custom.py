"""Scoring vectors with the user's own functions."""

import pytest

import dimbound
from tests.evaluation.support import FIRST_MODEL, RATED_PAIRS
from tests.support import expect_error


def test_evaluate_passes_each_function_its_own_copy_of_vectors():
    def score_and_overwrite(vectors):
        similarity = vectors.similarity("w0", "w1")
        vectors.vectors[:] = 0
        return similarity

    expected = FIRST_MODEL.similarity("w0", "w1")
    table = dimbound.evaluate(FIRST_MODEL, scoring=[score_and_overwrite] * 2)

    assert list(table.score) == [expected] * 2
    assert FIRST_MODEL.similarity("w0", "w1") == expected


def test_evaluate_appends_uniquely_named_row_per_function():
    table = dimbound.evaluate(FIRST_MODEL, similarity=RATED_PAIRS, scoring=[len, len, lambda _: 0])
    assert list(table.task) == ["similarity", "custom", "custom", "custom"]
    assert table.dataset.is_unique


def test_evaluate_accepts_dictionary_of_functions():
    table = dimbound.evaluate(FIRST_MODEL, scoring={"size": len})
    assert list(table.dataset) == ["size"]
    assert list(table.score) == [10]


def test_evaluate_reports_nan_score_in_note():
    assert "nan" in dimbound.evaluate(FIRST_MODEL, scoring=lambda _: float("nan")).note[0]


@pytest.mark.parametrize(
    ("scoring", "type_name"),
    [("accuracy", "str"), (lambda _: (1, 2), "tuple")],
    ids=["not callable", "returns no number"],
)
def test_evaluate_rejects_invalid_scoring_function(scoring, type_name):
    with expect_error(dimbound.UsageError, "scoring", match=type_name):
        dimbound.evaluate(FIRST_MODEL, scoring=scoring)
