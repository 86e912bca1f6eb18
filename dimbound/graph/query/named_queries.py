"""The named queries, which are the files in `cypher/queries/`.

A file's leading comments describe it. The first line is its description, and the others have these forms:

    // $NAME (KIND = DEFAULT): TEXT   A parameter. KIND is word, level, graph, number or rank.
    // Format: N                      The minimum format of the stored graph. Default: 1.
    // Note: TEXT                     Logged after a result that has rows.
    // Empty: TEXT                    Logged after a result that has none.

Note and Empty may contain the graph's `{pairs}`, `{edges}`, `{stored_edges}` and `{near_words}`, and
`{parameter:NAME}` to refer to a parameter of the Python API.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dimbound.config import NEIGHBOURS
from dimbound.errors import StoreError, UsageError
from dimbound.graph.levels import normalize_level
from dimbound.graph.metadata import StoredGraph, get_graph
from dimbound.graph.statements import list_statement_names, load_statement
from dimbound.graph.store import Store
from dimbound.messages import Message, Parameter
from dimbound.runtime.progress import log_info

MAX_INTEGER_ARGUMENT = 2**31 - 1  # the largest LIMIT or list index that a named query accepts

_PARAMETER_COMMENT = re.compile(
    r"^// \$(\w+) \((word|level|number|rank|graph)(?: = (\d+))?\): (.*)$", re.MULTILINE
)
_PARAMETER_PLACEHOLDER = re.compile(r"\{parameter:(\w+)\}")


class UnknownQueryError(UsageError):
    """The text is neither a Cypher statement nor the name of a named query."""


@dataclass(frozen=True)
class QueryParameter:
    """A parameter of a named query. It is required if `default` is None. The field names are JSON keys."""

    name: str
    kind: str
    default: int | None
    description: str


@dataclass(frozen=True)
class NamedQuery:
    """A query's name, which is its file's stem, and its Cypher text, including the comments."""

    name: str
    text: str

    @property
    def description(self) -> str:
        """The one-line description."""
        return self.text.partition("\n")[0].removeprefix("// ")

    @property
    def parameters(self) -> list[QueryParameter]:
        """The declared parameters, which do not include `$graph`."""
        return [
            QueryParameter(name, kind, int(default) if default else None, description)
            for name, kind, default, description in _PARAMETER_COMMENT.findall(self.text)
        ]

    def format_comment(self, label: str, graph: StoredGraph) -> Message | None:
        """Return the comment `label` ("Note" or "Empty") filled in for `graph`, or None if there is none."""
        template = self._find_comment(label)
        if template is None:
            return None
        statistics = {
            "pairs": graph.vocabulary_size * (graph.vocabulary_size - 1) // 2,
            "edges": graph.edge_count,
            "stored_edges": graph.stored_edge_count,
            "near_words": graph.near_word_count,
        }
        parts = _PARAMETER_PLACEHOLDER.split(template)  # text and parameter names, alternately
        return Message(
            *(Parameter(part) if i % 2 else part.format(**statistics) for i, part in enumerate(parts))
        )

    def check_parameter_names(self, arguments: Mapping[str, Any]) -> None:
        """Raise UsageError if `arguments` has an unknown name, or lacks a required one."""
        names = [parameter.name for parameter in self.parameters]
        if unknown_names := [name for name in arguments if name not in (*names, "graph")]:
            hint = f"Its parameters are: {', '.join(names)}." if names else "It takes no parameters."
            raise UsageError(f"The query {self.name} has no parameter {unknown_names[0]!r}. {hint}")
        for parameter in self.parameters:
            if parameter.name not in arguments and parameter.default is None:
                raise UsageError(
                    f"The query {self.name} requires {parameter.name!r}: {parameter.description} ",
                    "Set it with ",
                    Parameter("parameters"),
                    ".",
                )

    def bind_parameters(
        self, store: Store, graph: StoredGraph, arguments: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Return the Cypher parameters: `arguments` and the defaults, normalized as `graph` stores them.

        `store` is used to look up any other graph that an argument names.

        Raises:
            UsageError: If an argument is invalid.
            StoreError: If a graph is not found, or its format is too old for this query.
        """
        self._check_format(graph)
        bound_values: dict[str, Any] = {"graph": graph.name}
        for parameter in self.parameters:
            value = arguments.get(parameter.name, parameter.default)
            match parameter.kind:
                case "word":
                    value = graph.normalize_word(str(value))
                case "level":
                    value = normalize_level(value, subject="A level")
                case "graph":
                    other_graph = get_graph(store, str(value))
                    self._check_format(other_graph)
                    value = other_graph.name
                case _:
                    value = _parse_integer_argument(parameter.name, value)
                    if parameter.kind == "rank" and value > NEIGHBOURS:
                        log_info(f"A graph stores only the {NEIGHBOURS} nearest neighbours of each word.")
            bound_values[parameter.name] = value
        return bound_values

    def describe_empty_result(
        self, store: Store, graph: StoredGraph, bound_values: Mapping[str, Any]
    ) -> str | None:
        """Return why the query found no rows in `graph` of `store`, when it ran with `bound_values`.

        Return None if the cause is a level without stored edges, about which the runner has already warned.
        """
        typed_values = [(parameter.kind, bound_values[parameter.name]) for parameter in self.parameters]
        graphs = [graph, *(get_graph(store, value) for kind, value in typed_values if kind == "graph")]
        for kind, value in typed_values:
            if kind == "word" and (reason := _describe_missing_word(store, graphs, value)):
                return reason
            if kind == "level":
                records = store.run_statement("read/level", graph=graph.name, exact=value)
                if not records:
                    return (
                        f"No three words of {graph.name} have cosine {value}. "
                        "The query `spectrum` lists the levels."
                    )
                if not records[0]["level"]["stored_edges"]:
                    return None
        return self.format_comment("Empty", graph) or "The query returned no rows."

    def _find_comment(self, label: str) -> str | None:
        match = re.search(rf"^// {label}: (.*)$", self.text, re.MULTILINE)
        return match[1] if match else None

    def _check_format(self, graph: StoredGraph) -> None:
        """Raise StoreError if `graph` is too old for this query, and log a notice if its NEAR edges are."""
        min_format = int(self._find_comment("Format") or 1)
        if graph.format < min_format:
            raise StoreError(
                f"The query {self.name} needs format {min_format}, "
                f"but {graph.name} has format {graph.format}. ",
                graph.upgrade_hint,
            )
        reads_near_edges = "NEAR" in self.text.partition("MATCH")[2]  # skips the leading comments
        if graph.format == 1 and reads_near_edges:
            log_info(
                f"The neighbours in {graph.name} are ranked by raw counts (format 1), "
                "which reflect meaning poorly. ",
                graph.upgrade_hint,
            )


def load_named_queries() -> dict[str, NamedQuery]:
    """Return all named queries by name, in alphabetical order."""
    return {
        name: NamedQuery(name, load_statement(f"queries/{name}")) for name in list_statement_names("queries")
    }


def find_named_query(text: str) -> NamedQuery | None:
    """Return the query whose name is `text`, or None if `text` is a Cypher statement.

    A name may use underscores for hyphens, and "neighbors" for "neighbours".

    Raises:
        UnknownQueryError: If `text` is empty or a single word, which cannot be Cypher, and is not a name.
    """
    queries = load_named_queries()
    name = text.strip().replace("_", "-").replace("neighbors", "neighbours")
    if name not in queries and re.fullmatch(r"[\w./-]*", name):
        problem = f"There is no named query {text.strip()!r}." if name else "The query is empty."
        raise UnknownQueryError(f"{problem} Pass a Cypher statement, or one of: {', '.join(queries)}.")
    return queries.get(name)


def _parse_integer_argument(name: str, value: object) -> int:
    """Return `value`, an integer or its decimal text, as an int. `name` is the query's parameter."""
    if not str(value).isdecimal() or int(str(value)) > MAX_INTEGER_ARGUMENT:
        raise UsageError(
            f"The value of {name!r} in ",
            Parameter("parameters"),
            f" must be an integer from 0 to {MAX_INTEGER_ARGUMENT}; got {value!r}.",
        )
    return int(str(value))


def _describe_missing_word(store: Store, graphs: list[StoredGraph], word: str) -> str | None:
    """Return a message about the first of `graphs` that lacks `word`, or None if all have it."""
    for graph in graphs:
        if not store.run_statement("read/word", graph=graph.name, text=word):
            return (
                f"{word!r} is not a word of {graph.name}, which contains the words that occur at least "
                f"{graph.config.min_count} times."
            )
    return None
