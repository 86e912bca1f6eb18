"""Fixtures that the evaluation tests share."""

import numpy as np
import pandas
import pytest

from tests.evaluation.support import GOOGLE_PATH, WS353_PATH
from tests.support import build_keyed_vectors


@pytest.fixture(scope="session")
def english_model():
    """Vectors for most words of Google and WS353, some in two letter cases, that solve some analogies."""
    generator = np.random.default_rng(0)
    relation_offset = generator.normal(size=12)
    vectors = {}
    for line in GOOGLE_PATH.read_text().splitlines():
        if not line.startswith(":"):
            a, b = line.split()[:2]
            vectors.setdefault(a, generator.normal(size=12))
            vectors.setdefault(b, vectors[a] + relation_offset + generator.normal(size=12) / 3)
    upper_case_words = [word.upper() for word in list(vectors)[::9]]
    for word in [*WS353_PATH.read_text().split()[15:], *upper_case_words]:
        vectors.setdefault(word, vectors.get(word.lower(), 0) + generator.normal(size=12) / 2)
    words = generator.permutation(list(vectors))[:1100].tolist()
    return build_keyed_vectors(words, [vectors[word] for word in words])


@pytest.fixture(scope="session")
def documents():
    """300 documents with three labels of unequal size. Each label favours a third of DOCUMENT_WORDS."""
    generator = np.random.default_rng(0)
    labels = [0] * 150 + [1] * 90 + [2] * 60
    texts = []
    for label in labels:
        word_ids = [*generator.integers(90, size=5), *(30 * label + generator.integers(30, size=6))]
        texts.append(", ".join(f"W{word_id}" for word_id in word_ids) + ".")
    return pandas.DataFrame({"text": texts, "label": labels})


@pytest.fixture
def info_log(caplog):
    """pytest's `caplog`, capturing dimbound's notices too."""
    caplog.set_level("INFO", "dimbound")
    return caplog
