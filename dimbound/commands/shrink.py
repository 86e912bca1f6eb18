"""The command `shrink`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dimbound
from dimbound.commands import options
from dimbound.commands.advice_common import (
    BenchmarksOption,
    MaxSizeOption,
    PrecisionOption,
    VerboseOption,
    build_json_output,
)
from dimbound.commands.scoring_options import build_dataset_options
from dimbound.commands.shrink_screens import render_retrieval_result, render_word_result
from dimbound.commands.terminal import print_result
from dimbound.config import QUALITY, TOP_K
from dimbound.options import DatasetOptions

_VECTORS_HELP = "A NumPy, Parquet, safetensors, word2vec, GloVe, fastText or gensim file, or a table."
_OUTPUT_HELP = (
    "The suffix sets the format: .safetensors for every precision; .npy, .parquet or .model2vec down to "
    "int8; .kv, .bin, .vec or .txt for float32."
)
_QUALITY_HELP = f"The recall, or the fraction of the best score above chance, to keep.  [default: {QUALITY}]"
_USE_HELP = (
    "Consider only one use case: retrieval, similarity, analogies, categories or documents.  [default: all "
    "that a dataset can judge, or else retrieval]"
)
_QUERIES_HELP = "Embedded queries to measure recall on.  [default: held-out rows]"
_TOP_K_HELP = f"The number of neighbours that recall counts.  [default: {TOP_K}]"
_SEED_HELP = "The seed that selects the held-out rows.  [default: 0]"
_COMPRESSOR_HELP = "Apply this saved .compressor.npz, so that the rows match an earlier output."


@options.add_option_groups(dataset_options=build_dataset_options)
def shrink(
    vectors: Annotated[str, Argument(metavar="VECTORS", help=_VECTORS_HELP)],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help=_OUTPUT_HELP)],
    dim: Annotated[int | None, Option(metavar="N", help="Truncate to this dimension.")] = None,
    quality: Annotated[float | None, Option(metavar="FRACTION", help=_QUALITY_HELP)] = None,
    use: Annotated[str | None, Option("--for", metavar="USE", help=_USE_HELP)] = None,
    precision: PrecisionOption = None,
    max_size: MaxSizeOption = None,
    queries: Annotated[Path | None, Option(metavar="FILE", help=_QUERIES_HELP)] = None,
    top_k: Annotated[int | None, Option(metavar="N", help=_TOP_K_HELP)] = None,
    seed: Annotated[int | None, Option(metavar="N", help=_SEED_HELP)] = None,
    compressor: Annotated[Path | None, Option(metavar="FILE", help=_COMPRESSOR_HELP)] = None,
    benchmarks: BenchmarksOption = True,
    encoding: options.DatasetEncoding = None,
    vectors_encoding: options.VectorsEncoding = None,
    words: options.Words = None,
    tokenizer: options.DatasetTokenizer = None,
    jobs: options.Jobs = None,
    verbose: VerboseOption = False,
    json: options.Json = False,
    *,
    dataset_options: DatasetOptions,
) -> None:
    """Find the smallest dimension and precision for existing embeddings, and write them."""
    result = dimbound.shrink(
        vectors,
        output,
        dim=dim,
        quality=quality,
        use=use,
        precision=precision,
        max_size=max_size,
        queries=queries,
        top_k=top_k,
        seed=seed,
        compressor=compressor,
        benchmarks=benchmarks,
        encoding=encoding,
        vectors_encoding=vectors_encoding,
        words=words,
        tokenizer=tokenizer,
        jobs=jobs,
        **dataset_options,
    )
    if isinstance(result, dimbound.Shrunk):
        screen = render_word_result(result, verbose)
    else:
        screen = render_retrieval_result(result)
    print_result(build_json_output(result), screen, json)
