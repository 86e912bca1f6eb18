"""Terminal output for the results of `bound` and `levels`, and for stored graphs and written files."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from dimbound.commands.terminal import format_table, format_word_list, get_terminal_width
from dimbound.config import NEIGHBOURS, CorpusConfig
from dimbound.flags import render_flags
from dimbound.formatting import format_count, format_size

if TYPE_CHECKING:
    from dimbound.api.bound import LevelRow
    from dimbound.api.bound_result import Bound

LABEL_WIDTH = 18
PROFILE_COLUMN_WIDTH = 7
LEVEL_COLUMNS_WIDTH = 46  # reserved for the columns before the words
MAX_WORD_LINES = 6
MAX_SHARED_CONTEXTS = 5

FLOATING_POINT_NOTE = "by a proof that relies on HiGHS's floating-point bound for an integer program"
OMITTED_EDGES_NOTE = (
    "A missing edge does not mean a cosine of 0. SIMILAR edges join only words of one class, and most",
    "frequent words are alone in theirs. `dimbound query cosine` gives the cosine of any two words.",
)


def render_field(label: str, text: str) -> list[str]:
    """Return the lines of one field: `label`, and beside it `text`, wrapped to the terminal's width."""
    return textwrap.wrap(
        render_flags(text),
        get_terminal_width(),
        initial_indent=_pad_label(label),
        subsequent_indent=_pad_label(""),
        break_on_hyphens=False,
        break_long_words=False,
    )


def format_written_file(file: Mapping[str, Any], precision: str) -> str:
    """Return the path of the output `file`, with its format, a `precision` below float32, and its size."""
    details = [file["format"], *([] if precision == "float32" else [precision])]
    details += [format_size(file["bytes"])] if file["bytes"] else []
    return f"{file['path']} ({', '.join(details)})"


def _pad_label(label: str) -> str:
    return f"  {label}".ljust(LABEL_WIDTH)


def render_bound(result: "Bound") -> Iterator[str]:
    """Yield the lines that `bound` prints for `result`."""
    text_width = get_terminal_width() - LABEL_WIDTH
    yield f"At least {format_count(result.bound, 'dimension')}"
    yield ""
    yield from render_field("Largest clique" if result.proven else "Best clique", _describe_clique(result))
    yield from render_field("Words", format_word_list(result.words, MAX_WORD_LINES * text_width))
    if result.shared_contexts:
        yield from render_field("Shared contexts", _describe_shared_contexts(result, text_width))
    if result.similarity:
        yield from render_field(
            "Exact cosine",
            f"needs {format_count(result.exact_dimensions, 'dimension')}, or {result.tolerance_dimensions} "
            f"within an RMS error of {result.tolerance:g}",
        )
    if result.paper_table_bound != result.bound:
        yield from render_field(
            "Paper's table", f"{result.paper_table_bound}; its limits have since been tightened"
        )
    if (disjoint := result.no_shared_context) and disjoint["clique_size"] > 1:
        yield from render_field(
            "Cosine 0", _describe_disjoint_words(disjoint["clique_size"], disjoint["bound"])
        )
    tokens, words = format_count(result.tokens, "token"), format_count(result.vocabulary, "word")
    yield from render_field("Corpus", f"{tokens}, {words} at the min count")
    config = CorpusConfig(**result.settings, tokenizer_version=result.tokenizer_version)
    yield from render_field("Settings", config.describe(result.tokenized))
    yield from render_field("Engine", f"Neo4j, graph {result.graph}" if result.graph else "in memory")
    if result.profile:
        yield ""
        yield from _render_profile(result)
    yield ""
    yield "This is a lower bound, not a recommendation: good embeddings usually need more."


def _describe_clique(result: "Bound") -> str:
    text = format_count(result.clique_size, "word")
    if result.similarity:
        text += f" at cosine {result.similarity}"
    elif result.squared_distance:
        text += f" at squared distance {result.squared_distance}"
    elif result.proven and result.metric == "cosine":
        text += " (no two have a cosine between 0 and 1)"
    elif result.proven:
        text += " (all rows are equal)"
    if result.proven:
        return f"{text}, proven, {FLOATING_POINT_NOTE}" if result.floating_point else f"{text}, proven"
    return (
        f"{text}, unproven: the time limit was reached, and the largest may have up to "
        f"{result.clique_size_upper:,}. The bound still holds; a higher --time-limit may raise it."
    )


def _describe_shared_contexts(result: "Bound", max_width: int) -> str:
    phrases = []
    for row in result.shared_contexts[:MAX_SHARED_CONTEXTS]:
        name = f'"{format_word_list([row["context"]], max_width)}"' if row["context"] else "sentence boundary"
        phrases.append(f"{name} ({row['words']} of {result.clique_size})")
    return ", ".join(phrases)


def _describe_disjoint_words(word_count: int, bound: int) -> str:
    return f"at least {word_count:,} words share no context; as a clique, they would give {bound}"


def _render_profile(result: "Bound") -> Iterator[str]:
    """Yield a table with a column for the result's own min count, and one for each higher min count."""
    entries = [(result.settings["min_count"], result.clique_size, result.bound, result.proven)]
    entries += [(row["min_count"], row["clique_size"], row["bound"], row["proven"]) for row in result.profile]
    columns = []
    for min_count, clique_size, bound, is_proven in entries:
        marker = "" if is_proven else "+"
        columns.append((str(min_count), f"{clique_size}{marker}", f"{bound}{marker}"))
    for label, *cells in zip(("Min count", "Clique", "Bound"), *columns, strict=True):
        yield _pad_label(label) + "".join(cell.ljust(PROFILE_COLUMN_WIDTH) for cell in cells).rstrip()
    if not all(is_proven for *_, is_proven in entries):
        yield _pad_label("") + "+ marks an unproven value, which may be larger"


def render_levels(rows: "list[LevelRow]") -> Iterator[str]:
    """Yield the lines that `levels` prints for `rows`. The row for cosine 0 becomes a footnote."""
    positive_rows = [row for row in rows if row["similarity"] != "0"]
    if positive_rows:
        header = ["cosine", "clique", "bound", "proven", "words"]
        yield from format_table(header, map(_format_level_cells, positive_rows))
    else:
        yield "No level was found with a clique of --min-size words."
    if any(row["proven"] and row["floating_point"] for row in positive_rows):
        yield ""
        yield f"* Proven {FLOATING_POINT_NOTE}."
    for row in rows[len(positive_rows) :]:
        yield ""
        yield f"Cosine 0: {_describe_disjoint_words(row['clique_size'], row['bound'])}."


def _format_level_cells(row: "LevelRow") -> list[str]:
    proven = ("yes*" if row["floating_point"] else "yes") if row["proven"] else "no"
    words = format_word_list(row["words"], get_terminal_width() - LEVEL_COLUMNS_WIDTH)
    return [row["similarity"], str(row["clique_size"]), str(row["bound"]), proven, words]


def render_graphs(graphs: list[dict[str, Any]]) -> Iterator[str]:
    """Yield the lines that `load` and `db list` print for the summaries `graphs`."""
    from dimbound.api.graph_summary import has_newer_format

    if not graphs:
        yield "No graph is stored. `dimbound load CORPUS --name NAME` stores one."
        return
    for graph in graphs:
        yield graph["name"]
        if has_newer_format(graph):
            yield from render_field("Format", f"{graph['format']}, which needs a newer dimbound")
        else:
            yield from _render_graph_fields(graph)
        yield ""
    yield from OMITTED_EDGES_NOTE


def _render_graph_fields(graph: dict[str, Any]) -> Iterator[str]:
    yield from render_field("Corpus", f"{graph['corpus']}, {format_count(graph['tokens'], 'token')}")
    yield from render_field("Settings", CorpusConfig.from_properties(graph).describe(graph["tokenized"]))
    yield from render_field("Words", f"{graph['vocabulary']:,}, each with all of its contexts")
    yield from render_field("SIMILAR edges", _describe_similar_edges(graph))
    yield from render_field("NEAR edges", _describe_near_edges(graph))
    if graph["communities"]:
        yield from render_field(
            "Communities", f"{graph['communities']:,}; `dimbound query communities` lists them"
        )
    if graph["models"]:
        yield from render_field(
            "TRAINED edges", f"up to {NEIGHBOURS} per word, from {', '.join(graph['models'])}"
        )
    if graph["clique_size"]:
        yield from render_field("Clique", _describe_stored_clique(graph))


def _describe_similar_edges(graph: dict[str, Any]) -> str:
    stored = f"{graph['stored_edges']:,} pairs within a class"
    if omitted_count := graph["edges"] - graph["stored_edges"]:
        return f"{stored}; the other {omitted_count:,} are in parts that cannot contain the largest clique"
    return f"{stored}; none is omitted"


def _describe_near_edges(graph: dict[str, Any]) -> str:
    if not graph["near_words"]:
        return "none"
    scope = f"up to {NEIGHBOURS} per word, among the {graph['near_words']:,} most frequent"
    if graph["format"] == 1:
        return f"{scope}, by raw counts (format 1; load the corpus again to use the count model)"
    return f"{scope}, by the count model"


def _describe_stored_clique(graph: dict[str, Any]) -> str:
    from dimbound.api.graph_summary import has_stale_proof

    words = format_count(graph["clique_size"], "word")
    if has_stale_proof(graph):
        return f"{words}, from another version of the solver; `dimbound bound --graph NAME` searches again"
    return f"{words}, {'proven' if graph['proven'] else 'unproven'}"
