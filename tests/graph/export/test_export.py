"""Tests of `export`, and of fetching a stored graph with py2neo."""

import bz2
import csv
import gzip
import json
import lzma
import math

import igraph
import pytest

import dimbound
from tests.support import SPECIAL_CHARACTER_WORDS, TOY_CORPUS, expect_error, run_cli, write_corpus
from tests.support.stored import CORPUS, LEVEL, ROWS, build_level_graph, open_shared_store


@pytest.fixture(scope="module")
def store(connection, server):
    """A database with the graphs `awkward` and `z`."""
    with open_shared_store(connection, server) as store:
        dimbound.load(CORPUS, "z", min_count=2, store=store)
        yield store


@pytest.fixture(scope="module")
def level_graph():
    """The brute-force graph of LEVEL."""
    return build_level_graph()


def get_edge_set(graph, word_attribute):
    return {frozenset(graph.vs[edge.tuple][word_attribute]) for edge in graph.es}


def read_graphml_edges(path):
    graph = igraph.Graph.Read_GraphML(str(path))
    assert not graph.is_directed()
    return get_edge_set(graph, "label")


def read_csv_edges(path):
    with path.open(newline="") as file:
        return {frozenset((row["Source"], row["Target"])) for row in csv.DictReader(file)}


def read_dimacs_edges(path):
    lines = [line.split() for line in path.read_text().splitlines()]
    vertex_to_word = {fields[2]: json.loads(fields[3]) for fields in lines if fields[:2] == ["c", "vertex"]}
    return {frozenset(map(vertex_to_word.get, fields[1:])) for fields in lines if fields[0] == "e"}


@pytest.mark.parametrize(
    ("name", "read_edges"),
    [("a.graphml", read_graphml_edges), ("a.csv", read_csv_edges), ("a.clq", read_dimacs_edges)],
)
def test_export_writes_every_edge_of_level(store, level_graph, tmp_path, name, read_edges):
    word_count, edge_count = dimbound.export(tmp_path / name, "z", level=str(LEVEL), store=store)

    assert (word_count, edge_count) == (level_graph.vcount(), level_graph.ecount())
    assert read_edges(tmp_path / name) == get_edge_set(level_graph, "name")


def test_export_command_escapes_special_characters_in_graphml(store, tmp_path):
    path = tmp_path / "a.graphml"
    path.write_text(run_cli("export", "--graph", "awkward").stdout, encoding="utf-8")

    clique = igraph.Graph.Read_GraphML(str(path))
    expected_labels = [word.replace("\x1b", "\\x1b") for word in SPECIAL_CHARACTER_WORDS]
    assert sorted(clique.vs["label"]) == sorted(expected_labels)
    assert clique.density() == 1


def test_export_preserves_existing_file_on_failure(store, tmp_path):
    (tmp_path / "a.csv").write_text("original")

    with pytest.raises(dimbound.StoreError, match="1/9973"):
        dimbound.export(tmp_path / "a.csv", "z", level="1/9973", clique=True, store=store)

    assert [path.read_text() for path in tmp_path.iterdir()] == ["original"]


@pytest.mark.parametrize(
    ("name", "format", "unsupported_suffix"),
    [
        ("e.png", None, ".png"),
        ("e.PNG", "graphml", ".png"),
        ("e.json", "csv", ".json"),
        ("e.gexf", "graphml", ".gexf"),
        ("e.txt", None, ".txt"),
        ("e.csv.zip", "csv", ".zip"),
        ("e.csv.gz.gz", "csv", ".gz"),
    ],
)
def test_export_rejects_unsupported_suffix(tmp_path, name, format, unsupported_suffix):
    with pytest.raises(dimbound.UsageError, match=f"{unsupported_suffix} file"):
        dimbound.export(tmp_path / name, format=format)

    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "format"), [("e.csv", "graphml"), ("e.graphml.gz", "csv")])
def test_export_rejects_format_that_conflicts_with_suffix(tmp_path, name, format):
    with expect_error(dimbound.UsageError, "format", match=name):
        dimbound.export(tmp_path / name, format=format)

    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "selections",
    [{"near": True, "trained": True}, {"near": True, "level": "1/2"}, {"model": "m", "clique": True}],
)
def test_export_rejects_several_subgraphs(tmp_path, selections):
    with expect_error(dimbound.UsageError, *selections):
        dimbound.export(tmp_path / "a.csv", **selections)


@pytest.mark.parametrize(
    ("name", "format", "open_file", "expected_prefix"),
    [
        ("a.CSV.gz", None, gzip.open, b"Source,"),
        ("a.clq.xz", "dimacs", lzma.open, b"c cosine"),
        ("a.graphml.bz2", None, bz2.open, b"<?xml"),
        ("a.txt", "csv", open, b"Source,"),
        ("a", None, open, b"<?xml"),
    ],
)
def test_export_infers_format_from_file_name(store, tmp_path, name, format, open_file, expected_prefix):
    dimbound.export(tmp_path / name, "z", format=format, store=store)

    with open_file(tmp_path / name, "rb") as file:
        assert file.read().startswith(expected_prefix)


def test_export_refuses_to_overwrite_corpus(store, tmp_path):
    corpus_path = write_corpus(tmp_path / "toy.csv", [["text"], *TOY_CORPUS])
    original_content = corpus_path.read_bytes()
    dimbound.load(corpus_path, "table", store=store, min_count=1)

    with pytest.raises(dimbound.UsageError, match=r"toy\.csv .* corpus"):
        dimbound.export(corpus_path, "table", store=store)

    assert corpus_path.read_bytes() == original_content


def test_py2neo_graph_reads_stored_words(store):
    assert dimbound.py2neo_graph(store).nodes.match("Word", graph="z").count() == len(ROWS)


def test_py2neo_clique_returns_complete_subgraph(store):
    clique = dimbound.py2neo_clique(store, "awkward")

    assert sorted(node["text"] for node in clique.nodes) == sorted(SPECIAL_CHARACTER_WORDS)
    assert len(clique.relationships) == math.comb(len(SPECIAL_CHARACTER_WORDS), 2)
