"""Text formats, in the layouts that other programs write."""

import base64

import numpy as np
import pandas
import pytest
from gensim.models import KeyedVectors

from dimbound.vectors.formats.reader import read_vectors

WORDS = ["kettle", "nan", ",", '"', "12", "çay", "a;b", "oven"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 5)).round(4).astype(np.float32)


def format_lines(words, delimiter=" "):
    """Return a line for each of `words`, with the corresponding row of MATRIX."""
    rows = zip(words, MATRIX, strict=False)
    return "".join(delimiter.join([word, *map(str, row)]) + "\n" for word, row in rows)


def assert_file_has_vectors(path, words, **options):
    """Assert that reading `path` gives `words` and the first rows of MATRIX."""
    vectors = read_vectors(path, **options)
    assert vectors.words == words
    assert np.array_equal(vectors.matrix, MATRIX[: len(words)])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "vectors"


@pytest.mark.parametrize("header", ["", "4 5\n"])
@pytest.mark.parametrize("index", [0, 2])
@pytest.mark.parametrize(
    "word",
    ["", "\t", "\r", "\xa0", "\x85", "\u3000", "a\rb", "a\tb", "a\0b", "\x01", "apollo\xa011", "0.1234"],
)
def test_read_text_accepts_any_word_that_gensim_does(path, header, index, word):
    words = ["a", "b", "c"]
    words.insert(index, word)
    path.write_bytes((header + format_lines(words)).encode())
    assert KeyedVectors.load_word2vec_format(path, no_header=not header).index_to_key == words
    assert_file_has_vectors(path, words)


@pytest.mark.parametrize("header", ["", "4 5\n"])
@pytest.mark.parametrize("index", [0, 2])
@pytest.mark.parametrize(
    "word", [" ", "  ", "new york", "apollo 11", "web 2.0", "to infinity", "9 11", "a  b"]
)
def test_read_text_accepts_blank_word_or_phrase(path, header, index, word):
    words = ["a", "b", "c"]
    words.insert(index, word)
    path.write_text(header + format_lines(words))
    assert_file_has_vectors(path, words)


def test_read_text_accepts_undeclared_glove_unk_silently(path, caplog):
    path.write_text("2 5\n" + format_lines(["a", "b", "<unk>"]))
    assert_file_has_vectors(path, ["a", "b", "<unk>"])
    assert not caplog.text


@pytest.mark.parametrize(("trailing_text", "words"), [("", ["a", "b", "c"]), ("the end\n", ["a", "b"])])
def test_read_text_warns_about_undeclared_rows(path, caplog, trailing_text, words):
    path.write_text("2 5\n" + format_lines("abc") + trailing_text)
    assert_file_has_vectors(path, words)
    assert "after the 2 vectors" in caplog.text


@pytest.mark.parametrize(
    ("truncated_words", "escaped_words"),
    [([b"caf\xc3"], ["caf\\xc3"]), ([b"\xd1\x87\xd0", b"\xe8\x8c\xb6\xe5"], ["ч\\xd0", "茶\\xe5"])],
)
def test_read_text_escapes_truncated_character_with_warning(path, caplog, truncated_words, escaped_words):
    words = ["a", "b", *(word.decode("latin-1") for word in truncated_words)]  # latin-1 preserves any bytes
    path.write_bytes(format_lines(words).encode("latin-1"))
    assert_file_has_vectors(path, ["a", "b", *escaped_words])
    assert "line 3" in caplog.text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_read_text_uses_specified_encoding(path, encoding):
    path.write_text(format_lines(WORDS), encoding)
    assert_file_has_vectors(path, WORDS, encoding=encoding)


@pytest.mark.parametrize("delimiter", [" ", "\t", ","])
@pytest.mark.parametrize("words", [["3", "0", "17", "4"], ["250.0", "401.9", "8.1"]])
def test_detect_layout_recognises_numeric_words(path, words, delimiter):
    path.write_text(format_lines(words, delimiter))
    assert_file_has_vectors(path, words)


def test_read_text_decodes_deeplearning4j_words(path):
    encoded_words = [f"B64:{base64.b64encode(word.encode()).decode()}" for word in WORDS]
    path.write_text("8 5 300\n" + format_lines(encoded_words))
    assert_file_has_vectors(path, WORDS)


FRAME = pandas.DataFrame(MATRIX, WORDS)
TABLES = {
    "default": FRAME.to_csv(),
    "no header": FRAME.to_csv(header=False),
    "tabs": FRAME.to_csv(sep="\t"),
    "decimal commas": FRAME.to_csv(sep=";", decimal=",", lineterminator="\r\n"),
    "names": FRAME.add_prefix("V").to_csv(index_label="word", quoting=2),
    "spaces": FRAME.add_prefix("V").to_csv(sep=" ", index_label="word"),
    "quoted tabs": FRAME.to_csv(sep="\t", header=False, quoting=1),
    "tabs and decimal commas": FRAME.to_csv(sep="\t", decimal=","),
    "title": "My vectors\n\n" + FRAME.to_csv(),
    "row numbers": FRAME.reset_index().to_csv(),
    "word last": FRAME.assign(word=WORDS).to_csv(index=False),
    "counts": FRAME.assign(count=range(80, 0, -10)).to_csv(),
    "lists": pandas.DataFrame({"word": WORDS, "vector": MATRIX.tolist()}).to_csv(index=False),
    "arrays": pandas.DataFrame({"word": WORDS, "vector": list(MATRIX)}).to_csv(index=False),
}


@pytest.mark.parametrize("table_name", TABLES)
@pytest.mark.parametrize("limit", [None, 3])
def test_read_text_accepts_pandas_table(path, table_name, limit):
    path.write_bytes(TABLES[table_name].encode())
    assert_file_has_vectors(path, WORDS[:limit], limit=limit)


def test_detect_layout_treats_zero_column_as_coordinates(path):
    path.write_text("a,0,0.125\nb,0,0.375\nc,0,0.625\n")
    assert read_vectors(path).matrix.shape == (3, 2)


def test_detect_layout_does_not_mistake_consecutive_values_for_header(path):
    path.write_text("a 0 1\nb 0.5 0.25\n")
    assert read_vectors(path).words == ["a", "b"]
