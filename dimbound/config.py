"""The corpus configuration, and the default values and limits of the public parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from dimbound.errors import UsageError
from dimbound.messages import Parameter
from dimbound.options import CorpusOptions
from dimbound.validation import validate_choice, validate_encoding, validate_int

TOKENIZERS = ("words", "whitespace", "nltk")
RECORD_FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "arrow", "conll", "conllu")
INPUT_FORMATS = ("text", *RECORD_FORMATS, "baskets")
TOKENIZER_VERSION = 3
MAX_WINDOW = 100

TIME_LIMIT = 300.0
QUERY_TIME_LIMIT = 60.0
TOLERANCE = 0.05
MAX_EDGES = 10_000_000
NEIGHBOURS = 10
NEAR_WORDS = 10_000
MAX_NEAR_WORDS = 500_000
QUALITY = 0.95
TOP_K = 10
MAX_TOP_K = 1_000
MAX_DIM = 300
PIP_WORDS = 4_000
RESTRICT_VOCAB = 300_000  # gensim's default

# The garbage collector's threshold in dimbound's own processes. Imports and tokenisation allocate many
# objects, but no reference cycles.
GC_THRESHOLD = 200_000


@dataclass(frozen=True)
class CorpusConfig:
    """How a corpus is read and counted. The field names are stored in graphs and in saved results."""

    min_count: int = 5
    window: int = 1
    tokenizer: str = "words"
    lowercase: bool = True
    encoding: str = "utf-8"
    field: str | tuple[str, ...] | None = None  # a tuple has two or more
    input_format: str | None = None
    split_sentences: bool = False
    tokenizer_version: int = TOKENIZER_VERSION  # not an option: only a stored config can have another value

    def __post_init__(self) -> None:
        object.__setattr__(self, "min_count", validate_int("min_count", self.min_count, 1))
        object.__setattr__(self, "window", validate_int("window", self.window, 1, MAX_WINDOW))
        validate_int("tokenizer_version", self.tokenizer_version, 1)
        validate_choice("tokenizer", self.tokenizer, TOKENIZERS)
        for name, value in (("lowercase", self.lowercase), ("split_sentences", self.split_sentences)):
            if not isinstance(value, bool):
                raise UsageError(Parameter(name), f" must be True or False; got {value!r}.")
        if self.input_format is not None:
            validate_choice("input_format", self.input_format, INPUT_FORMATS)
        names = self.fields
        object.__setattr__(self, "field", names if len(names) > 1 else next(iter(names), None))
        validate_encoding("encoding", self.encoding)

    @property
    def fields(self) -> tuple[str, ...]:
        """The names or numbers in `field`."""
        values = self.field if isinstance(self.field, list | tuple) else [self.field]
        return tuple(str(value) for value in values if value not in (None, ""))

    @classmethod
    def from_options(cls, options: CorpusOptions, defaults: "CorpusConfig | None" = None) -> "CorpusConfig":
        """Return `defaults`, or the class defaults, overridden by each of `options` that is not None."""
        overrides: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        return replace(defaults or cls(), **overrides)

    @classmethod
    def from_properties(cls, properties: Mapping[str, Any]) -> "CorpusConfig":
        """Return the config in `properties`, a stored graph or a saved result, ignoring its other keys.

        The first release stored no `tokenizer_version`, so a missing one means 1.
        """
        stored = {field.name: properties.get(field.name) for field in fields(cls)}
        stored["tokenizer_version"] = stored["tokenizer_version"] or 1
        return cls(**{name: value for name, value in stored.items() if value is not None})

    def to_options(self) -> dict[str, Any]:
        """Return the keyword arguments that select this config."""
        options = {name: value for name, value in vars(self).items() if name != "tokenizer_version"}
        return options | {"field": list(self.field) if isinstance(self.field, tuple) else self.field}

    def __str__(self) -> str:
        return self.describe(is_pretokenized=False)

    def describe(self, is_pretokenized: bool, include_min_count: bool = True) -> str:
        """Return a one-line summary.

        Args:
            is_pretokenized: Whether the corpus was given as tokens, so that the tokenizer was not used.
            include_min_count: Whether to state `min_count`, on which cached counts do not depend.
        """
        phrases = [f"min count {self.min_count}"] if include_min_count else []
        phrases.append(f"window {self.window}")
        if is_pretokenized:
            phrases.append("the corpus's own tokens")
        elif self.tokenizer_version < TOKENIZER_VERSION:
            phrases.append(f"tokenizer {self.tokenizer} (its earlier version)")
        else:
            phrases.append(f"tokenizer {self.tokenizer}")
        phrases.append("lower-cased" if self.lowercase else "case kept")
        if self.field:
            phrases.append(f"field {' and '.join(self.fields)}")
        if self.split_sentences:
            phrases.append("split into sentences")
        return ", ".join(phrases)
