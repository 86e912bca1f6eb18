"""Reading labelled documents into a bounded sample of distinct texts."""

import hashlib
import heapq
import sys
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from dimbound.errors import DatasetError
from dimbound.evaluation.dataset import Dataset, DatasetSource, normalize_label
from dimbound.evaluation.task_kind import TaskKind
from dimbound.messages import Parameter
from dimbound.runtime.progress import log_info
from dimbound.text.documents import Document, read_labelled_documents

MAX_DOCUMENTS = 50_000  # enough to estimate an accuracy to within half a percentage point
MAX_LABELS = 1_000


@dataclass(slots=True)
class _DistinctText:
    """A text, and the number of rows in which it has each label."""

    tokens: tuple[str, ...]
    label_counts: Counter[str] = field(default_factory=Counter)


def read_document_sample(name: str, source: DatasetSource) -> Dataset:
    """Return up to MAX_DOCUMENTS distinct texts from `source`, as a dataset named `name`.

    Each `gold` entry maps a text's labels to their row counts. The texts are ordered by hash, so the order of
    the rows changes neither the sample nor the folds.
    """
    documents = read_labelled_documents(source.origin, source.corpus_config, source.columns)
    sample, row_hashes = _sample_distinct_texts(documents)
    if (distinct_count := len(np.unique(row_hashes))) > len(sample):
        log_info(
            f"{source}: removed {len(row_hashes) - distinct_count:,} repeated rows, and sampled "
            f"{len(sample):,} of the {distinct_count:,} distinct documents."
        )
        # Keep only each text's most frequent labels, once each, so that its repeats are not reported again.
        for text in sample:
            max_count = max(text.label_counts.values())
            text.label_counts = Counter(
                label for label, count in text.label_counts.items() if count == max_count
            )
    row_count = sum(text.label_counts.total() for text in sample)
    label_count = len({label for text in sample for label in text.label_counts})
    if not 2 <= label_count <= min(row_count // 2, MAX_LABELS):
        raise DatasetError(
            f"{source} has {row_count:,} documents and {label_count:,} distinct labels. Classification "
            f"needs from 2 to {MAX_LABELS:,} labels, with several documents each. If the labels are in "
            "another column, select it with ",
            Parameter("columns", "TEXT,LABEL"),
            ".",
        )
    gold = [dict(sorted(text.label_counts.items())) for text in sample]
    return Dataset(name, TaskKind.CLASSIFICATION, [text.tokens for text in sample], gold)


def _sample_distinct_texts(documents: Iterable[Document]) -> tuple[list[_DistinctText], "array[int]"]:
    """Return the MAX_DOCUMENTS texts with the smallest hashes, in that order, and the hash of every row."""
    texts: dict[int, _DistinctText] = {}
    negated_keys: list[int] = []  # a max-heap of the keys of `texts`
    row_hashes = array("Q")
    for tokens, label in documents:
        key = int.from_bytes(hashlib.sha256(" ".join(tokens).lower().encode()).digest()[:8])
        row_hashes.append(key)
        if key not in texts:
            if len(texts) == MAX_DOCUMENTS:
                if key > -negated_keys[0]:
                    continue
                del texts[-heapq.heappop(negated_keys)]
            heapq.heappush(negated_keys, -key)
            texts[key] = _DistinctText(tuple(map(sys.intern, tokens)))
        else:  # duplicates may differ in letter case, and the maximum does not depend on their order
            texts[key].tokens = max(texts[key].tokens, tuple(tokens))
        texts[key].label_counts[normalize_label(label)] += 1
    return [texts[key] for key in sorted(texts)], row_hashes
