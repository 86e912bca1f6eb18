"""Groups of options that several commands share, as the user passed them.

The keys are keyword parameters of the public functions. A value of None, or a missing key, selects the
default. Each group is validated when it is converted to a config, as by `CorpusConfig.from_options`.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    import pandas

type Files = str | os.PathLike[str] | pandas.DataFrame | Iterable[Any] | None
type Fields = str | Sequence[str] | None
type Columns = str | Iterable[str | int] | Iterable[Iterable[str | int]] | None
type ScoringFunction = Callable[[Any], float]
type Scoring = ScoringFunction | Iterable[ScoringFunction] | Mapping[str, ScoringFunction] | None


class CorpusOptions(TypedDict, total=False):
    """How a corpus is read and counted."""

    min_count: int | None
    window: int | None
    tokenizer: str | None
    lowercase: bool | None
    encoding: str | None
    field: Fields
    input_format: str | None
    split_sentences: bool | None


class TrainingOptions(TypedDict, total=False):
    """The preset, and the hyperparameters that override it."""

    preset: str | None
    model: str | None
    hs: bool | None
    negative: int | None
    sample: float | None
    epochs: int | None
    alpha: float | None
    buckets: int | None
    unordered: bool | None


class DatasetOptions(TypedDict, total=False):
    """The datasets on which vectors are scored."""

    datasets: Files
    similarity: Files
    analogy: Files
    categories: Files
    documents: Files
    completion: Files
    columns: Columns
    scoring: Scoring


class EvaluationOptions(TypedDict):
    """How the words of a dataset are matched to a vocabulary."""

    unknown: str
    case_sensitive: bool
    restrict_vocab: int


class ExecutionOptions(TypedDict):
    """Whether counts are cached, and the Dask scheduler that runs the work, if any."""

    cache: bool
    scheduler: str | None
