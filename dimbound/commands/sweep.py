"""The command `sweep`."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from dimbound.commands import options
from dimbound.commands.evaluate import render_footnotes
from dimbound.commands.scoring_options import build_dataset_options, build_evaluation_options
from dimbound.commands.terminal import format_table, get_terminal_width, print_result
from dimbound.commands.training_options import build_training_options
from dimbound.config import TIME_LIMIT
from dimbound.options import (
    CorpusOptions,
    DatasetOptions,
    EvaluationOptions,
    ExecutionOptions,
    TrainingOptions,
)

if TYPE_CHECKING:
    from dimbound.api.sweep import SweepResult

_SEEDS_HELP = "The seed values, not their count: 1-3 trains each dimension three times."
_OUTPUT_HELP = "Where to write the tables and figures.  [default: sweep-CORPUS-HASH]"


@options.add_option_groups(
    training_options=build_training_options,
    corpus_options=options.build_corpus_options,
    dataset_options=build_dataset_options,
    evaluation_options=build_evaluation_options,
    execution_options=options.build_execution_options,
)
def sweep(
    corpus: options.Corpus,
    dims: Annotated[str, Option(metavar="LIST", help="The dimensions, such as 1-35,50,100.")],
    seeds: Annotated[str, Option(metavar="LIST", help=_SEEDS_HELP)] = "1",
    output: Annotated[Path | None, Option("--output", "-o", metavar="DIRECTORY", help=_OUTPUT_HELP)] = None,
    time_limit: options.TimeLimit = TIME_LIMIT,
    jobs: options.AllCoreJobs = None,
    json: options.Json = False,
    *,
    training_options: TrainingOptions,
    corpus_options: CorpusOptions,
    dataset_options: DatasetOptions,
    evaluation_options: EvaluationOptions,
    execution_options: ExecutionOptions,
) -> None:
    """Train and score a model in each of several dimensions.

    Run the same command again to resume an interrupted sweep.
    """
    from dimbound.api.sweep import execute_sweep

    result = execute_sweep(
        corpus,
        dims,
        seeds,
        output,
        save_files=True,
        time_limit=time_limit,
        jobs=jobs,
        training_options=training_options,
        corpus_options=corpus_options,
        dataset_options=dataset_options,
        evaluation_options=evaluation_options,
        execution_options=execution_options,
    )
    print_result(result.score_rows, _render_sweep(result), json)


def _render_sweep(result: "SweepResult") -> Iterator[str]:
    bound = result.bound.bound
    mean_scores = result.compute_mean_scores()
    columns = list(dict.fromkeys(column for scores in mean_scores.values() for column in scores))
    labels = ["word-level mean" if column == "mean" else column for column in columns]
    rows = (
        [
            str(dimension),
            *(f"{scores[column]:.3f}" if column in scores else "-" for column in columns),
            "below the bound" if dimension < bound else "",
        ]
        for dimension, scores in mean_scores.items()
    )
    yield from format_table(["dimension", *labels, ""], rows)
    yield ""
    yield from textwrap.wrap(f"The bound is {bound}. {result.caption}", get_terminal_width())
    yield from render_footnotes(result.first_trial_scores)
