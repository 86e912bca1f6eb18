"""`bound` and `levels` as complete commands, against the paper's procedure, a solver, and gensim."""

import csv
import json
import sys
from functools import partial

from benchmarks.harness import (
    DIMBOUND,
    BenchmarkContext,
    check_equal,
    get_core_count,
    measure_command,
    print_comparison,
    time_call,
)
from benchmarks.peers import PeerResult
from benchmarks.solver import iter_level_graphs


def benchmark_paper_baseline(context: BenchmarkContext) -> None:
    """Compare `bound` on Brown with the paper's procedure, in memory and through Neo4j."""
    baseline_command = [
        sys.executable,
        "-m",
        "benchmarks.paper_baseline",
        str(context.get_corpus_path("brown")),
    ]
    if context.peer.pmc:
        baseline_command += ["--pmc", str(context.peer.pmc)]
    grouping, *solved = map(json.loads, measure_command(baseline_command).output.splitlines())
    command = context.build_command("bound", "brown", 3)
    in_memory = measure_command([*command, "--in-memory"], repeat_count=5)
    result = json.loads(in_memory.output)
    print_comparison(
        "Brown 3, in memory / all pairs and grouping", in_memory.seconds, grouping["seconds"], 25
    )
    print_comparison("  peak memory", in_memory.megabytes, grouping["megabytes"], 10, "MB")

    measure_command([*DIMBOUND, "db", "stop"])
    cold = measure_command(command)  # starts the server, stores the graph, and searches
    check_equal("the words", json.loads(cold.output)["words"], result["words"])
    check_equal("the engine", json.loads(cold.output)["engine"], "neo4j")
    try:
        measure_command([*DIMBOUND, "db", "start"])
        warm = measure_command(command, repeat_count=5)
    finally:
        measure_command([*DIMBOUND, "db", "stop"])
    baseline, name = (solved[0], "the paper's procedure") if solved else (grouping, "all pairs and grouping")
    seconds = baseline["seconds"]
    if solved:
        check_equal("the clique", result["clique_size"], baseline["clique_size"])
        print_comparison(f"Brown 3, in memory / {name}", in_memory.seconds, seconds, 100)
    print_comparison(f"Brown 3, Neo4j with its start / {name}", cold.seconds, seconds, 15 if solved else None)
    print_comparison(f"Brown 3, Neo4j again / {name}", warm.seconds, seconds, 100 if solved else None)


def benchmark_low_min_counts(context: BenchmarkContext) -> None:
    """Compare `bound` on Brown at min counts 1 and 2 with the peer on the winning level alone."""
    for min_count in (1, 2):
        ours = measure_command(context.build_command("bound", "brown", min_count, "--in-memory"), 3)
        result = json.loads(ours.output)
        ((_, edges),) = iter_level_graphs(context, "brown", min_count, level=result["similarity"])
        peer_result = context.peer.solve(edges, timeout=120)
        check_equal("the clique", result["clique_size"], peer_result.clique_size or result["clique_size"])
        suffix = "" if peer_result.clique_size else " (timed out)"
        label = f"Brown {min_count}, in memory / {context.peer} on the winning level{suffix}"
        print_comparison(label, ours.seconds, peer_result.total_seconds, 3)
        print_comparison("  peak memory / the limit", ours.megabytes, 1500, 1, "MB")


def benchmark_against_training(context: BenchmarkContext) -> None:
    """Compare `bound` on Machado with one gensim training."""
    from gensim.models import Word2Vec

    ours = measure_command(context.build_command("bound", "machado", 3, "--in-memory"), repeat_count=3)
    check_equal("proven", json.loads(ours.output)["proven"], True)
    sentences = context.read_sentences("machado")
    for name, arguments in (
        ("the paper's settings", {"sg": 1, "hs": 1, "negative": 0, "window": 1, "sample": 0}),
        ("its defaults", {}),
    ):
        seconds, _ = time_call(
            partial(Word2Vec, sentences, min_count=3, workers=get_core_count(), **arguments)
        )
        print_comparison(f"Machado 3, proven / gensim with {name}", ours.seconds, seconds, 1)


def benchmark_levels(context: BenchmarkContext) -> None:
    """Compare `levels` on Brown with one call of the peer for each level."""
    ours = measure_command(context.build_command("levels", "brown", 5, "--min-size", "5", "--in-memory"), 3)
    sizes = {row["similarity"]: row["clique_size"] for row in json.loads(ours.output)}
    sizes.pop("0", None)
    with (context.shared_directory / "expected" / "brown-levels.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        check_equal("the levels", sizes, {row["similarity"]: int(row["clique_size"]) for row in rows})

    # The peer gets each level precomputed, and only those with the 10 edges that a clique of 5 needs.
    def solve_each_level() -> dict[str, PeerResult]:
        graphs = iter_level_graphs(context, "brown", 5, min_edges=10)
        return {name: context.peer.solve(edges, timeout=60) for name, edges in graphs}

    total_seconds, peer_results = time_call(solve_each_level)
    peer_sizes = {name: result.clique_size for name, result in peer_results.items() if result.clique_size}
    check_equal(
        "the levels",
        {name: size for name, size in sizes.items() if name in peer_sizes},
        {name: size for name, size in peer_sizes.items() if size >= 5},
    )
    peer_seconds = sum(result.total_seconds for result in peer_results.values())
    label = f"levels, Brown 5 / {len(peer_results):,} calls of {context.peer}"
    print_comparison(label, ours.seconds, peer_seconds, 10)
    print_comparison("  with forming the levels and writing their files", ours.seconds, total_seconds)


def benchmark_help(context: BenchmarkContext) -> None:
    """Compare `dimbound --help` with importing Typer."""
    ours = measure_command([*DIMBOUND, "--help"], repeat_count=21)
    peer = measure_command([sys.executable, "-c", "import typer"], repeat_count=21)
    print_comparison("dimbound --help / importing Typer", ours.seconds, peer.seconds, 1 / 2)
