"""Transformations of a token stream: subsampling, and sentences as sets."""

import itertools
import random

import numpy as np
import pytest

import dimbound
from dimbound.config import CorpusConfig
from dimbound.text.corpus import open_corpus
from dimbound.text.token_stream import TokenStream, spool_tokens
from dimbound.vectors.training.streams import convert_to_shuffled_sets, subsample_tokens
from tests.support import generate_zipf_corpus

CORPUS = generate_zipf_corpus(0, 6000, 900)


@pytest.fixture
def subsampled_stream():
    """Return 10,000 sentences of nine "a" and one "b", subsampled at 0.01."""
    token_ids = np.tile([1] * 9 + [2, 0], 10_000).astype(np.int32)
    stream = TokenStream("", ["", "a", "b"], np.array([0, 90_000, 10_000]), [token_ids], "")
    return subsample_tokens(stream, sample=0.01, seed=1)


def count_token_ids(stream):
    return np.bincount(np.concatenate(list(stream.chunks)))


def test_subsample_tokens_matches_gensim_probabilities(subsampled_stream):
    gensim_vectors = dimbound.train([["a"] * 9 + ["b"]] * 9, 48, preset="gensim", sample=0.01).wv
    expected = [1, *(gensim_vectors.get_vecattr(word, "sample_int") / 2**32 for word in "ab")]
    retained_fractions = count_token_ids(subsampled_stream) / [10_000, 90_000, 10_000]
    assert retained_fractions == pytest.approx(expected, rel=0.03)


def test_subsample_tokens_resamples_on_each_pass(subsampled_stream):
    first_pass, second_pass = count_token_ids(subsampled_stream), count_token_ids(subsampled_stream)
    assert not np.array_equal(first_pass, second_pass)


def test_convert_to_shuffled_sets_deduplicates_each_sentence():
    with spool_tokens(open_corpus(CORPUS), CorpusConfig()) as stream:
        token_ids = np.concatenate(list(convert_to_shuffled_sets(stream, seed=1).chunks))
    sentences = [
        sorted(stream.id_to_token[token_id] for token_id in group)
        for is_sentence, group in itertools.groupby(token_ids, bool)
        if is_sentence
    ]
    assert sentences == [sorted(set(sentence)) for sentence in CORPUS]


@pytest.mark.parametrize("unordered", [True, False])
@pytest.mark.parametrize("model", ["counts", "cbow"])
def test_train_ignores_word_order_only_if_unordered(model, unordered):
    def train_matrix(corpus):
        vectors = dimbound.train(
            corpus, 50, unordered=unordered, model=model, min_count=1, seed=1, sample=0
        ).wv
        return vectors[sorted(vectors.index_to_key)]

    rng = random.Random(0)
    baskets = CORPUS[:200]
    original = train_matrix(baskets)
    shuffled = train_matrix([rng.sample(basket, len(basket)) for basket in baskets])
    if unordered:
        assert np.array_equal(original, shuffled)
    else:
        assert not np.allclose(original, shuffled, atol=0.01)
