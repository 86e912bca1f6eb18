"""`train` against tuned gensim, and `--model counts` against hyperhyper: scores, time and memory.

Both sides read the same tokenised file and use every core. A score and its time come from the same run.
"""

import json
import statistics
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import dimbound
from benchmarks import corpora
from benchmarks.harness import (
    DIMBOUND,
    BenchmarkContext,
    Measurement,
    format_verdict,
    get_core_count,
    measure_command,
    print_comparison,
)
from benchmarks.plain_gensim import GENSIM_SCRIPT
from dimbound.config import CorpusConfig
from dimbound.text.corpus import open_corpus
from dimbound.text.token_stream import spool_tokens

ORIGINAL_TOKENS_CORPUS = "gutenberg-whitespace"  # the novels in the tokens of their file
CORPORA = ("brown", "gutenberg", ORIGINAL_TOKENS_CORPUS, "newsgroups", "gcide", "wikipedia")
DIMENSION = 100
WORD_SCORE = "word score"
POSTPROCESSED = "post-processed"
CONTENDER_MARGIN = 0.015  # a peer that trails by more on every metric is not run with further seeds

# `auto` adds the context vectors and centres the result, so a fair peer gets the same post-processing.
POSTPROCESSING_SCRIPT = """
model.wv.vectors += model.syn1neg
model.wv.vectors -= model.wv.vectors.mean(axis=0)
model.wv.save(output.removesuffix(".kv") + ".postprocessed.kv")
"""

# The settings of `--model counts`, with hyperhyper's default SVD.
HYPERHYPER_SCRIPT = """
import collections, sys, tempfile
import hyperhyper
corpus, output, dimension, window, sample = sys.argv[1:]
lines = open(corpus, encoding="utf-8").read().split("\\n")
counts = collections.Counter(word for line in lines for word in line.split())
words = [word for word, count in counts.items() if count >= 5]
split = lambda texts: [text.split() for text in texts]
vocabulary = {"keep_tokens": words, "no_below": 10**9, "keep_n": None}
corpus = hyperhyper.Corpus.from_sents(lines, preproc_func=split, **vocabulary)
corpus.preproc_fun = None
pairs = {"window": int(window), "subsample": "dirty", "subsample_factor": float(sample)}
with tempfile.TemporaryDirectory() as directory:
    bunch = hyperhyper.Bunch(directory + "/bunch", corpus)
    bunch.svd(int(dimension), eig=0.5, pair_args=pairs, keyed_vectors=True, evaluate=False).save(output)
"""

type Metrics = dict[str, float]


@dataclass(frozen=True)
class TrainingRun:
    """One training's process measurement, and the vectors that it wrote."""

    measurement: Measurement
    vectors_path: Path

    def get_postprocessed(self) -> "TrainingRun":
        """Return the same gensim run, with the vectors that POSTPROCESSING_SCRIPT wrote."""
        return TrainingRun(self.measurement, self.vectors_path.with_suffix(".postprocessed.kv"))


def get_tuned_arguments(corpus: str) -> dict[str, dict[str, float]]:
    """Return the Word2Vec arguments of each tuned peer for `corpus`."""
    is_large = corpus == "wikipedia"
    return {
        "tuned CBOW": {"sample": 1e-4, "alpha": 0.05, "epochs": 10 if is_large else 30},
        "tuned skip-gram": {"sg": 1, "sample": 1e-4, "epochs": 5 if is_large else 20},
    }


def benchmark_tuned(context: BenchmarkContext) -> None:
    """Compare `--preset auto` with tuned CBOW and skip-gram, each with and without post-processing."""
    for corpus in CORPORA:
        path = _write_tokens(context, corpus)
        seeds = (1,) if corpus == "wikipedia" else (1, 2, 3)
        # A seed would limit `train` to one worker, so its runs differ only by thread scheduling.
        ours = _average([_score_run(context, corpus, _train_dimbound(path, "auto")) for _ in seeds])
        peers = _score_tuned_peers(context, corpus, seeds)
        for name, metrics in {"auto": ours, **peers}.items():
            print(f"  {corpus}, {name}: " + ", ".join(f"{key} {value:.3f}" for key, value in metrics.items()))
        for metric in sorted(ours.keys() - {"seconds"}):
            best = max(peers, key=lambda name, metric=metric: peers[name][metric])
            _print_scores(f"{metric}, {corpus} / {best}", ours[metric], peers[best][metric])
            if metric == WORD_SCORE:
                print_comparison(f"train, {corpus} / {best}", ours["seconds"], peers[best]["seconds"], 3)
        if corpus == "brown":
            runs = [_train_gensim(path, "default", {}, seed) for seed in seeds]
            score = statistics.mean(_score_run(context, corpus, run)[WORD_SCORE] for run in runs)
            _print_scores("word score, brown / gensim's defaults", ours[WORD_SCORE], score, 2)


def _score_tuned_peers(context: BenchmarkContext, corpus: str, seeds: tuple[int, ...]) -> dict[str, Metrics]:
    """Return each peer's mean metrics, by a label that includes its number of runs."""
    path, arguments = _write_tokens(context, corpus), get_tuned_arguments(corpus)

    def score_peer(name: str, seed: int) -> tuple[Metrics, Metrics]:
        run = _train_gensim(path, name, arguments[name], seed)
        return _score_run(context, corpus, run), _score_run(context, corpus, run.get_postprocessed())

    first_runs = {name: score_peer(name, seeds[0]) for name in arguments}
    variants = [metrics for run in first_runs.values() for metrics in run]
    best_scores = {key: max(metrics[key] for metrics in variants) for key in variants[0] if key != "seconds"}
    means = {}
    for name, first_run in first_runs.items():
        is_contender = any(
            metrics[key] > best - CONTENDER_MARGIN
            for metrics in first_run
            for key, best in best_scores.items()
        )
        runs = [first_run, *(score_peer(name, seed) for seed in seeds[1:] if is_contender)]
        means[f"{name} ({len(runs)})"] = _average([plain for plain, _ in runs])
        means[f"{name}, {POSTPROCESSED} ({len(runs)})"] = _average([processed for _, processed in runs])
    return means


def benchmark_count_model(context: BenchmarkContext) -> None:
    """Compare `--model counts` with hyperhyper."""
    if not context.hyperhyper_python:
        print("Skipped: pass --hyperhyper with a Python that has hyperhyper.")
        return
    for corpus in CORPORA:
        path = _write_tokens(context, corpus)
        run = _train_dimbound(path, "counts", "--model", "counts")
        settings = json.loads(run.measurement.output)["settings"]
        peer_path = path.with_suffix(".hyperhyper.kv")
        arguments = (path, peer_path, DIMENSION, settings["window"], settings["sample"])
        peer_command = [str(context.hyperhyper_python), "-c", HYPERHYPER_SCRIPT, *map(str, arguments)]
        peer_run = TrainingRun(measure_command(peer_command), peer_path)
        ours, peer = _score_run(context, corpus, run), _score_run(context, corpus, peer_run)
        _print_scores(f"word score of counts, {corpus} / hyperhyper", ours[WORD_SCORE], peer[WORD_SCORE])
        print_comparison(f"train --model counts, {corpus} / hyperhyper", ours["seconds"], peer["seconds"], 5)


def benchmark_memory(context: BenchmarkContext) -> None:
    """Measure peak memory at 300 dimensions. The second case reads DIMBOUND_WIKIPEDIA, if it is set."""
    count_options = ["--model", "counts", "--min-count", "3"]
    cases = [
        ("counts", corpora.get_shared_path("wikipedia", context.shared_directory), count_options, 3000),
        ("auto", corpora.get_wikipedia_path(context.shared_directory), [], 6000),
    ]
    for name, path, options, max_megabytes in cases:
        output_path = context.scratch_directory / f"memory-{name}.kv"
        command = [*DIMBOUND, "train", str(path), "--dim", "300", "-o", str(output_path), "--json", *options]
        measurement = measure_command(command)
        size = "{tokens:,} tokens, {vocabulary:,} words".format(**json.loads(measurement.output))
        label = f"{name}, {size}, in {measurement.seconds:.0f} s / limit"
        print_comparison(label, measurement.megabytes, max_megabytes, 1, "MB")


def benchmark_portuguese(context: BenchmarkContext) -> None:
    """Compare completion on 5% of Machado's lines, which are held out by hash with all their copies."""
    lines = _write_tokens(context, "machado").read_bytes().splitlines(keepends=True)
    path = context.scratch_directory / "machado-training.tokens"
    held_out_path = context.scratch_directory / "machado-held-out.txt"
    path.write_bytes(b"".join(line for line in lines if zlib.crc32(line) % 20))
    held_out_path.write_bytes(b"".join(line for line in lines if not zlib.crc32(line) % 20))
    tuned_run = _train_gensim(path, "tuned CBOW", get_tuned_arguments("machado")["tuned CBOW"], 1)
    runs = {
        "auto": _train_dimbound(path, "auto"),
        "--preset paper": _train_dimbound(path, "paper", "--preset", "paper"),
        "gensim's defaults": _train_gensim(path, "default", {}, 1),
        "tuned CBOW": tuned_run,
        f"tuned CBOW, {POSTPROCESSED}": tuned_run.get_postprocessed(),
    }
    scores = {
        name: dimbound.evaluate(run.vectors_path, completion=held_out_path).score.item()
        for name, run in runs.items()
    }
    for name in list(scores)[1:]:
        _print_scores(f"completion, machado / {name}", scores["auto"], scores[name])


def _write_tokens(context: BenchmarkContext, corpus: str) -> Path:
    """Return a file of `corpus` in dimbound's default tokens, separated by spaces."""
    if corpus == ORIGINAL_TOKENS_CORPUS:
        return context.get_corpus_path("gutenberg")
    path = context.scratch_directory / f"{corpus}.tokens"
    if not path.exists():
        get_source_path = context.get_documents_path if corpus == "newsgroups" else context.get_corpus_path
        with (
            spool_tokens(open_corpus(get_source_path(corpus)), CorpusConfig()) as stream,
            path.open("w", encoding="utf-8") as file,
        ):
            tokens = np.array(["\n", *(f"{token} " for token in stream.id_to_token[1:])], object)
            file.writelines("".join(tokens[chunk].tolist()) for chunk in stream.chunks)
    return path


def _train_dimbound(corpus_path: Path, name: str, *options: str) -> TrainingRun:
    output_path = corpus_path.with_suffix(f".{name}.kv")
    command = [*DIMBOUND, "train", str(corpus_path), "--dim", str(DIMENSION), "-o", str(output_path)]
    command += ["--input-format", "text", "--tokenizer", "whitespace", "--no-cache", "--json", *options]
    return TrainingRun(measure_command(command), output_path)


def _train_gensim(corpus_path: Path, name: str, arguments: dict[str, float], seed: int) -> TrainingRun:
    output_path = corpus_path.with_suffix(f".{name.replace(' ', '-')}-{seed}.kv")
    arguments = arguments | {"vector_size": DIMENSION, "seed": seed, "workers": get_core_count()}
    script = GENSIM_SCRIPT + POSTPROCESSING_SCRIPT
    command = [sys.executable, "-c", script, str(corpus_path), str(output_path), json.dumps(arguments)]
    return TrainingRun(measure_command(command), output_path)


def _score_run(context: BenchmarkContext, corpus: str, run: TrainingRun) -> Metrics:
    scores = dimbound.evaluate(run.vectors_path).set_index("dataset").score
    metrics = {"seconds": run.measurement.seconds, WORD_SCORE: scores.mean()}
    if corpus == "wikipedia":
        metrics["Google analogies"] = scores["Google"]
    if corpus == "newsgroups":
        documents_path = context.get_documents_path(corpus)
        metrics["classification"] = dimbound.evaluate(run.vectors_path, documents=documents_path).score.item()
    return metrics


def _average(runs: list[Metrics]) -> Metrics:
    return {key: statistics.mean(metrics[key] for metrics in runs) for key in runs[0]}


def _print_scores(label: str, our_score: float, peer_score: float, target_ratio: float = 1) -> None:
    ratio = our_score / peer_score
    verdict = f"target {target_ratio:g}: {format_verdict(ratio >= target_ratio)}"
    print(f"{label:<72}{our_score:>10.3f}{peer_score:>14.3f}{ratio:>13.2f}x  {verdict}", flush=True)
