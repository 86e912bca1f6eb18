"""Reducing the dimension of a gensim model, with all of its layers."""

import numpy as np
import pytest
from gensim.models import Word2Vec

import dimbound
from dimbound.vectors import pca
from dimbound.vectors.formats.reader import read_vectors
from dimbound.vectors.formats.writer import write_vectors
from dimbound.vectors.model import GensimModel
from tests.support import generate_zipf_corpus

CORPUS = generate_zipf_corpus(0, 2000, 100)
TRAINING_OPTIONS = {
    "auto": {},
    "paper": {"preset": "paper"},
    "counts": {"model": "counts"},
    "fasttext": {"model": "fasttext", "buckets": 99, "preset": "gensim"},
}


@pytest.fixture(scope="module", params=TRAINING_OPTIONS)
def model(request):
    return GensimModel(dimbound.train(CORPUS, 50, **TRAINING_OPTIONS[request.param]))


def test_reduce_dimension_matches_pca_of_vectors(model):
    expected = pca.reduce_dimension(model.vectors.matrix, 5)
    np.testing.assert_allclose(model.reduce_dimension(5).vectors.matrix, expected, atol=1e-3)


def test_reduce_dimension_leaves_original_unchanged(model):
    original_matrix = model.vectors.matrix.copy()
    model.reduce_dimension(5)
    assert np.array_equal(model.vectors.matrix, original_matrix)


@pytest.mark.parametrize("file_name", ["a.model", "a.kv", "a.bin"])
def test_reduce_dimension_result_round_trips_through_file(model, file_name, tmp_path):
    reduced = model.reduce_dimension(5)
    write_vectors(reduced, tmp_path / file_name)
    assert np.array_equal(read_vectors(tmp_path / file_name).matrix, reduced.vectors.matrix)


def test_reduce_dimension_result_can_resume_training(model, tmp_path):
    reduced = model.reduce_dimension(5)
    write_vectors(reduced, tmp_path / "a.model")
    resumed = Word2Vec.load(str(tmp_path / "a.model"))
    resumed.train(CORPUS, total_examples=len(CORPUS), epochs=1)
    assert np.isfinite(resumed.wv.vectors).all()
    assert not np.array_equal(resumed.wv.vectors, reduced.vectors.matrix)
