"""`reproduce`: repeating the paper's experiments, and comparing the results with the published ones."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas

from dimbound.options import Columns, Files
from dimbound.paper.experiments import ExperimentResult, ReproductionConfig, run_parts


def reproduce(
    output: str | os.PathLike[str] | None = None,
    *,
    quick: bool = False,
    only: str | Iterable[str] | None = None,
    documents: Files = None,
    columns: Columns = None,
    encoding: str | None = None,
    jobs: int | None = None,
) -> dict[str, pandas.DataFrame]:
    """Run the paper's experiments, and return their results together with the published ones.

    Args:
        output: The directory to write the tables and figures to. Default: None, which writes no files.
        quick: Whether to use fewer dimensions. Figure 2 then has four dimensions and one seed, instead of 39
            and three. Default: False.
        only: The parts to run, as a list or a comma-separated string: any of "table1", "figure1", "table2",
            "cliques", "figure2" and "future". Default: all.
        documents: Files or DataFrames of labelled documents, which the part "future" classifies in addition
            to Brown's genres. Default: None.
        columns: The text column and the label column of `documents`. Default: "text,label".
        encoding: The encoding of the files in `documents`. Default: "utf-8".
        jobs: The number of cores to use. Default: all.

    Returns:
        The table of each part, by the part's name.

    Raises:
        UsageError: An argument is invalid, or an output file would overwrite an input.
        CorpusError: The Brown corpus cannot be loaded.
        DatasetError: A dataset is unreadable.
        DimboundError: A part trains vectors, and gensim is not installed.
    """
    output_directory = None if output is None else Path(output).expanduser()
    results = run_experiments(
        output_directory,
        quick=quick,
        only=only,
        documents=documents,
        columns=columns,
        encoding=encoding,
        jobs=jobs,
    )
    return {result.part: pandas.DataFrame(result.rows) for result in results}


def run_experiments(
    output_directory: Path | None,
    *,
    quick: bool,
    only: str | Iterable[str] | None,
    documents: Files,
    columns: Columns,
    encoding: str | None,
    jobs: int | None,
) -> Iterator[ExperimentResult]:
    """Yield each experiment's table as soon as it is complete, for both `reproduce` and its command.

    The files go to `output_directory`, unless it is None. The other parameters are as in `reproduce`.
    """
    config = ReproductionConfig(
        output_directory, quick=quick, jobs=jobs, documents=documents, columns=columns, encoding=encoding
    )
    return run_parts(only, config)
