"""Tests of the content of a stored graph, and of the atomicity of writes."""

import itertools
import signal
from collections import Counter
from fractions import Fraction

import pytest

import dimbound
from dimbound.graph.store import Store
from dimbound.graph.write import batches, operations
from dimbound.graph.write.write_lock import WriteTransaction
from tests.support import (
    TOY_CORPUS,
    brute_force,
    expect_error,
    generate_zipf_corpus,
    run_cypher,
    start_cli,
    wait_until,
    write_corpus,
)
from tests.support.graphs import LARGE_CORPUS, assert_graphs_consistent, is_storing_edges

CORPUS = generate_zipf_corpus(0, 2500)


class SimulatedCrash(BaseException):
    """Ends a command without running its `except Exception` handlers."""


def simulate_crash_after_write(monkeypatch, write_number):
    """Raise SimulatedCrash once the write numbered `write_number` has run, as if its reply were lost."""
    write_counter = itertools.count(1)

    def patch_function(owner, function_name, is_write):
        original = getattr(owner, function_name)

        def call_then_crash(*arguments, **keywords):
            result = original(*arguments, **keywords)
            if is_write(*arguments) and next(write_counter) == write_number:
                raise SimulatedCrash
            return result

        monkeypatch.setattr(owner, function_name, call_then_crash)

    patch_function(Store, "run_statement", lambda _, statement_name: statement_name.startswith("write/"))
    patch_function(WriteTransaction, "run_statement", lambda *_: True)
    patch_function(operations, "send_edges", lambda *_: True)


def dump_database(store):
    nodes = run_cypher(store, "MATCH (node) RETURN elementId(node), labels(node), properties(node)")
    edges = run_cypher(
        store, "MATCH (a)-[edge]->(b) RETURN elementId(a), elementId(b), type(edge), properties(edge)"
    )
    return sorted(nodes, key=repr), sorted(edges, key=repr)


def count_visible_nodes(store):
    return run_cypher(store, "MATCH (node:Graph|Word|Level|Part) RETURN node.graph, count(node)")


def count_similar_edges(store):
    return run_cypher(store, "MATCH ()-[edge:SIMILAR]->() RETURN count(edge)")[0][0]


def wait_for_writers(store):
    wait_until(lambda: store.fetch_scalar("read/writer_count") == 0)


def split_twins(rows):
    """Return the rows of the representatives, and a map from each other word to its representative."""
    representative_rows, twins = {}, {}
    for word, row in rows.items():
        for representative, representative_row in representative_rows.items():
            if brute_force.compute_squared_cosine(row, representative_row) == 1:
                twins[word] = representative
                break
        else:
            representative_rows[word] = row
    return representative_rows, twins


def test_create_graph_matches_brute_force(store):
    summary = dimbound.load(CORPUS, "z", store=store, min_count=1)
    rows = brute_force.count_rows(CORPUS)
    representative_rows, twins = split_twins(rows)

    words = run_cypher(
        store, "MATCH (w:Word {graph: 'z'}) RETURN w.text, w.contexts, w.context_counts ORDER BY w.id"
    )
    stored_rows = [(text, dict(zip(contexts, counts, strict=True))) for text, contexts, counts in words]
    assert stored_rows == list(rows.items())

    assert twins
    assert dict(run_cypher(store, "MATCH (a:Word)-[:TWIN]->(b) RETURN a.text, b.text")) == twins

    # Only a pair with a rational cosine has an edge.
    expected_edges = {
        (squared_cosine, frozenset(pair))
        for squared_cosine, pairs in brute_force.group_pairs_by_level(representative_rows).items()
        for pair in pairs
        if (float(squared_cosine.numerator * squared_cosine.denominator) ** 0.5).is_integer()
    }
    edges = run_cypher(
        store,
        """MATCH (a:Word)-[edge:SIMILAR]->(b:Word), (level:Level {id: edge.level})
           RETURN level.exact, edge.similarity, a.text, b.text""",
    )
    stored_edges = {
        (brute_force.parse_squared_similarity(exact), frozenset(pair)) for exact, _, *pair in edges
    }
    assert stored_edges == expected_edges
    assert len(edges) == len(expected_edges) == summary["edges"] == summary["stored_edges"]
    assert all(similarity == float(Fraction(exact)) for exact, similarity, _, _ in edges)

    complete_levels = run_cypher(
        store, "MATCH (level:Level) WHERE level.edges = level.stored_edges RETURN level.exact, level.edges"
    )
    assert dict(complete_levels) == Counter(exact for exact, *_ in edges)


def test_create_graph_is_independent_of_batch_size(store, monkeypatch):
    for constant in ("EDGE_BATCH_SIZE", "NODE_BATCH_SIZE", "CONTEXT_BATCH_SIZE"):
        monkeypatch.setattr(batches, constant, 97)
    dimbound.load(CORPUS, "a", store=store, min_count=2)
    assert_graphs_consistent(store)
    assert dimbound.bound(graph="a", store=store).words == dimbound.bound(CORPUS, 2).words


def test_load_replaces_graph_of_same_name(store):
    dimbound.load(CORPUS, "a", store=store, min_count=2)
    dimbound.load(TOY_CORPUS, "a", store=store, min_count=1)
    assert dimbound.bound(graph="a", store=store).tokens == 12
    assert run_cypher(store, "MATCH (word:Word) RETURN count(word)") == [(9,)]


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_killed_load_leaves_previous_graph_intact(store, tmp_path, signal_number):
    dimbound.load(TOY_CORPUS, "a", store=store, min_count=1)
    expected_result = dimbound.bound(graph="a", store=store)
    expected_content, expected_visible_nodes = dump_database(store), count_visible_nodes(store)

    path = write_corpus(tmp_path / "large.txt", LARGE_CORPUS)
    process = start_cli("load", path, "--name", "a", "--min-count", 2, "--near-words", 0)
    wait_until(lambda: is_storing_edges(store))
    assert dimbound.bound(graph="a", store=store) == expected_result  # a reader does not disturb the load
    process.send_signal(signal_number)
    _, stderr = process.communicate()
    assert "Traceback" not in stderr
    assert process.returncode != 0
    assert count_visible_nodes(store) == expected_visible_nodes
    assert is_storing_edges(store)

    wait_for_writers(store)
    assert dimbound.bound(graph="a", store=store) == expected_result  # this also cleans up
    assert dump_database(store) == expected_content


@pytest.mark.parametrize("extends_graph", [False, True])
def test_load_is_atomic_if_client_crashes_after_any_write(store, extends_graph):
    corpus = generate_zipf_corpus(2, 500)
    initial_corpus = corpus if extends_graph else TOY_CORPUS
    new_edge_count = dimbound.load(corpus, "a", store=store, min_count=1)["edges"]
    was_rolled_back = False
    for write_number in range(1, 100):
        dimbound.drop("a", store)
        summary = dimbound.load(initial_corpus, "a", store=store, min_count=1, max_edges=new_edge_count - 20)
        old_edge_count = summary["stored_edges"]
        with pytest.MonkeyPatch.context() as monkeypatch:
            simulate_crash_after_write(monkeypatch, write_number)
            try:
                dimbound.load(corpus, "a", store=store, min_count=1)
                break  # the load makes fewer than `write_number` writes
            except SimulatedCrash:
                pass
        wait_for_writers(store)
        (edge_count,) = dimbound.graphs(store).stored_edges
        assert edge_count in (old_edge_count, new_edge_count)
        assert_graphs_consistent(store)
        was_rolled_back |= edge_count == old_edge_count
    assert_graphs_consistent(store)
    assert was_rolled_back
    assert write_number > 4


def test_writes_ignore_foreign_nodes_with_same_labels(store):
    run_cypher(
        store,
        """CREATE (a:Word {graph: 'a', text: 'like', id: 1, count: 9, class: 2}), (b:Word {text: 'love'}),
                  (a)-[:SIMILAR {level: 1}]->(b), (:Graph {name: 'a', graph: 'a'}),
                  (:Part {graph: 'a', level: 1}),
                  (:Level {graph: 'a', id: 1, exact: '1/2'})-[:CLIQUE]->(a)""",
    )
    expected_content = dump_database(store)
    for _ in range(2):
        dimbound.load(CORPUS, "a", store=store, min_count=2)
        dimbound.load(TOY_CORPUS, "a", store=store, min_count=1)
        assert dimbound.bound(graph="a", store=store).words == dimbound.bound(TOY_CORPUS, 1).words
        assert dimbound.levels(graph="a", store=store).equals(dimbound.levels(TOY_CORPUS, 1))
    dimbound.drop("a", store)
    assert dump_database(store) == expected_content


def test_drop_removes_whole_graph(store):
    dimbound.load(TOY_CORPUS, "a", store=store, min_count=1)
    dimbound.drop("a", store)
    assert dump_database(store) == ([], [])
    with expect_error(dimbound.StoreError, match="No graph is called 'a'"):
        dimbound.drop("a", store)


def test_drop_deletes_edges_in_bounded_batches(store, monkeypatch):
    # One transaction for all the edges of a large graph would not fit in the server's heap.
    dimbound.load([[f"w{i}"] for i in range(600)], "large", store=store, min_count=1, near_words=0)
    run_cypher(
        store,
        "MATCH (a:Word), (b:Word) WHERE a.id < b.id CREATE (a)-[:SIMILAR {level: 0, similarity: 0.5}]->(b)",
    )
    edge_counts = [count_similar_edges(store)]
    run_statement = Store.run_statement

    def run_and_count(*arguments, **parameters):
        records = run_statement(*arguments, **parameters)
        edge_counts.append(count_similar_edges(store))
        return records

    monkeypatch.setattr(Store, "run_statement", run_and_count)
    dimbound.drop("large", store)
    assert (edge_counts[0], edge_counts[-1]) == (600 * 599 // 2, 0)
    assert max(before - after for before, after in itertools.pairwise(edge_counts)) <= 100_000
    assert dump_database(store) == ([], [])
