"""Checking that a user's Cypher statement only reads the graph.

The check inspects the server's execution plan, so it does not depend on parsing the statement. A read
session alone is not sufficient: it permits LOAD CSV, TERMINATE TRANSACTIONS and some administration commands.
"""

import re
from collections.abc import Iterator
from typing import Any

import neo4j

from dimbound.errors import StoreError
from dimbound.messages import Parameter

_EXPLAIN_PREFIX = "EXPLAIN\n"
_WHITESPACE_OR_COMMENT = r"(?:\s|//[^\n]*|/\*.*?\*/)"
# Group 1 is any leading options, such as `CYPHER 25 runtime=slotted`, and group 2 is the execution mode.
_EXECUTION_MODE = re.compile(
    rf"\A((?>{_WHITESPACE_OR_COMMENT}|CYPHER\b|\d[\d.]*|\w+\s*=\s*\w+)*+)(PROFILE|EXPLAIN)\b",
    re.IGNORECASE | re.DOTALL,
)
_ERROR_POSITION = re.compile(r"\(line (\d+), column (\d+) \(offset: (\d+)\)\)")


def require_read_only(session: neo4j.Session, text: str, parameters: dict[str, Any], timeout: float) -> None:
    """Raise StoreError if a statement has a syntax error, or does anything other than read the graph.

    Args:
        session: The session in which to plan the statement. The statement is not executed.
        text: The Cypher statement.
        parameters: The values of its parameters.
        timeout: The time limit for planning, in seconds, or 0 for none.
    """
    # PROFILE cannot follow EXPLAIN. Replacing it with spaces preserves the positions in error messages.
    statement = _EXECUTION_MODE.sub(lambda match: match[1] + " " * len(match[2]), text)
    try:
        summary = session.run(neo4j.Query(_EXPLAIN_PREFIX + statement, timeout=timeout), parameters).consume()
    except neo4j.exceptions.CypherSyntaxError as error:
        message = _ERROR_POSITION.sub(_format_original_position, str(error.message))
        raise StoreError(f"Neo4j reported: {message}") from None
    violation = next(_iter_violations(summary.plan or {}), None)
    if summary.query_type != "r":  # "r" is read, "w" and "rw" write, and "s" is schema or administration
        violation = "administers the server" if summary.query_type == "s" else "writes to the database"
    if violation:
        raise StoreError(
            f"This query {violation}, but queries are read-only by default. Pass ",
            Parameter("write", True),
            " to run it anyway.",
        )


def _format_original_position(match: re.Match[str]) -> str:
    """Return the error position in `match`, corrected for the EXPLAIN line that the user did not write."""
    line = max(int(match[1]) - 1, 1)
    offset = max(int(match[3]) - len(_EXPLAIN_PREFIX), 0)
    return f"(line {line}, column {match[2]} (offset: {offset}))"


def _iter_violations(plan: dict[str, Any]) -> Iterator[str]:
    """Yield a description of each operator in the tree `plan` that has effects outside the graph."""
    operator = plan.get("operatorType", "").partition("@")[0]
    details = str(plan.get("args", {}).get("Details", ""))
    if operator == "LoadCSV":
        yield "opens files or URLs with LOAD CSV"
    if operator == "TerminateTransactions":
        yield "administers the server"
    # A plugin's procedure, such as apoc.load.json, can be declared read-only and still access files or URLs.
    if operator == "ProcedureCall" and not details.startswith(("db.", "dbms.")):
        yield "calls a procedure that is not built into Neo4j"
    for child in plan.get("children", ()):
        yield from _iter_violations(child)
