"""Random tables that Python's csv module writes in a random dialect are read back unchanged."""

import csv
import gzip
import io
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dimbound.config import CorpusConfig
from dimbound.files.compression import zstd
from dimbound.text.documents import read_labelled_documents
from dimbound.vectors.formats.reader import read_vectors
from tests.evaluation.support import read_dataset
from tests.text.support import read_sentences, write_file

SETTINGS = settings(max_examples=150, derandomize=True, deadline=None, database=None)
COMPRESSORS = {"": bytes, ".gz": gzip.compress, ".zst": zstd.compress}


@dataclass
class Dialect:
    delimiter: str
    quoting: int
    newline: str
    has_byte_order_mark: bool
    has_title: bool
    has_empty_rows: bool
    has_upper_case_header: bool
    has_decimal_commas: bool
    compression: str

    def format_number(self, number):
        return f"{number:.4f}".replace(".", "," if self.has_decimal_commas else ".")

    def write_table(self, directory, header, rows):
        """Save `rows` below `header`, unless that is None, in `directory`, and return the file's path."""
        file, empty_rows = io.StringIO(), [[""] * len(rows[0])] * self.has_empty_rows
        writer = csv.writer(file, delimiter=self.delimiter, quoting=self.quoting, lineterminator=self.newline)
        if header:
            writer.writerows([["Export of 3 May"], *empty_rows] * self.has_title)
            writer.writerow(map(str.upper, header) if self.has_upper_case_header else header)
        writer.writerows([rows[0], *empty_rows, *rows[1:], *empty_rows])
        content = file.getvalue().encode("utf-8-sig" if self.has_byte_order_mark else "utf-8")
        name = f"table.{'tsv' if self.delimiter == '\t' else 'csv'}{self.compression}"
        return write_file(directory / name, COMPRESSORS[self.compression](content))


dialects = st.builds(
    Dialect,
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n"]),
    compression=st.sampled_from(list(COMPRESSORS)),
)
words = st.text("efghçßλж", min_size=2, max_size=6)
tokens = st.builds("{}{}".format, words, st.sampled_from(["", "", ",", ";", "|", '"', "'s", " 1,5"]))
texts = st.lists(tokens, min_size=3, max_size=8).map(" ".join)
word_lists = st.lists(words, min_size=4, max_size=12, unique=True)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


def generate_matrix(row_count, dimension):
    return np.random.default_rng(row_count).normal(size=(row_count, dimension)).round(4)


@SETTINGS
@given(
    dialects,
    st.lists(texts, min_size=2, max_size=8),
    st.permutations(range(3)),
    st.sampled_from(["text", "body"]),
)
def test_read_table_round_trips_corpus(directory, dialect, lines, order, name):
    rows = [
        ["id", name, "stars"],
        *([index, line, dialect.format_number(index)] for index, line in enumerate(lines)),
    ]
    header, *rows = [[row[index] for index in order] for row in rows]
    path = dialect.write_table(directory, header, rows)
    assert read_sentences(path, tokenizer="whitespace") == [line.split() for line in lines]


@SETTINGS
@given(dialects, st.lists(st.tuples(texts, words), min_size=2, max_size=8))
def test_read_table_round_trips_documents(directory, dialect, rows):
    path = dialect.write_table(directory, ["text", "label"], rows)
    documents = read_labelled_documents(path, CorpusConfig(tokenizer="whitespace"))
    assert list(documents) == [(text.split(), label) for text, label in rows]


@SETTINGS
@given(
    dialects, word_lists, st.sampled_from([None, ["word1", "word2", "score"], ["Wort", "Partner", "Punkte"]])
)
def test_read_table_round_trips_similarity_dataset(directory, dialect, keys, header):
    pairs, ratings = list(zip(keys, reversed(keys), strict=True)), generate_matrix(len(keys), 1).ravel()
    rows = [[*pair, dialect.format_number(rating)] for pair, rating in zip(pairs, ratings, strict=True)]
    dataset = read_dataset("similarity", dialect.write_table(directory, header, rows))
    assert (dataset.items, dataset.gold) == (pairs, ratings.tolist())


@SETTINGS
@given(dialects, word_lists, st.integers(2, 6), st.sampled_from([None, "x_{}", "{}"]), st.booleans())
def test_read_table_round_trips_vectors(directory, dialect, keys, dimension, name_template, has_counts):
    matrix = generate_matrix(len(keys), dimension)
    header = name_template and ["word", *map(name_template.format, range(dimension)), *["n"] * has_counts]
    rows = [
        [key, *map(dialect.format_number, vector), *[900 - index] * has_counts]
        for index, (key, vector) in enumerate(zip(keys, matrix, strict=True))
    ]
    vectors = read_vectors(dialect.write_table(directory, header, rows))
    assert vectors.words == keys
    assert np.array_equal(vectors.matrix, matrix.astype(np.float32))


@SETTINGS
@given(dialects, word_lists, st.randoms(use_true_random=False), st.sampled_from([None, ["row", "word"]]))
def test_read_table_round_trips_word_list(directory, dialect, keys, random, header):
    np.save(directory / "v.npy", generate_matrix(len(keys), 2))
    path = dialect.write_table(directory, header, random.sample(list(enumerate(keys)), len(keys)))
    assert read_vectors(directory / "v.npy", word_list=path).words == keys
