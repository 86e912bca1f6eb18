"""The paper's experiments on the Brown corpus, and the extension that it proposes as future work."""

import itertools
from collections import defaultdict
from dataclasses import dataclass
from operator import itemgetter
from statistics import mean
from typing import Any

import pandas

from dimbound.bounds.computation import BoundComputation, ExecutionConfig
from dimbound.bounds.pipeline import compute_bound
from dimbound.config import TIME_LIMIT, CorpusConfig
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.evaluation.evaluator import EvaluationConfig
from dimbound.evaluation.task_kind import WORD_TASKS
from dimbound.runtime.threads import MAX_JOBS, resolve_worker_count
from dimbound.sweeps.plan import SweepPlan
from dimbound.sweeps.result import SweepResult
from dimbound.text.corpus import open_corpus
from dimbound.text.formats.nltk_corpora import NltkCorpus
from dimbound.text.token_stream import spool_tokens
from dimbound.vectors.training.config import TrainingConfig
from dimbound.vectors.training.model_specs import ModelName

BROWN_CORPUS = "nltk:brown"
PAPER_BOUND = 19
MIN_COUNT = 3  # the paper states no minimum count, and this one gives its bound
CLIQUE_MIN_COUNTS = (1, 2, 3, 4, 5, 10, 20)
FASTTEXT_BUCKETS = 200_000  # fastText's default of 2,000,000 would take 2.4 GB in 300 dimensions


@dataclass(frozen=True)
class TaskCurve:
    """A task's mean score at each dimension, and its chance level."""

    scores: dict[int, float]
    chance: float

    def compute_relative_scores(self) -> dict[int, float]:
        """Return each dimension's score as a fraction of the best score."""
        best_score = max(self.scores.values())
        return {dimension: score / best_score for dimension, score in self.scores.items()}

    def summarize_at_bound(self) -> dict[str, Any]:
        """Return the result columns that compare the score at PAPER_BOUND with the best score."""
        best_dimension = max(self.scores, key=self.scores.__getitem__)
        best_score, bound_score = self.scores[best_dimension], self.scores[PAPER_BOUND]
        best_gain = best_score - self.chance
        return {
            "at_bound": bound_score,
            "best": best_score,
            "best_at": best_dimension,
            "chance": self.chance,
            "share_of_best": bound_score / best_score,
            "above_chance": (bound_score - self.chance) / best_gain if best_gain > 0 else None,
        }


def compute_clique_table(jobs: int | None) -> list[dict[str, Any]]:
    """Return Brown's maximum clique and bound at each of CLIQUE_MIN_COUNTS, using `jobs` threads."""
    rows = []
    with spool_tokens(open_corpus(BROWN_CORPUS), CorpusConfig(min_count=1)) as stream:
        for min_count in CLIQUE_MIN_COUNTS:
            execution_config = ExecutionConfig(TIME_LIMIT, jobs)
            result = compute_bound(
                BoundComputation.from_stream(stream, CorpusConfig(min_count), execution_config)
            )
            rows.append(
                {
                    "min_count": min_count,
                    "vocabulary": result.vocabulary,
                    "clique_size": result.clique_size,
                    "similarity": result.similarity,
                    "proven": result.proven,
                    "bound": result.bound,
                    "paper_table_bound": result.paper_table_bound,
                }
            )
    return rows


def create_sweep_plan(
    model: ModelName,
    dimensions: list[int],
    seeds: list[int],
    dataset_selection: DatasetSelection,
    encoding: str | None,
    jobs: int | None,
) -> SweepPlan:
    """Return a sweep with the paper's hyperparameters, whatever the default preset is.

    Args:
        model: The model to train.
        dimensions: The dimensions to train at.
        seeds: The seeds to train with at each dimension.
        dataset_selection: The datasets to score on.
        encoding: The encoding of the user's documents among them.
        jobs: The number of cores to use, or None for all.
    """
    buckets = FASTTEXT_BUCKETS if model is ModelName.FASTTEXT else None
    return SweepPlan(
        list(itertools.product(dimensions, seeds)),
        TrainingConfig.from_preset(
            "paper", min_count=MIN_COUNT, model=model, buckets=buckets, encoding=encoding
        ),
        dataset_selection,
        EvaluationConfig(),
        ExecutionConfig(TIME_LIMIT, jobs),
        resolve_worker_count(jobs, MAX_JOBS),
    )


def summarize_by_dimension(sweep: SweepResult) -> list[dict[str, Any]]:
    """Return the table of Figure 2: one row per dimension of `sweep`, with means over its seeds."""
    rows = []
    for dimension, mean_scores in sweep.compute_mean_scores().items():
        google_scores = [
            row["score"] or 0
            for row in sweep.score_rows
            if row["dimension"] == dimension and row["dataset"] == "Google"
        ]
        summary = {
            "dimension": dimension,
            "mean_score": mean_scores.get("mean", 0),
            "google": mean(google_scores),
        }
        if spread_rows := [row for row in sweep.spread_rows if row["dimension"] == dimension]:
            for column in ("clique_spread", "random_spread"):
                summary[column] = mean(row[column] for row in spread_rows)
        rows.append(summary)
    best_score = max(row["mean_score"] for row in rows)
    return [row | {"share_of_best": row["mean_score"] / best_score} for row in rows]


def compute_task_curves(sweep: SweepResult) -> dict[str, TaskCurve]:
    """Return the curves in `sweep` of the word score and of each dataset of documents, by name."""
    rows_by_task: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for row in sweep.score_rows:
        if row["score"] is not None:
            rows_by_task["word score" if row["task"] in WORD_TASKS else row["dataset"]].append(row)
    curves = {}
    for task, rows in rows_by_task.items():
        groups = itertools.groupby(rows, itemgetter("dimension"))
        scores = {dimension: mean(row["score"] for row in group) for dimension, group in groups}
        curves[task] = TaskCurve(scores, chance=mean(row["chance"] for row in rows))
    return curves


def load_brown_genres() -> pandas.DataFrame:
    """Return Brown's 500 texts, each labelled with one of its 15 genres."""
    with NltkCorpus("brown").open_reader() as reader:
        rows = [(list(reader.words(file_id)), reader.categories(file_id)[0]) for file_id in reader.fileids()]
    genres = pandas.DataFrame(rows, columns=["text", "label"])
    genres.attrs["name"] = "genres"
    return genres
