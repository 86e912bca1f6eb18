"""`recommend` on corpora with and without structure."""

import itertools
import random

import pytest

import dimbound
from benchmarks.baskets import generate_baskets
from dimbound.advice.significance_test import NoStructureError
from dimbound.messages import Parameter
from tests.support import read_sample_sentences, run_cli, write_corpus

pytestmark = pytest.mark.slow

FAST_OPTIONS = {"epochs": 1, "max_dim": 64, "pip_words": 200, "seed": 1}


@pytest.fixture
def tokens():
    return list(itertools.chain.from_iterable(read_sample_sentences()[:120]))


def generate_noise(basket_count):
    return generate_baskets(dimension=0, basket_count=basket_count, item_count=300)


def test_recommend_rejects_shuffled_text(tokens):
    random.Random(0).shuffle(tokens)
    with pytest.raises(NoStructureError):
        dimbound.recommend([tokens], **FAST_OPTIONS)


def test_recommend_rejects_repeated_noise():
    with pytest.raises(NoStructureError):
        dimbound.recommend(generate_noise(2_000) * 5, **FAST_OPTIONS)


def test_recommend_accepts_real_text_despite_poor_training(tokens):
    result = dimbound.recommend([tokens], preset="gensim", alpha=0.0001, **FAST_OPTIONS)
    assert result.notes[0].parameters == (Parameter("preset", "auto"), Parameter("epochs"))


def test_recommend_command_outputs_nothing_for_noise(tmp_path):
    corpus_path = write_corpus(tmp_path / "noise.txt", generate_noise(6_000))
    output_path = tmp_path / "vectors.kv"
    process = run_cli("recommend", corpus_path, "--max-dim", 32, "-o", output_path, exit_code=1)
    assert "no structure" in process.stderr
    assert not process.stdout
    assert not output_path.exists()
