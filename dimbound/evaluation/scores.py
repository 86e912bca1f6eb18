"""The row that reports one dataset's score, and functions of such rows."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from dimbound.evaluation.dataset_registry import PAPER_DATASETS, UNPUBLISHED_DATASET
from dimbound.evaluation.metrics import Z_95
from dimbound.evaluation.task_kind import WORD_TASKS


class Score(TypedDict):
    """One dataset's result. The keys are public, as JSON keys and DataFrame columns.

    Attributes:
        dataset: The dataset's name.
        task: The value of a `TaskKind`.
        measure: The name of the metric.
        score: The metric's value, or None if the dataset could not be scored.
        low: The lower limit of the 95% confidence interval, if there is one.
        high: The upper limit of that interval.
        covered: The number of items that the vocabulary covers.
        total: The number of items in the dataset.
        note: The reason that `score` is None.
        chance: The expected score of uninformative vectors, if it is known.
    """

    dataset: str
    task: str
    measure: str
    score: float | None
    low: float | None
    high: float | None
    covered: int
    total: int
    note: str | None
    chance: float | None


def compute_standard_error(score: Score) -> float | None:
    """Return the standard error that the confidence interval of `score` implies, or None without one."""
    if score["low"] is None or score["high"] is None:
        return None
    return (score["high"] - score["low"]) / (2 * Z_95)


def compute_word_score(scores: Iterable[Score]) -> float | None:
    """Return the word score: the mean of the `scores` on word-level tasks, or None if there are none."""
    values = [row["score"] for row in scores if row["score"] is not None and row["task"] in WORD_TASKS]
    return sum(values) / len(values) if values else None


def filter_reportable_scores(scores: Sequence[Score]) -> list[Score]:
    """Return `scores` without the unpublished dataset's empty row, if all the paper's datasets were selected.

    A user who asks for that dataset by name still sees why it has no score.
    """
    if not PAPER_DATASETS.keys() <= {row["dataset"] for row in scores}:
        return list(scores)
    return [row for row in scores if row["dataset"] != UNPUBLISHED_DATASET or row["total"]]
