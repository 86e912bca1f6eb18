"""Running a user's Cypher statement or a named query, and logging warnings about its result."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import neo4j

from dimbound.errors import StoreError
from dimbound.graph.metadata import StoredGraph, get_graph, list_stored_graphs
from dimbound.graph.query.named_queries import NamedQuery, find_named_query
from dimbound.graph.query.read_only_check import require_read_only
from dimbound.graph.store import Store
from dimbound.messages import Parameter
from dimbound.runtime.budget import validate_time_limit
from dimbound.runtime.progress import log_info, log_warning

FETCH_SIZE = 5000  # records per round trip

_STRING_OR_COMMENT = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|//[^\n]*|/\*.*?\*/""", re.DOTALL)
_GRAPH_PARAMETER = re.compile(r"\$`?graph\b")
_PROOF_PROPERTY = re.compile("proven|upper_bound")

# The driver also logs each server notification in raw form. Without a handler, Python would print it.
logging.getLogger("neo4j.notifications").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class QueryRequest:
    """The arguments of `dimbound.query`. `text` is a Cypher statement or the name of a named query."""

    text: str
    parameters: Mapping[str, Any]
    graph_name: str | None
    allow_write: bool
    time_limit: float | None


@contextmanager
def stream_query(store: Store, request: QueryRequest) -> Iterator[neo4j.Result]:
    """Run `request` on `store`, and yield a result that fetches its records as it is iterated.

    The server's notifications and update counts, and a named query's note, are logged when the block ends.
    """
    time_limit = validate_time_limit(request.time_limit)
    named_query = find_named_query(request.text)
    text = named_query.text if named_query else request.text
    graph, parameters = _bind_request(store, request, named_query)
    _check_queried_data(store, graph, text, parameters)

    timeout = max(time_limit, 0.001) if time_limit < 1e9 else 0  # for the server, 0 means no timeout
    with store.session(
        default_access_mode=neo4j.WRITE_ACCESS if request.allow_write else neo4j.READ_ACCESS,
        fetch_size=FETCH_SIZE,
        notifications_min_severity="OFF" if named_query else "WARNING",
    ) as session:
        try:
            if not request.allow_write and not named_query:
                require_read_only(session, text, parameters, timeout)
            result = session.run(neo4j.Query(text, timeout=timeout), parameters)
            is_empty = result.peek() is None
            yield result
            summary = result.consume()
        except neo4j.exceptions.Neo4jError as error:
            if "TimedOut" not in str(error.code):
                raise
            raise StoreError(
                f"The query timed out after {time_limit:g} s. Make it more selective, or raise ",
                Parameter("time_limit"),
                ".",
            ) from None

    _log_summary(summary)
    if named_query and graph:
        if is_empty:
            if reason := named_query.describe_empty_result(store, graph, parameters):
                log_warning(reason)
        elif note := named_query.format_comment("Note", graph):
            log_info(note)


def _bind_request(
    store: Store, request: QueryRequest, named_query: NamedQuery | None
) -> tuple[StoredGraph | None, dict[str, Any]]:
    """Return the graph that `request` refers to, if any, and the Cypher parameters, including `$graph`."""
    parameters = dict(request.parameters)
    graph_name = parameters.get("graph") if request.graph_name is None else request.graph_name
    if named_query:
        named_query.check_parameter_names(parameters)
        graph = get_graph(store, graph_name)
        return graph, named_query.bind_parameters(store, graph, parameters)

    uses_graph = _GRAPH_PARAMETER.search(_STRING_OR_COMMENT.sub(" ", request.text))
    if graph_name is None and not uses_graph:
        return None, parameters
    graph = get_graph(store, graph_name)
    if not uses_graph:
        log_warning(
            "The query never uses $graph, so it reads all stored graphs. To read only "
            f"{graph.name}, match nodes as in (w:Word {{graph: $graph}})."
        )
    return graph, parameters | {"graph": graph.name}


def _check_queried_data(
    store: Store, selected_graph: StoredGraph | None, text: str, parameters: dict[str, Any]
) -> None:
    """Check the data that `text` mentions, in `selected_graph` or else in every graph.

    Raise StoreError if it reads a model that is partly written. Warn if it reads stale proofs, or a level
    whose edges are not all stored.
    """
    reads_models, reads_levels = "TRAINED" in text, "SIMILAR" in text
    reads_proofs = _PROOF_PROPERTY.search(text)
    if not (reads_models or reads_levels or reads_proofs):
        return
    levels = _find_mentioned_levels(text, parameters) if reads_levels else []
    for graph in [selected_graph] if selected_graph else list_stored_graphs(store):
        if reads_models:
            graph.check_models_complete()
        if reads_proofs and graph.has_stale_proofs:
            log_warning(
                f"The proofs in {graph.name} are from another version of the solver, and may be wrong. "
                "Run `levels` with ",
                Parameter("graph", graph.name),
                " to search again.",
            )
        for level in levels:
            _warn_if_edges_missing(store, graph, level)


def _find_mentioned_levels(text: str, parameters: dict[str, Any]) -> list[str]:
    """Return the distinct fractions, such as "1/12", among the literals of `text` and the parameters."""
    values = [*re.findall(r"['\"](\d+/\d+)['\"]", text), *parameters.values()]
    return sorted({value for value in values if isinstance(value, str) and re.fullmatch(r"\d+/\d+", value)})


def _warn_if_edges_missing(store: Store, graph: StoredGraph, level: str) -> None:
    for properties, _ in store.run_statement("read/level", graph=graph.name, exact=level):
        if missing_count := properties["edges"] - properties["stored_edges"]:
            log_warning(
                f"Of the {properties['edges']:,} edges of level {level}, {missing_count:,} are not stored in "
                f"{graph.name}. Run `load` with ",
                Parameter("name", graph.name),
                " and ",
                Parameter("level", level),
                " to add them.",
            )


def _log_summary(summary: neo4j.ResultSummary) -> None:
    """Log the server's notifications, and the nonzero update counters."""
    for status in summary.gql_status_objects:
        if status.is_notification:
            position = status.position
            location = f" at line {position.line}, column {position.column}" if position else ""
            log_warning(f"Neo4j warning{location}: {status.status_description.removeprefix('warn: ')}")
    updates = [
        f"{name.replace('_', ' ')}: {count:,}"
        for name, count in vars(summary.counters).items()
        if count and not name.startswith("_")
    ]
    if updates:
        log_info("; ".join(updates).capitalize() + ".")
