"""The random control samples against which a clique's trained cosines are compared."""

import pytest

import dimbound
from dimbound.config import CorpusConfig
from dimbound.counts.counting import count_corpus
from dimbound.evaluation.clique_spread import CliqueControlSamples
from dimbound.text.corpus import open_corpus
from tests.support import generate_zipf_corpus

CORPUS = generate_zipf_corpus(seed=0, token_count=12_000, vocabulary_size=900)


@pytest.fixture(scope="module")
def counts():
    return count_corpus(open_corpus(CORPUS), CorpusConfig(min_count=2))


@pytest.fixture(scope="module")
def clique():
    return dimbound.bound(CORPUS, min_count=2).words


@pytest.fixture(scope="module")
def samples(clique, counts):
    return CliqueControlSamples.from_counts(clique, counts).control_samples


def test_control_samples_are_distinct(samples):
    assert len({frozenset(sample) for sample in samples}) == len(samples)


def test_control_samples_exclude_clique(samples, clique):
    for sample in samples:
        assert len(set(sample) - set(clique)) == len(clique)


def test_control_samples_match_clique_frequencies(samples, clique, counts):
    frequencies = dict(zip(counts.id_to_token, counts.frequencies, strict=False))
    for sample in samples:
        assert sorted(map(frequencies.get, sample)) == sorted(map(frequencies.get, clique))
