"""Neo4j can plan every bundled statement and documented example, under both Cypher 5 and Cypher 25."""

import re
import shlex
from pathlib import Path

import pytest

import dimbound
from dimbound.graph.browser import build_initial_query
from dimbound.graph.metadata import get_graph
from dimbound.graph.statements import CYPHER_DIRECTORY, load_statement
from tests.support import generate_zipf_corpus

REPOSITORY_ROOT = Path(__file__).parents[2]


def collect_bundled_statements():
    """Return the text of each statement in `cypher/`, except fragments, by name."""
    names = [f"{path.parent.name}/{path.stem}" for path in sorted(CYPHER_DIRECTORY.glob("*/*.cypher"))]
    return {name: load_statement(name) for name in names if not name.startswith("fragments/")}


def collect_documented_statements():
    """Return the text of each Cypher block and `dimbound query` argument in the docs, by page and index."""
    statements = {}
    for page in [REPOSITORY_ROOT / "README.md", *sorted((REPOSITORY_ROOT / "docs").glob("*.md"))]:
        text = page.read_text(encoding="utf-8")
        examples = re.findall(r"```cypher\n(.*?)```", text, re.DOTALL)
        for arguments in re.findall(r"^dimbound query (['\"].*)$", text, re.MULTILINE):
            examples.append(shlex.split(arguments)[0])
        statements |= {f"{page.name}-{index}": example for index, example in enumerate(examples)}
    return statements


STATEMENTS = collect_bundled_statements() | collect_documented_statements()


def test_collect_statements_finds_every_kind():
    assert {"queries/path", "write/create_near_edges", "schema/lock", "cypher.md-10"} < STATEMENTS.keys()


def test_statement_names_in_source_refer_to_existing_files():
    source = "".join(path.read_text(encoding="utf-8") for path in REPOSITORY_ROOT.glob("dimbound/**/*.py"))
    names = set(re.findall(r'"((?:read|write|schema|server)/\w+)"', source))
    assert "server/ping" in names
    assert names <= STATEMENTS.keys()


@pytest.mark.parametrize("cypher_version", ["5", "25"])
def test_statements_plan_under_cypher_version(store, cypher_version):
    statements = dict(STATEMENTS)
    for near_words in (0, 100):  # loading also creates the indexes that the statements' hints require
        dimbound.load(generate_zipf_corpus(0, 500), "g", store=store, min_count=2, near_words=near_words)
        statements[f"browse-{near_words}"] = build_initial_query(store, get_graph(store, "g"), None)

    errors = {}
    for name, text in statements.items():
        declares_version = re.search(r"^CYPHER \d", text, re.MULTILINE)
        prefix = "EXPLAIN" if declares_version else f"CYPHER {cypher_version} EXPLAIN"
        try:
            with store.session() as session:
                assert session.run(f"{prefix}\n{text}", name="index_name").consume().plan
        except dimbound.StoreError as error:
            errors[name] = str(error)
    assert errors == {}
