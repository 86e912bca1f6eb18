"""`export`: write a level, a clique or the neighbour graph of a stored graph to a file."""

import os
from fractions import Fraction
from pathlib import Path
from typing import TextIO

from dimbound.errors import UsageError
from dimbound.files.output_paths import check_writable
from dimbound.graph.export.formats import resolve_export_format, write_word_graph
from dimbound.graph.export.subgraphs import (
    build_clique_graph,
    build_level_graph,
    build_neighbour_graph,
    resolve_model_name,
)
from dimbound.graph.levels import normalize_level
from dimbound.graph.metadata import StoredGraph, get_graph
from dimbound.graph.store import Store, open_store
from dimbound.messages import Parameter, join_parts


def export(
    output: str | os.PathLike[str] | TextIO,
    graph: str | None = None,
    *,
    level: str | Fraction | None = None,
    clique: bool = False,
    near: bool = False,
    trained: bool = False,
    model: str | None = None,
    format: str | None = None,
    store: Store | None = None,
) -> tuple[int, int]:
    """Write a subgraph of a stored graph, by default its largest clique.

    Args:
        output: A path or an open text file. A path that ends in .gz, .bz2, .xz or .zst is compressed.
        graph: The name of the stored graph. Default: the only stored graph.
        level: Export all edges of this level, such as "1/12". Default: None.
        clique: With `level`, export only that level's clique. Default: False.
        near: Export the NEAR edges, with each word's community. Default: False.
        trained: Export a model's TRAINED edges, with each word's community. Default: False.
        model: The name of that model, which implies `trained`. Default: the only model.
        format: "graphml", "csv" or "dimacs". Default: the format of the suffix of `output`, or GraphML if it
            has no suffix.
        store: The database. Default: the server at DIMBOUND_URI, or else the private server.

    Returns:
        The number of words and the number of edges written.

    Raises:
        UsageError: If the arguments select more than one subgraph, `level` is invalid, the suffix of `output`
            conflicts with `format`, or `output` would overwrite the corpus or a file of the private server.
        StoreError: If the graph or the selected subgraph does not exist.
        DimboundError: If `output` is not writable.
    """
    _check_single_selection(level=level, clique=clique, near=near, trained=trained, model=model)
    trained = trained or model is not None
    target = Path(output) if isinstance(output, str | os.PathLike) else output
    format = resolve_export_format(target, format)
    exact_cosine = None if level is None else normalize_level(level)
    with open_store(store) as store:
        stored_graph = get_graph(store, graph)
        if isinstance(target, Path):
            _check_output_path(target, store, stored_graph)
        if near or trained:
            model_name = resolve_model_name(stored_graph, model) if trained else None
            subgraph = build_neighbour_graph(store, stored_graph, model_name)
            if format == "dimacs":
                subgraph = subgraph.to_undirected()
        elif exact_cosine and not clique:
            subgraph = build_level_graph(store, stored_graph, exact_cosine)
        else:
            subgraph = build_clique_graph(store, stored_graph, exact_cosine)
    write_word_graph(subgraph, target, format)
    return len(subgraph.word_counts), subgraph.edge_count


def _check_single_selection(
    *, level: str | Fraction | None, clique: bool, near: bool, trained: bool, model: str | None
) -> None:
    """Raise UsageError if the arguments of `export` select more than one subgraph."""
    selections = []
    if near:
        selections.append(Parameter("near"))
    if trained or model is not None:
        selections.append(Parameter("trained" if trained else "model"))
    if clique or level is not None:
        selections.append(Parameter("clique" if clique else "level"))
    if len(selections) > 1:
        raise UsageError(
            join_parts(" and ", selections), " select different subgraphs. Pass only one of them."
        )


def _check_output_path(path: Path, store: Store, graph: StoredGraph) -> None:
    """Raise if `path` is not writable, or would overwrite a file of the server or the corpus of `graph`."""
    if store.server.contains_path(path):
        raise UsageError(f"{path} is inside the private server's directory. Choose another path.")
    # A graph records only the names of its corpus files, not their directories.
    if path.is_file() and f" {path.resolve().name} " in f" {graph.corpus_name} ":
        raise UsageError(
            f"{path} has the same name as the graph's corpus, which it may overwrite. Choose another path."
        )
    check_writable(path)
