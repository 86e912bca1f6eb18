"""The substitute for gensim's KeyedVectors, compared with the original."""

import numpy as np
import pytest

from dimbound.vectors import keyed_vectors
from dimbound.vectors.word_vectors import WordVectors
from tests.support import build_keyed_vectors

WORDS = list("abcdefgh")
MATRIX = np.random.default_rng(0).normal(size=(8, 3))
GENSIM_VECTORS = build_keyed_vectors(WORDS, MATRIX)


@pytest.fixture
def basic_vectors(monkeypatch):
    monkeypatch.setattr(keyed_vectors, "has_gensim", lambda: False)
    return keyed_vectors.to_keyed_vectors(WordVectors(WORDS, MATRIX))


def test_basic_keyed_vectors_reports_shape(basic_vectors):
    assert (len(basic_vectors), basic_vectors.wv.vector_size) == (8, 3)


def test_basic_keyed_vectors_contains_only_its_words(basic_vectors):
    assert "a" in basic_vectors
    assert "z" not in basic_vectors


@pytest.mark.parametrize("key", ["c", ("c", "a")])
def test_basic_keyed_vectors_lookup_matches_gensim(basic_vectors, key):
    assert np.array_equal(basic_vectors[key], GENSIM_VECTORS[key])


def test_similarity_matches_gensim(basic_vectors):
    assert basic_vectors.similarity("a", "b") == pytest.approx(GENSIM_VECTORS.similarity("a", "b"), abs=1e-6)


def test_most_similar_matches_gensim(basic_vectors):
    expected = GENSIM_VECTORS.most_similar("d", topn=3)
    assert basic_vectors.most_similar("d", topn=3) == [
        (word, pytest.approx(cosine, abs=1e-6)) for word, cosine in expected
    ]


def test_basic_keyed_vectors_suggests_gensim_for_other_attributes(basic_vectors):
    with pytest.raises(AttributeError, match=r"gensim.*'save'.*conda-forge"):
        basic_vectors.save("vectors.kv")
