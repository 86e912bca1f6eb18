"""Files that contain only numbers, and their word lists."""

import gzip
import io
import json

import numpy as np
import pytest

import dimbound
from dimbound.vectors.formats.reader import read_vectors
from tests.support import expect_error

WORDS = ["kettle", "word", "tea pot", "12", '"']
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 3)).astype(np.float32)
PLAIN_LIST = "".join(f"{word}\n" for word in WORDS)


def write_matrix(path, matrix=MATRIX, **options):
    """Write `matrix` as .npy or as text, according to the name of `path`, and return `path`."""
    content = io.BytesIO()
    if ".npy" in path.suffixes:
        np.save(content, matrix)
    else:
        np.savetxt(content, matrix, comments="", **options)
    path.write_bytes(gzip.compress(content.getvalue()) if path.suffix == ".gz" else content.getvalue())
    return path


def assert_expected_vectors(vectors):
    assert vectors.words == WORDS
    assert np.array_equal(vectors.matrix, MATRIX)
    assert vectors.matrix.dtype == np.float32


@pytest.fixture(
    params=[
        ("v.npy", "v.vocab", {}),
        ("v.npy", "v.txt", {}),
        ("glove.npy.gz", "vocab.txt", {"matrix": np.asfortranarray(MATRIX, np.float64)}),
        ("vectors.tsv", "metadata.tsv", {"delimiter": "\t", "fmt": "%.9g"}),
        ("imdb_vecs2.tsv", "imdb_meta2.tsv", {"delimiter": "\t"}),
        ("v.csv", "words.txt", {"delimiter": ",", "header": "0,1,2"}),
        ("v.txt", "v.words", {"header": "5 3"}),
    ],
    ids=lambda case: f"{case[0]}, {case[1]}",
)
def paths(request, tmp_path):
    """Return a vector file among unrelated lists, and the path of its word list, which does not exist yet."""
    vectors_name, list_name, options = request.param
    for unrelated_name in ("imdb_meta1.tsv", "other.vocab", "notes.txt"):
        (tmp_path / unrelated_name).write_text("a\nb\nc\nd\ne\n")
    return write_matrix(tmp_path / vectors_name, **options), tmp_path / list_name


def test_read_word_list_ignores_unrelated_lists(paths):
    vectors_path, _ = paths
    with expect_error(dimbound.VectorsError, "words", match="only numbers"):
        read_vectors(vectors_path)


def test_read_word_list_finds_matching_list(paths):
    vectors_path, list_path = paths
    list_path.write_text(PLAIN_LIST)
    assert_expected_vectors(read_vectors(vectors_path))


def test_read_vectors_applies_limit_to_word_list(paths):
    vectors_path, list_path = paths
    list_path.write_text(PLAIN_LIST)
    assert read_vectors(vectors_path, limit=2).words == WORDS[:2]


@pytest.mark.parametrize(
    ("file_name", "text"),
    [
        ("list", "\ufeff" + PLAIN_LIST.replace("\n", "\r\n") + "\r\n"),
        ("list", "Word\n" + PLAIN_LIST),
        ("list", "".join(f"{word} {90 - row}\n" for row, word in enumerate(WORDS))),
        (
            "list",
            "".join(f"{row}\t{word}\n" for row, word in sorted(enumerate(WORDS), key=lambda pair: pair[1])),
        ),
        ("list.tsv", "tag\tword\n" + "".join(f"noun\t{word}\n" for word in WORDS)),
        ("list.csv", ',0\n0,kettle\n1,word\n2,tea pot\n3,12\n4,""""\n'),
        ("list.json", json.dumps(WORDS)),
        ("list.json", json.dumps({word: row for row, word in enumerate(WORDS)}, sort_keys=True)),
    ],
)
def test_read_word_list_accepts_list_formats(tmp_path, file_name, text):
    (tmp_path / file_name).write_bytes(text.encode())
    assert_expected_vectors(read_vectors(write_matrix(tmp_path / "v.npy"), word_list=tmp_path / file_name))


def test_read_word_list_keeps_blank_line_if_count_matches(tmp_path):
    (tmp_path / "v.vocab").write_text("\n[UNK]\na\nb\nc\n")
    assert read_vectors(write_matrix(tmp_path / "v.npy")).words == ["", "[UNK]", "a", "b", "c"]


@pytest.mark.parametrize("file_name", ["v.npy", "v.tsv"])
def test_read_word_list_rejects_wrong_length_despite_limit(tmp_path, file_name):
    (tmp_path / "v.vocab").write_text(PLAIN_LIST + "more\n")
    with expect_error(dimbound.VectorsError, "words", match=r"5 vectors.*v\.vocab has 6 words"):
        read_vectors(write_matrix(tmp_path / file_name), limit=2)


def test_read_word_list_rejects_ambiguous_lists(tmp_path):
    for file_name in ("vocab.txt", "labels.txt"):
        (tmp_path / file_name).write_text(PLAIN_LIST)
    with expect_error(dimbound.VectorsError, "words", match=r"labels\.txt and .*vocab\.txt"):
        read_vectors(write_matrix(tmp_path / "v.npy"))


def test_read_vectors_rejects_word_list_for_file_with_words(tmp_path):
    (tmp_path / "v").write_text("a 1 2\n")
    with expect_error(dimbound.UsageError, "words"):
        read_vectors(tmp_path / "v", word_list=tmp_path / "list")


@pytest.mark.parametrize(
    ("file_name", "text"),
    [
        ("map.csv", "index,item_id\n0,104\n1,117\n2,123\n"),
        ("map.csv", "sku;row\n117;1\n104;0\n123;2\n"),
        ("map.csv", "2,123\n0,104\n1,117\n"),
        ("map.csv", "row,id\n2.0,123.0\n0.0,104.0\n1.0,117.0\n"),
        ("map.txt", "0 104\n1 117\n2 123\n"),
        ("map.json", '{"1": 117, "0": 104, "2": 123}'),
    ],
)
def test_read_word_list_takes_ids_from_map_of_rows(tmp_path, file_name, text):
    (tmp_path / file_name).write_text(text)
    vectors = read_vectors(write_matrix(tmp_path / "v.npy", MATRIX[:3]), word_list=tmp_path / file_name)
    assert vectors.words == ["104", "117", "123"]


def test_read_word_list_names_working_option_if_two_columns_fit(tmp_path):
    path = write_matrix(tmp_path / "v.npy", MATRIX[:3])
    (tmp_path / "vocab.csv").write_text("old,new\n7,104\n8,117\n9,123\n")
    with expect_error(dimbound.VectorsError, "columns", match="1: 'old', 2: 'new'"):
        read_vectors(path)
    dimbound.shrink(path, tmp_path / "output.vec", dim=2, benchmarks=False, columns="new")
    assert read_vectors(tmp_path / "output.vec").words == ["104", "117", "123"]


def test_read_word_list_keeps_number_in_words_that_differ_only_by_it(tmp_path):
    (tmp_path / "v.vocab").write_text("item 1\nitem 2\nitem 3\n")
    assert read_vectors(write_matrix(tmp_path / "v.npy", MATRIX[:3])).words == ["item 1", "item 2", "item 3"]
