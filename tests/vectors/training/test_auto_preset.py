"""The default preset, on a corpus with planted topics and on degenerate corpora."""

import random
import re

import numpy as np
import pytest

import dimbound
from dimbound.vectors.training.config import TrainingConfig
from dimbound.vectors.training.model_specs import MODEL_SPECS
from tests.support import TOY_CORPUS, run_cli, write_corpus

TOPICS = ["apple", "bridge", "cloud", "dance", "engine", "forest", "garden", "harbour"]
FUNCTION_WORDS = ["which", "there", "would", "about"]


def generate_topic_corpus(sentence_count=1600):
    """Return runs of 100 sentences on one topic. A content word is its topic plus two letters."""
    rng = random.Random(0)
    corpus = []
    for index in range(sentence_count):
        topic = TOPICS[index // 100 % len(TOPICS)]
        content_words = [topic + first + second for first in "klmnop" for second in "uvwxyz"]
        sentence = [*rng.sample(content_words, 5), *rng.sample(FUNCTION_WORDS, 2)]
        rng.shuffle(sentence)
        corpus.append(sentence)
    return corpus


def build_model_options(model):
    """Return the options that select `model`, with a small subword matrix if it has one."""
    return {"model": str(model)} | ({"buckets": 5000} if MODEL_SPECS[model].has_subwords else {})


CORPUS = generate_topic_corpus()


@pytest.mark.parametrize(
    "options", [*map(build_model_options, MODEL_SPECS), {"hs": True}, {"unordered": True}], ids=str
)
def test_train_recovers_planted_topics(options):
    vectors = dimbound.train(CORPUS, 48, seed=1, **options).wv
    suffixes = ["ku", "qq"] if "buckets" in options else ["ku"]  # "qq" is out of vocabulary
    for topic in TOPICS:
        for suffix in suffixes:
            assert all(neighbour.startswith(topic) for neighbour, _ in vectors.most_similar(topic + suffix))


@pytest.fixture(scope="module")
def seeded_vectors():
    return dimbound.train(CORPUS[:300], 48, seed=1, window=2, hs=True).wv.vectors


def test_train_depends_on_seed(seeded_vectors):
    other_vectors = dimbound.train(CORPUS[:300], 48, seed=2, window=2, hs=True).wv.vectors
    assert not np.array_equal(other_vectors, seeded_vectors)


def test_format_python_call_reproduces_seeded_vectors(seeded_vectors):
    call = TrainingConfig.from_preset(window=2, hs=True).format_python_call(48)
    model = eval(call.removesuffix(")") + ", seed=1)", {"dimbound": dimbound, "corpus": CORPUS[:300]})
    assert np.array_equal(model.wv.vectors, seeded_vectors)


@pytest.mark.parametrize("model", ["cbow", "counts", "fasttext"])
@pytest.mark.parametrize(
    "corpus",
    [
        TOY_CORPUS,
        [["a", "b"]],
        [["a", "b"], ["c", "c"], ["d"]],
        [["w0", "w1"], *([f"w{index}"] for index in range(300))],
    ],
)
def test_train_returns_valid_vectors_for_tiny_corpus(corpus, model):
    matrix = dimbound.train(corpus, 120, min_count=1, **build_model_options(model)).wv.vectors
    assert matrix.shape[1] == 120
    assert np.isfinite(matrix).all()
    assert matrix.any(axis=1).all()


def test_train_applies_overrides_to_gensim_model():
    overrides = {"negative": 9, "sample": 0.01, "epochs": 7, "alpha": 0.01, "window": 3, "min_count": 2}
    model = dimbound.train(CORPUS[:100], 48, model="skipgram", **overrides)
    assert model.sg == 1
    assert {name: getattr(model, name) for name in overrides} == overrides


@pytest.fixture(scope="module")
def cli_output(tmp_path_factory):
    directory = tmp_path_factory.mktemp("train")
    corpus_path = write_corpus(directory / "a.txt", CORPUS)
    return run_cli("train", corpus_path, "--dim", 48, "-o", directory / "a.kv").stdout


@pytest.mark.slow
def test_train_command_shows_neighbours_of_content_words(cli_output):
    entries = re.split(r"\n  (?=\w)", cli_output.split("\n\n")[1])
    assert len(entries) == 5
    for entry in entries:
        (topic,) = {word[:-2] for word in re.findall(r"\w+", entry)}
        assert topic in TOPICS


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["from the count model", "3 epochs", "window 5"])
def test_train_command_shows_resolved_settings(cli_output, setting):
    assert setting in " ".join(cli_output.split())
