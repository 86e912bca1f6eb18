"""`query`: run a user's Cypher statement or a named query."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TextIO

from dimbound.config import QUERY_TIME_LIMIT
from dimbound.files.csv_writer import write_csv
from dimbound.graph.query.named_queries import NamedQuery, find_named_query, load_named_queries
from dimbound.graph.query.named_queries import UnknownQueryError as UnknownQueryError
from dimbound.graph.query.runner import QueryRequest, stream_query
from dimbound.graph.query.values import format_value, iter_rows, to_json_value
from dimbound.graph.store import Store, open_store

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class RowStream:
    """The result of a query. Rows are fetched from the server on demand, and can be iterated only once.

    Attributes:
        columns: The column names. A statement without RETURN has none.
        rows: Each row's values, in the Neo4j driver's types.
    """

    columns: list[str]
    rows: Iterator[list[Any]]

    def iter_records(self) -> Iterator[dict[str, Any]]:
        """Yield each row as a JSON-serializable dictionary."""
        for row in self.rows:
            yield dict(zip(self.columns, map(to_json_value, row), strict=True))

    def iter_text_rows(self) -> Iterator[list[str]]:
        """Yield each row with its values formatted for display."""
        for row in self.rows:
            yield list(map(format_value, row))

    def write_csv(self, file: TextIO) -> None:
        """Write the header and the rows to `file`. Lists, maps and booleans are written as JSON."""
        write_csv(file, self.columns, (list(map(_to_csv_cell, row)) for row in self.rows))

    def to_dataframe(self) -> "pandas.DataFrame":
        """Return the rows as a DataFrame of JSON types, except that NaN and infinities remain floats."""
        import pandas

        rows = [
            [value if isinstance(value, float) else to_json_value(value) for value in row]
            for row in self.rows
        ]
        return pandas.DataFrame(rows, columns=self.columns)


def query(
    text_or_name: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    graph: str | None = None,
    store: Store | None = None,
    write: bool = False,
    time_limit: float | None = QUERY_TIME_LIMIT,
) -> "pandas.DataFrame":
    """Run a Cypher statement or a named query.

    Args:
        text_or_name: A Cypher statement, or the name of a named query, such as "neighbours".
        parameters: The values of the query's `$parameters`. Default: none.
        graph: The name of the stored graph, which is bound to `$graph`. Default: the only stored graph.
        store: The database. Default: the server at DIMBOUND_URI, or else the private server.
        write: Whether to allow writes, administration commands and LOAD CSV. Default: False.
        time_limit: The timeout in seconds, or None for no timeout. Default: 60.

    Returns:
        One row per record. Nodes, relationships and paths are converted to dictionaries.

    Raises:
        UsageError: If the named query does not exist, or a parameter is missing, unknown or invalid.
        StoreError: If the graph is not found, or the statement fails, times out, or needs `write`.
    """
    with open_query(
        text_or_name, parameters, graph=graph, store=store, write=write, time_limit=time_limit
    ) as stream:
        return stream.to_dataframe()


@contextmanager
def open_query(
    text_or_name: str,
    parameters: Mapping[str, Any] | None,
    *,
    graph: str | None,
    store: Store | None,
    write: bool,
    time_limit: float | None,
) -> Iterator[RowStream]:
    """Run a query, and yield its rows as a stream that is valid until the block ends.

    `text_or_name`, `parameters`, `graph`, `store`, `write` and `time_limit` are as in `query`.
    """
    request = QueryRequest(text_or_name, parameters or {}, graph, write, time_limit)
    with open_store(store) as store, stream_query(store, request) as result:
        yield RowStream(list(result.keys()), iter_rows(result))


def list_named_queries() -> list[NamedQuery]:
    """Return the named queries, sorted by name."""
    return list(load_named_queries().values())


def is_named_query(text_or_name: str) -> bool:
    """Return whether `text_or_name` is a query's name. Raise UnknownQueryError for an unknown name."""
    return find_named_query(text_or_name) is not None


def _to_csv_cell(value: Any) -> Any:
    value = to_json_value(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value
