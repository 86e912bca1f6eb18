"""Tests of concurrent writers, and of the schema that the write lock creates."""

import threading
import time

import dimbound
from dimbound.graph.store import Store
from dimbound.graph.write.write_lock import acquire_write_lock
from dimbound.runtime.threads import map_in_threads
from tests.support import TOY_CORPUS, generate_zipf_corpus, run_cypher, start_cli, wait_until, write_corpus
from tests.support.graphs import assert_graphs_consistent


def read_index_states(store):
    return dict(run_cypher(store, "SHOW INDEXES YIELD name, state"))


def drop_schema(store):
    run_cypher(store, "DROP CONSTRAINT dimbound_lock IF EXISTS")
    for name, _ in store.run_statement("read/indexes"):
        run_cypher(store, f"DROP INDEX {name}")


def test_concurrent_commands_leave_consistent_graphs(store, tmp_path):
    paths = [write_corpus(tmp_path / f"{seed}.txt", generate_zipf_corpus(seed, 9000)) for seed in range(3)]
    commands = [
        ("load", paths[0], "--name", "a"),
        ("load", paths[1], "--name", "a"),
        ("bound", paths[2]),
        ("bound", paths[2]),
    ]
    processes = [start_cli(*command, "--min-count", 2) for command in commands]
    outputs = [process.communicate(timeout=200) for process in processes]
    assert [process.returncode for process in processes] == [0] * 4, outputs

    (first_bound_stdout, _), (second_bound_stdout, _) = outputs[2:]
    assert first_bound_stdout == second_bound_stdout
    assert len(dimbound.graphs(store)) == 2
    assert_graphs_consistent(store)
    possible_cliques = [dimbound.bound(path, 2).words for path in paths[:2]]
    assert dimbound.bound(graph="a", store=store).words in possible_cliques


def test_acquire_write_lock_is_exclusive_during_concurrent_schema_creation(store):
    thread_count, round_count = 4, 5
    barrier = threading.Barrier(thread_count)
    holders, holder_counts = [], []

    def acquire_and_count_holders(_):
        with Store() as thread_store:
            thread_store.connect()
            barrier.wait(60)
            with acquire_write_lock(thread_store):
                holders.append(thread_store)
                time.sleep(0.05)
                holder_counts.append(len(holders))
                holders.pop()

    for _ in range(round_count):
        drop_schema(store)
        map_in_threads(acquire_and_count_holders, range(thread_count), thread_count)
        assert [state for _, state in store.run_statement("read/indexes")] == ["ONLINE"] * 6
    assert holder_counts == [1] * (thread_count * round_count)


def test_acquire_write_lock_ignores_failed_user_index(store):
    run_cypher(store, "CREATE (:UserNode {text: $value})", value="long " * 5000)  # too long to index
    run_cypher(store, "CREATE INDEX user_index FOR (node:UserNode) ON node.text")
    try:
        wait_until(lambda: read_index_states(store).get("user_index") == "FAILED")
        run_cypher(store, "DROP INDEX dimbound_word IF EXISTS")
        with Store() as new_store:
            dimbound.load(TOY_CORPUS, "a", store=new_store, min_count=1)
        assert read_index_states(store)["dimbound_word"] == "ONLINE"
    finally:
        run_cypher(store, "DROP INDEX user_index")


def test_session_inherits_bookmarks_of_earlier_writes(store):
    with store.session() as write_session:
        write_session.run("CREATE (:UserNode)").consume()
        bookmarks = write_session.last_bookmarks().raw_values
    assert bookmarks
    with store.session(default_access_mode="READ") as read_session:
        assert bookmarks <= set(read_session._get_bookmarks())
