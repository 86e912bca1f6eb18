"""Categorization: the purity of a k-means clustering of words, with respect to their categories."""

import warnings

import numpy as np

from dimbound.arrays import FloatArray, IntArray
from dimbound.errors import DatasetError
from dimbound.evaluation import tables
from dimbound.evaluation.dataset import Dataset, DatasetSource, normalize_label
from dimbound.evaluation.metrics import Estimate, estimate_proportion
from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks.base import Task
from dimbound.evaluation.vocabulary import Embedding
from dimbound.messages import Parameter
from dimbound.tabular.delimited import TableSpec
from dimbound.tabular.records import Records
from dimbound.vectors.word_vectors import normalize_rows

KMEANS_RESTART_COUNT = 10
KMEANS_ITERATION_COUNT = 20
LABEL_PERMUTATION_COUNT = 50  # for estimating the chance level

_CATEGORY_NAMES = "category|class1?|label|group|cluster|type"


class CategorizationTask(Task):
    """Each item is one word, and its gold value is its category."""

    def score(self, embedding: Embedding) -> Estimate | str:
        """Return the purity of the clusters in `embedding`. Chance is their purity under permuted labels."""
        is_usable = self.get_usable_mask(embedding)
        word_ids = self.token_ids[is_usable]
        _, labels = np.unique(np.array(self.dataset.gold)[is_usable], return_inverse=True)
        if not labels.any():
            return "the covered words all have the same category"
        order = np.argsort(self.rows[word_ids], kind="stable")  # so that the file's order does not matter
        labels = labels[order]
        points = normalize_rows(self.get_word_vectors(embedding))[word_ids[order]]
        clusters = _cluster_points(points, int(labels.max()) + 1)

        generator = np.random.default_rng(0)
        permuted_counts = [
            _count_majority_labels(clusters, generator.permutation(labels))
            for _ in range(LABEL_PERMUTATION_COUNT)
        ]
        item_count = int(self.get_scored_mask(embedding).sum())
        purity = estimate_proportion(_count_majority_labels(clusters, labels), item_count)
        return purity._replace(chance=float(np.mean(permuted_counts)) / item_count)

    @staticmethod
    def read_dataset(name: str, source: DatasetSource) -> Dataset:
        """Return the words and categories in `source`, as a dataset named `name`."""
        spec = TableSpec(
            f"{tables.WORD_NAMES}|{_CATEGORY_NAMES}", source.columns, min_name_count=2, sample_size=None
        )
        table, _ = tables.read_dataset_table(source, spec, "a word and its category")
        fields = table.select_fields(source.columns, "columns") or _detect_fields(table)
        # In common copies of AP and BLESS, a row without a word, in the later column, ends each category.
        may_have_terminators = table.columns.index(fields[0]) > table.columns.index(fields[1])
        dataset = Dataset(name, TaskKind.CATEGORIZATION)
        for number, (word, category) in tables.iter_rows(table, fields):
            if word and category:
                dataset.items.append((word,))
                dataset.gold.append(normalize_label(category))
            elif not (may_have_terminators and normalize_label(category) in dataset.gold[-1:]):
                raise table.create_row_error(number, "the word or its category is missing")
        category_count = len(set(dataset.gold))
        if category_count in (1, len(dataset.gold)):
            raise DatasetError(
                f"{source} needs two or more categories, one of them with several words; got "
                f"{category_count:,} for {len(dataset.gold):,} words. If the categories are in another "
                "column, select it with ",
                Parameter("columns"),
                ".",
            )
        return dataset


def _detect_fields(table: Records) -> list[str]:
    """Return the word field and the category field of `table`."""
    fields = table.find_fields(tables.WORD_NAMES)[:1] + table.find_fields(_CATEGORY_NAMES)[:1]
    if len(fields) == 2:
        return fields
    fields = list(table.sample if len(table.sample) == 2 else tables.count_distinct_words(table))
    if len(fields) != 2:
        raise tables.create_columns_error(table, "WORD,CATEGORY")
    # Only categories repeat, so the words are in the column with more distinct values.
    return sorted(fields, key=lambda field: -len(set(table.sample[field])))


def _count_majority_labels(clusters: IntArray, labels: IntArray) -> int:
    """Return the number of points that have the most frequent label of their cluster."""
    label_count = labels.max() + 1
    contingency = np.bincount(clusters * label_count + labels, minlength=label_count**2)
    return int(contingency.reshape(label_count, label_count).max(axis=1).sum())


def _cluster_points(points: FloatArray, max_clusters: int) -> IntArray:
    """Return the k-means cluster of each of `points`.

    The restart with the lowest inertia is selected, so the labels have no influence on the clustering.
    """
    from scipy.cluster.vq import kmeans2

    if points.shape[1] > len(points):
        points = np.linalg.qr(points.T).R.T  # preserves the distances, in fewer dimensions
    distinct_count = len({row.tobytes() for row in points.round(9) + 0.0})  # adding 0.0 converts -0.0 to 0.0
    k = min(max_clusters, distinct_count)
    generator = np.random.default_rng(0)
    with warnings.catch_warnings(action="ignore"):  # SciPy warns about empty clusters
        restarts = [
            kmeans2(points, k, KMEANS_ITERATION_COUNT, minit="++", check_finite=False, seed=generator)
            for _ in range(KMEANS_RESTART_COUNT)
        ]
    inertias = [round(np.square(points - centroids[clusters]).sum(), 9) for centroids, clusters in restarts]
    _, clusters = restarts[inertias.index(min(inertias))]
    return np.asarray(clusters)
