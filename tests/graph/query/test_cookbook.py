"""Tests that every example in docs/cypher.md returns rows."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import dimbound
from dimbound.commands.app import app
from tests.support.stored import open_shared_store

COOKBOOK = (Path(__file__).parents[3] / "docs" / "cypher.md").read_text(encoding="utf-8")
STATEMENTS = re.findall(r"```cypher\n(.*?)```", COOKBOOK, re.DOTALL)
COMMAND_LINES = re.findall(r"^dimbound ((?:query|export) .*)$", COOKBOOK, re.MULTILINE)


@pytest.fixture(scope="module")
def store(connection, server):
    """A database with the graphs and the model that the cookbook's introduction creates."""
    with open_shared_store(connection, server) as store:
        dimbound.load("sample", "news", store=store)
        dimbound.load("sample", "cased", store=store, lowercase=False, max_edges=5000)
        dimbound.levels(graph="news", store=store)
        dimbound.load(name="news", vectors=dimbound.train("sample", 20, epochs=1), store=store)
        yield store


def test_cookbook_patterns_find_examples():
    """Pytest skips a test whose parameter list is empty, so a pattern that stops matching must fail here."""
    assert STATEMENTS
    assert {line.split()[0] for line in COMMAND_LINES} == {"query", "export"}


@pytest.mark.parametrize("statement", STATEMENTS, ids=range(len(STATEMENTS)))
def test_cookbook_statement_returns_rows(store, statement):
    assert len(dimbound.query(statement, graph="news", store=store))


@pytest.mark.parametrize("command_line", COMMAND_LINES)
def test_cookbook_command_outputs_rows(store, command_line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    result = CliRunner().invoke(app, shlex.split(command_line, comments=True), catch_exceptions=False)

    output = b"".join(path.read_bytes() for path in tmp_path.iterdir()) or result.stdout_bytes
    assert result.exit_code == 0
    assert len(output.splitlines()) > 1
