"""`evaluate`, `train` and `sweep`, against gensim with the same settings."""

import itertools
import json
import sys
from functools import partial

import numpy as np
from gensim.models import KeyedVectors

import dimbound
from benchmarks.harness import (
    BenchmarkContext,
    check_equal,
    get_core_count,
    measure_command,
    measure_interleaved,
    print_comparison,
    time_call,
)
from dimbound.vectors.formats.reader import read_vectors
from dimbound.vectors.training.config import TrainingConfig

SWEEP_DIMENSIONS = [4, 8, 12, 16, 24, 32, 48, 64, 100, 150, 200, 300]

# gensim is fastest on an iterable with the corpus in memory, as lists.
GENSIM_SCRIPT = """
import json, sys
from gensim.models import Word2Vec
corpus, output, *models = sys.argv[1:]
sentences = list(filter(None, map(str.split, open(corpus, encoding="utf-8").read().lower().split("\\n"))))
for arguments in models:
    model = Word2Vec(sentences, **json.loads(arguments))
    model.wv.save(output)
"""


def benchmark_evaluate(context: BenchmarkContext) -> None:
    """Compare scoring the Google analogies, and loading word2vec text, with gensim."""
    questions = str(context.shared_directory / "data" / "benchmarks" / "analogy" / "questions-words.txt")
    for corpus, dimension, min_count in (("brown", 100, 5), ("gcide", 300, 2)):
        corpus_path, path = context.get_corpus_path(corpus), context.scratch_directory / "vectors.txt"
        vectors = dimbound.train(corpus_path, dimension, path, preset="gensim", min_count=min_count).wv
        size = f"{len(vectors):,} words in {dimension} dimensions"

        seconds, scores = time_call(partial(dimbound.evaluate, vectors, "Google"), repeat_count=3)
        peer_seconds, (accuracy, _) = time_call(partial(vectors.evaluate_word_analogies, questions))
        check_equal("the accuracy", scores.score[0], accuracy)
        print_comparison(f"Google analogies, {size} / gensim", seconds, peer_seconds, 4)

        seconds, actual = time_call(partial(read_vectors, path), repeat_count=3)
        peer_seconds, expected = time_call(partial(KeyedVectors.load_word2vec_format, path), repeat_count=3)
        check_equal("the words", actual.words, expected.index_to_key)
        check_equal("the vectors", np.array_equal(actual.matrix, expected.vectors), True)
        print_comparison(f"Loading text, {size} / gensim", seconds, peer_seconds, 2)


def benchmark_train(context: BenchmarkContext) -> None:
    """Measure the overhead of `train` over gensim, under the presets that gensim can run alone."""
    output_path = context.scratch_directory / "ours.kv"
    for corpus, preset in itertools.product(("brown", "machado"), ("paper", "gensim")):
        options = ("--dim", "100", "--preset", preset, "--output", str(output_path))
        ours, peer = measure_interleaved(
            context.build_command("train", corpus, 5, *options),
            _build_gensim_command(context, corpus, preset, [100], get_core_count()),
            repeat_count=5,
        )
        print_comparison(f"train, {corpus}, {preset} / plain gensim", ours.seconds, peer.seconds, 1 / 1.05)


def benchmark_sweep(context: BenchmarkContext) -> None:
    """Compare `sweep`, which also finds the bound, scores and plots, with a loop that only trains."""
    dimbound.clear_cache(sweeps=True)
    dimensions = ",".join(map(str, SWEEP_DIMENSIONS))
    options = (
        "--preset",
        "paper",
        "--dims",
        dimensions,
        "--output",
        str(context.scratch_directory / "sweep"),
    )
    ours = measure_command(context.build_command("sweep", "brown", 5, *options))
    peer = measure_command(_build_gensim_command(context, "brown", "paper", SWEEP_DIMENSIONS, 1))
    scores = [row["score"] for row in json.loads(ours.output) if row["dimension"] == SWEEP_DIMENSIONS[-1]]
    check_equal("a score", scores[0], dimbound.evaluate(context.scratch_directory / "plain.kv").score[0])
    label = f"sweep, brown, {len(SWEEP_DIMENSIONS)} dimensions / a plain loop"
    print_comparison(label, ours.seconds, peer.seconds, 1.8)


def _build_gensim_command(
    context: BenchmarkContext, corpus: str, preset: str, dimensions: list[int], worker_count: int
) -> list[str]:
    config = TrainingConfig.from_preset(preset)
    models = (config.get_gensim_arguments(dimension) | {"workers": worker_count} for dimension in dimensions)
    paths = (context.get_corpus_path(corpus), context.scratch_directory / "plain.kv")
    return [sys.executable, "-c", GENSIM_SCRIPT, *map(str, paths), *map(json.dumps, models)]
