"""A benchmark dataset, and the source from which one is read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dimbound.config import CorpusConfig
from dimbound.evaluation.task_kind import TaskKind
from dimbound.options import ScoringFunction

# An integer with zero decimals, such as "3.0". "1,000" and "1.000" are excluded: they may mean a thousand.
_INTEGER_WITH_DECIMALS = re.compile(r"(-?\d+)[.,](?!000$)0+")


@dataclass(frozen=True)
class Dataset:
    """A benchmark dataset. The task of its `kind` defines the structure of `items` and `gold`.

    Attributes:
        name: The name under which its score is reported.
        kind: The task that scores it.
        items: The words of each item, such as a word pair or a document.
        gold: The expected answer for each item, such as a rating or a label.
        unavailable_reason: Why the dataset could not be loaded, in which case it has no items.
        scoring_function: The user's function, if `kind` is CUSTOM.
    """

    name: str
    kind: TaskKind
    items: list[tuple[str, ...]] = field(default_factory=list)
    gold: list[Any] = field(default_factory=list)
    unavailable_reason: str | None = None
    scoring_function: ScoringFunction | None = None


@dataclass(frozen=True, eq=False)
class DatasetSource:
    """The input from which a task reads a dataset. Its string form is the subject of error messages.

    Attributes:
        origin: A path or a DataFrame.
        columns: The names or 1-based numbers of the columns to read, or none to detect them.
        corpus_config: How running text is decoded and tokenised.
        extra_paths: The other files of a dataset that has several.
    """

    origin: Any
    columns: Sequence[str] = ()
    corpus_config: CorpusConfig = field(default_factory=CorpusConfig)
    extra_paths: Sequence[Path] = ()

    def __str__(self) -> str:
        return str(self.origin) if isinstance(self.origin, Path) else "The DataFrame"


def normalize_label(label: str) -> str:
    """Return `label` in lower case. An integer loses the zero decimals that a float column gives it."""
    match = _INTEGER_WITH_DECIMALS.fullmatch(label)
    return match[1] if match else label.lower()
