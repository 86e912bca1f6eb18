"""`EmbeddingCompressor`, against brute force and scikit-learn."""

import pickle

import numpy as np
import pandas
import pytest
from sklearn.base import clone
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

import dimbound
from dimbound import EmbeddingCompressor
from dimbound.retrieval.codec import Codec, Method, SingularAxes
from dimbound.vectors.quantization import Precision
from tests.retrieval.support import PRECISIONS, compute_recall, generate_embeddings
from tests.support import expect_error

DOCUMENTS = generate_embeddings()
QUERIES = generate_embeddings(300, seed=1)


@pytest.fixture(scope="module", params=PRECISIONS)
def compressor(request):
    return EmbeddingCompressor(dim=21, precision=request.param).fit(DOCUMENTS, queries=QUERIES)


def test_fit_reports_brute_force_recall(compressor):
    assert compressor.recall_ == pytest.approx(compute_recall(compressor, QUERIES, DOCUMENTS), abs=2e-3)


def test_encode_uses_only_the_bits_of_its_precision(compressor):
    byte_counts = {"float32": 84, "float16": 42, "int8": 21, "int4": 11, "binary": 3}
    assert compressor.encode(QUERIES).nbytes == len(QUERIES) * byte_counts[compressor.precision_]


def test_decode_approximates_transform(compressor):
    cosines = np.sum(compressor.decode(compressor.encode(QUERIES)) * compressor.transform(QUERIES), axis=1)
    assert cosines.mean() > {"int4": 0.99, "binary": 0.75}.get(compressor.precision_, 0.9999)


def test_decode_accepts_lists(compressor):
    codes = compressor.encode(QUERIES)
    assert np.array_equal(compressor.decode(codes.tolist()), compressor.decode(codes))


def test_decode_preserves_zero_vector(compressor):
    assert not compressor.decode(compressor.encode(np.zeros((1, 48)))).any()


def test_decode_rejects_other_width(compressor):
    with pytest.raises(dimbound.VectorsError, match="columns"):
        compressor.decode(compressor.encode(QUERIES)[:, 1:])


def test_load_restores_saved_compressor(compressor, tmp_path):
    compressor.save(tmp_path / "model")
    loaded = EmbeddingCompressor.load(tmp_path / "model")
    assert np.array_equal(loaded.encode(QUERIES), compressor.encode(QUERIES))
    assert np.array_equal(loaded.transform(QUERIES), compressor.transform(QUERIES))


def test_encode_reserves_zero_code_for_zero_vector():
    compressor = EmbeddingCompressor(dim=2, precision="binary").fit(DOCUMENTS)
    assert compressor.decode(compressor.encode(DOCUMENTS)).any(axis=1).all()


def test_decode_rejects_floats_as_integer_codes():
    compressor = EmbeddingCompressor(dim=8, precision="int8").fit(DOCUMENTS)
    with pytest.raises(dimbound.VectorsError, match="encode"):
        compressor.decode(compressor.transform(QUERIES))


@pytest.mark.parametrize("method", [Method.SVD, Method.WEIGHTED_SVD])
def test_project_matches_scikit_learn_svd(method):
    svd = TruncatedSVD(6, algorithm="arpack").fit(DOCUMENTS)
    energies = svd.singular_values_**2
    omitted_energy = (len(DOCUMENTS) - energies.sum()) * (method is Method.WEIGHTED_SVD)
    expected = normalize(svd.transform(QUERIES) * np.sqrt(1 + omitted_energy / 6 / energies))
    axes = SingularAxes.fit(DOCUMENTS, np.arange(len(DOCUMENTS)))
    codec = Codec.fit(
        method, Precision.FLOAT32, axes.compute_components(6, method is Method.WEIGHTED_SVD), DOCUMENTS
    )
    assert abs(codec.project(QUERIES)) == pytest.approx(abs(expected), abs=1e-3)


@pytest.mark.parametrize("shared_length", [0, 2])
@pytest.mark.parametrize("quality", [0.8, 0.95])
def test_fit_reaches_quality_on_fresh_queries(quality, shared_length):
    embeddings = generate_embeddings(1_500, shared_length=shared_length)
    compressor = EmbeddingCompressor(quality=quality).fit(embeddings[500:])
    assert quality - 0.01 <= compute_recall(compressor, embeddings[:500], embeddings[500:]) < quality + 0.06
    assert compressor.encode(embeddings[:1]).nbytes <= 36


def test_fit_selects_truncation_for_ordered_axes():
    documents = generate_embeddings(60, is_ordered=True)
    documents[:, 16:] = 0
    assert EmbeddingCompressor(dim=16).fit(documents).method_ == "truncation"


def test_fit_selects_svd_for_mixed_axes():
    assert EmbeddingCompressor(dim=16).fit(DOCUMENTS).method_.endswith("svd")


def test_fit_respects_max_size():
    assert 5_000 < EmbeddingCompressor(max_size="6kB").fit(DOCUMENTS).encode(DOCUMENTS).nbytes <= 6_000


def test_fit_is_independent_of_jobs():
    first, second = (EmbeddingCompressor(quality=0.8, jobs=jobs).fit(DOCUMENTS) for jobs in (1, 3))
    assert np.array_equal(first.encode(QUERIES), second.encode(QUERIES))


def test_compressor_works_in_cloned_and_pickled_pipeline():
    labels = DOCUMENTS[:, 0] > 0
    pipeline = clone(make_pipeline(EmbeddingCompressor(dim=24), RidgeClassifier())).fit(DOCUMENTS, labels)
    assert pickle.loads(pickle.dumps(pipeline)).score(QUERIES, QUERIES[:, 0] > 0) > 0.85


def test_transform_supports_pandas_output():
    frame = pandas.DataFrame(DOCUMENTS, index=np.arange(len(DOCUMENTS)) * 2)
    output = EmbeddingCompressor(dim=4).set_output(transform="pandas").fit_transform(frame)
    assert output.shape == (len(frame), 4)
    assert output.index.equals(frame.index)


def test_transform_requires_fit():
    with pytest.raises(NotFittedError):
        EmbeddingCompressor().transform(QUERIES)


@pytest.mark.parametrize(
    ("rows", "pattern"),
    [(QUERIES[:, 1:], "47 dimensions.* 48"), (QUERIES[0], "two-dimensional"), (QUERIES * np.nan, "NaN")],
)
def test_transform_rejects_invalid_rows(rows, pattern):
    with pytest.raises(dimbound.VectorsError, match=pattern):
        EmbeddingCompressor(dim=4).fit(DOCUMENTS).transform(rows)


@pytest.mark.parametrize(
    "options",
    [{"quality": 2}, {"dim": 49}, {"precision": "int3"}, {"top_k": 0}, {"dim": 4, "max_size": 9_000}],
)
def test_fit_rejects_invalid_parameter(options):
    with expect_error(dimbound.UsageError, *options):
        EmbeddingCompressor(**options).fit(DOCUMENTS)


VERSION_1_ARRAYS = {
    "format_version": 1,
    "method": "svd",
    "precision": "int4",
    "components": np.array([[0, 1], [1, 0], [0, 0]], np.float32),
    "scale": np.array([0.2, 0.1], np.float32),
    "offset": np.array([0.1, 0.55], np.float32),
    "vectors_name": "",
}


def test_load_reads_format_version_1(tmp_path):
    np.savez(tmp_path / "a.npz", **VERSION_1_ARRAYS)
    compressor = EmbeddingCompressor.load(tmp_path / "a.npz")
    assert compressor.encode([[3, 4, 9]]).tolist() == [[0x8B]]
    assert compressor.decode([[0x8B]]) == pytest.approx(np.array([[0.8, 0.6]]))


@pytest.mark.parametrize(
    ("overrides", "pattern"),
    [
        ({"format_version": 2}, "Upgrade dimbound"),
        ({"components": np.array([{}], object)}, "not a valid compressor"),
        ({"scale": np.ones(3)}, "shapes"),
        ({"offset": np.array([np.nan, 0])}, "not finite"),
        ({"precision": "int3"}, "not a valid compressor"),
    ],
)
def test_load_rejects_invalid_archive(tmp_path, overrides, pattern):
    np.savez(tmp_path / "a.npz", **VERSION_1_ARRAYS | overrides)
    with pytest.raises(dimbound.VectorsError, match=pattern):
        EmbeddingCompressor.load(tmp_path / "a.npz")


def test_load_rejects_other_file(tmp_path):
    np.save(tmp_path / "a.npy", DOCUMENTS)
    with pytest.raises(dimbound.VectorsError, match="not a valid compressor"):
        EmbeddingCompressor.load(tmp_path / "a.npy")
