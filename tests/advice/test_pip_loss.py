"""The closed-form PIP dimension, compared with dense computations."""

import math

import numpy as np
import pytest

from benchmarks import dense_pip
from dimbound.advice import pip_loss
from dimbound.advice.pip_loss import compute_pip_dimension, compute_pmi, count_cooccurrences_by_half
from dimbound.config import CorpusConfig
from dimbound.text import token_stream
from dimbound.text.corpus import open_corpus
from tests.support import read_sample_sentences

pytestmark = pytest.mark.slow

SENTENCES = read_sample_sentences()


@pytest.mark.parametrize(("word_count", "window"), [(500, 1), (700, 3)])
def test_compute_pip_dimension_matches_dense_simulation(word_count, window, monkeypatch):
    monkeypatch.setattr(token_stream, "CHUNK_TOKEN_COUNT", 999)
    losses = dense_pip.compute_losses(SENTENCES, word_count, window)
    with token_stream.spool_tokens(open_corpus(SENTENCES), CorpusConfig()) as stream:
        result = compute_pip_dimension(stream, word_count, window)
    assert not result.estimated
    assert losses[result.dimension] <= 1.02 * losses.min() < losses[0]
    assert result.dimension == pytest.approx(losses.argmin(), rel=0.15, abs=2)


def test_compute_pip_dimension_estimates_large_dimension_within_10_percent(monkeypatch):
    monkeypatch.setattr(pip_loss, "MAX_EXACT_DIMENSION", 10)
    word_count = 2000
    with token_stream.spool_tokens(open_corpus(SENTENCES), CorpusConfig()) as stream:
        result = compute_pip_dimension(stream, word_count, window=1)
        first_half, second_half = count_cooccurrences_by_half(stream, word_count, window=1)
    eigenvalues = np.linalg.eigvalsh(compute_pmi(first_half + second_half).toarray())
    threshold = (2 + math.sqrt(3)) * result.noise * math.sqrt(word_count)
    assert result.estimated
    assert result.dimension == pytest.approx(np.count_nonzero(abs(eigenvalues) > threshold), rel=0.1)
