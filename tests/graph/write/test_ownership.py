"""Tests that writes preserve the user's relationships on dimbound's nodes, even those of dimbound's types."""

import logging

import pytest

import dimbound
from dimbound.graph.query.named_queries import load_named_queries
from tests.support import TOY_CORPUS, generate_zipf_corpus, run_cypher
from tests.support.graphs import clear_database

CORPUS = generate_zipf_corpus(0, 2500)
LOAD_OPTIONS = {"name": "g", "min_count": 2}

# Creates an edge of each type with a user's property, with no property, and with some of dimbound's.
CREATE_USER_EDGES = """
MATCH (a:Word {text: 'w0'}), (b:Word {text: 'w40'}), (level:Level)-[:CLIQUE]->()
WITH a, b, level ORDER BY level.clique_size DESC, level.id LIMIT 1
UNWIND [[a, 'NEAR', {by: 'me'}], [a, 'NEAR', {}], [a, 'NEAR', {similarity: 0.9}],
        [a, 'SIMILAR', {by: 'me'}], [a, 'SIMILAR', {}], [a, 'SIMILAR', {similarity: 0.9, score: 1}],
        [a, 'TRAINED', {by: 'me'}], [a, 'TRAINED', {model: 'm', rank: 1, similarity: 0.9}],
        [a, 'TWIN', {by: 'me'}], [a, 'TWIN', {}], [a, 'CLIQUE', {}], [level, 'CLIQUE', {by: 'me'}]] AS row
WITH row[0] AS start, row, b
CREATE (start)-[edge:$(row[1])]->(b) SET edge = row[2]
RETURN elementId(edge)
"""


@pytest.fixture(scope="module")
def model():
    return dimbound.train(CORPUS, 8, min_count=2, model="counts")


@pytest.fixture
def stored_graph(store, model):
    """Store the graph `g`, with edges of every type."""
    dimbound.load(CORPUS, vectors=model, model="m", store=store, **LOAD_OPTIONS)
    dimbound.bound(graph="g", store=store)


def read_edges(store, element_ids):
    query = """MATCH ()-[edge]->() WHERE elementId(edge) IN $element_ids
               RETURN type(edge), properties(edge) ORDER BY elementId(edge)"""
    return run_cypher(store, query, element_ids=element_ids)


def run_named_queries(store):
    """Return the result, as CSV, of each named query that takes no level."""
    values = {"word": "w0", "a": "w0", "b": "w40", "other": "g"}
    results = {}
    for name, query in load_named_queries().items():
        if all(parameter.kind != "level" for parameter in query.parameters):
            parameter_names = {parameter.name for parameter in query.parameters}
            arguments = {key: value for key, value in values.items() if key in parameter_names}
            results[name] = dimbound.query(name, arguments, store=store).to_csv()
    return results


@pytest.mark.usefixtures("stored_graph")
def test_user_edges_survive_every_write(store, model):
    records = run_cypher(store, CREATE_USER_EDGES)
    records += run_cypher(
        store,
        """MATCH (a:Word {text: 'w1'}), (b:Word {text: 'w40'})
           CREATE (a)-[edge:NEAR {rank: 1, similarity: 0.9, by: 'me'}]->(b) RETURN elementId(edge)""",
    )
    element_ids = [element_id for (element_id,) in records]
    expected_edges = read_edges(store, element_ids)
    assert len(expected_edges) == 13
    for write in (
        lambda: dimbound.levels(graph="g", store=store),
        lambda: dimbound.load(CORPUS, near_words=50, store=store, **LOAD_OPTIONS),
        lambda: dimbound.load(name="g", vectors=model, model="m", store=store),
        lambda: dimbound.load(TOY_CORPUS, "g", min_count=1, store=store),
        lambda: dimbound.drop("g", store),
    ):
        write()
        assert read_edges(store, element_ids) == expected_edges
    assert run_cypher(store, "MATCH ()-[edge]->() RETURN count(edge)") == [(13,)]


@pytest.mark.usefixtures("stored_graph")
def test_user_edges_change_no_answer(store, tmp_path):
    def read_answers():
        export_sizes = [
            dimbound.export(tmp_path / "edges.csv", store=store, **{option: True})
            for option in ("near", "trained", "clique")
        ]
        return run_named_queries(store), export_sizes, store.fetch_scalar("server/check_graph_integrity")

    expected_answers = read_answers()
    run_cypher(store, CREATE_USER_EDGES)
    assert read_answers() == expected_answers


@pytest.mark.usefixtures("stored_graph")
def test_annotated_edges_are_retained_without_duplicating_neighbours(store, model, caplog):
    caplog.set_level(logging.INFO, "dimbound")
    run_cypher(
        store, "MATCH (:Word {text: 'w0'})-[edge:NEAR|TRAINED {rank: 1}]->() SET edge.note = 'checked'"
    )
    dimbound.load(CORPUS, near_words=50, vectors=model, model="m", store=store, **LOAD_OPTIONS)
    for name in ("neighbours", "trained"):
        assert list(dimbound.query(name, {"word": "w0"}, store=store)["rank"]) == list(range(1, 11))
    dimbound.drop("g", store)
    assert run_cypher(store, "MATCH ()-[edge]->() RETURN edge.note") == [("checked",)] * 2
    assert "formerGraph" in caplog.text


def test_drop_retains_word_with_user_edge(store):
    dimbound.load(TOY_CORPUS, "g", store=store, min_count=1)
    run_cypher(store, "MATCH (word:Word {text: 'cats'}) CREATE (:Note {text: 'mine'})-[:ABOUT]->(word)")
    dimbound.drop("g", store)
    notes = run_cypher(store, "MATCH (note:Note)-[:ABOUT]->(word) RETURN note.text, word.text, labels(word)")
    assert notes == [("mine", "cats", [])]
    assert run_cypher(store, "MATCH (node) RETURN count(node)") == [(2,)]


@pytest.mark.usefixtures("server_manager")
def test_drop_of_last_graph_does_not_erase_user_edge():
    with dimbound.Store() as store:
        dimbound.load(TOY_CORPUS, "g", min_count=1, store=store)
        run_cypher(store, "MATCH (a:Word {id: 0}), (b:Word {id: 1}) CREATE (a)-[:SIMILAR {by: 'me'}]->(b)")
        dimbound.drop("g", store)
        assert run_cypher(store, "MATCH ()-[edge]->() RETURN edge.by") == [("me",)]
        clear_database(store)
        assert store.erase_if_unused()
