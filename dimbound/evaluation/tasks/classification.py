"""Document classification: predicting a document's label from the mean of its word vectors."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np

from dimbound.arrays import BoolArray, FloatArray, IntArray
from dimbound.evaluation.dataset import Dataset, DatasetSource
from dimbound.evaluation.document_sample import read_document_sample
from dimbound.evaluation.metrics import Estimate, estimate_balanced_accuracy
from dimbound.evaluation.tasks.base import TextTask
from dimbound.evaluation.vocabulary import Embedding, Vocabulary
from dimbound.formatting import format_count

FOLD_COUNT = 5
IMBALANCE_RATIO = 10  # a notice is logged if the largest label is this many times the size of the smallest


class ClassificationTask(TextTask):
    """Each item is a document's words, and its gold value is its label.

    The constructor reduces `dataset` to one document per group of duplicates, and removes rare labels.
    """

    def __init__(self, dataset: Dataset, vocabulary: Vocabulary) -> None:
        from scipy.sparse import csr_array  # slow to import, and unused by the word-level tasks

        super().__init__(dataset, vocabulary)
        self._remove_duplicates()
        self._remove_rare_labels()
        self._term_counts = csr_array(
            (np.ones(len(self.token_ids), np.float32), (self.item_indices, self.token_ids)),
            shape=(len(self.dataset.items), len(self.words)),
        )
        self._labels = np.unique(np.array(self.dataset.gold, object), return_inverse=True)[1]
        # Stratify by assigning folds round robin: to each label's covered documents, and then to the rest.
        self._folds = np.argsort(np.lexsort((self._labels, ~self.get_covered_mask()))) % FOLD_COUNT

    def score(self, embedding: Embedding) -> Estimate | str:
        """Return the cross-validated balanced accuracy of a ridge classifier on `embedding`."""
        is_usable = self.get_usable_mask(embedding)
        labels = self._labels[is_usable]
        if not labels.any():
            return f"fewer than 2 labels have {FOLD_COUNT} distinct documents with a known word"
        has_vector = (self.rows >= 0) | (embedding.get_oov_vector is not None)
        lengths = self._term_counts @ has_vector.astype(np.float32)
        document_vectors = (self._term_counts @ self.get_word_vectors(embedding))[is_usable]
        document_vectors = document_vectors / np.maximum(lengths[is_usable, None], 1)
        is_correct = _predict_labels(document_vectors, labels, self._folds[is_usable]) == labels
        label_sizes = np.bincount(self._labels[self.get_scored_mask(embedding)])
        # A random guess is correct for 1 / len(label_sizes) of the usable documents, and for no others.
        chance = float(np.mean(np.bincount(labels) / label_sizes)) / len(label_sizes)
        accuracy = estimate_balanced_accuracy(np.bincount(labels, is_correct), label_sizes)
        return accuracy._replace(chance=chance)

    @staticmethod
    def read_dataset(name: str, source: DatasetSource) -> Dataset:
        """Return a sample of the labelled documents in `source`, as a dataset named `name`."""
        return read_document_sample(name, source)

    def _remove_duplicates(self) -> None:
        """Keep one of each group of documents with the same mean vector, with their most frequent label.

        Duplicates would leak a label between folds, and would each count as an independent item.
        """
        representatives: dict[bytes | int, int] = {}
        label_counts: dict[int, Counter[str]] = {}
        for index, key in enumerate(self._compute_feature_keys()):
            representative = representatives.setdefault(key or index, index)
            label_counts.setdefault(representative, Counter()).update(self.dataset.gold[index])
        labels, conflict_count = [], 0
        for index, counts in label_counts.items():
            max_count = max(counts.values())
            tied_labels = sorted(label for label, count in counts.items() if count == max_count)
            # The documents are ordered by hash, so breaking ties by index favours no label.
            labels.append(tied_labels[index % len(tied_labels)])
            conflict_count += counts.total() - max_count
        if removed_count := sum(counts.total() - 1 for counts in label_counts.values()):
            notice = (
                f"{self.dataset.name}: removed {format_count(removed_count, 'duplicate row')}, with the same "
                "known words as another row."
            )
            if conflict_count:
                notice += f" {conflict_count:,} of them had a different label from the row that was kept."
            self.notices.append(notice)
        self._keep_documents(np.isin(np.arange(len(self.dataset.items)), list(label_counts)), labels)

    def _compute_feature_keys(self) -> list[bytes]:
        """Return a key for each document: its known words and their counts in lowest terms, or b""."""
        from scipy.sparse import csr_array

        token_rows = self.rows[self.token_ids]
        is_known = token_rows >= 0
        term_counts = csr_array(
            (np.ones(is_known.sum(), np.int32), (self.item_indices[is_known], token_rows[is_known])),
            shape=(len(self.dataset.items), len(self.vocabulary.words)),
        )
        keys = []
        for start, end in itertools.pairwise(term_counts.indptr.tolist()):
            rows, counts = term_counts.indices[start:end], term_counts.data[start:end]
            keys.append(rows.tobytes() + (counts // np.gcd.reduce(counts)).tobytes())
        return keys

    def _remove_rare_labels(self) -> None:
        """Remove each label with fewer than FOLD_COUNT covered documents.

        Its recall would be noise, and would have the same weight as that of any other label. If the median
        document's label is smaller than FOLD_COUNT, the threshold is that size instead, but at least 2.
        """
        labels = self.dataset.gold
        label_sizes = Counter(itertools.compress(labels, self.get_covered_mask()))
        if not label_sizes:
            return
        median_size = np.median([label_sizes[label] for label in label_sizes.elements()])
        min_size = int(np.clip(median_size, 2, FOLD_COUNT))
        keep_mask = np.array([label_sizes[label] >= min_size for label in labels])
        if rare_labels := sorted(set(itertools.compress(labels, ~keep_mask))):
            self.notices.append(
                f"{self.dataset.name}: removed {format_count(len(rare_labels), 'label')}, such as "
                f"{rare_labels[0][:40]!r}, with under {min_size} distinct documents that have a known word."
            )
            self._keep_documents(keep_mask, list(itertools.compress(labels, keep_mask)))
        self._report_imbalance(label_sizes, min_size)

    def _report_imbalance(self, label_sizes: Counter[str], min_size: int) -> None:
        """Add a notice if the labels with at least `min_size` documents differ in size by IMBALANCE_RATIO."""
        sizes = [(size, label) for label, size in label_sizes.items() if size >= min_size]
        if not sizes:
            return
        (smallest_size, smallest_label), (largest_size, _) = min(sizes), max(sizes)
        if largest_size >= IMBALANCE_RATIO * smallest_size:
            self.notices.append(
                f"{self.dataset.name}: the label {smallest_label[:40]!r} has only {smallest_size:,} of "
                f"{label_sizes.total():,} documents. All labels have the same weight, so it widens the "
                "score's confidence interval."
            )

    def _keep_documents(self, keep_mask: BoolArray, labels: list[str]) -> None:
        """Reduce the task to the documents that `keep_mask` selects, and set their `labels`."""
        token_mask = keep_mask[self.item_indices]
        self.token_ids = self.token_ids[token_mask]
        self.item_indices = (np.cumsum(keep_mask) - 1)[self.item_indices[token_mask]]
        self.is_covered = self.is_covered[keep_mask]
        items = list(itertools.compress(self.dataset.items, keep_mask))
        self.dataset = replace(self.dataset, items=items, gold=labels)


def _predict_labels(document_vectors: FloatArray, labels: IntArray, folds: IntArray) -> IntArray:
    """Return each document's predicted label, by class-weighted ridge regression on the other `folds`.

    This equals RidgeClassifier without its input checks, which dominate its run time at low dimensions. The
    penalty equals the dimension, since large models would otherwise overfit a few hundred documents.
    """
    from sklearn.linear_model import Ridge
    from sklearn.preprocessing import StandardScaler

    features = StandardScaler(copy=False).fit_transform(document_vectors.astype(np.float64))
    targets = np.eye(labels.max() + 1)[labels]
    predictions = np.empty_like(labels)
    for fold in np.unique(folds):
        is_training = folds != fold
        weights = 1 / np.bincount(labels[is_training])[labels[is_training]]
        ridge = Ridge(features.shape[1], solver="cholesky", copy_X=False)
        ridge.fit(features[is_training], targets[is_training], weights / weights.mean())
        predictions[~is_training] = ridge.predict(features[~is_training]).argmax(axis=1)
    return predictions
