"""The `train` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from dimbound.commands import options
from dimbound.commands.rendering import format_written_file, render_field
from dimbound.commands.terminal import print_result
from dimbound.commands.training_options import build_training_options
from dimbound.formatting import escape_control_characters, format_count
from dimbound.options import CorpusOptions, ExecutionOptions, TrainingOptions

if TYPE_CHECKING:
    from dimbound.api.train import TrainingResult

_OUTPUT_HELP = (
    "The file to write. Its suffix selects the format: .model or .kv for gensim's, .bin for word2vec binary "
    "or fastText's, .txt or .vec for word2vec text, or .safetensors, .npy, .parquet or .model2vec. May be "
    "repeated."
)
_PRECISION_HELP = "float32, float16, int8, int4 or binary.  [default: float32, or the advice of --dim auto]"


@options.add_option_groups(
    training_options=build_training_options,
    corpus_options=options.build_corpus_options,
    execution_options=options.build_execution_options,
)
def train(
    corpus: options.Corpus,
    dim: Annotated[str, Option(metavar="N", help="The dimension: an integer, bound or auto.")],
    output: Annotated[list[Path], Option("--output", "-o", metavar="FILE", help=_OUTPUT_HELP)],
    precision: Annotated[str | None, Option(metavar="NAME", help=_PRECISION_HELP)] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="Make the vectors reproducible, by using one worker.")
    ] = None,
    jobs: options.AllCoreJobs = None,
    json: options.Json = False,
    *,
    training_options: TrainingOptions,
    corpus_options: CorpusOptions,
    execution_options: ExecutionOptions,
) -> None:
    """Train word vectors, and show the nearest neighbours of a few words."""
    from dimbound.api.train import run_training

    result = run_training(
        corpus, dim, output, precision, seed, jobs, training_options, corpus_options, execution_options
    )
    print_result(_build_summary(result, seed), _render_result(result, seed), json)


def _build_summary(result: "TrainingResult", seed: int | None) -> dict[str, Any]:
    """Return the JSON object for `result`."""
    vocabulary_size, dimension = result.model.vectors.matrix.shape
    return {
        "dimension": dimension,
        "vocabulary": vocabulary_size,
        "tokens": result.token_count,
        "seed": seed,
        "workers": result.workers,
        "precision": result.precision.value,
        "files": result.files,
        "neighbours": result.neighbours,
        "settings": result.config.to_dict(),
        "call": result.config.format_python_call(dimension),
    }


def _render_result(result: "TrainingResult", seed: int | None) -> Iterator[str]:
    """Yield the lines of the screen for `result`."""
    vocabulary_size, dimension = result.model.vectors.matrix.shape
    yield f"Trained {format_count(vocabulary_size, 'word')} in {format_count(dimension, 'dimension')}"
    yield ""
    for word, neighbours in result.neighbours.items():
        yield from render_field(
            escape_control_characters(word), escape_control_characters(", ".join(neighbours))
        )
    yield ""
    yield from render_field("Settings", result.config.describe(result.is_pretokenized))
    workers = str(result.workers)
    if result.config.is_iterative:
        workers += "; --seed N makes training reproducible" if seed is None else f"; seed {seed}"
    yield from render_field("Workers", workers)
    for file in result.files:
        yield from render_field("Wrote", format_written_file(file, result.precision))
