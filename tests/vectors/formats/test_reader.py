"""Format detection, and the handling of invalid files and vectors."""

import gzip
import pickle
import random
import struct

import numpy as np
import pytest
from gensim.models import KeyedVectors

from dimbound import VectorsError
from dimbound.runtime.gensim_dependency import get_gensim_data_directory
from dimbound.vectors.formats import binary, text
from dimbound.vectors.formats.reader import read_embeddings, read_vectors
from tests.support import SPECIAL_CHARACTER_WORDS, build_keyed_vectors, expect_error

WORDS = [*SPECIAL_CHARACTER_WORDS, "#tag", "nan", "12", "no\u00a0break", "çiçek"]
VECTORS = build_keyed_vectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 3)))
AB_VECTORS = build_keyed_vectors("ab", [[1, 2], [3, 4]])


def assert_vectors_equal(actual, expected):
    """Assert that the WordVectors `actual` equal the KeyedVectors `expected`."""
    assert actual.words == expected.index_to_key
    assert np.array_equal(actual.matrix, expected.vectors)


def save_with_gensim(vectors, path):
    """Save the KeyedVectors `vectors` in the format for the suffix of `path`, and return `path`."""
    if path.suffix == ".kv":
        vectors.save(str(path))
    else:
        vectors.save_word2vec_format(str(path), binary=path.suffix == ".bin")
    return path


@pytest.fixture(params=[64, 1 << 20])
def block_size(request, monkeypatch):
    for module in (binary, text):
        monkeypatch.setattr(module, "BLOCK_SIZE", request.param)


@pytest.fixture(
    params=[
        ("a.vec", {}),
        ("text.bin", {}),
        ("text.model", {}),
        ("a.txt.gz", {}),
        ("glove.txt", {"write_header": False}),
        ("a.txt.zst", {}),
        ("a.bin", {"binary": True}),
        ("a.bin.gz", {"binary": True}),
        ("binary", {"binary": True}),
    ],
    ids=lambda case: case[0],
)
def word2vec_path(request, tmp_path):
    """Return a file of VECTORS in a word2vec format, whose name may suggest another format."""
    file_name, save_options = request.param
    VECTORS.save_word2vec_format(str(tmp_path / file_name), **save_options)
    return tmp_path / file_name


@pytest.mark.usefixtures("block_size")
def test_read_vectors_detects_format_from_content(word2vec_path):
    assert_vectors_equal(read_vectors(word2vec_path), VECTORS)


@pytest.mark.usefixtures("block_size")
def test_read_vectors_stops_at_limit(word2vec_path):
    assert read_vectors(word2vec_path, limit=4).words == WORDS[:4]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(b"\xef\xbb\xbf2 2\r\na 1 2 \r\n\r\nb 3 4\r\n", id="BOM and CRLF"),
        pytest.param(b"a\t1\t2\nb\t3\t4", id="tabs without header"),
        pytest.param(b"2 2\na  1.0  2e0\nb +3 4.\n\n", id="mixed notations"),
        pytest.param(b"2 2\na \0\0\x80?\0\0\0@\nb \0\0@@\0\0\x80@\n", id="binary with newlines"),
    ],
)
def test_read_vectors_accepts_formatting_variants(tmp_path, content):
    (tmp_path / "v").write_bytes(content)
    assert_vectors_equal(read_vectors(tmp_path / "v"), AB_VECTORS)


@pytest.mark.parametrize(
    ("content", "expected_words"), [("a 1 2\n. . . 3 4\n", ["a", ". . ."]), ("7 3\nb 2\n", ["7", "b"])]
)
def test_read_vectors_accepts_phrase_or_number_as_word(tmp_path, content, expected_words):
    (tmp_path / "v").write_text(content)
    assert read_vectors(tmp_path / "v").words == expected_words


@pytest.mark.parametrize("file_name", ["v.txt", "v.bin", "v.kv"])
def test_read_vectors_keeps_zero_vectors_only_on_request(tmp_path, file_name):
    vectors = build_keyed_vectors(["<pad>", "a", "", " "], [[0, 0], [1, 2], [3, 4], [5, 6]])
    path = save_with_gensim(vectors, tmp_path / file_name)
    assert_vectors_equal(read_embeddings(path).to_word_vectors(keep_zero_vectors=True), vectors)
    assert read_vectors(path).words == ["a", "", " "]


def test_read_vectors_skips_preallocated_gensim_rows():
    vectors = KeyedVectors(2, count=3)
    vectors.add_vector("a", [1, 2])
    assert_vectors_equal(
        read_embeddings(vectors).to_word_vectors(keep_zero_vectors=True), build_keyed_vectors("a", [[1, 2]])
    )


def test_read_vectors_drops_duplicate_and_zero_rows_with_warnings(tmp_path, caplog):
    (tmp_path / "v").write_text("4 2\na 1 2\nz 0 0\nb 3 4\na 5 6\n")
    assert_vectors_equal(read_vectors(tmp_path / "v"), AB_VECTORS)
    assert "v, line 5: 'a' is a duplicate" in caplog.text
    assert "v, line 3: 'z' has a zero vector" in caplog.text


@pytest.mark.parametrize("keep_zero_vectors", [False, True])
@pytest.mark.parametrize(
    ("file_name", "location"), [("v.txt", "line 4"), ("v.bin", "word 3"), ("v.kv", "word 3")]
)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_read_vectors_drops_non_finite_vector_with_warning(
    tmp_path, caplog, file_name, location, value, keep_zero_vectors
):
    matrix = np.random.default_rng(0).normal(size=(4, 20))
    matrix[2, 5:] = value
    path = save_with_gensim(build_keyed_vectors("abcd", matrix), tmp_path / file_name)
    expected = build_keyed_vectors("abd", matrix[[0, 1, 3]])
    assert_vectors_equal(read_embeddings(path).to_word_vectors(keep_zero_vectors=keep_zero_vectors), expected)
    assert f"{location}: 'c' has NaN, infinity" in caplog.text


@pytest.mark.parametrize(
    ("file_name", "content", "pattern"),
    [
        ("v", b"3 2\na 1 2\nb 3 4\n", "2 vectors, up to line 3.* 3"),
        ("v", b"2 2\na 1 2\n\nb 3", "line 4: .* 1 value"),
        ("v", b"a 1 2\nb 3 4 5\n", "line 2: .* 3 values"),
        ("v", b"a 0.25 0.75\nb 0.125 0.25 0.75\n", "line 2: .* 3 values"),
        ("v", b"a 1 2\nb 3 4,5\n", "line 2: '4,5' is not a number"),
        ("v", b"3 2\na 1 2\nb nan 4\nc 3 nan\n", "line 3: .*'b'.*NaN"),
        ("v", b"a 0 0\nb 1e99 4\n", "line 2: .*'b'.*infinity"),
        ("v", b"a 0 0\n", "every vector is zero"),
        ("v", b"a 1\n" * 6 + b"b\n" * 9, "line 7: .* 0 values"),
        ("v", b"", "no vectors"),
        ("v", b"word\n", "line 1: expected"),
        ("v.bin", b"2 1\na \0\0\x80?\nb \0\0", "truncated.* 2 vectors.* vector 2 "),
        ("v.bin", b"999999999999 1\na \0\0\x80?\n", "truncated.* vector 2 "),
        ("v.bin", b"2 3\n" + (b"a " + np.array([0.1, 0.2, 0.3]).tobytes()) * 2, "32-bit floats"),
        ("v.bin", (get_gensim_data_directory() / "lee_fasttext_new.bin").read_bytes()[:99999], "truncated"),
        ("v.bin", (get_gensim_data_directory() / "lee_fasttext_new.bin").read_bytes()[:999], "truncated"),
        ("v.bin", (get_gensim_data_directory() / "lee_fasttext.bin").read_bytes()[:999], "truncated"),
        ("v.bin", struct.pack("<3i64x2q", 9, 5, 5, 2**31, 2**20), "truncated"),
        ("v.gz", gzip.compress(b"a 1 2\n" * 99)[:-9], "truncated"),
        ("v.model", pickle.dumps(VECTORS)[:-50], "truncated"),
        ("v.csv", b",0,1\na,0.5,0.25\nb,0.25,0.5\nc,0.5,\n", "line 4: .* 1 value instead of 2"),
        ("pairs.tsv", b"word1\tword2\tscore\na\tb\t0.5\nc\td\t0.25\n", "line 1: expected"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_vectors_reports_location_in_invalid_file(tmp_path, file_name, content, pattern):
    (tmp_path / file_name).write_bytes(content)
    with pytest.raises(VectorsError, match=f"/{file_name}.*{pattern}"):
        read_vectors(tmp_path / file_name)


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        (b"a 1 2\ncaf\xe9 3 4\n", "line 2: "),
        ("a 1 2\nb 3 4\nc 5 6\né 7 8\nça 9 1\n".encode("cp1252"), "line 4: "),
        ("a 1 2\nb 3 4\n".encode("utf-16"), "line 1: .*utf-16"),
    ],
    ids=["latin-1", "cp1252", "utf-16"],
)
def test_read_vectors_reports_wrong_encoding(tmp_path, content, pattern):
    (tmp_path / "v").write_bytes(content)
    with expect_error(VectorsError, "vectors_encoding", match=f"/v, {pattern}"):
        read_vectors(tmp_path / "v")


def test_read_vectors_raises_only_vectors_error_on_fuzzed_files(tmp_path):
    rng = random.Random(0)
    rows = b"a 0.25 1.5\nb 0.75 -2\nc 1e-3 4\n"
    valid_files = [b"3 2\n" + rows, rows, b",0,1\n" + rows.replace(b" ", b","), b"1 2\na \0\0\x80?\0\0\0@"]
    trial_count, rejected_count = 600, 0
    for _ in range(trial_count):
        content = bytearray(rng.choice(valid_files))
        for _ in range(rng.randint(1, 4)):
            offset = rng.randrange(len(content) + 1)
            content[offset : offset + rng.randrange(4)] = rng.choices(b'01 ,;\t\r\n"[.x\0\xe9')
        (tmp_path / "v").write_bytes(content)
        try:
            vectors = read_vectors(tmp_path / "v")
        except VectorsError:
            rejected_count += 1
        else:
            assert len(vectors.words) == len(vectors.matrix)
            assert np.isfinite(vectors.matrix).all()
    assert 0 < rejected_count < trial_count
