"""Rejecting a text that the vectors do not cover, such as one in another language."""

import numpy as np
import pandas
import pytest

import dimbound
from benchmarks.baskets import generate_baskets
from tests.support import build_keyed_vectors, expect_error, read_sample_sentences

SENTENCES = read_sample_sentences()
# In descending order of frequency.
WORDS = list(pandas.Series([word for sentence in SENTENCES for word in sentence]).value_counts().index)
DOCUMENTS = pandas.DataFrame({"text": [[*words, ",", "."] for words in SENTENCES], "label": [0, 1] * 150})


def create_random_model(words):
    return build_keyed_vectors(words, np.random.default_rng(0).normal(size=(len(words), 8)))


@pytest.mark.parametrize("option", ["documents", "completion"])
@pytest.mark.parametrize("shared_words", [[",", "."], [",", *WORDS[:20]]], ids=["punctuation", "stop words"])
@pytest.mark.parametrize("function", [dimbound.evaluate, dimbound.shrink])
def test_check_token_coverage_rejects_vectors_of_other_language(function, shared_words, option):
    greek_model = create_random_model([*shared_words, *(f"λέξη{index}" for index in range(100))])
    with expect_error(dimbound.DatasetError, "tokenizer", match=r"\d+%.*λέξη"):
        function(greek_model, **{option: DOCUMENTS})


@pytest.mark.parametrize(("function", "arguments"), [(dimbound.recommend, ()), (dimbound.sweep, ([4],))])
def test_check_token_coverage_runs_before_training(function, arguments, caplog):
    caplog.set_level("DEBUG", "dimbound")
    corpus = [[*basket, ","] for basket in generate_baskets(8, 6_000, 250)]
    with expect_error(dimbound.DatasetError, "tokenizer", match=" 0%"):
        function(corpus, *arguments, documents=DOCUMENTS)
    assert "Train" not in caplog.text


def test_check_token_coverage_names_the_failing_model():
    models = {"english": create_random_model(WORDS), "greek": create_random_model([",", "λέξη"])}
    with expect_error(dimbound.DatasetError, "tokenizer", match="^greek "):
        dimbound.evaluate(models, documents=DOCUMENTS)


@pytest.mark.parametrize("words", [WORDS[:500], WORDS[300:]], ids=["small", "no stop words"])
def test_check_token_coverage_accepts_partial_vocabulary_of_same_language(words):
    assert dimbound.evaluate(create_random_model(words), documents=DOCUMENTS).score.notna().all()


def test_check_token_coverage_ignores_identifiers():
    texts = [[word, f"T-{index}", str(10_000 + index)] for index, word in enumerate(WORDS[:300])]
    table = dimbound.evaluate(create_random_model(WORDS), documents=DOCUMENTS.assign(text=texts))
    assert table.covered[0] == 300
