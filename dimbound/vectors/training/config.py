"""The training config and its presets."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, cast

from dimbound.config import MAX_WINDOW, CorpusConfig
from dimbound.errors import UsageError
from dimbound.formatting import format_count
from dimbound.messages import Message, Parameter
from dimbound.options import CorpusOptions, TrainingOptions
from dimbound.runtime.gensim_dependency import require_gensim
from dimbound.runtime.progress import log_warning
from dimbound.text.token_stream import TokenStream
from dimbound.validation import validate_choice, validate_float, validate_int
from dimbound.vectors.training.model_specs import (
    ALL_HYPERPARAMETERS,
    MODEL_SPECS,
    Backend,
    ModelName,
    ModelSpec,
)
from dimbound.vectors.training.streams import compute_keep_probabilities

MAX_DIMENSION = 10_000
MAX_SEED = 2**32 - 1
MIN_ALPHA = 0.0001  # the final learning rate of gensim's schedule
DEFAULT_NEGATIVE = 5

# From this size on, a corpus needs fewer epochs and a narrower window for the warm start.
LARGE_CORPUS_TOKEN_COUNT = 10_000_000
# Below this dimension, truncating a larger model gives better vectors than training directly.
MIN_TRAINING_DIMENSION = 100
# Subsampling must retain this fraction of the tokens. Thresholds for text would empty a small vocabulary.
MIN_RETAINED_FRACTION = 1 / 3


class Preset(StrEnum):
    """A value of the `preset` option."""

    AUTO = "auto"
    PAPER = "paper"
    GENSIM = "gensim"


@dataclass(frozen=True)
class TrainingConfig:
    """Everything that determines the vectors, except the corpus, the dimension and the seed.

    The fields are the options of `dimbound.train`, and their defaults are the `paper` preset. The min count
    and the window are in the corpus config, so that the bound applies to the same words and contexts.
    If `sample` or `epochs` is None, `resolve_for_corpus` chooses it.
    """

    corpus_config: CorpusConfig
    model: ModelName = ModelName.SKIPGRAM
    hs: bool = True
    negative: int = 0
    sample: float | None = 0.0
    epochs: int | None = 5
    alpha: float = 0.025
    buckets: int = 2_000_000
    unordered: bool = False
    preset: Preset = Preset.PAPER

    def __post_init__(self) -> None:
        validated = {
            "preset": validate_choice("preset", self.preset, Preset),
            "model": validate_choice("model", self.model, ModelName),
            "hs": bool(self.hs),
            "negative": validate_int("negative", self.negative, 0, 1_000),
            "alpha": validate_float("alpha", self.alpha, MIN_ALPHA, 1),
            "buckets": validate_int("buckets", self.buckets, 1, 100_000_000),
            "unordered": bool(self.unordered),
        }
        if self.sample is not None:
            # A threshold of 1 subsamples nothing, so it becomes 0. gensim would interpret 1 as a count.
            validated["sample"] = validate_float("sample", self.sample, 0, 1) % 1
        if self.epochs is not None:
            validated["epochs"] = validate_int("epochs", self.epochs, 1, 100_000)
        for name, value in validated.items():
            object.__setattr__(self, name, value)
        if not self.hs and not self.negative:
            raise UsageError(
                Parameter("hs", False),
                " cannot be combined with ",
                Parameter("negative", 0),
                ", because that leaves no training objective. Omit one of them.",
            )

    @classmethod
    def from_options(
        cls, training_options: TrainingOptions, corpus_options: CorpusOptions
    ) -> "TrainingConfig":
        """Return the preset that `training_options` names, with the user's overrides.

        Each value of `training_options` or `corpus_options` that is not None is an override. Warn about
        overrides that the model does not use.
        """
        overrides: dict[str, Any] = {
            name: value for name, value in training_options.items() if value is not None
        }
        preset = PRESETS[validate_choice("preset", overrides.get("preset", Preset.AUTO), Preset)]
        spec = MODEL_SPECS[validate_choice("model", overrides.get("model", preset.model), ModelName)]
        defaults, default_window = _derive_defaults(preset, spec, overrides)
        corpus_defaults = replace(preset.corpus_config, window=default_window)
        corpus_config = CorpusConfig.from_options(corpus_options, corpus_defaults)
        config = replace(preset, corpus_config=corpus_config, **(defaults | overrides))
        for name in ALL_HYPERPARAMETERS:
            if name in overrides and name not in spec.hyperparameters:
                log_warning(Parameter(name), " has no effect with ", Parameter("model", config.model), ".")
        return config

    @classmethod
    def from_preset(cls, preset: str | None = None, **options: Any) -> "TrainingConfig":
        """Return the config for `preset` and flat keyword `options`, as `to_dict` returns them."""
        corpus_options = {
            name: options.pop(name) for name in CorpusOptions.__annotations__ if name in options
        }
        return cls.from_options(
            cast(TrainingOptions, options | {"preset": preset}), cast(CorpusOptions, corpus_options)
        )

    @property
    def spec(self) -> ModelSpec:
        """The properties of `model`."""
        return MODEL_SPECS[self.model]

    @property
    def has_subwords(self) -> bool:
        """Whether the model learns vectors of character n-grams."""
        return self.spec.has_subwords

    @property
    def is_iterative(self) -> bool:
        """Whether the model trains in epochs, so that the seed and thread timing affect the vectors."""
        return self.spec.is_iterative

    @property
    def uses_warm_start(self) -> bool:
        """Whether gensim is initialised from the count model, and its vectors are post-processed."""
        return self.preset is Preset.AUTO

    @property
    def is_plain_gensim(self) -> bool:
        """Whether gensim alone produces these vectors, with no warm start or post-processing."""
        return self.spec.backend is Backend.GENSIM and not self.uses_warm_start

    def check_dependencies(self) -> None:
        """Raise DimboundError if a library that `model` needs is not installed."""
        if self.spec.backend is Backend.GENSIM:
            alternative = Message("Or use ", Parameter("model", ModelName.COUNTS), ".")
            require_gensim(f"Training a {self.model} model", alternative)

    def resolve_worker_count(self, seed: int | None, max_workers: int) -> int:
        """Return `max_workers`, or 1 if a `seed` must be reproducible although gensim's threads race."""
        return 1 if seed is not None and self.is_iterative else max_workers

    def resolve_for_corpus(self, stream: TokenStream) -> "TrainingConfig":
        """Return a copy in which `epochs` and `sample`, if None, are chosen from the size of `stream`."""
        is_large = stream.token_count >= LARGE_CORPUS_TOKEN_COUNT
        config = replace(self, epochs=self.epochs or (2 if is_large else 3))
        if self.sample is not None:
            return config
        counts = stream.frequencies[stream.frequencies >= self.corpus_config.min_count]
        for sample in (1e-4 if is_large else 3e-4, 1e-3):
            if compute_keep_probabilities(counts, sample) @ counts >= MIN_RETAINED_FRACTION * counts.sum():
                return replace(config, sample=sample)
        return replace(config, sample=0)

    def get_warm_start_window(self, stream: TokenStream) -> int:
        """Return the window of the initial count model, doubled for more pairs if `stream` is small."""
        window = self.corpus_config.window
        return window if self.unordered or stream.token_count >= LARGE_CORPUS_TOKEN_COUNT else 2 * window

    def get_training_dimension(self, dimension: int) -> int:
        """Return the dimension to train, which is then truncated to `dimension`."""
        if self.is_plain_gensim or self.has_subwords:  # fastText's subword matrix would be too large
            return dimension
        return max(dimension, MIN_TRAINING_DIMENSION)

    def get_gensim_arguments(self, dimension: int) -> dict[str, Any]:
        """Return the keyword arguments of a gensim `Word2Vec` or `FastText` of `dimension`."""
        arguments: dict[str, Any] = {
            "vector_size": dimension,
            "sg": int(self.spec.is_skipgram),
            "hs": int(self.hs),
            "negative": self.negative,
            "window": self.corpus_config.window,
            "min_count": self.corpus_config.min_count,
            "sample": self.sample,
            "epochs": self.epochs,
            "alpha": self.alpha,
        }
        if self.has_subwords:
            arguments["bucket"] = self.buckets
        if self.unordered:
            arguments["shrink_windows"] = False
        return arguments

    def format_python_call(self, dimension: int) -> str:
        """Return Python code that trains this model at `dimension`, with gensim alone if possible."""
        if self.is_plain_gensim:
            function = "FastText" if self.has_subwords else "Word2Vec"
            positional, keywords = ["sentences"], self.get_gensim_arguments(dimension)
        else:
            function, positional = "dimbound.train", ["corpus", str(dimension)]
            defaults = TrainingConfig.from_preset().to_dict()
            keywords = {name: value for name, value in self.to_dict().items() if value != defaults.get(name)}
        arguments = [*positional, *(f"{name}={value!r}" for name, value in keywords.items())]
        return f"{function}({', '.join(arguments)})"

    def to_dict(self) -> dict[str, Any]:
        """Return the keyword arguments of `dimbound.train` that reproduce this config, as JSON values."""
        return {
            **self.corpus_config.to_options(),
            "preset": self.preset.value,
            "model": self.model.value,
            "unordered": self.unordered,
            **{name: getattr(self, name) for name in self.spec.hyperparameters},
        }

    def __str__(self) -> str:
        return self.describe(False)

    def describe(self, is_pretokenized: bool) -> str:
        """Return a one-line summary. It omits the tokenizer if the corpus `is_pretokenized`."""
        phrases = [self.model.value]
        if self.is_iterative:
            if self.uses_warm_start:
                phrases[0] += " initialised from the count model"
            if self.hs:
                phrases.append("hierarchical softmax")
            if self.negative:
                phrases.append(f"{self.negative} negative samples")
        if self.sample is not None:
            phrases.append(f"subsampling {self.sample:g}" if self.sample else "no subsampling")
        if self.is_iterative and self.epochs:
            phrases += [format_count(self.epochs, "epoch"), f"alpha {self.alpha:g}"]
        if self.is_iterative and self.uses_warm_start and self.negative:
            phrases.append("word plus context vectors")
        if not self.is_plain_gensim:
            phrases.append("PCA-rotated")
        if self.unordered:
            phrases.append("records as sets")
        return ", ".join([*phrases, self.corpus_config.describe(is_pretokenized)])


_GENSIM_DEFAULTS = TrainingConfig(
    CorpusConfig(window=5),
    ModelName.CBOW,
    hs=False,
    negative=DEFAULT_NEGATIVE,
    sample=0.001,
    preset=Preset.GENSIM,
)
PRESETS = {
    Preset.AUTO: replace(
        _GENSIM_DEFAULTS, negative=3, sample=None, epochs=None, alpha=0.05, preset=Preset.AUTO
    ),
    Preset.PAPER: TrainingConfig(CorpusConfig()),
    Preset.GENSIM: _GENSIM_DEFAULTS,
}


def _derive_defaults(
    preset: TrainingConfig, spec: ModelSpec, overrides: dict[str, Any]
) -> tuple[dict[str, Any], int]:
    """Return the default hyperparameters and the default window that `spec` and `overrides` imply."""
    defaults: dict[str, Any] = {}
    window = preset.corpus_config.window
    # Setting one objective toggles the other, unless both are set.
    if "negative" in overrides:
        defaults["hs"] = not overrides["negative"]
    elif "hs" in overrides:
        defaults["negative"] = 0 if overrides["hs"] else preset.negative or DEFAULT_NEGATIVE
    if preset.preset is Preset.AUTO:
        defaults["alpha"] = spec.auto_alpha or preset.alpha
        window = spec.auto_window or window
    if overrides.get("unordered"):
        window = MAX_WINDOW
        # Within a set, subsampling does not widen the effective window. It only discards pairs.
        defaults["sample"] = preset.sample or 0
    return defaults, window


def validate_seed(seed: int | None) -> int | None:
    """Return `seed`, or raise UsageError unless it is None or an integer from 0 to MAX_SEED."""
    return None if seed is None else validate_int("seed", seed, 0, MAX_SEED)
