"""Splitting a corpus into training text and held-out passages."""

import itertools
from collections import Counter

import numpy as np
import pytest

from dimbound.config import CorpusConfig
from dimbound.evaluation.holdout import split_holdout
from dimbound.text import token_stream
from dimbound.text.corpus import open_corpus
from tests.support import generate_zipf_corpus

MIN_COUNT = 5

# A corpus of one record, in which a long text occurs twice.
LONG_TEXT = list(itertools.chain(*generate_zipf_corpus(0, 30_000, 300)))
SINGLE_RECORD = [*LONG_TEXT[::-1][:250], *LONG_TEXT, "w1", *LONG_TEXT]


def split_corpus(corpus):
    """Return the training records and the held-out passages of `corpus`, as tuples of words.

    Also assert that the training stream has the same vocabulary as the corpus, and a different digest.
    """
    with token_stream.spool_tokens(open_corpus(corpus), CorpusConfig(MIN_COUNT)) as stream:
        training_stream, dataset = split_holdout(stream, MIN_COUNT)
        tokens = [stream.id_to_token[token_id] for token_id in np.concatenate(list(training_stream.chunks))]
        assert training_stream.get_word_counts(MIN_COUNT) == stream.get_word_counts(MIN_COUNT)
        assert training_stream.digest != stream.digest
    training_records = [tuple(group) for is_word, group in itertools.groupby(tokens, bool) if is_word]
    return training_records, dataset.items


def get_record_key(record):
    """Return the sorted words of `record`, without any unique identifier."""
    return tuple(sorted(word for word in record if word.startswith("w")))


def test_split_holdout_keeps_reordered_duplicates_on_one_side(monkeypatch):
    monkeypatch.setattr(token_stream, "CHUNK_TOKEN_COUNT", 101)
    records = generate_zipf_corpus(0, 18_000, 300)
    duplicates = [[*record[::-1], f"id{index}"] for index, record in enumerate(records)]

    training_records, passages = split_corpus(records + duplicates)

    holdout_keys = set(map(get_record_key, passages))
    assert 0.03 < len(passages) / len(records) < 0.07
    assert training_records == [
        tuple(record) for record in records + duplicates if get_record_key(record) not in holdout_keys
    ]


def test_split_holdout_removes_every_copy_of_passage_from_long_record():
    training_records, passages = split_corpus([SINGLE_RECORD])

    holdout_token_count = sum(map(len, passages))
    training_text = " | ".join(map(" ".join, training_records))
    assert 0.02 < holdout_token_count / len(LONG_TEXT) < 0.09
    assert not any(" ".join(passage) in training_text for passage in passages if len(passage) > 9)
    expected_token_count = len(SINGLE_RECORD) - 2 * holdout_token_count
    assert sum(map(len, training_records)) == pytest.approx(expected_token_count, abs=300)


def test_split_holdout_is_independent_of_chunk_size(monkeypatch):
    expected = split_corpus([SINGLE_RECORD])
    monkeypatch.setattr(token_stream, "CHUNK_TOKEN_COUNT", 77)
    assert split_corpus([SINGLE_RECORD]) == expected


def test_split_holdout_leaves_half_of_each_words_occurrences():
    corpus = generate_zipf_corpus(0, 9000, 50)
    for index in range(1, len(corpus), 2):
        corpus[index] += [f"burst{index}"] * MIN_COUNT  # a word that occurs only in this record

    training_records, passages = split_corpus(corpus)

    training_counts = Counter(itertools.chain(*training_records))
    corpus_counts = Counter(itertools.chain(*corpus))
    assert passages
    assert all(2 * training_counts[word] >= count for word, count in corpus_counts.items())
