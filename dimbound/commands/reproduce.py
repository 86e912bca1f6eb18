"""The `reproduce` command."""

import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from dimbound.commands import options
from dimbound.commands.terminal import format_table, get_terminal_width, print_json, print_lines
from dimbound.runtime.progress import log_info


def reproduce(
    quick: Annotated[bool, Option("--quick", help="Use fewer dimensions, and one seed for Brown.")] = False,
    only: Annotated[
        list[str] | None,
        Option(metavar="PART", help="Run only these: table1, figure1, table2, cliques, figure2 or future."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="DIRECTORY",
            help="Where to write the results.  [default: reproduction, or reproduction-quick]",
        ),
    ] = None,
    documents: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Labelled documents to classify, in addition to Brown's genres."),
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="LIST", help="The text and label columns of --documents.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The encoding of --documents.  [default: utf-8]")
    ] = None,
    jobs: options.AllCoreJobs = None,
    json: options.Json = False,
) -> None:
    """Repeat the paper's experiments, and compare the results with the published ones."""
    from dimbound.api.reproduce import run_experiments

    output_directory = output or Path("reproduction-quick" if quick else "reproduction")
    results = run_experiments(
        output_directory,
        quick=quick,
        only=only,
        documents=documents,
        columns=columns,
        encoding=encoding,
        jobs=jobs,
    )
    if json:
        print_json({result.part: asdict(result) for result in results})
    else:
        for result in results:
            rows = ([_format_cell(value) for value in row.values()] for row in result.rows)
            print_lines([*textwrap.wrap(result.title, get_terminal_width()), ""])
            print_lines(format_table(list(result.rows[0]), rows))
            print_lines(["", *textwrap.wrap(result.settings, get_terminal_width()), "", ""])
    log_info(f"Wrote the tables and figures to {output_directory}.")


def _format_cell(value: object) -> str:
    """Return `value` as text. A float that would round to 0.000 is in scientific notation."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 0.0005 else f"{value:.3f}"
    return "-" if value is None else str(value)
