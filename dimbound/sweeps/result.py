"""The result of a sweep."""

import hashlib
import itertools
from collections import defaultdict
from dataclasses import dataclass
from operator import itemgetter
from statistics import mean
from typing import Any

from dimbound.bounds.result import BoundResult
from dimbound.evaluation.scores import Score, filter_reportable_scores
from dimbound.evaluation.task_kind import WORD_TASKS
from dimbound.formatting import build_default_name
from dimbound.sweeps.trials import Trial, TrialResult


@dataclass(frozen=True)
class SweepResult:
    """The scores of every trial of a sweep.

    Attributes:
        corpus_name: The corpus's display name.
        config_description: The training settings, as a phrase for captions.
        bound: The corpus's clique bound.
        trial_results: The result of each (dimension, seed) pair, in ascending order.
        cache_key: A hash of all inputs except the dimensions and seeds.
    """

    corpus_name: str
    config_description: str
    bound: BoundResult
    trial_results: dict[Trial, TrialResult]
    cache_key: str

    @property
    def score_rows(self) -> list[dict[str, Any]]:
        """The table of scores, with one row for each dimension, seed and dataset."""
        return [
            {"dimension": dimension, "seed": seed, **score}
            for (dimension, seed), result in self.trial_results.items()
            for score in result["scores"]
        ]

    @property
    def spread_rows(self) -> list[dict[str, Any]]:
        """The statistics of the clique's trained cosines, with one row for each trial that has them."""
        return [
            {"dimension": dimension, "seed": seed, **result["spread"]}
            for (dimension, seed), result in self.trial_results.items()
            if result["spread"]
        ]

    @property
    def first_trial_scores(self) -> list[Score]:
        """The scores of the first trial. All trials have the same datasets and coverage."""
        first_result = next(iter(self.trial_results.values()))
        return filter_reportable_scores(first_result["scores"])

    @property
    def caption(self) -> str:
        """A description of the corpus, the settings and the seeds, for figures and tables."""
        seeds = sorted({seed for _, seed in self.trial_results})
        seed_note = f"Mean and range over {len(seeds)} seeds." if len(seeds) > 1 else f"Seed {seeds[0]}."
        corpus = f"{self.corpus_name[:100]}, {self.bound.tokens:,} tokens"
        return f"{corpus}: {self.config_description}. {seed_note}"

    @property
    def default_directory_name(self) -> str:
        """A directory name that is unique to the corpus, the settings, the dimensions and the seeds."""
        digest = hashlib.sha256(repr((self.cache_key, list(self.trial_results))).encode()).hexdigest()
        return f"sweep-{build_default_name(self.corpus_name, digest)}"

    def compute_mean_scores(self) -> dict[int, dict[str, float]]:
        """Return the mean score over seeds and datasets, by dimension and then by task.

        The additional key "mean" holds the mean over all word-level tasks, if any was scored.
        """
        mean_scores = {}
        for dimension, rows in itertools.groupby(self.score_rows, itemgetter("dimension")):
            scored_rows = [row for row in rows if row["score"] is not None]
            scores_by_task = defaultdict(list)
            for row in scored_rows:
                scores_by_task[row["task"]].append(row["score"])
            if word_scores := [row["score"] for row in scored_rows if row["task"] in WORD_TASKS]:
                scores_by_task["mean"] = word_scores
            mean_scores[dimension] = {task: mean(scores) for task, scores in scores_by_task.items()}
        return mean_scores
