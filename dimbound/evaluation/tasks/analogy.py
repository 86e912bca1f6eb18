"""Word analogies: "a is to b as c is to d", where 3CosAdd predicts d."""

import bisect
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from dimbound.arrays import BoolArray
from dimbound.errors import DatasetError
from dimbound.evaluation import tables
from dimbound.evaluation.dataset import Dataset, DatasetSource
from dimbound.evaluation.metrics import Estimate, estimate_proportion
from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks.analogy_solver import evaluate_3cosadd
from dimbound.evaluation.tasks.base import Task
from dimbound.evaluation.vocabulary import Embedding, Vocabulary
from dimbound.files.compression import get_format_suffix
from dimbound.runtime.progress import log_info
from dimbound.tabular.delimited import TableSpec
from dimbound.tabular.discovery import find_files
from dimbound.tabular.records import Records
from dimbound.vectors.word_vectors import normalize_rows

MAX_QUESTIONS = 1_000_000  # n pairs generate n * (n - 1) questions; all of BATS generates 98,000

_DATASET_SUFFIXES = (".txt", ".csv", ".tsv")
_SLASH_SEPARATED_ANSWER = re.compile(r"[^/\s](?:[^/]*[^/\s])?")

type Question = tuple[str, ...]


class AnalogyTask(Task):
    """Each item is the words a, b and c, followed by one or more answers, any of which is correct."""

    def __init__(self, dataset: Dataset, vocabulary: Vocabulary) -> None:
        super().__init__(dataset, vocabulary)
        # For each token, the offset of its item's first token.
        item_starts = np.flatnonzero(np.diff(self.item_indices, prepend=-1))[self.item_indices]
        answer_offsets = np.flatnonzero(np.arange(len(item_starts)) - item_starts >= 3)
        query_word_ids = self.token_ids[item_starts[answer_offsets, None] + np.arange(3)]
        # One row (a, b, c, d) per answer d, so an item with several answers has several rows.
        self._questions = np.column_stack([query_word_ids, self.token_ids[answer_offsets]])
        self._question_items = self.item_indices[answer_offsets]
        self._is_known = (self.rows[self._questions] >= 0).all(axis=1)

    def get_covered_mask(self) -> BoolArray:
        """Return a mask of the items for which a, b, c and at least one answer are in the vocabulary."""
        return np.bincount(self._question_items[self._is_known], minlength=len(self.dataset.items)) > 0

    def score(self, embedding: Embedding) -> Estimate:
        """Return the fraction of the items that 3CosAdd answers correctly with `embedding`."""
        is_usable = self._is_known | (embedding.get_oov_vector is not None)
        is_correct = evaluate_3cosadd(
            word_vectors=normalize_rows(self.get_word_vectors(embedding)),
            word_rows=self.rows,
            questions=self._questions[is_usable],
            item_indices=self._question_items[is_usable],
            matrix=embedding.matrix,
            representative_rows=self.vocabulary.word_index.representative_rows,
        )
        return estimate_proportion(int(is_correct.sum()), int(self.get_scored_mask(embedding).sum()))

    @staticmethod
    def read_dataset(name: str, source: DatasetSource) -> Dataset:
        """Return the questions in `source`, which may be a directory, as a dataset named `name`."""
        dataset = Dataset(name, TaskKind.ANALOGY)
        is_directory = isinstance(source.origin, Path) and source.origin.is_dir()
        for origin in _find_dataset_files(source.origin) if is_directory else [source.origin]:
            questions = _read_questions(replace(source, origin=origin))
            dataset.items.extend(itertools.islice(questions, MAX_QUESTIONS + 1))
            if len(dataset.items) > MAX_QUESTIONS:
                raise DatasetError(
                    f"{source} gives more than {MAX_QUESTIONS:,} questions. In a file of pairs, every two "
                    "pairs form a question, so put each relation in a separate file."
                )
        return dataset


def _find_dataset_files(directory: Path) -> list[Path]:
    """Return the tables below `directory`, except for hidden files and side files."""
    paths = [
        path
        for path in find_files(directory, tables.READ_OPTIONS)
        if get_format_suffix(path) in _DATASET_SUFFIXES
    ]
    if not paths:
        raise DatasetError(
            f"{directory} contains no .txt, .csv or .tsv file. Pass a dataset file, or a directory of them."
        )
    return paths


def _iter_word_rows(table: Records, fields: list[str]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Yield the number of each row of `table`, and its words in `fields`."""
    for number, words in tables.iter_rows(table, fields):
        if "" in words:
            raise table.create_row_error(number, "a word is missing")
        yield number, words


def _read_questions(source: DatasetSource) -> Iterator[Question]:
    """Return the questions of the file or DataFrame `source`, which has four words or a pair in each row."""
    spec = TableSpec(tables.WORD_NAMES, source.columns, min_name_count=4, sample_size=None)
    table, section_lines = tables.read_dataset_table(source, spec, "four words, or the two words of a pair")
    if len(table.sample) == 2:
        return _generate_questions_from_pairs(table, section_lines)
    fields = table.select_fields(source.columns, "columns") or tables.find_word_fields(table, 4)
    if len(fields) != 4 and len(fields := list(table.sample)) != 4:
        raise tables.create_columns_error(table, "WORD1,WORD2,WORD3,ANSWER")
    return (words for _, words in _iter_word_rows(table, fields))


def _generate_questions_from_pairs(table: Records, section_lines: list[int]) -> Iterator[Question]:
    """Yield a question for each ordered combination of two pairs of `table` between the same `section_lines`.

    The second cell of a pair may list alternative answers, separated by slashes, as in BATS.
    """
    log_info("Reading rows of two words as pairs of one relation. Every two pairs form an analogy question.")
    rows = _iter_word_rows(table, list(table.sample))
    for _, section in itertools.groupby(rows, lambda row: bisect.bisect(section_lines, row[0])):
        pairs = [
            (word, *(_SLASH_SEPARATED_ANSWER.findall(answers) or [answers])) for _, (word, answers) in section
        ]
        yield from (example[:2] + query for example, query in itertools.permutations(pairs, 2))
