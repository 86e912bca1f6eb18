"""Inspection and set-up of the test database."""

import json
from pathlib import Path

from dimbound.graph.write.write_lock import acquire_write_lock
from tests.support import generate_zipf_corpus, run_cypher

LARGE_CORPUS = generate_zipf_corpus(1, 60_000, 20_000)  # takes several seconds to store


def is_storing_edges(store):
    """Return whether an unpublished graph has edges. The transaction is retried if it meets a commit."""
    text = "RETURN EXISTS { (:DimboundHidden)-[:SIMILAR]->() }"
    with store.session() as session:
        return session.execute_read(lambda transaction: transaction.run(text).single()[0])


def assert_graphs_consistent(store):
    """Assert that each graph has the words and edges that it declares, and that no write is incomplete."""
    for name, vocabulary, stored_edges in run_cypher(
        store, "MATCH (g:Graph) RETURN g.name, g.vocabulary, g.stored_edges"
    ):
        words = run_cypher(store, "MATCH (w:Word {graph: $g}) RETURN count(w)", g=name)
        edges = run_cypher(
            store,
            "MATCH (a:Word {graph: $g})-[:SIMILAR]->(b) RETURN count(*), count(DISTINCT [a, b])",
            g=name,
        )
        assert (words, edges) == ([(vocabulary,)], [(stored_edges, stored_edges)])
    assert run_cypher(store, "MATCH (n:DimboundHidden) RETURN count(n)") == [(0,)]


def clear_database(store):
    """Delete every relationship and node in `store`."""
    with store.session() as session:
        for pattern, deletion in (("()-[x]->()", "DELETE"), ("(x)", "DETACH DELETE")):
            session.run(
                f"MATCH {pattern} CALL (x) {{ {deletion} x }} IN TRANSACTIONS OF 50000 ROWS"
            ).consume()


def load_released_graph(store, format_version):
    """Store the graph `old` as a released version stored it, after `load`, `bound`, `levels` and a model `m`.

    The fixture of format 1 was written by commit 1be49bb, and that of format 2 by commit 7e9f082.
    Return the fixture, which also has the corpus and that commit's answers to each named query.
    """
    fixture = json.loads(Path(__file__).with_name(f"format-{format_version}.json").read_text())
    with acquire_write_lock(store):  # creates the indexes
        pass
    nodes = run_cypher(
        store,
        "UNWIND $nodes AS row CREATE (n:$(row[0])) SET n = row[1] RETURN elementId(n)",
        nodes=fixture["nodes"],
    )
    run_cypher(
        store,
        """UNWIND $edges AS row MATCH (a), (b) WHERE elementId(a) = row[0] AND elementId(b) = row[2]
           CREATE (a)-[edge:$(row[1])]->(b) SET edge = row[3]""",
        edges=[[*nodes[a], kind, *nodes[b], properties] for a, kind, b, properties in fixture["edges"]],
    )
    return fixture
