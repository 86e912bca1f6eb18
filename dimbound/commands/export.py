"""The `export` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import dimbound
from dimbound.commands import options
from dimbound.commands.terminal import get_data_stream, print_json
from dimbound.errors import UsageError
from dimbound.formatting import format_count
from dimbound.runtime.progress import log_info


def export(
    graph: options.DefaultGraph = None,
    level: Annotated[
        str | None,
        Option(metavar="FRACTION", help="Export this level, such as 1/12.  [default: the largest clique]"),
    ] = None,
    clique: Annotated[bool, Option("--clique", help="With --level, export only its clique.")] = False,
    near: Annotated[
        bool, Option("--near", help="Export each word's nearest neighbours and its community.")
    ] = False,
    trained: Annotated[
        bool, Option("--trained", help="Export each word's neighbours in a trained model, and its community.")
    ] = False,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The model for --trained.  [default: the only one]")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The output file.  [default: standard output]")
    ] = None,
    format: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="graphml, csv or dimacs.  [default: by suffix, or graphml]"),
    ] = None,
    uri: options.Uri = None,
    json: options.Json = False,
) -> None:
    """Export a level, a clique or the neighbour graph for igraph, Gephi or a clique solver."""
    if json and output is None:
        raise UsageError("--json prints a summary to standard output, so the export needs -o FILE.")
    with dimbound.Store(uri) as store:
        word_count, edge_count = dimbound.export(
            output or get_data_stream(),
            graph,
            level=level,
            clique=clique,
            near=near,
            trained=trained,
            model=model,
            format=format,
            store=store,
        )
    if json:
        print_json({"file": str(output), "words": word_count, "edges": edge_count})
    elif output:
        log_info(
            f"Wrote {format_count(word_count, 'word')} and {format_count(edge_count, 'edge')} to {output}."
        )
