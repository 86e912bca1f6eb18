"""Word similarity: the rank correlation between the cosines of word pairs and their human ratings."""

from statistics import fmean

import numpy as np

from dimbound.errors import DatasetError
from dimbound.evaluation import tables
from dimbound.evaluation.dataset import Dataset, DatasetSource
from dimbound.evaluation.metrics import Estimate, compute_spearman, estimate_correlation
from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks.base import Task
from dimbound.evaluation.vocabulary import Embedding
from dimbound.messages import Parameter
from dimbound.runtime.progress import log_info
from dimbound.tabular.cells import SAMPLE_ROW_COUNT, is_numeric_column, parse_number
from dimbound.tabular.delimited import TableSpec
from dimbound.tabular.records import Records
from dimbound.vectors.word_vectors import normalize_rows

_RATING_NAMES = r"(human|gold)?(mean|average|avg)?(score|sim(ilarity|lex999|verb3500)?|rating|relatedness)?"
_RATER_NAMES = r"(annotator|rater|judge|worker|subject|participant|rating|score)\d+"
_MEAN_TOLERANCE = 0.011  # published means have two decimals


class SimilarityTask(Task):
    """Each item is a pair of words, and its gold value is their rating."""

    def score(self, embedding: Embedding) -> Estimate:
        """Return Spearman's correlation between the pairs' cosines in `embedding` and their ratings."""
        is_scored = self.get_scored_mask(embedding)
        pairs = self.token_ids.reshape(-1, 2)[is_scored]
        cosines = np.einsum("ij,ij->i", *normalize_rows(self.get_word_vectors(embedding))[pairs.T])
        ratings = np.array(self.dataset.gold)[is_scored]
        return estimate_correlation(compute_spearman(cosines, ratings), len(cosines))

    @staticmethod
    def read_dataset(name: str, source: DatasetSource) -> Dataset:
        """Return the rated pairs in `source`, as a dataset named `name`."""
        name_pattern = f"{tables.WORD_NAMES}|{_RATING_NAMES}"
        spec = TableSpec(name_pattern, source.columns, min_name_count=2, min_width=3, sample_size=None)
        table, _ = tables.read_dataset_table(source, spec, "two words and a rating")
        fields = table.select_fields(source.columns, "columns") or _detect_fields(table)
        rows = list(tables.iter_rows(table, fields))
        if len(rows) > 1 and not any(rows[-1][1][2:]):
            log_info(f"{source}, {table.unit} {rows.pop()[0]}: skipping the last row, which has no rating.")
        dataset = Dataset(name, TaskKind.SIMILARITY)
        for number, cells in rows:
            rating_cells = list(filter(None, cells[2:]))  # some raters' may be blank
            if not all((*cells[:2], rating_cells)):
                raise table.create_row_error(number, "a word or the rating is missing")
            ratings = [rating for rating in map(parse_number, rating_cells) if rating is not None]
            if len(ratings) < len(rating_cells):
                cell = next(cell for cell in rating_cells if parse_number(cell) is None)
                raise table.create_row_error(number, f"{cell[:60]!r} is not a number")
            dataset.items.append(cells[:2])
            dataset.gold.append(sum(ratings) / len(ratings))
        if len(dataset.gold) > 1 and len(set(dataset.gold)) == 1:
            raise DatasetError(
                f"{source}: every pair has the same rating, {dataset.gold[0]:g}, so a rank correlation is "
                "undefined. If the ratings are in another column, select it with ",
                Parameter("columns"),
                ".",
            )
        return dataset


def _detect_fields(table: Records) -> list[str]:
    """Return the two word fields of `table`, followed by the rating field or by one field per rater."""
    sample, word_fields = table.sample, tables.find_word_fields(table, 2)
    if len(sample) == 3 and len(word_fields) != 2:
        word_fields = list(sample)[:2]
    fields = [field for field in sample if field not in word_fields[:2]]
    rating_fields = [field for field in table.find_fields(_RATING_NAMES) if field in fields][:1]
    if len(word_fields) == 2 and not rating_fields and len(raters := table.find_fields(_RATER_NAMES)) > 1:
        log_info(f"{table.name}: using the mean of {len(raters)} raters' columns.")
        return word_fields + raters
    rating_fields = rating_fields or [
        f for f in fields if len(fields) == 1 or is_numeric_column(sample[f][:1000])
    ]
    if len(rating_fields) > 1 and rating_fields[0] == table.columns[0]:
        del rating_fields[0]  # it holds row numbers
    if len(rating_fields) > 2 and _is_mean_of_others([sample[field] for field in rating_fields]):
        del rating_fields[1:]
    if len(word_fields) != 2 or len(rating_fields) != 1:
        raise tables.create_columns_error(table, "WORD1,WORD2,RATING")
    if len(sample) > 3 and not table.find_fields(tables.WORD_NAMES):
        numbers = ",".join(str(table.columns.index(field) + 1) for field in word_fields + rating_fields)
        log_info(f"{table.name}: reading columns {numbers}. Select others with ", Parameter("columns"), ".")
    return word_fields + rating_fields


def _is_mean_of_others(columns: list[list[str]]) -> bool:
    """Return whether the first of `columns` is the mean of the others, as in the original Rare Words file."""
    sample = list(zip(*columns, strict=True))[:SAMPLE_ROW_COUNT]
    rows = [[number for number in map(parse_number, cells) if number is not None] for cells in sample]
    return (
        sum(len(row) > 2 and abs(row[0] - fmean(row[1:])) < _MEAN_TOLERANCE for row in rows) > len(rows) / 2
    )
