"""Scoring one model's vectors on a list of datasets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from dimbound.arrays import FloatArray
from dimbound.config import RESTRICT_VOCAB
from dimbound.errors import UsageError
from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.metrics import Estimate
from dimbound.evaluation.scores import Score
from dimbound.evaluation.tasks.base import Task, TextTask
from dimbound.evaluation.tasks.registry import TASKS
from dimbound.evaluation.token_coverage import check_token_coverage
from dimbound.evaluation.vocabulary import Embedding, Vocabulary
from dimbound.messages import Parameter
from dimbound.options import EvaluationOptions
from dimbound.text.notices import Notices
from dimbound.text.token_stream import TokenStream
from dimbound.validation import validate_choice, validate_int

MIN_COVERED_ITEMS = Task.min_covered_items


class UnknownWordPolicy(StrEnum):
    """How an item with an out-of-vocabulary word is scored."""

    SKIP = "skip"  # the item is excluded
    WRONG = "wrong"  # the item counts as wrong
    MEAN = "mean"  # the word gets the mean vector
    SUBWORDS = "subwords"  # the word gets a vector from a fastText model's subwords


@dataclass(frozen=True)
class EvaluationConfig:
    """How the words of a dataset are matched to a vocabulary.

    Attributes:
        unknown: The value of an `UnknownWordPolicy`.
        case_sensitive: Whether letter case must match.
        restrict_vocab: The number of words to use from the start of the vocabulary, or 0 for all.
    """

    unknown: str = "skip"
    case_sensitive: bool = False
    restrict_vocab: int = RESTRICT_VOCAB

    def __post_init__(self) -> None:
        validate_choice("unknown", self.unknown, UnknownWordPolicy)
        validate_int("restrict_vocab", self.restrict_vocab, 0)

    @classmethod
    def from_options(cls, options: EvaluationOptions) -> Self:
        """Return the config that `options` select."""
        return cls(**options)

    @property
    def max_words(self) -> int | None:
        """The number of words to use, or None for all."""
        return self.restrict_vocab or None


class Evaluator:
    """Datasets that are matched to a vocabulary once, and can then score any number of matrices.

    Args:
        datasets: The datasets to score on.
        words: The vocabulary, in the row order of the matrices.
        config: How the words of the datasets are matched to it.
        other_vocabularies: The words of the models to compare with. A word that any of them lacks is unknown.
    """

    def __init__(
        self,
        datasets: list[Dataset],
        words: list[str],
        config: EvaluationConfig,
        other_vocabularies: Sequence[list[str]] = (),
    ) -> None:
        self.datasets = datasets
        self.config = config
        vocabulary = Vocabulary(words[: config.max_words], not config.case_sensitive, other_vocabularies)
        self.tasks = [TASKS[dataset.kind].implementation(dataset, vocabulary) for dataset in datasets]

    def validate(self, vectors_name: str, notices: Notices | None = None) -> None:
        """Raise DatasetError if the vocabulary covers too little of a text, and log the tasks' notices.

        Args:
            vectors_name: The name of the vectors in the error message.
            notices: The notices that were already logged, so that none is repeated.
        """
        notices = notices or Notices()
        for task in self.tasks:
            if isinstance(task, TextTask):
                check_token_coverage(task, vectors_name)
            notices.add(*task.notices)

    def get_coverage(self) -> list[tuple[int, int]]:
        """Return the number of covered items and the total number of items, for each dataset."""
        return [task.get_coverage() for task in self.tasks]

    def compute_scores(
        self, matrix: FloatArray, get_subword_vector: Callable[[str], FloatArray] | None = None
    ) -> list[Score]:
        """Return the score of `matrix` on each dataset. `get_subword_vector` is as in `create_embedding`."""
        embedding = self.create_embedding(matrix, get_subword_vector)
        return [_score_task(task, embedding) for task in self.tasks]

    def create_embedding(
        self, matrix: FloatArray, get_subword_vector: Callable[[str], FloatArray] | None = None
    ) -> Embedding:
        """Return `matrix` with the configured vocabulary limit and policy for unknown words.

        `get_subword_vector` composes a word's vector from its subwords, and is None if the model has none.
        """
        matrix = matrix[: self.config.max_words]
        match UnknownWordPolicy(self.config.unknown):
            case UnknownWordPolicy.SKIP:
                return Embedding(matrix)
            case UnknownWordPolicy.WRONG:
                return Embedding(matrix, unknown_is_wrong=True)
            case UnknownWordPolicy.MEAN:
                mean_vector = matrix.mean(axis=0)
                return Embedding(matrix, lambda _: mean_vector)
            case UnknownWordPolicy.SUBWORDS:
                if get_subword_vector is None:
                    raise UsageError(
                        Parameter("unknown", self.config.unknown),
                        " needs a fastText model with its subwords: a native .bin file or a gensim .model.",
                    )
                if self.config.case_sensitive:
                    return Embedding(matrix, get_subword_vector)
                return Embedding(matrix, lambda word: get_subword_vector(word.lower()))


def validate_text_datasets(
    datasets: list[Dataset], stream: TokenStream, min_count: int, config: EvaluationConfig
) -> None:
    """Run `Evaluator.validate` before training, on those of `datasets` that contain running text.

    The vocabulary is that of `stream` at `min_count`, and is matched according to `config`.
    """
    if text_datasets := [dataset for dataset in datasets if TASKS[dataset.kind].reads_text]:
        word_counts = stream.get_word_counts(min_count)
        words = sorted(word_counts, key=word_counts.__getitem__, reverse=True)
        Evaluator(text_datasets, words, config).validate(f"The vocabulary of {stream.name}")


def _score_task(task: Task, embedding: Embedding) -> Score:
    """Return the result row for `embedding` on `task`. If it has no score, its note gives the reason."""
    dataset, spec = task.dataset, TASKS[task.dataset.kind]
    covered_count, item_count = task.get_coverage()
    row = Score(
        dataset=dataset.name,
        task=(spec.reported_as or dataset.kind).value,
        measure=spec.measure,
        score=None,
        low=None,
        high=None,
        covered=covered_count,
        total=item_count,
        note=None,
        chance=None,
    )
    if dataset.unavailable_reason:
        row["note"] = f"unavailable: {dataset.unavailable_reason}"
    elif covered_count < task.min_covered_items:
        row["note"] = f"fewer than {task.min_covered_items} items are covered"
    elif isinstance(result := task.score(embedding), str):
        row["note"] = result
    elif isinstance(result, Estimate):
        row["score"], row["low"], row["high"], row["chance"] = result
    else:
        row["score"] = result
    return row
