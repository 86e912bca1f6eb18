"""The validated options of a sweep."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass

from dimbound.bounds.computation import ExecutionConfig
from dimbound.errors import UsageError
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.evaluation.evaluator import EvaluationConfig
from dimbound.messages import Parameter
from dimbound.options import CorpusOptions, DatasetOptions, EvaluationOptions, TrainingOptions
from dimbound.runtime.threads import MAX_JOBS, resolve_worker_count
from dimbound.sweeps.trials import Trial
from dimbound.validation import validate_int
from dimbound.vectors.training.config import MAX_DIMENSION, MAX_SEED, TrainingConfig

MAX_TRIAL_COUNT = 10_000

type IntegerRanges = int | str | Iterable[int]

_RANGE_PATTERN = re.compile(r"(?P<first>\d{1,18})(?:-(?P<last>\d{1,18}))?")


@dataclass(frozen=True)
class SweepPlan:
    """Everything that defines a sweep, except the corpus.

    Attributes:
        trials: The (dimension, seed) pairs to score, in ascending order.
        training_config: How each model is trained.
        dataset_selection: The datasets on which each model is scored.
        evaluation_config: How dataset words are matched to the vocabulary.
        execution_config: The limits for computing the clique bound, and the Dask scheduler.
        worker_count: The maximum number of concurrent trainings.
    """

    trials: list[Trial]
    training_config: TrainingConfig
    dataset_selection: DatasetSelection
    evaluation_config: EvaluationConfig
    execution_config: ExecutionConfig
    worker_count: int

    @classmethod
    def from_options(
        cls,
        dims: IntegerRanges,
        seeds: IntegerRanges,
        training_options: TrainingOptions,
        corpus_options: CorpusOptions,
        dataset_options: DatasetOptions,
        evaluation_options: EvaluationOptions,
        execution_config: ExecutionConfig,
        jobs: int | None,
    ) -> "SweepPlan":
        """Validate the options of `sweep`, and return their plan.

        Args:
            dims: The dimensions, as integers or as text such as "1-35,50,100".
            seeds: The seeds, in the same formats.
            training_options: The preset and hyperparameters.
            corpus_options: How the corpus is read and counted.
            dataset_options: The datasets to score on.
            evaluation_options: How dataset words are matched to the vocabulary.
            execution_config: The limits for computing the clique bound, and the Dask scheduler.
            jobs: The number of cores, or None for all.
        """
        training_config = TrainingConfig.from_options(training_options, corpus_options)
        evaluation_config = EvaluationConfig.from_options(evaluation_options)
        dimension_values = _parse_integer_ranges("dims", dims, 1, MAX_DIMENSION)
        seed_values = _parse_integer_ranges("seeds", seeds, 0, MAX_SEED)
        if len(dimension_values) * len(seed_values) > MAX_TRIAL_COUNT:
            raise UsageError(
                f"A sweep is limited to {MAX_TRIAL_COUNT:,} trials, one for each dimension and seed. "
                "Pass fewer ",
                Parameter("dims"),
                " or ",
                Parameter("seeds"),
                ".",
            )
        if evaluation_config.unknown == "subwords" and not training_config.has_subwords:
            raise UsageError(
                Parameter("unknown", "subwords"), " requires ", Parameter("model", "fasttext"), "."
            )
        training_config.check_dependencies()
        return cls(
            trials=list(itertools.product(dimension_values, seed_values)),
            training_config=training_config,
            dataset_selection=DatasetSelection.from_options(dataset_options),
            evaluation_config=evaluation_config,
            execution_config=execution_config,
            worker_count=resolve_worker_count(jobs, MAX_JOBS),
        )

    @property
    def max_dimension(self) -> int:
        """The largest dimension among `trials`."""
        return max(dimension for dimension, _ in self.trials)


def _parse_integer_ranges(name: str, value: IntegerRanges, minimum: int, maximum: int) -> list[int]:
    """Return the distinct integers of `value` in ascending order, or raise UsageError for `name`."""
    if isinstance(value, str):
        integers = _expand_ranges(name, value)
    else:
        integers = list(value) if isinstance(value, Iterable) else [value]
    if not integers:
        raise UsageError(Parameter(name), " must contain at least one integer.")
    return sorted({validate_int(name, integer, minimum, maximum) for integer in integers})


def _expand_ranges(name: str, text: str) -> list[int]:
    """Return the integers of `text`, such as "1-35,50,100", or raise UsageError for parameter `name`."""
    normalized_text = re.sub(r"\s*[-–]\s*", "-", text).strip(", ")
    integers: list[int] = []
    for item in re.split(r"[,;\s]+", normalized_text):
        match = _RANGE_PATTERN.fullmatch(item)
        item_range = range(int(match["first"]), int(match["last"] or match["first"]) + 1) if match else None
        if not item_range:
            raise UsageError(
                Parameter(name), f" takes integers and ascending ranges, such as 1-35,50,100; got {text!r}."
            )
        integers += item_range[: MAX_TRIAL_COUNT + 1]  # enough to exceed the limit, without exhausting memory
    return integers
