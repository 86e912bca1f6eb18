"""Tests of graph metadata, and of graphs that other versions of dimbound stored."""

import json
import logging
from dataclasses import replace

import igraph
import pytest

import dimbound
from dimbound.bounds.computation import ExecutionConfig
from dimbound.config import CorpusConfig
from dimbound.graph.metadata import GRAPH_FORMAT
from dimbound.graph.write import operations
from dimbound.graph.write.load import load_graph
from dimbound.graph.write.request import open_load_request
from dimbound.text.corpus import open_corpus
from tests.support import TOY_CORPUS, build_keyed_vectors, expect_error, run_cli, run_cypher, write_corpus
from tests.support.graphs import assert_graphs_consistent, load_released_graph

# These queries may return any of several equally valid rows.
NONDETERMINISTIC_QUERIES = ("path", "triangles", "clique-search")


def read_edges(store, graph, edge_types):
    query = f"""MATCH (a:Dimbound {{graph: $graph}})-[edge:{edge_types}]->(b)
                RETURN a.id, b.id, type(edge) AS edge_type, properties(edge) ORDER BY a.id, b.id, edge_type"""
    return run_cypher(store, query, graph=graph)


def read_proven_levels(store):
    query = "MATCH (level:Level {proven: true}) RETURN level.exact, level.upper_bound ORDER BY level.exact"
    return run_cypher(store, query)


@pytest.mark.parametrize(("option", "value", "stored_value"), [("min_count", 1, 2), ("window", 2, 1)])
def test_resolve_config_rejects_option_that_needs_corpus(store, option, value, stored_value):
    dimbound.load(TOY_CORPUS * 2, "toy", store=store, min_count=2, near_words=0)
    with expect_error(dimbound.UsageError, option, match=rf"'toy'.*\b{stored_value}\b.*{option}={value}"):
        dimbound.bound(graph="toy", store=store, **{option: value})


def test_get_graph_names_parameter_of_caller_when_ambiguous(store):
    for name in ("a", "b"):
        dimbound.load(TOY_CORPUS, name, store=store, min_count=1, near_words=0)
    with expect_error(dimbound.StoreError, "graph", match="a, b"):
        dimbound.query("spectrum", store=store)
    with expect_error(dimbound.StoreError, "name", match="a, b"):
        dimbound.load(level="1/2", store=store)


def test_from_properties_rejects_newer_format(store):
    dimbound.load(TOY_CORPUS, "toy", store=store, min_count=1)
    newer_format = GRAPH_FORMAT + 1
    run_cypher(store, "MATCH (g:Graph) SET g.format = $format REMOVE g.min_count", format=newer_format)
    for call in (
        lambda: dimbound.bound(graph="toy", store=store),
        lambda: dimbound.load(TOY_CORPUS * 5, "toy", store=store),
        lambda: dimbound.drop("toy", store),
        lambda: dimbound.query("spectrum", store=store),
    ):
        with expect_error(dimbound.StoreError, match=f"'toy' has format {newer_format}"):
            call()
    assert "newer" in run_cli("db", "list").stdout


@pytest.mark.parametrize("format_version", [1, 2])
def test_released_format_gives_recorded_answers(store, format_version):
    recorded = load_released_graph(store, format_version)
    for name, parameters, expected_rows in recorded["queries"]:
        table = dimbound.query(name, parameters, graph="old", store=store)
        rows = json.loads(table.to_json(orient="records", double_precision=6))
        assert len(rows) == len(expected_rows), name
        if name not in NONDETERMINISTIC_QUERIES:
            for row, expected_row in zip(rows, expected_rows, strict=True):
                assert expected_row.items() <= row.items(), name

    result = dimbound.bound(graph="old", store=store).to_dict()
    assert recorded["bound"].pop("settings").items() <= result["settings"].items()
    assert recorded["bound"].items() <= result.items()
    levels = dimbound.levels(graph="old", store=store)
    assert levels[list(recorded["levels"][0])].to_dict("records") == recorded["levels"]

    assert dimbound.graphs(store).models[0] == ["m"]
    assert run_cypher(store, "MATCH ()-[edge]->() RETURN count(edge)") == [(len(recorded["edges"]),)]
    assert_graphs_consistent(store)


def test_fingerprint_matches_format_2(store):
    recorded = load_released_graph(store, 2)
    summary = dimbound.load(recorded["corpus"], store=store, min_count=2, near_words=24)
    assert summary["name"] == "old"
    assert list(dimbound.graphs(store).name) == ["old"]


def test_graph_node_properties_match_format_2(store):
    recorded = load_released_graph(store, 2)
    dimbound.load(recorded["corpus"], "new", store=store, min_count=2, near_words=24)
    dimbound.bound(graph="new", store=store)
    nodes = dict(run_cypher(store, "MATCH (graph:Graph) RETURN graph.name, properties(graph)"))
    identity = dict.fromkeys(("name", "graph", "build", "models"))
    assert nodes["new"] | identity == nodes["old"] | identity | {"tokenizer_version": 3}


def test_bound_recomputes_proofs_of_older_solver(store, caplog):
    recorded = load_released_graph(store, 1)
    expected_levels = read_proven_levels(store)
    # Simulate a solver bug that proved too small a clique.
    run_cypher(store, "MATCH (node:Part|Level) SET node.upper_bound = 2")
    run_cypher(store, "MATCH (g:Graph) SET g.clique = g.clique[..3], g.clique_size = 3, g.upper_bound = 3")
    assert not dimbound.graphs(store).proven[0]
    assert "solver" in run_cli("db", "list").stdout
    dimbound.query("top-cliques", store=store)
    assert "version of the solver" in caplog.text

    result = dimbound.bound(graph="old", store=store)
    assert result.proven
    assert result.words == recorded["bound"]["words"]
    assert result.clique_size > 3
    assert dimbound.graphs(store).proven[0]
    dimbound.levels(graph="old", store=store)
    assert read_proven_levels(store) == expected_levels


def test_format_1_reports_raw_count_neighbours(store, caplog):
    load_released_graph(store, 1)
    assert list(dimbound.graphs(store).neighbours) == ["raw counts"]
    with caplog.at_level(logging.INFO, "dimbound"):
        assert not dimbound.query("groups", {"min_size": 2}, store=store).empty
    assert "raw counts" in caplog.text


def test_format_1_requires_upgrade_for_communities_query(store):
    load_released_graph(store, 1)
    with expect_error(dimbound.StoreError, "name", match="name='old'"):
        dimbound.query("communities", store=store)


def test_format_1_exports_near_edges_with_communities(store, tmp_path):
    recorded = load_released_graph(store, 1)
    path = tmp_path / "near.graphml"
    _, edge_count = dimbound.export(path, near=True, store=store)
    assert edge_count == sum(edge_type == "NEAR" for _, edge_type, _, _ in recorded["edges"])
    assert len(set(igraph.Graph.Read_GraphML(str(path)).vs["community"])) > 1


@pytest.mark.parametrize("name", ["old", None])
def test_failed_upgrade_leaves_format_1_unchanged(store, monkeypatch, name):
    recorded = load_released_graph(store, 1)
    near_edges = read_edges(store, "old", "NEAR")
    monkeypatch.setattr(operations, "_count_communities", lambda _: 1 / 0)  # runs after all edges are sent
    with pytest.raises(ZeroDivisionError):
        dimbound.load(recorded["corpus"], name, store=store, min_count=2, near_words=12)
    assert read_edges(store, "old", "NEAR") == near_edges
    assert list(dimbound.graphs(store).format) == [1]


@pytest.mark.parametrize("name", ["old", None])
def test_load_upgrades_format_1(store, name):
    recorded = load_released_graph(store, 1)
    options = {"store": store, "min_count": 2, "near_words": 12}  # those of the stored graph
    old_near_edges = read_edges(store, "old", "NEAR")
    other_edges = read_edges(store, "old", "TRAINED|TWIN|CLIQUE")

    summary = dimbound.load(iter(recorded["corpus"]), name, **options)
    assert (summary["name"], summary["format"], summary["models"]) == ("old", 2, ["m"])
    assert read_edges(store, "old", "TRAINED|TWIN|CLIQUE") == other_edges

    dimbound.load(recorded["corpus"], "new", **options)
    assert read_edges(store, "old", "NEAR") == read_edges(store, "new", "NEAR") != old_near_edges
    communities = dimbound.query("communities", graph="old", store=store)
    assert not communities.empty
    assert communities.equals(dimbound.query("communities", graph="new", store=store))
    assert run_cypher(store, "MATCH (node:Dimbound) WHERE node.name IS NULL RETURN node") == []
    assert_graphs_consistent(store)


def test_load_keeps_earlier_tokenizer_only_for_unchanged_corpus(store, tmp_path):
    # The two tokenizer versions differ on "İ".
    path = write_corpus(tmp_path / "a.txt", [["İzmir", "is", "old"], ["İzmir", "is", "big"]])
    old_config = CorpusConfig(min_count=1, tokenizer_version=1)
    with open_load_request(store, open_corpus(path), "a", old_config, ExecutionConfig(None, 1)) as request:
        old_graph = load_graph(store, replace(request, name="a"), None)
    assert dimbound.load(path, "b", store=store, min_count=1)["fingerprint"] != old_graph.fingerprint

    dimbound.load(name="a", vectors=build_keyed_vectors(["is", "old"], [[1], [2]]), store=store)
    assert dimbound.load(path, "a", store=store, min_count=1)["models"] == ["model"]

    write_corpus(path, TOY_CORPUS)
    assert dimbound.load(path, "a", store=store, min_count=1)["tokenizer_version"] > 1
