"""The values of the `model` option, and what each of them implies for a training."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto


class ModelName(StrEnum):
    """A value of the `model` option."""

    SKIPGRAM = "skipgram"
    CBOW = "cbow"
    FASTTEXT = "fasttext"
    FASTTEXT_CBOW = "fasttext-cbow"
    COUNTS = "counts"


class Backend(Enum):
    """The implementation that trains a model."""

    GENSIM = auto()
    COUNT_MODEL = auto()


WORD2VEC_HYPERPARAMETERS = ("hs", "negative", "sample", "epochs", "alpha")
ALL_HYPERPARAMETERS = (*WORD2VEC_HYPERPARAMETERS, "buckets")


@dataclass(frozen=True)
class ModelSpec:
    """The properties of one model.

    Attributes:
        backend: The implementation that trains it.
        hyperparameters: The fields of the training config that it uses, besides `unordered`.
        is_iterative: Whether it trains in epochs, so that the seed and thread timing affect the vectors.
        is_skipgram: Whether it predicts the context from the word, rather than the reverse (CBOW).
        has_subwords: Whether it also learns vectors of character n-grams.
        auto_alpha: Its learning rate under the `auto` preset, if that differs from the preset's.
        auto_window: Its window under the `auto` preset, if that differs from the preset's.
    """

    backend: Backend
    hyperparameters: tuple[str, ...]
    is_iterative: bool = True
    is_skipgram: bool = False
    has_subwords: bool = False
    auto_alpha: float | None = None
    auto_window: int | None = None


MODEL_SPECS = {
    ModelName.SKIPGRAM: ModelSpec(
        Backend.GENSIM, WORD2VEC_HYPERPARAMETERS, is_skipgram=True, auto_alpha=0.025
    ),
    ModelName.CBOW: ModelSpec(Backend.GENSIM, WORD2VEC_HYPERPARAMETERS),
    ModelName.FASTTEXT: ModelSpec(
        Backend.GENSIM, ALL_HYPERPARAMETERS, is_skipgram=True, has_subwords=True, auto_alpha=0.025
    ),
    ModelName.FASTTEXT_CBOW: ModelSpec(Backend.GENSIM, ALL_HYPERPARAMETERS, has_subwords=True),
    ModelName.COUNTS: ModelSpec(Backend.COUNT_MODEL, ("sample",), is_iterative=False, auto_window=10),
}
