"""Tests of the count matrix, against the paper's example and a brute-force implementation."""

import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dimbound.config import CorpusConfig
from dimbound.counts import pairs
from dimbound.counts.counting import count_corpus
from dimbound.tabular import input_file
from dimbound.text import blocks, corpus, string_interner, token_encoder
from dimbound.text.corpus import open_corpus
from tests.support import TOY_CORPUS, brute_force, corpus_strategy, generate_zipf_corpus, write_corpus
from tests.support.counts import count_contexts


def generate_long_sentence(seed, token_count):
    return [word for sentence in generate_zipf_corpus(seed, token_count) for word in sentence]


def test_count_corpus_reproduces_table_1_of_paper():
    rows = count_contexts(TOY_CORPUS)

    assert rows["like"] == {"i": 1, "cats": 1}
    assert rows["i"] == {"": 4, "like": 1, "love": 1, "hate": 1, "rate": 1}


@pytest.mark.slow
@given(sentences=corpus_strategy, window=st.integers(1, 7))
def test_count_corpus_matches_brute_force(sentences, window):
    actual = count_contexts(sentences, window=window)
    expected = brute_force.count_rows(sentences, 1, window)

    assert list(actual.items()) == list(expected.items())  # as lists, so that the word order counts


@pytest.mark.slow
@pytest.mark.parametrize("window", [1, 4])
@pytest.mark.parametrize("min_jit_batch_length", [0, 10**9], ids=["compiled", "interpreted"])
def test_count_corpus_is_independent_of_buffer_sizes(tmp_path, monkeypatch, window, min_jit_batch_length):
    sentences = [*generate_zipf_corpus(0, 600), generate_long_sentence(1, 600)]
    monkeypatch.setattr(input_file, "READ_SIZE", 11)
    monkeypatch.setattr(blocks, "BLOCK_LENGTH", 47)
    monkeypatch.setattr(token_encoder, "MIN_JIT_BATCH_LENGTH", min_jit_batch_length)
    monkeypatch.setattr(string_interner, "MAX_CACHE_BYTES", 3000)
    monkeypatch.setattr(corpus, "BATCH_TOKEN_COUNT", 5)
    monkeypatch.setattr(pairs, "PAIRS_PER_BATCH", 50)
    expected = brute_force.count_rows(sentences, 2, window)

    assert count_contexts(write_corpus(tmp_path / "a.txt", sentences), 2, window=window) == expected
    assert count_contexts(iter(sentences), 2, window=window) == expected


@pytest.mark.slow
def test_count_corpus_memory_is_independent_of_line_length(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_LENGTH", 1 << 16)
    monkeypatch.setattr(token_encoder, "MIN_JIT_BATCH_LENGTH", 0)
    monkeypatch.setattr(pairs, "PAIRS_PER_BATCH", 1 << 16)
    path = tmp_path / "text8.zip"
    text = " ".join(generate_long_sentence(0, 10_000)) + " "

    peak_bytes = {}
    for repeat_count in (1, 60, 600):  # the first run only loads the kernels
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("text8", text * repeat_count)
        tracemalloc.start()
        assert count_corpus(open_corpus(path), CorpusConfig(), jobs=2).token_count == 10_000 * repeat_count
        _, peak_bytes[repeat_count] = tracemalloc.get_traced_memory()
        tracemalloc.stop()

    assert peak_bytes[600] < 2 * peak_bytes[60]
