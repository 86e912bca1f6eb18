"""Trials, each of which scores one dimension and seed, and the training runs that produce their models."""

import secrets
from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from typing import NamedTuple, TypedDict

from dimbound.evaluation.clique_spread import CliqueControlSamples, SpreadStatistics
from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.evaluator import EvaluationConfig, Evaluator
from dimbound.evaluation.scores import Score
from dimbound.files.disk_cache import compute_cache_key
from dimbound.runtime.gensim_dependency import has_gensim
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.training.config import TrainingConfig
from dimbound.vectors.training.pipeline import train_model

type Trial = tuple[int, int]  # (dimension, seed)


class TrialResult(TypedDict):
    """The score on each dataset, and the statistics of the clique's cosines if they can be measured."""

    scores: list[Score]
    spread: SpreadStatistics | None


class TrainingRun(NamedTuple):
    """One model to train, and the trials whose vectors are that model or a truncation of it."""

    dimension: int
    seed: int
    trials: tuple[Trial, ...]


@dataclass(frozen=True)
class SweepTask:
    """A callable that executes training runs, and can be sent to a worker process.

    Its fields are all that a trial's result depends on, apart from the dimension and the seed.

    Attributes:
        stream: The training corpus.
        training_config: How each model is trained.
        datasets: The datasets on which each model is scored.
        evaluation_config: How dataset words are matched to the vocabulary.
        control_samples: The clique and its random controls, if their spread can be measured.
        shared_dimension: If set, one model of this dimension is trained, and truncated for every trial.
    """

    stream: TokenStream
    training_config: TrainingConfig
    datasets: list[Dataset]
    evaluation_config: EvaluationConfig
    control_samples: CliqueControlSamples | None
    shared_dimension: int | None = None

    def __call__(self, run: TrainingRun, worker_count: int = 1) -> dict[Trial, TrialResult]:
        """Train the model of `run` in `worker_count` threads, and return the result of each of its trials."""
        model = train_model(self.stream, self.training_config, run.dimension, run.seed, worker_count)
        evaluator = Evaluator(self.datasets, model.vectors.words, self.evaluation_config)
        results_by_dimension = {}
        for dimension in {dimension for dimension, _ in run.trials}:
            vectors = (model.reduce_dimension(dimension) if dimension < run.dimension else model).vectors
            results_by_dimension[dimension] = TrialResult(
                scores=evaluator.compute_scores(vectors.matrix, vectors.get_subword_vector),
                spread=self.control_samples.measure_spread(vectors) if self.control_samples else None,
            )
        return {(dimension, seed): results_by_dimension[dimension] for dimension, seed in run.trials}

    def plan_training_runs(self, trials: list[Trial]) -> list[TrainingRun]:
        """Return the fewest training runs that cover `trials`, slowest first."""
        trials_by_model: defaultdict[tuple[int, int], list[Trial]] = defaultdict(list)
        for dimension, seed in trials:
            training_dimension = self.training_config.get_training_dimension(
                self.shared_dimension or dimension
            )
            training_seed = seed if self.training_config.is_iterative else 1  # the count model ignores seeds
            trials_by_model[training_dimension, training_seed].append((dimension, seed))
        runs = [
            TrainingRun(dimension, seed, tuple(group)) for (dimension, seed), group in trials_by_model.items()
        ]
        return sorted(runs, reverse=True)

    @property
    def has_custom_scoring(self) -> bool:
        """Whether a dataset is a user's function, which cannot be hashed or reliably sent to a process."""
        return any(dataset.scoring_function for dataset in self.datasets)

    @cached_property
    def cache_key(self) -> str:
        """A hash of the fields and the library versions, or a random key with custom scoring."""
        if self.has_custom_scoring:
            return secrets.token_hex(32)
        libraries = ["numpy", "scikit-learn", "scipy"]
        if has_gensim():
            libraries.append("gensim")
        return compute_cache_key(
            [version(library) for library in libraries],
            self.stream.digest,
            self.training_config.to_dict(),
            self.shared_dimension,
            [vars(dataset) for dataset in self.datasets],
            asdict(self.evaluation_config),
            vars(self.control_samples) if self.control_samples else None,
        )
