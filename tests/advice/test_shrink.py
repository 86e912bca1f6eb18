"""`shrink`, on vectors whose meaning lies in a subspace of known dimension."""

import itertools
import tracemalloc

import numpy as np
import pytest
from gensim.models import KeyedVectors
from sklearn.decomposition import PCA

import dimbound
from dimbound import arrays
from dimbound.advice import shrink
from dimbound.messages import Parameter
from dimbound.vectors import neighbours
from tests.support import build_keyed_vectors, expect_error, run_cli, run_cli_json

RANK = 12
FULL_DIMENSION = 40
RANDOM_MATRIX = np.random.default_rng(0).normal(size=(50, 4))


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    """A directory with noisy vectors of rank `RANK` after a zero vector, and ratings without that noise."""
    directory = tmp_path_factory.mktemp("inputs")
    generator = np.random.default_rng(0)
    words = [f"w{index}" for index in range(500)]
    latent_matrix = generator.normal(size=(len(words), RANK))
    basis, _ = np.linalg.qr(generator.normal(size=(FULL_DIMENSION, RANK)))
    matrix = latent_matrix @ basis.T + generator.normal(0, 0.05, (len(words), FULL_DIMENSION))
    vectors = build_keyed_vectors(["<pad>", *words], [np.zeros(FULL_DIMENSION), *matrix])
    vectors.save_word2vec_format(directory / "vectors.txt")
    latent_vectors = build_keyed_vectors(words, latent_matrix)
    rows = [f"{a},{b},{latent_vectors.similarity(a, b)}\n" for a, b in itertools.pairwise(words)]
    (directory / "ratings.csv").write_text("".join(rows))
    return directory


@pytest.fixture(scope="module")
def vectors_path(input_directory):
    return input_directory / "vectors.txt"


@pytest.fixture(scope="module")
def ratings_path(input_directory):
    return input_directory / "ratings.csv"


@pytest.fixture
def vectors(vectors_path):
    return KeyedVectors.load_word2vec_format(vectors_path)


def build_numbered_vectors(matrix):
    return build_keyed_vectors(map(str, range(len(matrix))), matrix)


class TestFixedDimension:
    @pytest.fixture(scope="class")
    @classmethod
    def output_path(cls, tmp_path_factory):
        return tmp_path_factory.mktemp("output") / "small.bin"

    @pytest.fixture(scope="class")
    @classmethod
    def result(cls, vectors_path, ratings_path, output_path):
        return dimbound.shrink(vectors_path, output_path, dim=5, similarity=ratings_path)

    def test_shrink_matches_scikit_learn_pca(self, result, vectors):
        expected = PCA(5).fit_transform(vectors.vectors)
        assert abs(result.vectors.vectors[1:]) == pytest.approx(abs(expected[1:]), abs=1e-2)

    def test_shrink_preserves_zero_vector(self, result):
        assert not result.vectors["<pad>"].any()

    def test_shrink_saves_returned_vectors_in_original_order(self, result, vectors, output_path):
        saved = KeyedVectors.load_word2vec_format(output_path, binary=True)
        assert saved.index_to_key == result.vectors.index_to_key == vectors.index_to_key
        assert np.array_equal(saved.vectors, result.vectors.vectors)

    def test_shrink_reports_scores_of_both_files(self, result, vectors_path, output_path, ratings_path):
        for scores, path in ((result.scores_before, vectors_path), (result.scores, output_path)):
            assert scores[0]["score"] == pytest.approx(
                dimbound.evaluate(path, similarity=ratings_path).score[0]
            )

    def test_shrink_reports_sizes_of_both_files(self, result, vectors_path, output_path):
        assert result.file["bytes_before"] == vectors_path.stat().st_size
        assert result.file["bytes"] == output_path.stat().st_size

    def test_plot_raises_without_curves(self, result):
        with expect_error(dimbound.UsageError, "dim"):
            result.plot()


def test_shrink_recovers_rank(vectors, ratings_path):
    result = dimbound.shrink(vectors, similarity=ratings_path)
    assert RANK <= result.dimension <= 1.5 * RANK
    assert result.neighbours_kept > 0.9


def test_shrink_goes_below_rank_at_low_quality(vectors, ratings_path):
    assert dimbound.shrink(vectors, similarity=ratings_path, quality=0.6).dimension < RANK


@pytest.mark.parametrize("suffix", [".safetensors", ".npy", ".parquet", ".model2vec"])
def test_shrink_reports_score_of_quantized_file(vectors, ratings_path, tmp_path, suffix):
    result = dimbound.shrink(vectors, tmp_path / f"small{suffix}", similarity=ratings_path)
    assert result.precision == ("int4" if suffix == ".safetensors" else "int8")
    expected = dimbound.evaluate(tmp_path / f"small{suffix}", similarity=ratings_path).score[0]
    assert (
        result.scores[0]["score"] == result.uses["similarity"]["advised"]["score"] == pytest.approx(expected)
    )


@pytest.mark.parametrize(
    ("file_name", "max_size"), [("a.safetensors", 8_000), ("a.model2vec", 13_000), ("a.txt.gz", 20_000)]
)
def test_shrink_fills_max_size(vectors, ratings_path, tmp_path, file_name, max_size):
    dimbound.shrink(vectors, tmp_path / file_name, similarity=ratings_path, max_size=max_size)
    assert (
        0.75 * max_size
        < sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())
        <= max_size
    )


def test_shrink_warns_about_lost_neighbours(vectors):
    assert Parameter("use", "retrieval") in dimbound.shrink(vectors, dim=4).notes[-1].parameters


def test_shrink_does_not_modify_input(vectors, ratings_path):
    original_matrix = vectors.vectors.copy()
    dimbound.shrink(vectors, similarity=ratings_path)
    assert np.array_equal(vectors.vectors, original_matrix)


def test_shrink_warns_that_documents_are_not_scored(vectors, ratings_path):
    assert Parameter("documents") in dimbound.shrink(vectors, similarity=ratings_path).notes[0].parameters


def test_shrink_follows_custom_scoring(vectors):
    result = dimbound.shrink(
        vectors, scoring=lambda truncated: -((truncated.vector_size - 24) ** 2), use="own"
    )
    assert 16 < result.dimension < 32


@pytest.mark.parametrize("scale", [1e-12, 1e14])
def test_shrink_is_scale_invariant(scale):
    result = dimbound.shrink(build_numbered_vectors(RANDOM_MATRIX * scale), dim=2, benchmarks=False)
    np.testing.assert_allclose(result.vectors.vectors / scale, PCA(2).fit_transform(RANDOM_MATRIX), atol=1e-4)


def test_shrink_allocates_only_one_full_size_matrix(monkeypatch):
    monkeypatch.setattr(shrink, "RESTRICT_VOCAB", 300)
    monkeypatch.setattr(arrays, "BLOCK_ELEMENT_COUNT", 50_000)
    monkeypatch.setattr(neighbours, "MAX_BLOCK_ROW_COUNT", 200)
    vectors = build_numbered_vectors(np.random.default_rng(0).standard_normal((10_000, 300), np.float32))
    dimbound.shrink(vectors, dim=2, benchmarks=False)  # exclude lazy imports from the measurement
    tracemalloc.start()
    dimbound.shrink(vectors, dim=299, benchmarks=False)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 1.5 * vectors.vectors.nbytes


@pytest.mark.parametrize(
    ("options", "error_type", "parameters", "pattern"),
    [
        ({"dim": 41}, dimbound.UsageError, ["dim"], "40.*41"),
        ({"dim": 5, "quality": 0.9}, dimbound.UsageError, ["dim", "quality"], None),
        ({"dim": 5, "use": "similarity"}, dimbound.UsageError, ["dim", "use"], None),
        ({"dim": 5, "output": "vectors.txt"}, dimbound.UsageError, [], "input file"),
        ({"dim": 5, "output": "small.model"}, dimbound.UsageError, [], r"small\.model.*\.kv"),
        ({"use": "similarity"}, dimbound.DimboundError, ["use", "dim"], None),
    ],
)
def test_shrink_writes_nothing_on_error(
    input_directory, monkeypatch, options, error_type, parameters, pattern
):
    monkeypatch.chdir(input_directory)
    with expect_error(error_type, *parameters, match=pattern):
        dimbound.shrink("vectors.txt", **{"output": "small.kv"} | options)
    assert {path.name for path in input_directory.iterdir()} == {"vectors.txt", "ratings.csv"}


def test_shrink_does_not_overwrite_word_list(tmp_path):
    np.save(tmp_path / "vectors.npy", np.eye(3))
    word_list_path = tmp_path / "vectors.txt"
    word_list_path.write_text("a\nb\nc\n")
    with pytest.raises(dimbound.UsageError, match="input file"):
        dimbound.shrink(tmp_path / "vectors.npy", word_list_path, dim=2)
    assert word_list_path.read_text() == "a\nb\nc\n"


@pytest.mark.parametrize(
    ("matrix", "pattern"),
    [
        pytest.param(np.full((50, 4), 0.1), "are equal", id="constant"),
        pytest.param(np.vstack([np.zeros(4), np.full((49, 4), 0.1)]), "are equal", id="constant-and-zero"),
        pytest.param(1 + RANDOM_MATRIX * 1e-8, "are equal", id="rounding-error"),
        pytest.param(RANDOM_MATRIX * 1e-30, "are equal", id="underflow"),
        pytest.param(RANDOM_MATRIX * 1e20, "learning rate", id="overflow"),
        pytest.param(np.vstack([RANDOM_MATRIX[1:], RANDOM_MATRIX[0] * 1e9]), "'49' has norm", id="outlier"),
    ],
)
def test_shrink_rejects_degenerate_vectors(tmp_path, matrix, pattern):
    with pytest.raises(dimbound.VectorsError, match=pattern):
        dimbound.shrink(build_numbered_vectors(matrix), tmp_path / "small.txt", dim=2, benchmarks=False)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_shrink_command_compares_before_and_after(vectors_path, ratings_path, tmp_path):
    output = run_cli("shrink", vectors_path, "-o", tmp_path / "small.kv", "--similarity", ratings_path).stdout
    dimension = KeyedVectors.load(str(tmp_path / "small.kv")).vector_size
    assert output.startswith(f"Truncated 501 vectors from {FULL_DIMENSION} to {dimension} dimensions")
    assert "Before  After" in output
    assert f"{vectors_path.stat().st_size / 1e6:.2g} MB before" in output
    assert "--completion" in output


@pytest.mark.slow
def test_shrink_command_spells_flags_in_json_notes(vectors_path, ratings_path, tmp_path):
    result = run_cli_json("shrink", vectors_path, "-o", tmp_path / "small.kv", "--similarity", ratings_path)
    assert "--dataset all" in result["notes"][0]
