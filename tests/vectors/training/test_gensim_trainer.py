"""Training with gensim, compared with calling gensim directly."""

import os
import sys
from concurrent.futures import Future
from dataclasses import replace
from threading import Thread

import numpy as np
import pytest
from gensim.models import FastText, Word2Vec

import dimbound
from dimbound.config import CorpusConfig
from dimbound.text import token_stream
from dimbound.text.corpus import open_corpus
from dimbound.vectors.training.config import TrainingConfig
from dimbound.vectors.training.pipeline import train_model
from tests.support import TOY_CORPUS, generate_zipf_corpus

CORPUS = generate_zipf_corpus(0, 12_000, 900)
PAPER_ARGUMENTS = {"sg": 1, "hs": 1, "negative": 0, "window": 1, "sample": 0}


@pytest.mark.parametrize(
    ("options", "gensim_class", "gensim_arguments"),
    [
        ({"preset": "paper"}, Word2Vec, PAPER_ARGUMENTS),
        ({"preset": "gensim"}, Word2Vec, {}),
        ({"preset": "gensim", "sample": 1}, Word2Vec, {"sample": 0}),
        (
            {"preset": "paper", "model": "cbow", "negative": 3, "epochs": 2},
            Word2Vec,
            PAPER_ARGUMENTS | {"sg": 0, "hs": 0, "negative": 3, "epochs": 2},
        ),
        ({"preset": "paper", "model": "fasttext", "buckets": 99}, FastText, PAPER_ARGUMENTS | {"bucket": 99}),
    ],
)
def test_train_on_iterator_matches_seeded_gensim(options, gensim_class, gensim_arguments, monkeypatch):
    monkeypatch.setattr(token_stream, "CHUNK_TOKEN_COUNT", 1001)
    actual = dimbound.train(iter(CORPUS), 7, seed=0, **options).wv
    expected = gensim_class(CORPUS, vector_size=7, seed=0, workers=1, **gensim_arguments).wv
    assert actual.index_to_key == expected.index_to_key
    assert np.array_equal(actual.vectors, expected.vectors)


def test_train_splits_long_sentence_instead_of_truncating(monkeypatch):
    monkeypatch.setattr(token_stream, "CHUNK_TOKEN_COUNT", 7001)
    long_sentence = [word for sentence in generate_zipf_corpus(1, 29_990, 50) for word in sentence]
    long_sentence += ["last", "words"] * 5
    segments = [long_sentence[start : start + 10_000] for start in range(0, 30_000, 10_000)]
    expected = Word2Vec([*segments, *TOY_CORPUS], vector_size=4, workers=1, **PAPER_ARGUMENTS).wv
    actual = dimbound.train([long_sentence, *TOY_CORPUS], 4, seed=1, preset="paper").wv
    assert np.array_equal(actual.vectors, expected.vectors)


def test_train_suppresses_spurious_gensim_message(monkeypatch, capsys):
    def write_spurious_message(*args, **kwargs):
        """Write the message in fragments, as Python does on the processors where gensim triggers it."""
        for fragment in ("Exception ignored in: ", "'gensim.models.word2vec_inner.our_dot_float'", "\n"):
            sys.stderr.write(fragment)
        sys.stderr.write("other\n")

    monkeypatch.setattr(Word2Vec, "train", write_spurious_message)
    dimbound.train(TOY_CORPUS, 4, min_count=1, preset="paper")
    assert capsys.readouterr().err == "other\n"


class CorruptedAfterFirstEpoch:
    """The chunks of `spool`, whose file is passed to `corrupt` after the sentence count and one epoch."""

    def __init__(self, spool, corrupt):
        self.spool, self.corrupt, self.pass_count = spool, corrupt, 0

    def __iter__(self):
        self.pass_count += 1
        if self.pass_count == 3:
            self.corrupt(self.spool.path)
        return iter(self.spool)


@pytest.mark.parametrize(
    "corrupt", [os.unlink, lambda path: os.truncate(path, 400)], ids=["deleted", "truncated"]
)
def test_train_model_propagates_error_from_token_iterator(corrupt):
    config = TrainingConfig.from_preset("gensim", epochs=4)
    future = Future()

    def train_into_future(stream):
        try:
            future.set_result(train_model(stream, config, 4, workers=2))
        except Exception as error:
            future.set_exception(error)

    with token_stream.spool_tokens(open_corpus(generate_zipf_corpus(0)), CorpusConfig()) as stream:
        chunks = CorruptedAfterFirstEpoch(stream.chunks, corrupt)
        # With a daemon thread, a deadlock in gensim fails the test instead of hanging the suite.
        Thread(target=train_into_future, args=(replace(stream, chunks=chunks),), daemon=True).start()
        with pytest.raises(dimbound.CorpusError, match=r"token file.*TMPDIR"):
            future.result(timeout=60)
    assert chunks.pass_count == 3
