"""Tests of `bound` and `levels` with the Neo4j engine."""

import logging
import socket
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import dimbound
from dimbound.bounds import search
from dimbound.clique import packing, solver
from dimbound.commands.rendering import render_bound
from dimbound.errors import NotStoredError
from dimbound.graph import engine
from tests.support import (
    SPECIAL_CHARACTER_WORDS,
    TOY_CORPUS,
    brute_force,
    build_sunflower_corpus,
    expect_error,
    generate_hard_corpus,
    generate_zipf_corpus,
    run_cli,
    run_cli_json,
    run_cypher,
    strip_engine_fields,
    write_corpus,
)

CORPUS = generate_zipf_corpus(0, 2500)


@pytest.fixture(params=[0, search.FIRST_PASS_OPERATIONS], ids=["no-first-pass", "default-first-pass"])
def first_pass_operations(request, monkeypatch):
    """Run a test twice. With 0 operations, the search of the stored graph must find the answer."""
    monkeypatch.setattr(search, "FIRST_PASS_OPERATIONS", request.param)


def count_nodes(store):
    return run_cypher(store, "MATCH (node) RETURN count(node)")[0][0]


def assert_same_bound(result, expected):
    assert strip_engine_fields(result) == strip_engine_fields(expected)


@pytest.mark.usefixtures("first_pass_operations")
@pytest.mark.parametrize(
    ("sentences", "min_count"),
    [
        ([["a"]], 1),
        ([["a"], ["b", "c"]], 1),
        ([["a"], ["b", "b"]], 1),
        (TOY_CORPUS, 1),
        *((generate_zipf_corpus(seed, 9000), 2 + seed) for seed in range(3)),
    ],
)
def test_bound_matches_memory_engine(store, sentences, min_count):
    result = dimbound.bound(sentences, min_count, store=store)
    assert result.engine == "neo4j"
    assert_same_bound(result, dimbound.bound(sentences, min_count))
    assert dimbound.bound(graph=result.graph, store=store) == result


def test_bound_stores_valid_upper_bounds(store):
    result = dimbound.bound(CORPUS, 2, store=store)
    levels = run_cypher(store, "MATCH (level:Level) RETURN level.exact, level.upper_bound")
    upper_bounds = {brute_force.parse_squared_similarity(exact): bound for exact, bound in levels}
    clique_sizes = brute_force.compute_level_sizes(brute_force.count_rows(CORPUS, 2))
    for squared_cosine, clique_size in clique_sizes.items():
        assert clique_size <= upper_bounds.get(squared_cosine, 2)
    [(max_omitted_bound,)] = run_cypher(
        store, "MATCH (part:Part) WHERE NOT part.stored RETURN max(part.upper_bound)"
    )
    assert 2 < max_omitted_bound < result.clique_size


def test_bound_stores_proven_clique(store):
    result = dimbound.bound(CORPUS, 2, store=store)
    proven_cliques = run_cypher(
        store,
        """MATCH (level:Level {proven: true})-[:CLIQUE]->(word)
           WITH level, word ORDER BY word.id RETURN level.exact, collect(word.text)""",
    )
    assert (result.similarity, result.words) in proven_cliques


def test_bound_detects_deleted_edges(store):
    dimbound.load(TOY_CORPUS, "toy", store=store, min_count=1)
    run_cypher(store, "MATCH (:Word {text: 'love'})-[edge:SIMILAR]-() DELETE edge")
    with expect_error(dimbound.StoreError, match="edges of level 1/2 in the graph 'toy'"):
        dimbound.bound(graph="toy", store=store)


def test_bound_reuses_graph_of_same_corpus(store, tmp_path):
    first_result = dimbound.bound(write_corpus(tmp_path / "a.txt", TOY_CORPUS), 1, store=store)
    node_count = count_nodes(store)
    assert dimbound.bound(TOY_CORPUS, 1, store=store) == first_result
    assert count_nodes(store) == node_count


def test_bound_stores_new_graph_for_other_corpus_or_config(store, tmp_path):
    path = write_corpus(tmp_path / "a.txt", TOY_CORPUS)
    original = dimbound.bound(path, 1, store=store)
    other_window = dimbound.bound(path, 1, window=2, store=store)
    extended = dimbound.bound(write_corpus(path, [*TOY_CORPUS, ["i", "see", "owls"]]), 1, store=store)
    assert (original.clique_size, extended.clique_size) == (4, 5)
    assert set(dimbound.graphs(store).name) == {original.graph, other_window.graph, extended.graph}
    assert len(dimbound.graphs(store)) == 3
    [(level_count, distinct_id_count)] = run_cypher(
        store, "MATCH (level:Level) RETURN count(level), count(DISTINCT level.id)"
    )
    assert level_count == distinct_id_count


def test_save_edges_falls_back_to_memory_above_max_edges(store, caplog):
    assert dimbound.bound(CORPUS, 2, store=store, max_edges=3) == dimbound.bound(CORPUS, 2)
    assert dimbound.levels(CORPUS, 2, store=store, max_edges=3).equals(dimbound.levels(CORPUS, 2))
    warnings = [record.message for record in caplog.records if record.levelno == logging.WARNING]
    assert len(warnings) == 2
    assert all("memory" in warning and "max_edges" in warning for warning in warnings)
    assert count_nodes(store) == 0


@pytest.mark.usefixtures("first_pass_operations")
def test_stored_graph_serves_higher_min_count(store):
    sentences = generate_zipf_corpus(1, 9000)
    dimbound.load(sentences, "full", store=store, min_count=2, near_words=0)
    partial_graph = dimbound.bound(sentences, 2, window=2, store=store).graph
    for graph, window in (("full", 1), (partial_graph, 2)):
        for min_count in (3, 4, 30):
            assert_same_bound(
                dimbound.bound(graph=graph, min_count=min_count, store=store),
                dimbound.bound(sentences, min_count, window=window),
            )
    assert dimbound.levels(graph="full", min_count=4, store=store).equals(dimbound.levels(sentences, 4))
    assert_same_bound(
        dimbound.bound(graph="full", min_count=5, metric="euclidean", store=store),
        dimbound.bound(sentences, 5, metric="euclidean"),
    )


@pytest.mark.usefixtures("first_pass_operations")
def test_levels_extends_stored_graph_with_its_parts_and_cliques(store):
    result = dimbound.bound(CORPUS, 2, store=store)
    initial_edge_count = dimbound.graphs(store).stored_edges[0]

    table = dimbound.levels(graph=result.graph, store=store)
    assert table.equals(dimbound.levels(CORPUS, 2))
    assert table.equals(dimbound.levels(CORPUS, 2, store=store))

    [(edge_count,)] = run_cypher(
        store, "MATCH (:Word)-[edge:SIMILAR]->(:Word), (:Level {id: edge.level}) RETURN count(edge)"
    )
    assert initial_edge_count < dimbound.graphs(store).stored_edges[0] == edge_count
    clique_sizes = run_cypher(
        store, "MATCH (level:Level {proven: true})-[:CLIQUE]->(word) RETURN level.exact, count(word)"
    )
    assert dict(clique_sizes) == dict(zip(table.similarity[:-1], table.clique_size[:-1], strict=True))
    assert dimbound.bound(graph=result.graph, store=store) == result


def test_bound_stores_timed_out_result_as_unproven(store):
    sentences = generate_hard_corpus(500, 300)
    dimbound.load(sentences, "hard", store=store, min_count=4, near_words=0)
    first_result = dimbound.bound(graph="hard", store=store, time_limit=1)
    second_result = dimbound.bound(graph="hard", store=store, time_limit=1e-6)
    assert not first_result.proven
    assert not second_result.proven
    assert second_result.clique_size == first_result.clique_size
    assert run_cypher(store, "MATCH (level:Level)-[:CLIQUE]->() RETURN DISTINCT level.proven") == [(False,)]
    assert dimbound.verify(first_result, sentences).clique_size == first_result.clique_size


def test_stored_graph_preserves_special_characters_and_long_words(store):
    words = [*SPECIAL_CHARACTER_WORDS, "nul\0", "x" * 9000, "x" * 9000 + "y", "new york"]
    name = "a'b\"} $x"
    dimbound.load(build_sunflower_corpus(words), name, store=store, min_count=1)
    assert dimbound.bound(graph=name, store=store).words == sorted(words)
    assert dimbound.query("cosine", {"a": "x" * 9000, "b": "$graph"}, store=store).similarity[0] == 0.5


def test_bound_of_new_corpus_locks_once_and_rereads_no_words(store, monkeypatch):
    call_counts = Counter()
    run_statement, acquire_write_lock = dimbound.Store.run_statement, engine.acquire_write_lock

    def count_statement(store, name, /, **parameters):
        call_counts[name] += 1
        return run_statement(store, name, **parameters)

    def count_lock(store):
        call_counts["lock"] += 1
        return acquire_write_lock(store)

    monkeypatch.setattr(dimbound.Store, "run_statement", count_statement)
    monkeypatch.setattr(engine, "acquire_write_lock", count_lock)
    assert dimbound.bound(CORPUS, 2, store=store).engine == "neo4j"
    assert call_counts["lock"] == 1
    assert call_counts["read/graphs"] == 2
    assert call_counts["read/words"] == 0
    assert call_counts["read/subgraph"] > 0


def test_save_edges_releases_lock_before_unfinished_search(store, monkeypatch):
    writer_counts = []
    get_subgraph = engine.Neo4jEngine.get_subgraph

    def record_writer_count(*arguments):
        writer_counts.append(store.fetch_scalar("read/writer_count"))
        return get_subgraph(*arguments)

    monkeypatch.setattr(search, "FIRST_PASS_OPERATIONS", 0)
    monkeypatch.setattr(engine.Neo4jEngine, "get_subgraph", record_writer_count)
    dimbound.bound(generate_hard_corpus(60, 150), 4, store=store, time_limit=2)
    assert set(writer_counts) == {0}


def test_save_results_failure_still_returns_answer(store, monkeypatch, caplog):
    def reject_write(store):
        raise NotStoredError("the database is read-only.")

    dimbound.load(CORPUS, "z", store=store, min_count=2)
    monkeypatch.setattr(engine, "acquire_write_lock", reject_write)
    result = dimbound.bound(graph="z", store=store)
    assert result.engine == "neo4j"
    assert_same_bound(result, dimbound.bound(CORPUS, 2))
    assert "not saved: the database is read-only." in caplog.text
    assert dimbound.levels(graph="z", store=store).equals(dimbound.levels(CORPUS, 2))


def test_stored_result_preserves_floating_point_flag(store, monkeypatch):
    def return_trivial_relaxation(self, budget):
        return np.zeros(0, int), len(self.graph)

    assert not dimbound.bound(TOY_CORPUS, 1).floating_point
    # Make the solver hand the problem to HiGHS.
    monkeypatch.setattr(solver, "INITIAL_OPERATIONS", 1)
    monkeypatch.setattr(search, "FIRST_PASS_OPERATIONS", 0)
    monkeypatch.setattr(solver, "MAX_RELAXATION_RATIO", 100)
    monkeypatch.setattr(packing, "MIN_DENSITY", 0)
    monkeypatch.setattr(packing.SetPacking, "solve_relaxation", return_trivial_relaxation)

    result = dimbound.bound(generate_hard_corpus(60, 150), 4, store=store)
    assert result.proven
    assert result.floating_point
    assert dimbound.bound(graph=result.graph, store=store) == result
    assert "HiGHS" in " ".join(render_bound(result))
    assert run_cypher(store, "MATCH (part:Part) WHERE part.floating_point RETURN count(part) > 0") == [
        (True,)
    ]


def test_cli_manages_stored_graph_without_corpus_file(store, tmp_path):
    path = write_corpus(tmp_path / "z.txt", CORPUS)
    assert run_cli_json("load", path, "--name", "z", "--min-count", 2)["name"] == "z"
    path.unlink()
    assert run_cli_json("bound", "--graph", "z")["words"] == dimbound.bound(CORPUS, 2).words
    assert "missing edge" in run_cli("db", "list").stdout
    assert "Stored: z" in run_cli("bound", "--graph", "y", exit_code=1).stderr
    run_cli("db", "drop", "z")
    assert run_cli_json("db", "list") == []


def test_bound_command_reports_missing_database(store, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    assert "NEO4J_DATABASE" in run_cli("bound", "sample", exit_code=1).stderr


def test_bound_command_reports_wrong_password_without_printing_it(store, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    stderr = run_cli("bound", "sample", exit_code=1).stderr
    assert "user name or password" in stderr
    assert "not-the-password" not in stderr


def test_bound_command_reports_unreachable_server():
    with socket.socket() as closed_socket:  # bound to a port, but not listening
        closed_socket.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{closed_socket.getsockname()[1]}"
        assert f"Neo4j at {uri}" in run_cli("bound", "sample", "--uri", uri, exit_code=1).stderr


def test_python_guide_example_runs(store, capsys):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    exec(page.split("```python\n")[1].split("```")[0], {})
    assert "[0, 1, 2]" in capsys.readouterr().out
