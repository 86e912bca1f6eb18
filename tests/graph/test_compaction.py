"""Freeing the private server's disk space, with `compact` and with the `drop` of the last graph."""

import pytest

import dimbound
from dimbound.errors import NotStoredError
from dimbound.graph import compaction
from dimbound.graph.server.directory import ServerDirectory, get_directory_size
from dimbound.graph.server.errors import ServerFailureError
from dimbound.graph.server.manager import ServerManager
from dimbound.graph.server.state import ServerState
from dimbound.graph.write.write_lock import acquire_write_lock, clean_up_incomplete_writes
from tests.support import TOY_CORPUS, expect_error, generate_zipf_corpus, run_cli, run_cypher, write_corpus

# Neo4j packs short strings into records. This one is stored verbatim, so a search of the files finds it.
SECRET_WORD = "zqxjsecretwordthatistoolongtobepackedintoarecordzqxj"

CREATE_USER_DATA = """
    MATCH (word:Word {graph: 'retained', text: 'cats'})
    CREATE (:Note:`Odd label` {text: 'note', on: date('2020-02-29'), at: point({x: 1, y: 2}), empty: []})
           -[:`IS ABOUT` {weights: [0.5, 2.0], duration: duration('P1M2DT3S')}]->(word), ()
"""
CREATE_GUEST_USER = "CREATE USER guest SET PASSWORD 'a-guest-password' CHANGE NOT REQUIRED"

# Pairs of statements that create and remove a user's own data or schema.
USER_CHANGES = [
    ("CREATE (:Custom)", "MATCH (node:Custom) DELETE node"),
    ("CREATE INDEX custom FOR (node:Custom) ON node.x", "DROP INDEX custom"),
    ("CREATE (node:DimboundHidden)-[:CUSTOM]->(node)", "MATCH (node) DETACH DELETE node"),
]


def write_secret_corpus(output_directory, token_count):
    return write_corpus(
        output_directory / "corpus.txt", [*generate_zipf_corpus(0, token_count), *[[SECRET_WORD, "w1"]] * 3]
    )


def find_files_with_secret(directory):
    """Return the files in the server's `directory` or in the count cache that contain SECRET_WORD."""
    paths = [*directory.path.rglob("*"), *(directory.path.parent / "cache" / "counts").glob("*")]
    return [path for path in paths if path.is_file() and SECRET_WORD.encode() in path.read_bytes()]


def dump_database(store):
    """Return the data, indexes and Neo4j users of `store`, in an order independent of element ids."""
    nodes = run_cypher(store, "MATCH (node) RETURN labels(node), properties(node)")
    edges = run_cypher(
        store,
        """MATCH (source)-[edge]->(target)
           RETURN properties(source), type(edge), properties(edge), properties(target)""",
    )
    rows = [
        [sorted(value.items() if isinstance(value, dict) else value) for value in row]
        for row in nodes + edges
    ]
    indexes = run_cypher(store, "SHOW INDEXES YIELD name, type, state WHERE type <> 'LOOKUP'")
    return sorted(rows, key=repr), indexes, run_cypher(store, "SHOW USERS YIELD user")


def make_launches_read_only(monkeypatch):
    prepare_launch = ServerDirectory.prepare_launch

    def prepare_read_only_launch(directory):
        prepare_launch(directory)
        with (directory.config_directory / "neo4j.conf").open("a") as config_file:
            config_file.write("server.databases.read_only=neo4j\n")

    monkeypatch.setattr(ServerDirectory, "prepare_launch", prepare_read_only_launch)


@pytest.mark.slow
def test_compact_removes_only_dropped_graph(server_manager, tmp_path, monkeypatch, caplog):
    """One scenario with several stages, because every start of Neo4j takes seconds."""
    caplog.set_level("INFO", "dimbound")
    with dimbound.Store() as store:
        dimbound.load(write_secret_corpus(tmp_path, 5000), "secret", store=store, min_count=2)
        dimbound.load(TOY_CORPUS, "retained", store=store, min_count=1)
        run_cypher(store, CREATE_USER_DATA)
        run_cypher(store, "CREATE CONSTRAINT unique_note FOR (note:Note) REQUIRE note.text IS UNIQUE")
        run_cypher(store, "CREATE TEXT INDEX notes FOR (note:Note) ON note.text")
        run_cypher(store, CREATE_GUEST_USER)

        # Dropping one of two graphs leaves its words in the files.
        dimbound.drop("secret", store)
        assert "dimbound db compact" in caplog.text
        assert find_files_with_secret(server_manager.directory)
        run_cypher(store, "CALL db.awaitIndexes()")
        expected_content = dump_database(store)

        # Only the server's sole client can compact it.
        assert "Another command or Store" in run_cli("db", "compact", exit_code=1).stderr
        assert dimbound.compact(store) > 100_000
        assert not find_files_with_secret(server_manager.directory)

        # The same store reconnects. This launch is read-only, as a replica or a backup may be.
        make_launches_read_only(monkeypatch)
        assert dump_database(store) == expected_content
        with pytest.raises(NotStoredError, match="read-only"), acquire_write_lock(store):
            pass

        # An incomplete write that cannot be cleaned up causes neither an error nor a wait.
        monkeypatch.setattr(store, "fetch_scalar", lambda name: name == "read/has_incomplete_writes")
        clean_up_incomplete_writes(store)


@pytest.mark.slow
def test_drop_of_last_graph_erases_database_only_if_unused(server_manager, tmp_path):
    """One scenario with several stages, because every start of Neo4j takes seconds."""
    directory = server_manager.directory
    run_cli("db", "start")
    with dimbound.Store() as store:
        # User data, another client or an open transaction prevents the erasure.
        for create_statement, remove_statement in USER_CHANGES:
            run_cypher(store, create_statement)
            assert not store.erase_if_unused()
            run_cypher(store, remove_statement)
        with dimbound.Store() as other_store:
            other_store.prepare()
            assert not store.erase_if_unused()
        with store.session() as session, session.begin_transaction() as transaction:
            transaction.run("CREATE (:Custom)").consume()
            assert not store.erase_if_unused()
            transaction.rollback()

        # Otherwise, dropping the last graph deletes the files.
        run_cypher(store, CREATE_GUEST_USER)
        dimbound.load(write_secret_corpus(tmp_path, 2000), "secret", store=store, min_count=2)
        uri, auth = store.uri, store.auth
        assert find_files_with_secret(directory)
        dimbound.drop("secret", store)
        assert not find_files_with_secret(directory)
        assert not directory.fingerprint_directory.exists()
        assert get_directory_size(directory.data_directory / "transactions" / "neo4j") < 100_000

        # The persistent server is running again, with the same URI and users.
        assert server_manager.find_process()
        assert ServerState.PERSISTENT in directory.get_state()
        assert (store.uri, store.auth) == (uri, auth)
        assert run_cypher(store, "SHOW USERS YIELD user") == [("guest",), ("neo4j",)]
        assert dimbound.load(TOY_CORPUS, "a", store=store, min_count=1)["vocabulary"] == 9


def test_compact_rejects_remote_server():
    with expect_error(dimbound.UsageError, "uri"):
        dimbound.compact(dimbound.Store("bolt://127.0.0.1"))


@pytest.fixture
def stopped_manager(tmp_path):
    """The manager of a stopped server with fake data, including a file `store` that contains "original"."""
    manager = ServerManager(tmp_path)
    for name in ("dbms", "databases/system", "transactions/system"):
        (manager.directory.data_directory / name).mkdir(parents=True)
    manager.directory.password_file.touch()
    (manager.directory.data_directory / "store").write_text("original")
    return manager


def make_launches_fail(monkeypatch, error):
    def raise_error(store):
        raise error

    monkeypatch.setattr(dimbound.Store, "prepare", raise_error)


@pytest.mark.parametrize("is_killed", [False, True])
def test_replace_with_copy_preserves_data_when_interrupted(stopped_manager, monkeypatch, is_killed):
    directory = stopped_manager.directory
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        make_launches_fail(patch, KeyboardInterrupt())
        if is_killed:  # a killed process cannot roll back
            patch.setattr(stopped_manager, "finish_maintenance", lambda: None)
        compaction._replace_with_copy(stopped_manager)
    assert not directory.get_state().is_empty
    assert directory.data_directory.exists() != is_killed

    # The next launch performs these steps.
    stopped_manager.finish_maintenance()
    directory.prepare_launch()
    assert (directory.data_directory / "store").read_text() == "original"
    assert not directory.compaction_directory.exists()


def test_replace_with_copy_does_not_refer_to_deleted_logs(stopped_manager, monkeypatch):
    make_launches_fail(monkeypatch, ServerFailureError("The reason.", "See debug.log."))
    with pytest.raises(dimbound.StoreError, match=r"The reason\.$"):
        compaction._replace_with_copy(stopped_manager)
