"""The paper's experiments on Brown, run on small substitutes and compared with the public functions."""

import numpy as np
import pandas
import pytest

import dimbound
from dimbound.paper import brown_experiments, experiments
from dimbound.runtime.gensim_dependency import get_gensim_data_directory
from tests.support import build_sunflower_corpus, generate_zipf_corpus, write_corpus

pytestmark = pytest.mark.slow


@pytest.fixture
def english_corpus(tmp_path, monkeypatch):
    """A substitute for Brown, with words of Google and WS353 and a clique of seven."""
    data_directory = get_gensim_data_directory()
    words = (data_directory / "questions-words.txt").read_text().lower().split()[2:50]
    words += (data_directory / "wordsim353.tsv").read_text().lower().split()[15:90]
    sentences = [
        [words[int(token.removeprefix("w"))] for token in sentence]
        for sentence in generate_zipf_corpus(0, 3000, len(words))
    ]
    path = write_corpus(tmp_path / "corpus.txt", sentences + build_sunflower_corpus(list("abcdefg")) * 3)
    monkeypatch.setattr(brown_experiments, "BROWN_CORPUS", path)
    return path


def assert_is_png(path):
    assert path.read_bytes()[1:4] == b"PNG"


def test_reproduce_cliques_matches_bound(english_corpus):
    table = dimbound.reproduce(only="cliques", jobs=1)["cliques"]

    for row in table.itertuples():
        expected = dimbound.bound(english_corpus, row.min_count)
        assert (row.clique_size, row.bound, row.proven) == (expected.clique_size, expected.bound, True)
    assert table.clique_size.nunique() > 1


def test_reproduce_figure_2_matches_train_and_evaluate(english_corpus, tmp_path):
    output_directory = tmp_path / "output"
    tables = dimbound.reproduce(output_directory, only=["figure2"], quick=True, jobs=1)
    table = tables["figure2"].set_index("dimension")

    model = dimbound.train(english_corpus, 19, preset="paper", min_count=3, seed=1)
    expected_scores = dimbound.evaluate(model).set_index("dataset").score
    assert list(table.index) == [4, 10, 19, 100]
    assert table.mean_score[19] == pytest.approx(expected_scores.mean())
    assert table.google[19] == pytest.approx(expected_scores["Google"])
    assert list(table.share_of_best) == pytest.approx(list(table.mean_score / table.mean_score.max()))
    saved_table = pandas.read_csv(output_directory / "figure2.csv")
    assert list(saved_table.mean_score) == pytest.approx(list(table.mean_score))
    assert_is_png(output_directory / "figure2.png")


def test_reproduce_future_work_matches_train_and_evaluate(tmp_path, monkeypatch):
    sentences = [
        [f"{word}-{index % 3}" for word in sentence]
        for index, sentence in enumerate(generate_zipf_corpus(0, 900, 30))
    ]
    corpus = write_corpus(tmp_path / "corpus.txt", sentences)
    genres = pandas.DataFrame({"text": sentences, "label": np.arange(len(sentences)) % 3})
    documents_path = tmp_path / "reviews.json"
    genres.assign(label=np.arange(len(sentences)) // 50).to_json(documents_path, orient="records")
    monkeypatch.setattr(brown_experiments, "BROWN_CORPUS", corpus)
    monkeypatch.setattr(brown_experiments, "FASTTEXT_BUCKETS", 99)
    monkeypatch.setattr(brown_experiments, "load_brown_genres", lambda: genres)

    table = dimbound.reproduce(tmp_path, only="future", documents=documents_path, quick=True, jobs=1)[
        "future"
    ]

    cbow_models = [
        dimbound.train(corpus, dimension, preset="paper", model="cbow", min_count=3, seed=1)
        for dimension in (19, 100)
    ]
    score_at_bound, score_at_100 = dimbound.evaluate(cbow_models, documents=documents_path).score
    row = table.set_index(["model", "task"]).loc["cbow", "reviews"]
    assert list(table.model) == [model for model in experiments.FUTURE_WORK_MODELS for _ in range(2)]
    assert row.at_bound == score_at_bound
    assert row.share_of_best == score_at_bound / max(score_at_bound, score_at_100)
    assert_is_png(tmp_path / "future.png")
