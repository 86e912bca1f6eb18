"""Real corpora and standard graphs, against reference values from independent programs."""

import csv
import itertools
import lzma
import shutil
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import dimbound
from tests.support import run_cli_json, strip_engine_fields

LEE_COLUMNS = ("min_count", "window", "vocabulary", "clique_size", "similarity")
LEE_BOUNDS = [
    (1, 1, 10186, 554, "1/2"),
    (2, 1, 4646, 77, "1/4"),
    (3, 1, 2947, 32, "1/2"),
    (5, 1, 1723, 10, "1/18"),
]
LARGE_CORPUS_ROW_COUNT = 12


def read_tsv(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def get_corpus_path(shared_directory, name):
    return shared_directory / "data" / "corpora" / f"{name}.txt.xz"


def assert_bound_matches(expected, corpus, store=None):
    """Check the in-memory bound against the row `expected`, and that `store` gives an identical result."""
    min_count = int(expected["min_count"])
    options = {"window": int(expected["window"]), "tokenizer": "whitespace"}
    result = dimbound.bound(corpus, min_count, **options)
    assert result.proven
    assert result.vocabulary == int(expected["vocabulary"])
    assert result.clique_size == int(expected["clique_size"])
    if expected["similarity"] != "several":  # otherwise the reference does not list the tied levels
        assert Fraction(result.similarity) == min(map(Fraction, expected["similarity"].split(",")))
    if store:
        stored_result = dimbound.bound(corpus, min_count, store=store, **options)
        assert stored_result.engine == "neo4j"
        assert strip_engine_fields(stored_result) == strip_engine_fields(result)


def assert_clique_number(edges, expected_size, graph_name=None):
    """Check that `max_clique` proves a clique of `expected_size`, all of whose pairs are in `edges`."""
    result = dimbound.max_clique(edges)
    assert (len(result.vertices), result.proven) == (expected_size, True), graph_name
    internal_edge_count = np.isin(edges, result.vertices).all(axis=1).sum()
    assert internal_edge_count == expected_size * (expected_size - 1) // 2, graph_name


@pytest.mark.slow
@pytest.mark.parametrize("values", LEE_BOUNDS, ids=lambda values: f"min count {values[0]}")
def test_bound_matches_lee_reference_in_both_engines(values, store):
    expected = dict(zip(LEE_COLUMNS, values, strict=True))
    assert_bound_matches(expected, "sample", store if expected["min_count"] >= 3 else None)


@pytest.mark.slow
@pytest.mark.parametrize("row_index", range(LARGE_CORPUS_ROW_COUNT))
def test_bound_matches_large_corpus_reference(row_index, shared_directory):
    rows = [row for row in read_tsv(shared_directory / "expected" / "bounds.tsv") if row["corpus"] != "lee"]
    assert len(rows) == LARGE_CORPUS_ROW_COUNT
    expected = rows[row_index]
    assert_bound_matches(expected, get_corpus_path(shared_directory, expected["corpus"]))


@pytest.mark.slow
@pytest.mark.parametrize(("min_count", "window"), [("3", "1"), ("5", "2")])
def test_bound_matches_brown_reference_in_both_engines(min_count, window, shared_directory, store):
    rows = read_tsv(shared_directory / "expected" / "bounds.tsv")
    rows_by_settings = {(row["corpus"], row["min_count"], row["window"]): row for row in rows}
    expected = rows_by_settings["brown", min_count, window]
    assert_bound_matches(expected, get_corpus_path(shared_directory, "brown"), store)


@pytest.mark.slow
def test_bound_proves_machado_at_min_count_3(shared_directory):
    corpus_path = get_corpus_path(shared_directory, "machado")
    result = dimbound.bound(corpus_path, 3, tokenizer="whitespace")
    assert result.proven
    assert result.clique_size >= 56
    assert dimbound.verify(result, corpus_path).clique_size == result.clique_size


@pytest.mark.slow
def test_bound_proves_corpus_without_stop_words(shared_directory):
    with lzma.open(get_corpus_path(shared_directory, "machado"), "rt", encoding="utf-8") as file:
        sentences = [line.lower().split() for line in file]
    stop_words = {word for word, _ in Counter(itertools.chain.from_iterable(sentences)).most_common(100)}
    sentences = [[word for word in sentence if word not in stop_words] for sentence in sentences]
    result = dimbound.bound(sentences, 3, time_limit=120)
    assert result.proven
    assert dimbound.verify(result, sentences).clique_size > 400


@pytest.mark.slow
def test_levels_matches_brown_reference(shared_directory):
    levels = dimbound.levels(get_corpus_path(shared_directory, "brown"), tokenizer="whitespace", min_size=5)
    positive_levels = levels[:-1]  # the last row is cosine 0
    reference_rows = read_tsv(shared_directory / "expected" / "brown-levels.tsv")
    expected = [(row["similarity"], int(row["clique_size"])) for row in reference_rows]
    assert list(zip(positive_levels.similarity, positive_levels.clique_size, strict=True)) == expected
    assert positive_levels.proven.all()


@pytest.fixture
def nltk_brown(shared_directory, tmp_path, monkeypatch):
    """Install the Brown corpus in a temporary NLTK data directory, for subprocesses."""
    (tmp_path / "corpora").mkdir()
    shutil.copyfile(shared_directory / "nltk_data/corpora/brown.zip", tmp_path / "corpora/brown.zip")
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))


@pytest.mark.slow
@pytest.mark.usefixtures("nltk_brown")
def test_nltk_corpus_matches_nltk_brown_reader():
    code = (
        "import nltk; from dimbound.text.formats.nltk_corpora import NltkCorpus; "
        "assert list(NltkCorpus('brown')) == list(nltk.corpus.brown.sents())"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
@pytest.mark.usefixtures("nltk_brown")
def test_bound_command_matches_nltk_brown_reference():
    result = run_cli_json("bound", "nltk:brown", "--min-count", 3, "--in-memory")
    expected = {
        "clique_size": 60,
        "similarity": "1/2",
        "bound": 19,
        "proven": True,
        "tokens": 1_161_192,
        "paper_table_bound": 18,
        "tolerance_dimensions": 38,
    }
    assert {key: result[key] for key in expected} == expected
    assert [(row["min_count"], row["clique_size"]) for row in result["profile"]] == [
        (5, 14),
        (10, 5),
        (20, 3),
    ]


@pytest.mark.parametrize(
    ("length", "weight", "min_distance", "optimum"),
    [
        pytest.param(6, None, 2, 32, id="hamming6-2"),
        pytest.param(6, None, 4, 4, id="hamming6-4"),
        pytest.param(7, None, 3, 16, id="hamming7-3"),
        pytest.param(8, None, 2, 128, id="hamming8-2"),
        pytest.param(8, None, 4, 16, id="hamming8-4"),
        pytest.param(10, None, 2, 512, id="hamming10-2"),
        pytest.param(8, 2, 4, 4, id="johnson8-2-4"),
        pytest.param(8, 4, 4, 14, id="johnson8-4-4"),
        pytest.param(9, 3, 4, 12, id="johnson9-3-4"),
        pytest.param(16, 2, 4, 8, id="johnson16-2-4"),
    ],
)
def test_max_clique_finds_optimal_binary_code(length, weight, min_distance, optimum):
    """A Hamming graph joins bit strings at `min_distance` or more. A Johnson graph has one `weight` only."""
    bit_strings = np.arange(1 << length)
    if weight:
        bit_strings = bit_strings[np.bitwise_count(bit_strings) == weight]
    is_adjacent = np.bitwise_count(bit_strings[:, None] ^ bit_strings) >= min_distance
    assert_clique_number(np.argwhere(np.triu(is_adjacent)), optimum)


@pytest.mark.slow
def test_max_clique_matches_dimacs_optima(shared_directory):
    directory = shared_directory / "data" / "dimacs"
    optima = read_tsv(directory / "optima.tsv")
    assert len(optima) == 18
    for row in optima:
        lines = (directory / f"{row['name']}.clq").read_text().splitlines()
        edges = np.array([line.split()[1:] for line in lines if line.startswith("e ")], int)
        assert_clique_number(edges, int(row["optimum"]), row["name"])
