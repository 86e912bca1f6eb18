"""The scores and output files of `sweep`."""

import csv
import shutil

import pytest
from scipy.spatial.distance import pdist

import dimbound
from dimbound.bounds.computation import ExecutionConfig
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.evaluation.evaluator import EvaluationConfig
from dimbound.sweeps.plan import SweepPlan
from dimbound.sweeps.runner import run_sweep
from dimbound.text.corpus import open_corpus
from dimbound.vectors.training.config import TrainingConfig
from tests.support import generate_zipf_corpus, write_corpus

PAPER_OPTIONS = {"preset": "paper", "min_count": 2, "epochs": 1}


def evaluate_similarity(model, ratings_path):
    return dimbound.evaluate(model, similarity=ratings_path).score.item()


@pytest.mark.slow
class TestParallelSweep:
    @pytest.fixture(scope="class")
    @classmethod
    def output_directory(cls, tmp_path_factory):
        return tmp_path_factory.mktemp("sweep") / "output"

    @pytest.fixture(scope="class")
    @classmethod
    def table(cls, corpus, ratings_path, output_directory):
        options = {"similarity": ratings_path, "jobs": 2, **PAPER_OPTIONS}
        return dimbound.sweep(corpus, "2-3, 8", [4, 5], output_directory, **options)

    @pytest.fixture(scope="class")
    @classmethod
    def last_model(cls, corpus):
        return dimbound.train(corpus, 8, seed=5, **PAPER_OPTIONS)

    def test_sweep_returns_row_for_each_dimension_and_seed(self, table):
        expected_trials = [(dimension, seed) for dimension in (2, 3, 8) for seed in (4, 5)]
        assert list(zip(table.dimension, table.seed, strict=True)) == expected_trials

    def test_sweep_matches_train_and_evaluate(self, table, last_model, ratings_path):
        assert table.score.iloc[-1] == evaluate_similarity(last_model, ratings_path)

    def test_sweep_measures_spread_of_clique_cosines(self, table, last_model, corpus):
        clique = dimbound.bound(corpus, min_count=2).words
        cosines = 1 - pdist(last_model.wv[clique], "cosine")
        spread = table.attrs["spread"][-1]
        assert (spread["clique_mean"], spread["clique_spread"]) == pytest.approx(
            (cosines.mean(), cosines.std())
        )

    def test_sweep_writes_scores_with_escaped_formula(self, table, output_directory, ratings_path):
        with (output_directory / "sweep.csv").open(encoding="utf-8") as file:
            rows = [(row["dataset"], float(row["score"])) for row in csv.DictReader(file)]
        assert rows == [(f"'{ratings_path.stem}", score) for score in table.score]

    @pytest.mark.usefixtures("table")
    def test_sweep_writes_two_figures(self, output_directory):
        assert [path.read_bytes()[1:4] for path in output_directory.glob("*.png")] == [b"PNG"] * 2


@pytest.mark.slow
@pytest.mark.usefixtures("empty_cache")
def test_sweep_truncates_one_model_for_small_dimensions(corpus, ratings_path, trained_models):
    table = dimbound.sweep(corpus, [3, 8], seeds=4, similarity=ratings_path, epochs=1, jobs=1)
    assert len(trained_models) == 1
    assert table.score[0] == evaluate_similarity(dimbound.train(corpus, 3, seed=4, epochs=1), ratings_path)


@pytest.mark.slow
def test_sweep_truncates_one_count_model_for_all_trials(corpus, trained_models):
    vectors_by_dimension = {}

    def record_vectors(vectors):
        vectors_by_dimension[vectors.vector_size] = vectors.vectors
        return vectors.vector_size

    table = dimbound.sweep(corpus, [2, 5, 9], [1, 2], model="counts", scoring=record_vectors)
    assert list(table.score) == [2, 2, 5, 5, 9, 9]
    assert trained_models == [(100, 1)]
    expected_matrix = dimbound.train(corpus, 9, model="counts").wv.vectors
    assert vectors_by_dimension[9] == pytest.approx(expected_matrix, abs=1e-5)


@pytest.mark.slow
def test_sweep_applies_unordered_option(corpus, ratings_path):
    scores = {}
    for unordered in (False, True):
        options = {"model": "counts", "min_count": 2, "jobs": 1, "unordered": unordered}
        scores[unordered] = dimbound.sweep(corpus, 8, similarity=ratings_path, **options).score.item()
        assert scores[unordered] == evaluate_similarity(
            dimbound.train(corpus, 8, seed=1, **options), ratings_path
        )
    assert scores[False] != scores[True]


@pytest.mark.slow
class TestUncoveredDatasets:
    @pytest.fixture(scope="class")
    @classmethod
    def topic_corpus(cls):
        """Records from 20 topics with disjoint vocabularies, which no standard dataset covers."""
        records = generate_zipf_corpus(seed=0, token_count=30_000, vocabulary_size=12)
        return [[f"{word}-{index % 20}" for word in record] for index, record in enumerate(records)]

    def test_sweep_falls_back_to_completion(self, topic_corpus, tmp_path, caplog):
        table = dimbound.sweep(topic_corpus, [1, 20], output=tmp_path, model="counts", jobs=1)
        small, large = table.dropna(subset="score").itertuples()
        assert small.task == large.task == "completion"
        assert large.low > max(small.high, large.chance)
        assert "held-out" in caplog.text
        assert (tmp_path / "figure2.png").exists()

    def test_sweep_deletes_stale_figure_if_nothing_is_scored(self, topic_corpus, tmp_path, caplog):
        (tmp_path / "figure2.png").touch()
        dimbound.sweep(topic_corpus[:40], 2, output=tmp_path, model="counts", min_count=1, jobs=1)
        assert not (tmp_path / "figure2.png").exists()
        assert "no figure" in caplog.text


@pytest.mark.parametrize("file_name", ["sweep.csv", "spread.csv"])
@pytest.mark.parametrize("parameter", ["corpus", "similarity"])
def test_sweep_does_not_overwrite_input(corpus, ratings_path, tmp_path, file_name, parameter):
    input_path = shutil.copy(ratings_path, tmp_path / file_name)
    inputs = {"corpus": corpus, "similarity": ratings_path} | {parameter: input_path}
    with pytest.raises(dimbound.UsageError, match="input file"):
        dimbound.sweep(**inputs, dims=2, output=tmp_path)
    assert input_path.read_bytes() == ratings_path.read_bytes()


class TestCaption:
    @pytest.fixture
    def plan(self, ratings_path):
        return SweepPlan(
            trials=[(2, 1)],
            training_config=TrainingConfig.from_preset("paper", epochs=1),
            dataset_selection=DatasetSelection.from_options({"similarity": ratings_path}),
            evaluation_config=EvaluationConfig(),
            execution_config=ExecutionConfig(None, 1),
            worker_count=1,
        )

    def test_caption_names_tokenizer_of_text_file(self, plan, corpus, tmp_path):
        corpus_path = write_corpus(tmp_path / "corpus.txt", corpus)
        assert "tokenizer words" in run_sweep(plan, open_corpus(corpus_path)).caption

    def test_caption_omits_tokenizer_of_token_lists(self, plan, corpus):
        caption = run_sweep(plan, open_corpus(corpus)).caption
        assert "tokenizer" not in caption
        assert plan.training_config.corpus_config.describe(True) in caption
