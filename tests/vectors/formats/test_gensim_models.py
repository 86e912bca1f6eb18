"""The formats that gensim loads: its pickles, and fastText's binary models."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models.fasttext import load_facebook_vectors

import dimbound
from dimbound.runtime.gensim_dependency import get_gensim_data_directory
from dimbound.vectors.formats.reader import read_vectors
from tests.support import SPECIAL_CHARACTER_WORDS, generate_zipf_corpus

CORPUS = [
    *generate_zipf_corpus(0, 300),
    [*SPECIAL_CHARACTER_WORDS, "#tag", "nan", "12", "no\u00a0break", "çiçek"],
]


def assert_fasttext_vectors_equal(actual, expected):
    """Assert that the WordVectors `actual` equal gensim's `expected`, also for an out-of-vocabulary word."""
    assert actual.words == expected.index_to_key
    assert np.array_equal(actual.matrix, expected.vectors)
    assert np.array_equal(actual.get_subword_vector("unseen"), expected["unseen"])


@pytest.mark.parametrize(
    "file_name", ["lee_fasttext.bin", "lee_fasttext_new.bin", "crime-and-punishment.bin"]
)
def test_read_vectors_matches_gensim_on_fasttext_file(file_name):
    path = get_gensim_data_directory() / file_name
    assert_fasttext_vectors_equal(read_vectors(path), load_facebook_vectors(str(path)))


@pytest.mark.parametrize(
    "file_name", ["a.bin.gz", "a.bin.bz2", "a.bin.xz", "A.BIN.GZ", "B.KV.GZ", "c.Model.Xz"]
)
def test_read_vectors_decompresses_fasttext_and_gensim_files(tmp_path, file_name):
    path = tmp_path / file_name
    expected = dimbound.train(CORPUS, 3, path, min_count=1, model="fasttext", buckets=50).wv
    assert_fasttext_vectors_equal(read_vectors(path), expected)


def test_read_vectors_rejects_truncated_compressed_fasttext(tmp_path):
    path = tmp_path / "a.bin.gz"
    dimbound.train(CORPUS, 8, path, min_count=1, model="fasttext", buckets=100_000)
    path.write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(dimbound.VectorsError, match=r"a\.bin\.gz is truncated"):
        read_vectors(path)


class TouchOnUnpickle:
    """An object whose unpickling creates the file `path`."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("file_name", ["v.bin", "v.txt", "v", "v.pkl", "a.model.txt"])
@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_read_vectors_does_not_unpickle_without_gensim_suffix(tmp_path, file_name, protocol):
    marker_path = tmp_path / "marker"
    (tmp_path / file_name).write_bytes(pickle.dumps(TouchOnUnpickle(marker_path), protocol))
    with pytest.raises(dimbound.VectorsError):
        read_vectors(tmp_path / file_name)
    assert not marker_path.exists()


def train_doc2vec(**options):
    documents = [TaggedDocument(["a", "b", "c"], [f"doc{number}"]) for number in range(3)]
    return Doc2Vec(documents, vector_size=4, min_count=1, epochs=1, workers=1, **options)


def test_read_vectors_rejects_untrained_doc2vec_words(tmp_path):
    train_doc2vec(dm=0).save(str(tmp_path / "a.model"))
    with pytest.raises(dimbound.VectorsError, match="never trained its word vectors"):
        read_vectors(tmp_path / "a.model")


@pytest.mark.parametrize("options", [{"dm": 1}, {"dm": 0, "dbow_words": 1}], ids=str)
def test_read_vectors_accepts_trained_doc2vec_words(options):
    assert sorted(read_vectors(train_doc2vec(**options)).words) == ["a", "b", "c"]


def test_read_vectors_accepts_doc2vec_document_vectors(tmp_path):
    train_doc2vec(dm=0).dv.save(str(tmp_path / "documents.kv"))
    assert read_vectors(tmp_path / "documents.kv").words == ["doc0", "doc1", "doc2"]


@pytest.mark.parametrize("file_name", ["pt.bin", "pt", "pt.bin.gz"])
def test_read_vectors_names_working_renaming_for_pickle_and_its_arrays(tmp_path, file_name):
    model = train_doc2vec()
    model.save(str(tmp_path / file_name), sep_limit=1)
    with pytest.raises(dimbound.VectorsError, match="pickle") as raised:
        read_vectors(tmp_path / file_name)
    new_paths = [
        (tmp_path / old_name).rename(tmp_path / new_name)
        for old_name, new_name in re.findall(r"(pt\S*) to (\S*\w)", str(raised.value))
    ]
    assert len(new_paths) > 1
    assert np.array_equal(read_vectors(new_paths[0]).matrix, model.wv.vectors)
