"""Tests of running a user's Cypher: which statements are allowed, and how their results are printed."""

import csv
import io
import json

import pytest

import dimbound
from tests.support import SPECIAL_CHARACTER_WORDS, TOY_CORPUS, expect_error, run_cli, run_cli_json, run_cypher
from tests.support.stored import open_shared_store

SPECIAL_WORDS_COMMAND = [
    "query",
    "MATCH (:Level {graph: $graph})-[:CLIQUE]->(word) RETURN word.text AS word",
    "--graph",
    "awkward",
]
STRUCTURED_VALUES_QUERY = """
    MATCH path = (word:Word {graph: 'awkward', text: '=1+1'})<-[:CLIQUE]-()
    RETURN word, path, date('2020-01-02') AS day, 0.0 / 0 AS nan, point({x: 1, y: 2}) AS point
"""


@pytest.fixture(scope="module")
def store(connection, server):
    """A database with the graphs `awkward` and `toy`."""
    with open_shared_store(connection, server) as store:
        dimbound.load(TOY_CORPUS, "toy", store=store, min_count=1)
        yield store


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE (:UserNode)",
        "profile MATCH (w:Word) SET w.count = 0",
        "/* MATCH */ CYPHER runtime=slotted PROFILE MATCH (w) DETACH DELETE w",
        "MATCH (w) CALL (w) { DETACH DELETE w } IN TRANSACTIONS",
        "CALL db.createLabel('UserNode')",
        "CREATE INDEX user_index FOR (n:UserNode) ON n.x",
        "CREATE USER new_user SET PASSWORD 'abcdefghi'",
        "SHOW USERS",
        "CALL db.clearQueryCaches()",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
        "LOAD CSV FROM 'file:///absent.csv' AS row RETURN row",
        "RETURN COUNT { LOAD /* */ CSV FROM 'file:///absent.csv' AS row RETURN row } AS rows",
    ],
)
def test_query_rejects_non_read_statement_by_default(store, statement):
    with expect_error(dimbound.StoreError, "write"):
        dimbound.query(statement, graph="toy", store=store)


@pytest.mark.parametrize(
    "statement",
    ["RETURN 'CREATE (n) LOAD CSV' AS `delete`", "PROFILE RETURN 1", "SHOW INDEXES", "CALL db.labels();"],
)
def test_query_accepts_read_statement(store, statement):
    assert len(dimbound.query(statement, graph="toy", store=store))


def test_query_command_writes_with_write_flag(store):
    process = run_cli("query", "CREATE (:UserNode)", "--write")

    assert "nodes created: 1" in process.stderr.lower()
    assert run_cypher(store, "MATCH (n:UserNode) DELETE n RETURN count(*)") == [(1,)]


def test_query_enforces_time_limit(store):
    slow_statement = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b RETURN sum(a % b)"

    with expect_error(dimbound.StoreError, "time_limit"):
        dimbound.query(slow_statement, store=store, time_limit=0.5)


def test_query_command_reports_syntax_error_at_original_position(store):
    stderr = run_cli("query", "RETURN 1,\n  2 2", exit_code=1).stderr

    assert "Invalid input '2'" in stderr
    assert "line 2, column 5 (offset: 14)" in stderr
    assert "EXPLAIN" not in stderr


def test_query_command_prints_server_warnings(store):
    label_warning, property_warning = run_cli("query", "MATCH (w:Wrod)\nRETURN w.txet").stderr.splitlines()

    assert "line 1, column 10" in label_warning
    assert "Wrod" in label_warning
    assert "txet" in property_warning


def test_query_requires_graph_if_several_are_stored(store):
    with expect_error(dimbound.StoreError, "graph", match="awkward"):
        dimbound.query("RETURN $graph", store=store)


@pytest.mark.parametrize(
    ("statement", "expects_warning"),
    [
        ("MATCH (w:Word) RETURN count(w)", True),
        ("RETURN '$graph' // $graph", True),
        ("MATCH (w:Word {text: 'http://', graph: $graph}) RETURN count(w)", False),
    ],
)
def test_query_warns_if_graph_is_unused(store, caplog, statement, expects_warning):
    dimbound.query(statement, graph="toy", store=store)

    assert ("never uses $graph" in caplog.text) == expects_warning


@pytest.mark.parametrize("source", ["argument", "file", "stdin"])
def test_query_command_binds_typed_parameters(store, tmp_path, source):
    statement = "RETURN $graph AS graph, [$a, $b, $c, $d, $e, $f, $g] AS values"
    path = tmp_path / "query.cypher"
    path.write_text(f"{statement};\r\n", encoding="utf-8-sig")
    arguments = {"argument": [statement], "file": ["--file", path], "stdin": ["-"]}[source]
    for assignment in ["a=3", "b=0.5", "c=true", 'd="3"', "e=1/12", "f=[1, null]", "g=x=y"]:
        arguments += ["--param", assignment]

    records = run_cli_json(
        "query", *arguments, "--graph", "toy", input=statement if source == "stdin" else ""
    )

    assert records == [{"graph": "toy", "values": [3, 0.5, True, "3", "1/12", [1, None], "x=y"]}]


def test_query_command_json_preserves_special_characters(store):
    words = [record["word"] for record in run_cli_json(*SPECIAL_WORDS_COMMAND)]

    assert sorted(words) == sorted(SPECIAL_CHARACTER_WORDS)


def test_query_command_csv_escapes_formulas(store):
    rows = csv.DictReader(io.StringIO(run_cli(*SPECIAL_WORDS_COMMAND, "--csv").stdout))

    assert {row["word"] for row in rows} == {*SPECIAL_CHARACTER_WORDS, "'=1+1"} - {"=1+1"}


def test_query_command_table_escapes_control_characters(store):
    _header, *lines = run_cli(*SPECIAL_WORDS_COMMAND).stdout.splitlines()

    assert set(lines) == {word.replace("\x1b", "\\x1b") for word in SPECIAL_CHARACTER_WORDS}


def test_query_command_table_prints_path_as_cypher(store):
    stdout = run_cli("query", STRUCTURED_VALUES_QUERY).stdout

    assert "(:Word {text: '=1+1', count: 1})<-[:CLIQUE]-(:Level {exact: '1/2', clique_size: 10})" in stdout


def test_query_command_json_converts_structured_values(store):
    stdout = run_cli("query", STRUCTURED_VALUES_QUERY, "--json").stdout

    (record,) = json.loads(stdout, parse_constant=pytest.fail)  # a bare NaN is not valid JSON
    assert record["word"]["properties"]["text"] == "=1+1"
    assert record["path"]["relationships"][0]["type"] == "CLIQUE"
    assert record["day"] == "2020-01-02"
    assert record["point"] == [1, 2]


@pytest.mark.parametrize(
    ("function", "text"),
    [
        ("date", "-0044-03-15"),
        ("date", "0000-02-29"),
        ("date", "+999999999-12-31"),
        ("localdatetime", "+12020-01-01T01:02:03.000000004"),
        ("datetime", "-0400-02-29T23:59:59.500000000Z"),
    ],
)
def test_query_returns_date_outside_range_of_python(store, function, text):
    table = dimbound.query(f"WITH {function}('{text}') AS x RETURN x, [{{at: x}}] AS nested", store=store)

    assert table.to_dict("records") == [{"x": text, "nested": [{"at": text}]}]


@pytest.mark.parametrize("flags", [[], ["--csv"], ["--json"]], ids=["table", "csv", "json"])
def test_query_command_prints_date_before_year_1(store, flags):
    stdout = run_cli("query", "WITH date('-0044-03-15') AS x RETURN x, [x] AS dates", *flags).stdout

    assert stdout.count("-0044-03-15") == 2
