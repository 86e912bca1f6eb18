"""Shuffling of a token stream, as the report's baseline."""

from collections import Counter

import numpy as np
import pytest

from dimbound.config import CorpusConfig
from dimbound.text import shuffling, token_stream
from dimbound.text.corpus import open_corpus


@pytest.fixture
def token_ids(monkeypatch):
    """The token ids before and after shuffling a corpus that spans several chunks and buckets.

    Its first half has only the token 1, and its second half only the token 2. The sentence boundary is 0.
    """
    monkeypatch.setattr(shuffling, "BUCKET_TOKEN_COUNT", 700)
    monkeypatch.setattr(token_stream, "CHUNK_TOKEN_COUNT", 999)
    corpus = open_corpus([["a"] * 3] * 500 + [["b"] * 5] * 300)
    with token_stream.spool_tokens(corpus, CorpusConfig()) as stream:
        shuffled_stream = shuffling.shuffle_tokens(stream)
        return np.concatenate(list(stream.chunks)), np.concatenate(list(shuffled_stream.chunks))


def test_shuffle_tokens_preserves_frequencies(token_ids):
    original, shuffled = token_ids
    assert Counter(original) == Counter(shuffled)


def test_shuffle_tokens_preserves_sentence_lengths(token_ids):
    original, shuffled = token_ids
    assert np.array_equal(original == 0, shuffled == 0)


def test_shuffle_tokens_mixes_across_buckets(token_ids):
    _, shuffled = token_ids
    first_half = shuffled[:2000]
    assert np.mean(first_half[first_half > 0] == 1) == pytest.approx(0.5, abs=0.05)
