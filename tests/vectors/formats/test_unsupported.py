"""Valid files in formats that dimbound does not read."""

import gzip
import json
import pickle
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas
import pytest

import dimbound
from dimbound.runtime.gensim_dependency import get_gensim_data_directory
from dimbound.vectors.formats.reader import read_vectors

MATRIX = np.random.default_rng(0).normal(size=(20, 4))
FRAME = pandas.DataFrame(MATRIX).add_prefix("d")


def write_sqlite_database(path):
    with closing(sqlite3.connect(path)) as connection:
        FRAME.to_sql("magnitude", connection)


def copy_supervised_fasttext(path):
    shutil.copy(get_gensim_data_directory() / "pang_lee_polarity_fasttext.bin", path)


@pytest.mark.parametrize(
    ("file_name", "write_file", "format_pattern"),
    [
        ("v.npz", lambda path: np.savez(path, MATRIX), "archive of NumPy arrays"),
        ("v.npy", lambda path: np.save(path, {"a": MATRIX[0]}), "NumPy array of Python objects"),
        ("v.npy", lambda path: np.save(path, MATRIX[0]), r"NumPy array of float64 with shape \(4,\)"),
        ("v.feather", FRAME.to_feather, "Arrow"),
        ("v.magnitude", write_sqlite_database, "SQLite"),
        ("v.json", lambda path: path.write_text(json.dumps({"a": [0.5, 1.5]})), "JSON"),
        ("v.json", lambda path: path.write_text(json.dumps(MATRIX.tolist())), "JSON"),
        ("v.vec", lambda path: path.write_bytes(gzip.compress(b"a 1 2\n")), r"gzip.*\.gz"),
        ("v.bin", lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"), "Git LFS"),
        ("v.vec", lambda path: path.write_text("<!DOCTYPE html>\n<html>"), "web page"),
        ("v.bin", MATRIX.tofile, "unknown format.*GloVe"),
        ("v.model", lambda path: path.write_bytes(pickle.dumps({"a": 1})), "pickle.*gensim cannot load"),
        ("v.bin", copy_supervised_fasttext, "supervised fastText"),
    ],
)
def test_read_vectors_identifies_unsupported_format(tmp_path, file_name, write_file, format_pattern):
    write_file(tmp_path / file_name)
    with pytest.raises(dimbound.VectorsError, match=format_pattern) as raised:
        read_vectors(tmp_path / file_name)
    # The file is valid, so the error must blame neither corruption nor the encoding.
    message = str(raised.value).replace(str(tmp_path), "")
    assert "corrupt" not in message
    assert "truncated" not in message
    assert "vectors_encoding" not in raised.value.parameters
