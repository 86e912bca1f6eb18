"""SemEval-2012 Task 2: ranking word pairs by how typical they are of a relation."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from dimbound.arrays import BoolArray
from dimbound.errors import DatasetError
from dimbound.evaluation.dataset import Dataset, DatasetSource
from dimbound.evaluation.metrics import Estimate, compute_spearman, estimate_mean_correlation
from dimbound.evaluation.tables import READ_OPTIONS, read_text_lines
from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks.base import Task
from dimbound.evaluation.vocabulary import Embedding
from dimbound.tabular.cells import parse_number
from dimbound.tabular.input_file import open_input_file
from dimbound.vectors.word_vectors import normalize_rows

MIN_RATED_PAIRS = 3  # that a relation needs in order to be scored

_WORD_PAIR = re.compile(r"([\w-]+): ?([\w-]+)")
_CORRUPT_FILE_HINT = "Replace the file with the published one."


class RelationsTask(Task):
    """Each item is a pair of words, and its gold value is (relation, rating).

    The rating is None for a prototype, which is one of the example pairs that define a relation.
    """

    def get_coverage(self) -> tuple[int, int]:
        """Return the number of rated pairs that can be scored, and the total number of rated pairs."""
        covered_count = sum(len(rated) for _, rated in self._group_by_relation(self.get_covered_mask()))
        return covered_count, sum(rating is not None for _, rating in self.dataset.gold)

    def score(self, embedding: Embedding) -> Estimate:
        """Return the mean over the relations of Spearman's correlation between predictions and ratings.

        A pair's prediction is the cosine of its offset in `embedding` with the prototypes' mean offset.
        """
        word_vectors = normalize_rows(self.get_word_vectors(embedding))
        first_vectors, second_vectors = word_vectors[self.token_ids.reshape(-1, 2).T]
        offsets = (second_vectors - first_vectors) * self.get_usable_mask(embedding)[:, None]
        correlations = []
        for prototypes, rated_pairs in self._group_by_relation(self.get_scored_mask(embedding)):
            ratings = np.array([self.dataset.gold[index][1] for index in rated_pairs])
            predictions = normalize_rows(offsets[rated_pairs]) @ offsets[prototypes].mean(axis=0)
            correlations.append(compute_spearman(predictions, ratings))
        return estimate_mean_correlation(correlations)

    @staticmethod
    def read_dataset(name: str, source: DatasetSource) -> Dataset:
        """Return the prototypes and rated pairs in `source`, as a dataset named `name`.

        `source.origin` has the prototypes of all relations, and each of `source.extra_paths` has the ratings
        of the relation in its file name.
        """
        dataset = Dataset(name, TaskKind.RELATIONS)
        for line_number, line in _read_numbered_lines(source.origin):
            fields = line.split(",", 4)
            if len(fields) < 5 or not (pairs := _WORD_PAIR.findall(fields[4])):
                raise DatasetError(
                    f"{source}, line {line_number}: expected a relation and its pairs. {_CORRUPT_FILE_HINT}"
                )
            relation = fields[0].strip() + fields[1].strip()
            dataset.items.extend(pairs)
            dataset.gold.extend([(relation, None)] * len(pairs))
        for path in source.extra_paths:
            relation = path.stem.partition("-")[2]
            for line_number, line in _read_numbered_lines(path):
                rating_text, _, pair_text = line.strip().partition(" ")
                if (rating := parse_number(rating_text)) is None or not (
                    pair := _WORD_PAIR.search(pair_text)
                ):
                    raise DatasetError(
                        f"{path}, line {line_number}: expected a rating and a pair. {_CORRUPT_FILE_HINT}"
                    )
                dataset.items.append(pair.groups())
                dataset.gold.append((relation, rating))
        return dataset

    def _group_by_relation(self, item_mask: BoolArray) -> list[tuple[list[int], list[int]]]:
        """Return the indices of each relation's prototypes and rated pairs, among those in `item_mask`.

        A relation is omitted unless it has a prototype and MIN_RATED_PAIRS rated pairs.
        """
        groups: defaultdict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for index in np.flatnonzero(item_mask).tolist():
            relation, rating = self.dataset.gold[index]
            prototypes, rated_pairs = groups[relation]
            (prototypes if rating is None else rated_pairs).append(index)
        return [
            (prototypes, rated_pairs)
            for prototypes, rated_pairs in groups.values()
            if prototypes and len(rated_pairs) >= MIN_RATED_PAIRS
        ]


def _read_numbered_lines(path: Path) -> list[tuple[int, str]]:
    with open_input_file(path, READ_OPTIONS) as file:
        return [(number, line) for number, line in enumerate(read_text_lines(file), 1) if line.strip()]
