"""word2vec's binary format."""

import numpy as np
import pytest

from dimbound.vectors.formats.reader import read_vectors


def write_binary(path, words, matrix, terminator=b"", declared_count=None):
    header = b"%d %d\n" % (declared_count or len(words), matrix.shape[1])
    records = (
        word.encode() + b" " + row.tobytes() + terminator for word, row in zip(words, matrix, strict=True)
    )
    path.write_bytes(header + b"".join(records))
    return path


@pytest.mark.parametrize("terminator", [b"", b"\n"])
@pytest.mark.parametrize("dimension", [8, 100])
def test_read_binary_supports_spaces_in_words(tmp_path, terminator, dimension):
    suffixes = ["", "p", "po", "pot", "pots", "kettles", "pot 2", "of the day", "çay", "茶"]
    words = [
        word
        for index in range(30)
        for suffix in suffixes
        for word in (f"tea{index} {suffix}", f"{index}{suffix[-4:]}")
    ]
    words = list(dict.fromkeys([*words, " ", "last phrase"]))
    matrix = np.random.default_rng(0).normal(0, 0.3, (len(words), dimension)).astype("<f4")
    vectors = read_vectors(write_binary(tmp_path / "v.bin", words, matrix, terminator))
    assert vectors.words == words
    assert np.array_equal(vectors.matrix, matrix)


@pytest.mark.parametrize("scale", [1e-20, 1e-3, 1, 1e9])
@pytest.mark.parametrize("dimension", [1, 2, 10])
def test_read_binary_does_not_mistake_space_byte_in_vector_for_phrase(tmp_path, dimension, scale):
    words = [f"word{index}" for index in range(3000)]
    matrix = np.random.default_rng(0).normal(0, scale, (len(words), dimension)).astype("<f4")
    assert (matrix.view(np.uint8)[:, :2] == ord(" ")).any()
    vectors = read_vectors(write_binary(tmp_path / "v.bin", words, matrix))
    assert vectors.words == words
    assert np.array_equal(vectors.matrix, matrix)


def test_read_binary_ignores_undeclared_rows_with_warning(tmp_path, caplog):
    path = write_binary(tmp_path / "v.bin", "abc", np.ones((3, 2), "<f4"), declared_count=2)
    assert read_vectors(path).words == ["a", "b"]
    assert "after the 2 vectors" in caplog.text


@pytest.mark.filterwarnings("error")
def test_read_binary_drops_signalling_nan_without_numpy_warning(tmp_path):
    (tmp_path / "v.bin").write_bytes(b"2 1\na \0\0\x80?\nb \x01\0\x80\x7f\n")
    assert read_vectors(tmp_path / "v.bin").words == ["a"]
