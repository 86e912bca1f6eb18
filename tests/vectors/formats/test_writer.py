"""Writing vectors in the format that a file's suffix selects."""

import errno
import os

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.fasttext import load_facebook_vectors

import dimbound
from dimbound.vectors.formats import writer
from dimbound.vectors.formats.reader import read_vectors
from dimbound.vectors.word_vectors import WordVectors
from tests.support import SPECIAL_CHARACTER_WORDS, TOY_CORPUS, generate_zipf_corpus, write_corpus

CORPUS = [
    *generate_zipf_corpus(0, 300),
    [*SPECIAL_CHARACTER_WORDS, "#tag", "nan", "12", "no\u00a0break", "çiçek"],
]
SUBWORD_FILE_NAMES = ["a.model", "a.kv.gz", "a.bin"]  # the formats that can store subwords
FILE_NAMES = [*SUBWORD_FILE_NAMES, "a.txt", "a.vec.gz", "a.3d"]
BARE_VECTORS = WordVectors(["a", "b", "c"], np.array([[1, 0], [0, 1], [1, 0.1]]))


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """Return a mapping from each model to its trained vectors, and a directory that has all FILE_NAMES."""
    outputs = {}
    for model in ("skipgram", "fasttext"):
        directory = tmp_path_factory.mktemp(model)
        paths = [directory / file_name for file_name in FILE_NAMES]
        outputs[model] = dimbound.train(CORPUS, 3, paths, min_count=1, model=model, buckets=50).wv, directory
    return outputs


def load_with_gensim(path, model):
    if path.name == "a.model":
        return (FastText if model == "fasttext" else Word2Vec).load(str(path)).wv
    if path.name == "a.kv.gz":
        return KeyedVectors.load(str(path))
    if path.name == "a.bin" and model == "fasttext":
        return load_facebook_vectors(str(path))
    return KeyedVectors.load_word2vec_format(path, binary=path.name == "a.bin")


def test_train_writes_no_auxiliary_files(outputs):
    for _, directory in outputs.values():
        assert sorted(path.name for path in directory.iterdir()) == sorted(FILE_NAMES)


@pytest.mark.parametrize("file_name", FILE_NAMES)
@pytest.mark.parametrize("model", ["skipgram", "fasttext"])
def test_write_vectors_round_trips_through_both_readers(outputs, model, file_name):
    expected, directory = outputs[model]
    gensim_vectors = load_with_gensim(directory / file_name, model)
    vectors = read_vectors(directory / file_name)
    assert vectors.words == gensim_vectors.index_to_key == expected.index_to_key
    assert np.array_equal(gensim_vectors.vectors, expected.vectors)
    assert np.array_equal(vectors.matrix, expected.vectors)


@pytest.mark.parametrize("file_name", SUBWORD_FILE_NAMES)
def test_write_vectors_preserves_subwords(outputs, file_name):
    expected, directory = outputs["fasttext"]
    assert np.array_equal(load_with_gensim(directory / file_name, "fasttext")["unseen"], expected["unseen"])


def test_write_vectors_saves_bare_vectors_as_keyed_vectors(tmp_path):
    writer.write_vectors(BARE_VECTORS, tmp_path / "a.kv")
    assert KeyedVectors.load(str(tmp_path / "a.kv")).most_similar("a")[0][0] == "c"


def test_write_vectors_rejects_model_suffix_for_bare_vectors(tmp_path):
    with pytest.raises(dimbound.UsageError, match=r"a\.model.*gensim model"):
        writer.write_vectors(BARE_VECTORS, tmp_path / "a.model")


@pytest.mark.parametrize("file_name", ["a.csv", "a.TSV.gz", "a.npz", "a.png", "a.zip", "a.json", "a.csv.zst"])
def test_train_rejects_unsupported_suffix_before_reading_corpus(tmp_path, file_name):
    sentences = iter(CORPUS)
    with pytest.raises(dimbound.UsageError, match=f"{file_name}.*not a supported format"):
        dimbound.train(sentences, 3, tmp_path / file_name)
    assert next(sentences) == CORPUS[0]
    assert not list(tmp_path.iterdir())


@pytest.fixture(params=["stdin", "fifo"])
def pipe(request, tmp_path):
    if request.param == "stdin":
        return "-"
    os.mkfifo(tmp_path / "fifo")
    return tmp_path / "fifo"


def test_train_from_pipe_does_not_overwrite_other_text_file(pipe, tmp_path):
    corpus_path = write_corpus(tmp_path / "a.txt", TOY_CORPUS)
    with pytest.raises(dimbound.UsageError, match=r"a\.txt.*not a vector file"):
        dimbound.train(pipe, 4, corpus_path)


def test_check_output_path_allows_pipe_to_overwrite_vector_file(pipe, tmp_path):
    writer.write_vectors(BARE_VECTORS, tmp_path / "a.vec.gz")
    writer.check_output_path(tmp_path / "a.vec.gz", [pipe])


def test_train_preserves_existing_file_if_write_fails(tmp_path, monkeypatch):
    def raise_disk_full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a.bin").write_text("original")
    monkeypatch.setattr(writer, "wrap_compression", raise_disk_full)
    with pytest.raises(dimbound.DimboundError, match="No space"):
        dimbound.train(TOY_CORPUS, 4, tmp_path / "a.bin", min_count=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["original"]
