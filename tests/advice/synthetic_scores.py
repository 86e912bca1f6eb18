"""Datasets whose score is a known function of the dimension, for testing the selection without training."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dimbound.evaluation.task_kind import TaskKind

FULL_DIMENSION = 300


@dataclass(frozen=True)
class SyntheticDataset:
    task: TaskKind
    score_function: Callable[[int], float]
    standard_error: float = 0.005
    chance: float = 0.0
    name: str | None = None

    def compute_score(self, dimension):
        score = self.score_function(dimension)
        return {
            "dataset": self.name or self.task.value,
            "task": self.task.value,
            "score": score,
            "low": score - 1.96 * self.standard_error,
            "high": score + 1.96 * self.standard_error,
            "chance": self.chance,
            "covered": 50,
            "total": 60,
        }


def make_saturating_function(scale, best=0.6, chance=0.0):
    """Return a score function that rises from `chance` to `best`, with a quality of 0.95 at 3 * `scale`."""
    return lambda dimension: chance + (best - chance) * (1 - np.exp(-dimension / scale))


def compute_text_like_score(dimension):
    """Return a score that flattens slowly and has no knee, like completion on text."""
    return 0.3 * dimension / (dimension + 8)
