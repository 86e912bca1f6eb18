"""Tests of which graph a write goes to, and which edges it stores."""

import logging

import dimbound
from dimbound.api import load
from dimbound.graph.write import execution, request
from tests.support import TOY_CORPUS, build_keyed_vectors, expect_error, run_cypher, write_corpus
from tests.support.graphs import assert_graphs_consistent
from tests.support.stored import CORPUS, run_named_query


def read_near_edges(store, graph):
    query = """MATCH (word:Word {graph: $graph})-[edge:NEAR]->(neighbour)
               RETURN word.text, neighbour.text, edge.similarity ORDER BY word.id, edge.rank"""
    return run_cypher(store, query, graph=graph)


def test_load_adds_extra_edges_only_once(store, monkeypatch):
    monkeypatch.setattr(load, "DEFAULT_EXTRA_EDGES", 300)
    dimbound.bound(CORPUS, 2, store=store)
    required_count = dimbound.graphs(store).stored_edges[0]
    for _ in range(2):
        summary = dimbound.load(CORPUS, store=store, min_count=2)
        assert required_count + 250 < summary["stored_edges"] <= required_count + 300 < summary["edges"]
    assert_graphs_consistent(store)


def test_load_completes_requested_level(store, caplog):
    name = dimbound.bound(CORPUS, 2, store=store).graph
    level = run_named_query(store, "spectrum", name).query("stored_edges < edges").iloc[0]
    count_query = f"""MATCH (level:Level {{graph: $graph, exact: '{level.level}'}}),
                            ()-[edge:SIMILAR {{level: level.id}}]->()
                      RETURN count(edge) AS edge_count"""
    assert run_named_query(store, count_query, name).edge_count[0] == level.stored_edges
    (warning,) = [message for message in caplog.messages if "load" in message]
    assert name in warning
    assert level.level in warning

    dimbound.load(name=name, level=level.level, store=store)
    caplog.clear()
    assert run_named_query(store, count_query, name).edge_count[0] == level.edges
    assert not caplog.text
    assert_graphs_consistent(store)


def test_load_rejects_level_without_edges(store):
    dimbound.load(TOY_CORPUS, "toy", store=store, min_count=1)
    with expect_error(dimbound.StoreError, "level", match="1/9973"):
        dimbound.load(name="toy", level="1/9973", store=store)
    assert_graphs_consistent(store)


def test_load_stores_nothing_if_required_parts_exceed_max_edges(store):
    with expect_error(dimbound.StoreError, "max_edges", match="Nothing was stored"):
        dimbound.load(CORPUS, "z", store=store, min_count=2, max_edges=3)
    assert run_cypher(store, "MATCH (node) RETURN count(node)") == [(0,)]


def test_load_fills_graph_up_to_max_edges(store):
    total_count = dimbound.load(CORPUS, "full", store=store, min_count=2)["edges"]
    dimbound.drop("full", store)
    for max_edges in (total_count * 2 // 3, total_count):  # the second load extends the first
        stored_count = dimbound.load(CORPUS, "z", store=store, min_count=2, max_edges=max_edges)[
            "stored_edges"
        ]
        assert max_edges - 50 < stored_count <= max_edges
        distinct_edges = run_cypher(
            store,
            """MATCH (a:Word)-[edge:SIMILAR]->(b:Word), (level:Level {id: edge.level})
               RETURN DISTINCT level.exact, edge.similarity, a.text, b.text""",
        )
        assert len(distinct_edges) == stored_count
        assert run_cypher(store, "MATCH ()-[edge:SIMILAR]->() RETURN count(edge)") == [(stored_count,)]


def test_large_write_logs_disk_usage_first(store, monkeypatch, caplog):
    monkeypatch.setattr(execution, "LARGE_WRITE_EDGE_COUNT", 1000)
    caplog.set_level(logging.DEBUG, "dimbound")
    dimbound.bound(CORPUS, 20, store=store)
    assert "MB of disk" not in caplog.text
    caplog.clear()
    dimbound.bound(CORPUS, 2, store=store)
    assert caplog.text.index("MB of disk. With store=None") < caplog.text.index("Storing words")


def test_near_edges_are_identical_from_iterator_and_cached_counts(store, tmp_path):
    name = dimbound.bound(iter(CORPUS), 2, store=store, jobs=1).graph
    path = write_corpus(tmp_path / "a.txt", CORPUS)
    dimbound.bound(path, 2)  # caches the counts
    dimbound.load(path, "cached", store=store, min_count=2, jobs=2, max_edges=5000)
    assert read_near_edges(store, name) == read_near_edges(store, "cached") != []


def test_bound_reads_no_tokens_if_graph_is_stored(store, tmp_path, monkeypatch):
    path = write_corpus(tmp_path / "a.txt", TOY_CORPUS)
    dimbound.load(path, "toy", store=store, min_count=1)
    monkeypatch.setattr(request, "spool_tokens", None)
    assert dimbound.bound(path, 1, store=store).graph == "toy"


def test_load_with_name_replaces_only_near_edges(store):
    options = {"store": store, "min_count": 2, "max_edges": 5000}
    dimbound.load(CORPUS, "z", vectors=build_keyed_vectors(["w1", "w2"], [[1], [2]]), **options)
    assert dimbound.load(CORPUS, "z", near_words=20, **options)["models"] == ["model"]
    assert len({word for word, _, _ in read_near_edges(store, "z")}) == 20
    property_counts = run_cypher(
        store, "MATCH (word:Word) RETURN count(word.community), count(word.wide_contexts)"
    )
    assert property_counts == [(20, 20)]


def test_load_without_name_replaces_no_graph(store):
    options = {"store": store, "min_count": 1}
    dimbound.load(TOY_CORPUS, "named", **options)
    unnamed = dimbound.load(TOY_CORPUS, near_words=0, **options)
    assert unnamed["name"] != "named"
    assert dimbound.load(TOY_CORPUS, near_words=0, **options) == unnamed
    assert dimbound.load(TOY_CORPUS, near_words=2, **options)["name"] not in ("named", unnamed["name"])
    assert dimbound.graphs(store).set_index("name").near_words["named"] == 9


def test_load_without_model_name_replaces_no_model(store):
    first_vectors = build_keyed_vectors(["i", "dogs"], [[1], [2]])
    second_vectors = build_keyed_vectors(["i", "cats"], [[1], [2]])
    dimbound.load(TOY_CORPUS, "toy", store=store, min_count=1, vectors=first_vectors)
    summary = dimbound.load(name="toy", store=store, vectors=second_vectors)
    assert summary["models"] == ["model", "model+"]
    assert run_cypher(store, "MATCH ()-[edge:TRAINED]->() RETURN count(edge)") == [(4,)]
