"""`recommend` and `train(dim="auto")`, end to end."""

import html
import json
import re
import shlex
from collections import Counter
from contextlib import chdir
from unittest import mock

import numpy as np
import pandas
import pytest
from gensim.models import KeyedVectors, Word2Vec
from typer.testing import CliRunner

import dimbound
from benchmarks.baskets import generate_baskets
from dimbound.commands.app import app
from dimbound.text.tokenizers import create_tokenizer
from dimbound.vectors.formats.reader import read_vectors
from tests.support import TOY_CORPUS, expect_error, read_sample_sentences, run_cli, write_corpus

SENTENCES = read_sample_sentences()
FAST_OPTIONS = {"epochs": 1, "max_dim": 64, "pip_words": 200, "seed": 1}
GENSIM_OPTIONS = {"preset": "gensim", "window": 2, **FAST_OPTIONS}


@pytest.fixture(scope="module")
def baskets():
    """A corpus with 8 latent dimensions, whose items occur in no standard dataset."""
    return generate_baskets(dimension=8, basket_count=20_000, item_count=300)


@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        ({"benchmarks": len}, ["benchmarks", "scoring"]),
        ({"use": "speed"}, ["use"]),
        ({"use": "own"}, ["use"]),
        ({"use": "analogy", "benchmarks": False}, ["benchmarks"]),
        ({"output": "same", "report": "same"}, ["output", "report"]),
        ({"report": "report.png"}, ["report"]),
        ({"report": "report.pdf"}, ["report"]),
        ({"report": "report.html.gz"}, ["report"]),
    ],
)
def test_recommend_rejects_invalid_options_before_any_work(options, parameters, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with expect_error(dimbound.UsageError, *parameters):
        dimbound.recommend(TOY_CORPUS, **options)
    assert not list(tmp_path.iterdir())


def test_recommend_rejects_small_corpus():
    with pytest.raises(dimbound.CorpusError, match=r"too small.* 12 tokens"):
        dimbound.recommend(TOY_CORPUS, min_count=1)


@pytest.mark.slow
class TestIntegerBaskets:
    @pytest.fixture(scope="class")
    @classmethod
    def result(cls, baskets):
        item_ids = [[int(item.removeprefix("i")) for item in basket] for basket in baskets]
        return dimbound.recommend(item_ids, **FAST_OPTIONS)

    def test_recommend_recovers_latent_dimension(self, result):
        assert 8 <= result.recommended <= 20

    def test_recommend_decides_by_completion(self, result):
        assert (result.deciding, result.criterion) == ("documents", "completion")
        assert "completion" in result.uses["documents"]["note"]
        assert [name for name, summary in result.uses.items() if summary["judged"]] == ["documents"]

    def test_to_dict_is_strict_json(self, result):
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["uses"] == result.uses


@pytest.mark.slow
class TestCompactOutput:
    @pytest.fixture(scope="class")
    @classmethod
    def directory(cls, tmp_path_factory):
        """A directory with a corpus, and its lines labelled by whether they contain a frequent word."""
        directory = tmp_path_factory.mktemp("compact")
        write_corpus(directory / "corpus.txt", SENTENCES)
        rows = [("government" in sentence, " ".join(sentence)) for sentence in SENTENCES]
        pandas.DataFrame(rows, columns=["label", "text"]).to_csv(directory / "labels.csv", index=False)
        return directory

    @pytest.fixture(scope="class")
    @classmethod
    def result(cls, directory):
        paths = {"output": directory / "a.safetensors", "documents": directory / "labels.csv"}
        return dimbound.recommend(directory / "corpus.txt", precision="int4", **paths, **FAST_OPTIONS)

    @pytest.fixture(scope="class")
    @classmethod
    def screens(cls, directory):
        """The command's output without and with --verbose."""
        arguments = [
            "recommend",
            str(directory / "corpus.txt"),
            "--max-dim=32",
            "--model=counts",
            "--pip-words=100",
        ]
        return [CliRunner().invoke(app, [*arguments, *flags]).stdout for flags in ([], ["--verbose"])]

    def test_recommend_reports_score_of_file(self, result, directory):
        expected = dimbound.evaluate(directory / "a.safetensors", documents=directory / "labels.csv").score[0]
        assert result.scores[0]["score"] == pytest.approx(expected)

    def test_recommend_returns_vectors_of_file(self, result, directory):
        assert np.array_equal(result.vectors.vectors, read_vectors(directory / "a.safetensors").matrix)

    def test_recommend_reports_token_coverage(self, result):
        counts = Counter(create_tokenizer("words")(" ".join(map(" ".join, SENTENCES))))
        assert result.coverage == sum(count for count in counts.values() if count >= 5) / counts.total()

    def test_recommend_suggests_fasttext_at_low_coverage(self, result):
        assert any("model='fasttext'" in note for note in result.notes)

    @pytest.mark.parametrize("label", ["PIP loss", "Spectral bound", "analogies"])
    def test_recommend_command_shows_row_only_if_verbose(self, screens, label):
        assert [label in screen for screen in screens] == [False, True]

    def test_recommend_command_shows_window_of_bound(self, screens):
        assert "a lower bound at window 10" in screens[0]


@pytest.mark.slow
class TestGensimPreset:
    @pytest.fixture(scope="class")
    @classmethod
    def result(cls, baskets):
        return dimbound.recommend(iter(baskets), **GENSIM_OPTIONS)

    def test_recommend_reports_uncovered_benchmarks(self, result):
        assert result.criterion == "completion"
        assert result.uses["similarity"]["note"] == "inconclusive: 0 items covered"

    def test_recommend_is_unaffected_by_uncovered_benchmarks(self, result, baskets):
        assert dimbound.recommend(baskets, benchmarks=False, **GENSIM_OPTIONS).methods == result.methods

    def test_recommend_warns_about_small_corpus(self, result):
        assert any("too small" in note for note in result.notes)

    def test_recommend_computes_bound_at_training_window(self, result, baskets):
        assert result.bound == dimbound.bound(baskets, window=2).bound

    def test_recommend_returns_range_above_bound(self, result):
        low, high = result.range
        assert result.bound <= low <= result.recommended <= high

    def test_recommend_returns_equivalent_gensim_call(self, result, baskets):
        model = eval(result.call, {"Word2Vec": Word2Vec, "sentences": baskets})
        assert (model.vector_size, model.window, model.sg, model.epochs) == (result.recommended, 2, 0, 1)


@pytest.mark.slow
class TestUserSimilarityDataset:
    @pytest.fixture(scope="class")
    @classmethod
    def directory(cls, tmp_path_factory):
        """A directory with a corpus, and word pairs that are rated by a model of that corpus."""
        directory = tmp_path_factory.mktemp("similarity")
        corpus_path = write_corpus(directory / "my corpus.txt", SENTENCES)
        vectors = dimbound.recommend(corpus_path, **FAST_OPTIONS).vectors
        pairs = zip(vectors.index_to_key[100:400], vectors.index_to_key[500:], strict=False)
        rows = [f"{a},{b},{vectors.similarity(a, b)}\n" for a, b in pairs if (a + b).isalpha()]
        (directory / "ratings.csv").write_text("".join(rows))
        return directory

    @pytest.fixture(scope="class")
    @classmethod
    def result(cls, directory):
        options = {"similarity": "ratings.csv", "use": "similarity", "quality": 0.99, **FAST_OPTIONS}
        with chdir(directory):
            return dimbound.recommend("my corpus.txt", report="report.html", **options)

    @pytest.fixture(scope="class")
    @classmethod
    def cli_output(cls, directory, result):
        """The output of the command that the report prints."""
        page = (directory / "report.html").read_text("utf-8")
        _, *arguments = shlex.split(html.unescape(re.search('"command">(.*)</pre>', page)[1]))
        with chdir(directory):
            return run_cli(*arguments).stdout

    def test_recommend_decides_by_user_dataset(self, result):
        curve = result.methods["curve"]
        assert (result.criterion, curve["datasets"]) == ("benchmarks", ["ratings"])
        assert curve["cuts"][0]["score"] < 0.8 < curve["cuts"][-1]["score"]
        assert result.scores[0]["score"] > 0.98

    def test_report_command_repeats_recommendation(self, result, cli_output):
        assert cli_output.startswith(f"Use {result.recommended} dimensions")
        assert result.call in cli_output

    def test_recommend_command_states_target(self, cli_output):
        assert "99% of the best score above chance for similarity" in " ".join(cli_output.split())

    def test_recommend_command_lists_other_use_cases(self, cli_output):
        assert re.search(r"documents +\d+ .* a default, without labels", cli_output)


@pytest.mark.slow
class TestLabelsAndCustomScoring:
    @pytest.fixture(scope="class")
    @classmethod
    def dataset_options(cls, baskets):
        def score_basket_pairs(vectors):
            pairs = [basket[:2] for basket in baskets[:300] if len(basket) > 1]
            return float(np.mean([vectors.similarity(*pair) for pair in pairs]))

        sample = baskets[:3_000]
        labels = [int("i3" in basket) + int("i1" in basket or "i2" in basket) for basket in sample]
        documents = pandas.DataFrame({"text": map(" ".join, sample), "label": labels})
        return {"documents": documents, "scoring": score_basket_pairs}

    @pytest.fixture(scope="class")
    @classmethod
    def result(cls, baskets, dataset_options, tmp_path_factory):
        output_path = tmp_path_factory.mktemp("labels") / "vectors.kv"
        return dimbound.recommend(baskets, output=output_path, **dataset_options, **FAST_OPTIONS)

    @pytest.fixture(scope="class")
    @classmethod
    def saved_vectors(cls, result):
        return KeyedVectors.load(result.files[0]["path"])

    def test_recommend_satisfies_both_use_cases(self, result):
        documents, custom = result.uses["documents"], result.uses["own"]
        assert documents["basis"] == "classification"
        assert result.recommended == max(documents["dimension"], custom["dimension"])

    def test_recommend_saves_vectors_in_recommended_dimension(self, result, saved_vectors):
        assert saved_vectors.vectors.shape == (300, result.recommended)

    def test_recommend_reports_scores_of_saved_vectors(self, result, saved_vectors, dataset_options):
        reported_scores = [result.uses[name]["advised"]["score"] for name in ("documents", "own")]
        assert list(dimbound.evaluate(saved_vectors, **dataset_options).score) == pytest.approx(
            reported_scores
        )


@pytest.mark.slow
class TestAutoPreset:
    @pytest.fixture(scope="class")
    @classmethod
    def result(cls, baskets):
        return dimbound.recommend(baskets, epochs=1, seed=1)

    def test_train_auto_returns_recommended_vectors_from_one_training(self, result, baskets):
        with mock.patch.object(Word2Vec, "train", autospec=True, side_effect=Word2Vec.train) as train:
            model = dimbound.train(baskets, "auto", epochs=1, seed=1)
        assert train.call_count == 1
        assert model.vector_size == result.recommended
        assert np.array_equal(model.wv.vectors, result.vectors.vectors)

    def test_recommend_returns_equivalent_train_call(self, result, baskets):
        model = eval(result.call, {"dimbound": dimbound, "corpus": baskets})
        assert model.vector_size == result.recommended


@pytest.mark.slow
def test_recommend_falls_back_with_too_few_held_out_records():
    result = dimbound.recommend(SENTENCES[:110], **FAST_OPTIONS)
    documents = result.uses["documents"]
    assert (result.recommended, documents["curve"], documents["judged"]) == (44, [], False)
    assert "too few records" in documents["note"]
    assert "Use 44 dimensions" in result._repr_html_()
