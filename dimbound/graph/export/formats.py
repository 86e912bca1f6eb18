"""Writing a word graph as GraphML, CSV or DIMACS, with words escaped so that readers treat them as text."""

import io
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, TextIO
from xml.sax.saxutils import escape

from dimbound.errors import UsageError
from dimbound.files.atomic_write import write_atomically
from dimbound.files.compression import COMPRESSION_OPENERS, get_format_suffix, wrap_compression
from dimbound.files.csv_writer import write_csv
from dimbound.files.output_paths import is_known_format_suffix
from dimbound.messages import Parameter
from dimbound.validation import validate_choice

FORMAT_SUFFIXES = {"graphml": (".graphml", ".xml"), "csv": (".csv",), "dimacs": (".clq", ".dimacs", ".col")}

_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


@dataclass(frozen=True)
class WordGraph:
    """An undirected level or clique, or a directed graph from each word to its nearest neighbours.

    Attributes:
        word_counts: The corpus frequency of each word. A word's index is its position in this dictionary.
        edges: The source index, target index and similarity of each edge. It may be a one-shot iterator.
        edge_count: The number of edges.
        exact_cosine: The cosine of every edge of a level or clique, or None for a neighbour graph.
        communities: The community of each word of a neighbour graph.
    """

    word_counts: dict[str, int]
    edges: Iterable[tuple[int, int, float]]
    edge_count: int
    exact_cosine: str | None = None
    communities: list[int] = field(default_factory=list)

    def to_undirected(self) -> Self:
        """Return a copy in which each pair of reciprocal edges is merged into one edge."""
        similarities = {(min(i, j), max(i, j)): similarity for i, j, similarity in self.edges}
        edges = [(i, j, similarity) for (i, j), similarity in similarities.items()]
        return replace(self, edges=edges, edge_count=len(edges))


def resolve_export_format(target: Path | TextIO, requested_format: str | None) -> str:
    """Return `requested_format` or, if it is None, the format implied by the suffix of `target`, or GraphML.

    Raises:
        UsageError: If the format is unknown, or the suffix implies a different or unsupported format.
    """
    suffix = get_format_suffix(target) if isinstance(target, Path) else ""
    implied_format = next((name for name, suffixes in FORMAT_SUFFIXES.items() if suffix in suffixes), None)
    format = validate_choice(
        "format", (requested_format or implied_format or "graphml").lower(), FORMAT_SUFFIXES
    )
    if implied_format not in (None, format):
        raise UsageError(
            f"The suffix of {target} implies the format {implied_format}, which conflicts with ",
            Parameter("format", format),
            ". Change one of them.",
        )
    if suffix and not implied_format:
        message = (
            f"Cannot export to a {suffix} file. Use the suffix .graphml, .csv or .clq, optionally followed "
            f"by {' or '.join(COMPRESSION_OPENERS)} for compression."
        )
        if is_known_format_suffix(suffix):
            raise UsageError(message)
        if not requested_format:
            raise UsageError(message, " To keep the name, pass ", Parameter("format"), ".")
    return format


def write_word_graph(graph: WordGraph, target: Path | TextIO, format: str) -> None:
    """Write `graph` to `target` in `format`. A path is written atomically, and compressed by its suffix."""
    write_format = {"graphml": _write_graphml, "csv": _write_edge_csv, "dimacs": _write_dimacs}[format]
    if not isinstance(target, Path):
        write_format(target, graph)
        return
    with (
        write_atomically(target) as temporary_path,
        temporary_path.open("wb") as binary_file,
        io.TextIOWrapper(wrap_compression(target, binary_file, "wb"), encoding="utf-8", newline="") as file,
    ):
        write_format(file, graph)


def _write_edge_csv(file: TextIO, graph: WordGraph) -> None:
    """Write one row per edge. Source, Target, Type and Weight are the column names that Gephi expects."""
    words, communities = list(graph.word_counts), graph.communities
    header = ["Source", "Target", "Type", "similarity"]
    rows: Iterable[tuple[Any, ...]]
    if graph.exact_cosine:
        rows = ((words[i], words[j], "Undirected", similarity) for i, j, similarity in graph.edges)
    else:
        header += ["Weight", "source_community", "target_community"]
        rows = (
            (words[i], words[j], "Directed", similarity, max(similarity, 0), communities[i], communities[j])
            for i, j, similarity in graph.edges
        )
    write_csv(file, header, rows)


def _write_graphml(file: TextIO, graph: WordGraph) -> None:
    _write_graphml_header(file, graph)
    for index, (word, count) in enumerate(graph.word_counts.items()):
        node_data = f'<data key="label">{_escape_xml(word)}</data><data key="count">{count}</data>'
        if graph.communities:
            node_data += f'<data key="community">{graph.communities[index]}</data>'
        file.write(f'<node id="n{index}">{node_data}</node>\n')

    @lru_cache(1)  # a level can have millions of edges, all with the same similarity
    def format_edge_data(similarity: float) -> str:
        weight = "" if graph.exact_cosine else f'<data key="weight">{max(similarity, 0)}</data>'
        return f'<data key="similarity">{similarity}</data>{weight}'

    file.writelines(
        f'<edge source="n{i}" target="n{j}">{format_edge_data(similarity)}</edge>\n'
        for i, j, similarity in graph.edges
    )
    file.write("</graph>\n</graphml>\n")


def _write_graphml_header(file: TextIO, graph: WordGraph) -> None:
    """Write the attribute declarations and the opening tags."""
    attributes = [("label", "node", "string"), ("count", "node", "long"), ("similarity", "edge", "double")]
    if graph.exact_cosine:
        attributes += [("exact", "graph", "string")]
        graph_tag = f'<graph edgedefault="undirected">\n<data key="exact">{graph.exact_cosine}</data>\n'
    else:
        attributes += [("community", "node", "int"), ("weight", "edge", "double")]
        graph_tag = '<graph edgedefault="directed">\n'
    file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for name, domain, data_type in attributes:
        file.write(f'<key id="{name}" for="{domain}" attr.name="{name}" attr.type="{data_type}"/>\n')
    file.write(graph_tag)


def _escape_xml(text: str) -> str:
    """Escape `text`. XML forbids control characters even as references, so they become backslash escapes."""
    return escape(_INVALID_XML_CHARACTER.sub(lambda match: match[0].encode("unicode_escape").decode(), text))


def _write_dimacs(file: TextIO, graph: WordGraph) -> None:
    """Write the DIMACS edge format, with vertices numbered from 1, and words and communities as comments."""
    if graph.exact_cosine:
        file.write(f"c cosine {graph.exact_cosine}\n")
    for vertex, word in enumerate(graph.word_counts, 1):
        file.write(f"c vertex {vertex} {json.dumps(word)}\n")
    for vertex, community in enumerate(graph.communities, 1):
        file.write(f"c community {vertex} {community}\n")
    file.write(f"p edge {len(graph.word_counts)} {graph.edge_count}\n")
    file.writelines(f"e {i + 1} {j + 1}\n" for i, j, _ in graph.edges)
