"""Parsing the options that select datasets, and loading the selection."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from dimbound.config import CorpusConfig
from dimbound.errors import UsageError
from dimbound.evaluation.dataset import Dataset, DatasetSource
from dimbound.evaluation.dataset_registry import (
    PAPER_DATASETS,
    STANDARD_DATASETS,
    UNPUBLISHED_DATASET,
    get_dataset_directory,
    get_dataset_stem,
    load_standard_datasets,
    normalize_dataset_name,
    read_file_manifest,
)
from dimbound.evaluation.holdout import HOLDOUT_DATASET_NAME
from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks.custom import create_custom_datasets
from dimbound.evaluation.tasks.registry import FILE_OPTIONS, TASKS
from dimbound.messages import Parameter, join_parts
from dimbound.options import Columns, DatasetOptions, Files

_ALL_DATASETS = "all"  # the name that selects PAPER_DATASETS
_COLUMN_RANGE = re.compile(r"(\D*)\d+-\1\d+")
_FILE_PARAMETERS = join_parts(", ", map(Parameter, FILE_OPTIONS.values()))


@dataclass(frozen=True)
class DatasetSelection:
    """The datasets that a user selected, before they are loaded.

    Attributes:
        standard_names: Keys of STANDARD_DATASETS.
        user_sources: The task and the origin, a path or a DataFrame, of each of the user's datasets.
        column_lists: Column selections. Each applies to the sources whose task reads that many columns.
        custom_datasets: One dataset per scoring function.
        uses_holdout: Whether to score completion on passages that are held out of the training corpus.
        vector_columns: The column selection for a table of vectors or its word list, which may be empty.
    """

    standard_names: list[str]
    user_sources: list[tuple[TaskKind, Any]] = field(default_factory=list)
    column_lists: list[list[str]] = field(default_factory=list)
    custom_datasets: list[Dataset] = field(default_factory=list)
    uses_holdout: bool = False
    vector_columns: list[str] = field(default_factory=list)

    @classmethod
    def from_options(cls, options: DatasetOptions, reads_vectors: bool = False) -> Self:
        """Return the datasets that `options` select, or the paper's if they select none.

        If the command `reads_vectors`, a column selection that has a range, or suits no dataset, is theirs.
        """
        user_sources = [
            (kind, origin)
            for kind, option in FILE_OPTIONS.items()
            for origin in _parse_origins(option, options.get(option))
        ]
        custom_datasets = create_custom_datasets(options.get("scoring"))
        column_lists = parse_column_lists(options.get("columns"))
        column_counts = {TASKS[kind].column_count for kind, _ in user_sources}
        other_lists = [columns for columns in column_lists if len(columns) not in column_counts]
        range_lists = [columns for columns in column_lists if any(map(_COLUMN_RANGE.fullmatch, columns))]
        vector_columns = next(iter(range_lists + other_lists), []) if reads_vectors else []
        column_lists = [columns for columns in column_lists if columns is not vector_columns]
        _check_column_counts(column_lists, column_counts)

        requested_names = _parse_dataset_names(options.get("datasets"))
        if not requested_names and not user_sources and not custom_datasets:
            requested_names = [_ALL_DATASETS]
        standard_names, uses_holdout = [], False
        for name in requested_names:
            if normalize_dataset_name(name) == HOLDOUT_DATASET_NAME:
                uses_holdout = True
            else:
                standard_names += _resolve_standard_names(name)
        standard_names = list(dict.fromkeys(standard_names))
        return cls(standard_names, user_sources, column_lists, custom_datasets, uses_holdout, vector_columns)

    @property
    def paths(self) -> list[Path]:
        """The files and directories that `load` may read, and that no output may overwrite."""
        manifest = read_file_manifest(get_dataset_directory())
        standard_paths = [
            file.path for name in self.standard_names for file in manifest.get(name, ()) if file.path.exists()
        ]
        return standard_paths + self._user_paths

    @property
    def has_text(self) -> bool:
        """Whether any of `user_sources` contains running text."""
        return any(TASKS[kind].reads_text for kind, _ in self.user_sources)

    def load(self, corpus_config: CorpusConfig | None = None) -> list[Dataset]:
        """Return the selected datasets, tokenising running text according to `corpus_config`.

        The holdout dataset is not among them, since `split_holdout` creates it from the training corpus.
        """
        user_datasets = []
        for name, (kind, origin) in zip(self._iter_user_dataset_names(), self.user_sources, strict=True):
            source = DatasetSource(origin, self._find_columns(kind), corpus_config or CorpusConfig())
            user_datasets.append(TASKS[kind].implementation.read_dataset(name, source))
        # A user's copy of UNPUBLISHED_DATASET has the standard name, and replaces the empty entry.
        user_names = {dataset.name for dataset in user_datasets}
        standard_names = [name for name in self.standard_names if name not in user_names]
        return load_standard_datasets(standard_names) + user_datasets + self.custom_datasets

    def load_for_vectors(self, corpus_config: CorpusConfig) -> list[Dataset]:
        """Return the datasets for existing vectors, tokenising running text according to `corpus_config`.

        Letter case is preserved, since the `Evaluator` decides whether to fold it.
        """
        return self.load(replace(corpus_config, min_count=1, lowercase=False))

    @property
    def _user_paths(self) -> list[Path]:
        return [origin for _, origin in self.user_sources if isinstance(origin, Path)]

    def _find_columns(self, kind: TaskKind) -> list[str]:
        """Return the first of `column_lists` that has as many columns as the task `kind` reads."""
        column_count = TASKS[kind].column_count
        return next((columns for columns in self.column_lists if len(columns) == column_count), [])

    def _iter_user_dataset_names(self) -> Iterator[str]:
        """Yield a unique name for each of `user_sources`: its stem, unless another dataset has that name."""
        stems = [_get_source_stem(kind, origin) for kind, origin in self.user_sources]
        for number, (stem, (kind, origin)) in enumerate(zip(stems, self.user_sources, strict=True), 1):
            if stems.count(stem) == 1 and (stem not in self.standard_names or stem == UNPUBLISHED_DATASET):
                yield stem
            elif not isinstance(origin, Path):
                yield f"{stem} {number}"
            elif self._user_paths.count(origin) > 1:
                yield f"{origin} ({FILE_OPTIONS[kind]})"
            else:
                yield str(origin)


def _get_source_stem(kind: TaskKind, origin: Any) -> str:
    """Return a path's stem. For a DataFrame, return its `name` attribute or else the name of its option."""
    if isinstance(origin, Path):
        return get_dataset_stem(origin)
    return str(origin.attrs.get("name", FILE_OPTIONS[kind]))


def _to_list(value: Any) -> list[Any]:
    """Return the items of `value` as a list. A string or a pandas object is one item, and None has none."""
    if value is None:
        return []
    is_collection = isinstance(value, Iterable) and not isinstance(value, str) and not hasattr(value, "iloc")
    return list(value) if is_collection else [value]


def _parse_dataset_names(value: Files) -> list[str]:
    """Return the names in `value`, which is a comma-separated string or a collection of them."""
    names = []
    for item in _to_list(value):
        if not isinstance(item, str | os.PathLike):
            raise UsageError(
                Parameter("datasets"),
                f" takes the names of standard datasets; got a {type(item).__name__}. Pass your own dataset "
                "in one of ",
                _FILE_PARAMETERS,
                ", and a function in ",
                Parameter("scoring"),
                ".",
            )
        names += str(item).split(",")
    return names


def _resolve_standard_names(requested_name: str) -> list[str]:
    """Return the keys of STANDARD_DATASETS that `requested_name` selects, or raise UsageError."""
    key = normalize_dataset_name(requested_name)
    if key == _ALL_DATASETS:
        return list(PAPER_DATASETS)
    if names := [name for name in STANDARD_DATASETS if normalize_dataset_name(name) == key]:
        return names
    choices = ", ".join([_ALL_DATASETS, *STANDARD_DATASETS, HOLDOUT_DATASET_NAME])
    raise UsageError(
        Parameter("datasets"),
        f" must be among {choices}; got {requested_name!r}. Pass your own file in one of ",
        _FILE_PARAMETERS,
        ".",
    )


def _parse_origins(option: str, value: Files) -> list[Any]:
    """Return the distinct paths and DataFrames in `value`, the argument of the parameter `option`."""
    origins: dict[object, Any] = {}
    for item in _to_list(value):
        if isinstance(item, str | os.PathLike):
            path = Path(item).expanduser()
            origins[path] = path
        elif hasattr(item, "columns") and hasattr(item, "iloc"):  # a DataFrame, without importing pandas
            origins[id(item)] = item
        else:
            raise UsageError(Parameter(option), f" takes paths and DataFrames; got a {type(item).__name__}.")
    return list(origins.values())


def parse_column_lists(value: Columns) -> list[list[str]]:
    """Return the column selections in `value`, which is "a,b", or ["a", "b"], or a list of either."""
    selections = _to_list(value)
    if selections and not any(isinstance(item, list | tuple) or "," in str(item) for item in selections):
        selections = [selections]
    column_lists = (item.split(",") if isinstance(item, str) else _to_list(item) for item in selections)
    return [[str(column).strip() for column in columns] for columns in column_lists]


def _check_column_counts(column_lists: list[list[str]], valid_counts: set[int | None]) -> None:
    """Raise UsageError unless each of `column_lists` has one of `valid_counts` of columns."""
    for columns in column_lists:
        if len(columns) not in valid_counts:
            requirements = (
                join_parts(" for ", [str(spec.column_count), Parameter(spec.option)])
                for spec in TASKS.values()
                if spec.option and spec.column_count
            )
            raise UsageError(
                Parameter("columns", ",".join(columns)),
                " applies to none of your datasets. The number of columns must be ",
                join_parts(", ", requirements),
                ".",
            )
