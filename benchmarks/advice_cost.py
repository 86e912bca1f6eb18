"""The time of `recommend`, the memory of `shrink`, and the PIP loss against a dense reference."""

import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

import dimbound
from benchmarks import dense_pip
from benchmarks.harness import (
    DIMBOUND,
    BenchmarkContext,
    format_verdict,
    get_core_count,
    measure_command,
    print_comparison,
    time_call,
)
from benchmarks.plain_gensim import SWEEP_DIMENSIONS
from benchmarks.training import get_tuned_arguments
from dimbound.advice.pip_loss import compute_pip_dimension
from dimbound.config import CorpusConfig
from dimbound.runtime.threads import use_single_blas_thread
from dimbound.text.corpus import open_corpus
from dimbound.text.token_stream import spool_tokens
from dimbound.vectors.formats.writer import write_vectors
from dimbound.vectors.word_vectors import WordVectors

SHRINK_WORD_COUNT = 2_000_000

LARGE_PIP_SCRIPT = """
import sys
from dimbound.advice.pip_loss import compute_pip_dimension
from dimbound.config import CorpusConfig
from dimbound.text.corpus import open_corpus
from dimbound.text.token_stream import spool_tokens
with spool_tokens(open_corpus(sys.argv[1]), CorpusConfig(1, tokenizer="whitespace"), 1) as stream:
    print(compute_pip_dimension(stream, 100_000, 1))
"""


def benchmark_recommend(context: BenchmarkContext) -> None:
    """Compare `recommend` on Brown with training tuned CBOW at 12 dimensions, without scoring it."""
    output_options = ("--output", str(context.scratch_directory / "ours.kv"))
    our_seconds = {
        name: measure_command(context.build_command(name, "brown", 5, *options, *output_options)).seconds
        for name, options in (("recommend", ()), ("train", ("--dim", "auto")))
    }
    arguments = get_tuned_arguments("brown")["tuned CBOW"] | {"workers": get_core_count()}
    train_peer = partial(Word2Vec, context.read_sentences("brown"), **arguments)
    peer_seconds = sum(time_call(partial(train_peer, vector_size=size))[0] for size in SWEEP_DIMENSIONS)
    for name, seconds in our_seconds.items():
        print_comparison(
            f"{name}, brown, to a file / tuned gensim at 12 dimensions", seconds, peer_seconds, 20
        )


def benchmark_precision(context: BenchmarkContext) -> None:
    """Compare the default .safetensors of `recommend` with its .kv, and classify with hidden labels."""
    labelled_path = context.get_documents_path("newsgroups")
    corpora = {name: context.get_corpus_path(name) for name in ("brown", "reuters")} | {
        "newsgroups": labelled_path
    }
    compact_path, float_path = (context.scratch_directory / name for name in ("v.safetensors", "v.kv"))
    for name, path in corpora.items():
        result = dimbound.recommend(path, output=compact_path, seed=1)
        dimbound.recommend(path, output=float_path, seed=1)
        sizes = (path.stat().st_size / 1e6 for path in (compact_path, float_path))
        print_comparison(f"{name}: {result.describe_setting()} / the .kv file", *sizes, 6, "MB")
        (shares,) = (row["shares"] for row in result.sizes if row["selected"])
        listing = ", ".join(f"{use_case} {share:.1%}" for use_case, share in shares.items())
        print(f"  {listing}: {format_verdict(min(shares.values()) >= result.quality)}")
    curve = dimbound.recommend(labelled_path, documents=labelled_path, seed=1).uses["documents"]["curve"]
    best = max(point["score"] for point in curve)
    accuracy = dimbound.evaluate(compact_path, documents=labelled_path).score[0]
    verdict = format_verdict(accuracy >= 0.96 * best)
    print(f"  accuracy {accuracy:.3f}, {accuracy / best:.1%} of the best: {verdict}")


def benchmark_shrink(context: BenchmarkContext) -> None:
    """Measure the peak memory of `shrink` in its worst case, where the output is as large as the input."""
    words = list(dict.fromkeys(word for sentence in context.read_sentences("brown") for word in sentence))
    words += [f"w_{index}" for index in range(SHRINK_WORD_COUNT - len(words))]
    matrix = np.random.default_rng(0).standard_normal((SHRINK_WORD_COUNT, 300), np.float32)
    input_path, output_path = context.scratch_directory / "large.bin", context.scratch_directory / "small.bin"
    write_vectors(WordVectors(words, matrix), input_path)
    matrix_megabytes = matrix.nbytes / 2**20
    del matrix
    ours = measure_command(
        [*DIMBOUND, "shrink", str(input_path), "-o", str(output_path), "--dim", "299", "--json"]
    )
    print(f"shrink, {json.loads(ours.output)['words']:,} words of 300 dimensions: {ours.seconds:.0f} s")
    print_comparison("  peak memory / three times the vectors", ours.megabytes, 3 * matrix_megabytes, 1, "MB")
    input_path.unlink()
    output_path.unlink()


def benchmark_pip_loss(context: BenchmarkContext) -> None:
    """Compare the PIP loss's dimension and time with the dense reference, and measure it at 100,000 words."""
    for corpus, window in (("brown", 1), ("brown", 5), ("half-gcide", 1)):
        seconds, dimension = time_call(
            partial(_compute_dimension, context.get_corpus_path(corpus), window), 3
        )
        sentences = context.read_sentences(corpus)
        peer_seconds, losses = time_call(partial(dense_pip.compute_losses, sentences, 4_000, window))
        print_comparison(
            f"PIP loss, {corpus}, window {window}, 4,000 words / dense", seconds, peer_seconds, 20
        )
        excess = losses[dimension] / losses.min() - 1
        verdict = format_verdict(excess <= 0.02)
        print(f"  {dimension} dimensions against {losses.argmin()}, with {excess:.2%} more loss: {verdict}")
    large = measure_command([sys.executable, "-c", LARGE_PIP_SCRIPT, str(context.get_corpus_path("gcide"))])
    print(f"gcide, {large.seconds:.1f} s: {large.output}")
    print_comparison("  peak memory / the limit", large.megabytes, 4000, 1, "MB")


@use_single_blas_thread()  # as in `recommend`
def _compute_dimension(path: Path, window: int) -> int:
    with spool_tokens(open_corpus(path), CorpusConfig(1, window, "whitespace"), 1) as stream:
        return compute_pip_dimension(stream, 4_000, window).dimension
