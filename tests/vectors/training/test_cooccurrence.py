"""Co-occurrence counts and PPMI, compared with a naive implementation."""

import itertools

import numpy as np
import pytest

from dimbound.config import CorpusConfig
from dimbound.text import token_stream
from dimbound.text.corpus import open_corpus
from dimbound.vectors.training.cooccurrence import compute_ppmi, count_cooccurrences
from dimbound.vectors.training.streams import restrict_to_vocabulary
from tests.support import generate_zipf_corpus

CORPUS = generate_zipf_corpus(0, 6000, 900)


def count_naively(words, window, uniform_weights):
    """Return the dense, symmetric matrix of the weighted co-occurrences of `words` in CORPUS."""
    word_to_row = {word: row for row, word in enumerate(words)}
    counts = np.zeros((len(words), len(words)))
    for sentence in CORPUS:
        rows = [word_to_row[word] for word in sentence if word in word_to_row]
        for (i, row), (j, column) in itertools.permutations(enumerate(rows), 2):
            if abs(i - j) <= window:
                counts[row, column] += 1 if uniform_weights else window + 1 - abs(i - j)
    return counts


@pytest.fixture(scope="module", params=[(1, False), (4, False), (200, False), (100, True)], ids=str)
def counts(request):
    """Return the computed upper triangle and the expected matrix, for a window and a weighting."""
    window, uniform_weights = request.param
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(token_stream, "CHUNK_TOKEN_COUNT", 501)
        with token_stream.spool_tokens(open_corpus(CORPUS), CorpusConfig()) as stream:
            vocabulary_stream = restrict_to_vocabulary(stream, min_count=3)
            triangle = count_cooccurrences(vocabulary_stream, window, 2, uniform_weights)
    return triangle, count_naively(vocabulary_stream.id_to_token[1:], window, uniform_weights)


def test_count_cooccurrences_matches_naive_count(counts):
    triangle, expected_counts = counts
    assert np.array_equal((triangle + triangle.T).toarray(), expected_counts)


def test_compute_ppmi_matches_dense_formula(counts):
    triangle, dense_counts = counts
    smoothed = dense_counts.sum(axis=0) ** 0.875
    marginals = smoothed / smoothed.sum()
    expected = np.log(np.maximum(dense_counts / dense_counts.sum() / np.outer(marginals, marginals), 1))
    np.testing.assert_allclose(compute_ppmi(triangle).toarray(), expected, atol=1e-4)
