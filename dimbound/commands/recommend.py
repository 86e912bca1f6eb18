"""The command `recommend`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import dimbound
from dimbound.commands import options
from dimbound.commands.advice_common import (
    BenchmarksOption,
    MaxSizeOption,
    PrecisionOption,
    VerboseOption,
    build_json_output,
    render_neighbours_kept,
    render_size_table,
    render_use_case_table,
    wrap_paragraphs,
)
from dimbound.commands.rendering import format_written_file, render_field
from dimbound.commands.scoring_options import build_dataset_options
from dimbound.commands.terminal import print_result
from dimbound.commands.training_options import build_training_options
from dimbound.config import MAX_DIM, PIP_WORDS, QUALITY, TIME_LIMIT
from dimbound.formatting import format_count
from dimbound.options import CorpusOptions, DatasetOptions, ExecutionOptions, TrainingOptions
from dimbound.runtime.progress import log_info

if TYPE_CHECKING:
    from dimbound.api.advice_results import Recommendation

_OUTPUT_HELP = "Also write the vectors in the recommended setting, as train does. May be repeated."
_USE_HELP = "Consider only one use case: similarity, analogies, categories or documents.  [default: all]"
_QUALITY_HELP = "The fraction of the best score above chance to reach."
_REPORT_HELP = "Also write an HTML report with the evidence."
_MAX_DIM_HELP = "The dimension in which the model is trained."
_PIP_WORDS_HELP = "The number of words in the PIP loss's PMI matrix."
_SEED_HELP = "Make the result reproducible, by training on one core."


@options.add_option_groups(
    dataset_options=build_dataset_options,
    training_options=build_training_options,
    corpus_options=options.build_corpus_options,
    execution_options=options.build_execution_options,
)
def recommend(
    corpus: options.Corpus,
    output: Annotated[list[Path] | None, Option("--output", "-o", metavar="FILE", help=_OUTPUT_HELP)] = None,
    use: Annotated[str | None, Option("--for", metavar="USE", help=_USE_HELP)] = None,
    quality: Annotated[float, Option(metavar="FRACTION", help=_QUALITY_HELP)] = QUALITY,
    precision: PrecisionOption = None,
    max_size: MaxSizeOption = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help=_REPORT_HELP)] = None,
    benchmarks: BenchmarksOption = True,
    max_dim: Annotated[int, Option(metavar="N", help=_MAX_DIM_HELP)] = MAX_DIM,
    pip_words: Annotated[int, Option(metavar="N", help=_PIP_WORDS_HELP)] = PIP_WORDS,
    seed: Annotated[int | None, Option(metavar="N", help=_SEED_HELP)] = None,
    time_limit: options.TimeLimit = TIME_LIMIT,
    jobs: options.AllCoreJobs = None,
    verbose: VerboseOption = False,
    json: options.Json = False,
    *,
    dataset_options: DatasetOptions,
    training_options: TrainingOptions,
    corpus_options: CorpusOptions,
    execution_options: ExecutionOptions,
) -> None:
    """Train one model, and find the smallest dimension and precision that serve each use case."""
    recommendation = dimbound.recommend(
        corpus,
        output=output,
        use=use,
        quality=quality,
        precision=precision,
        max_size=max_size,
        report=report,
        benchmarks=benchmarks,
        max_dim=max_dim,
        pip_words=pip_words,
        seed=seed,
        time_limit=time_limit,
        jobs=jobs,
        **dataset_options,
        **training_options,
        **corpus_options,
        **execution_options,
    )
    print_result(build_json_output(recommendation), _render_recommendation(recommendation, verbose), json)
    if report:
        log_info(f"Wrote {report}.")


def _render_recommendation(result: "Recommendation", is_verbose: bool) -> Iterator[str]:
    low, high = result.range
    range_text = f"; range: {low} to {high}" if low <= result.recommended <= high != low else ""
    yield f"Use {result.describe_setting()} ({result.format_stored_size()}{range_text})"
    yield from render_size_table(result)
    yield from render_use_case_table(result, is_verbose)
    yield from wrap_paragraphs([result.reason, *result.notes])
    yield ""
    for name, dimension, explanation in result.comparisons()[: None if is_verbose else 1]:
        yield from render_field(name, f"{dimension:<6}{explanation}")
    tokens, words = format_count(result.tokens, "token"), format_count(result.vocabulary, "word")
    yield from render_field("Corpus", f"{tokens}, {words} at the min count")
    yield from render_field("Coverage", f"{result.coverage:.1%} of the tokens have a vector")
    yield from render_field("Settings", result.describe_settings())
    yield from render_neighbours_kept(result)
    for index, (word, neighbours) in enumerate(result.neighbours.items()):
        yield from render_field("Neighbours" if index == 0 else "", f"{word}: {' '.join(neighbours)}")
    for file in result.files:
        yield from render_field("Wrote", format_written_file(file, result.precision))
    if not result.files:
        yield from render_field("Vectors", "-o FILE writes them, with no further training")
    yield ""
    yield result.call
