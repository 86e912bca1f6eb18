"""The `query` command."""

import json
import sys
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import dimbound
from dimbound.commands import options
from dimbound.commands.terminal import (
    format_table,
    get_data_stream,
    get_terminal_width,
    log_handler,
    print_json,
    print_lines,
)
from dimbound.config import QUERY_TIME_LIMIT
from dimbound.errors import DimboundError, UsageError

if TYPE_CHECKING:
    from dimbound.api.query import RowStream


def query(
    text: Annotated[
        str | None, Argument(metavar="TEXT_OR_NAME", help="Cypher, a named query, or - for standard input.")
    ] = None,
    file: Annotated[Path | None, Option("--file", "-f", help="Read the Cypher from this file.")] = None,
    assignments: Annotated[
        list[str] | None,
        Option(
            "--param", "-p", metavar="K=V", help="Set $K to V, which is parsed as JSON or else used as text."
        ),
    ] = None,
    graph: options.DefaultGraph = None,
    list_queries: Annotated[bool, Option("--list", help="List the named queries.")] = False,
    write: Annotated[bool, Option("--write", help="Allow writes, administration and LOAD CSV.")] = False,
    time_limit: Annotated[
        float, Option(metavar="SECONDS", help="Cancel the query after this many seconds.")
    ] = QUERY_TIME_LIMIT,
    uri: options.Uri = None,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Run a Cypher statement or a named query on a stored graph.

    $graph is set to --graph. Example: dimbound query neighbours --param word=money
    """
    if as_csv and as_json:
        raise UsageError("--csv cannot be combined with --json.")
    if list_queries or (text is None and file is None and sys.stdin.isatty()):
        return _print_named_queries(as_json)
    from dimbound.api.query import UnknownQueryError, is_named_query, open_query

    text = _read_query_text(text, file)
    parameters = dict(map(_split_assignment, assignments or ()))
    try:
        is_named = is_named_query(text)
    except UnknownQueryError as error:
        raise UsageError(error.message, " To read the statement from a file, use --file.") from None
    # A named query declares the types of its parameters, so that `word=1984` remains a string.
    if not is_named:
        parameters = {name: _parse_json_or_text(value) for name, value in parameters.items()}
    with (
        dimbound.Store(uri) as store,
        open_query(text, parameters, graph=graph, store=store, write=write, time_limit=time_limit) as stream,
    ):
        log_handler.clear()
        if as_json:
            _print_json_array(stream)
        elif stream.columns and as_csv:
            stream.write_csv(get_data_stream())
        elif stream.columns:
            print_lines(format_table(stream.columns, stream.iter_text_rows()))


def _read_query_text(text: str | None, file: Path | None) -> str:
    """Return `text`, or the content of `file`, or standard input if `text` is "-" or both are None."""
    if text is not None and file is not None:
        raise UsageError("Pass the query either as an argument or with --file, not both.")
    try:
        if text is not None and text != "-":
            return text.encode().decode()  # fails if the argument had bytes that are not UTF-8
        return (file.read_bytes() if file else sys.stdin.buffer.read()).decode("utf-8-sig")
    except UnicodeError:
        raise DimboundError(f"{file or 'The query'} is not valid UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise DimboundError(f"Cannot read {file}: {error.strerror}.") from None


def _split_assignment(assignment: str) -> tuple[str, Any]:
    """Return the name and the value of a `NAME=VALUE` argument."""
    name, separator, value = assignment.partition("=")
    is_valid_utf8 = assignment.encode(errors="replace").decode() == assignment
    if not name or not separator or not is_valid_utf8:
        raise UsageError(f"--param must have the form NAME=VALUE, such as word=money; got {assignment!r}.")
    return name, value


def _parse_json_or_text(text: str) -> Any:
    """Return `text` parsed as JSON, or unchanged if it is not JSON that Cypher can represent."""
    try:
        # As `parse_constant`, it rejects NaN and Infinity, which are not standard JSON.
        return json.loads(text, parse_int=_parse_int64, parse_constant=_parse_int64)
    except (ValueError, RecursionError):
        return text


def _parse_int64(text: str) -> int:
    value = int(text)
    if abs(value) >= 2**63:
        raise ValueError(f"{text} does not fit in 64 bits")
    return value


def _print_named_queries(as_json: bool) -> None:
    """Print the name, description and parameters of each named query."""
    from dimbound.api.query import list_named_queries

    named_queries = list_named_queries()
    if as_json:
        records = [
            {
                "name": named_query.name,
                "description": named_query.description,
                "parameters": list(map(asdict, named_query.parameters)),
            }
            for named_query in named_queries
        ]
        return print_json(records)
    name_width = max(len(named_query.name) for named_query in named_queries) + 2
    for named_query in named_queries:
        _print_wrapped(named_query.name.ljust(name_width), named_query.description)
        for parameter in named_query.parameters:
            default = "" if parameter.default is None else f" Default: {parameter.default}."
            _print_wrapped(" " * (name_width + 2), f"{parameter.name}: {parameter.description}{default}")


def _print_wrapped(prefix: str, text: str) -> None:
    print_lines(
        textwrap.wrap(text, get_terminal_width(), initial_indent=prefix, subsequent_indent=" " * len(prefix))
    )


def _print_json_array(stream: "RowStream") -> None:
    """Print one record per line as it arrives, so that a large result is never held in memory."""
    separator = "["
    for record in stream.iter_records():
        print(separator, json.dumps(record))
        separator = ","
    print("[]" if separator == "[" else "]")
