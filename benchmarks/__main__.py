"""Print each comparison: dimbound's figure, the peer's, and the ratio in dimbound's favour."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import (
    advice,
    advice_cost,
    bound,
    compression,
    database,
    plain_gensim,
    readers,
    scale,
    solver,
    training,
)
from benchmarks.harness import DIMBOUND, BenchmarkContext, get_core_count, measure_command
from benchmarks.peers import PeerSolver
from dimbound.graph.server.jars import get_jar_directory

CASES = {
    "recipe": bound.benchmark_paper_baseline,
    "rare": bound.benchmark_low_min_counts,
    "training": bound.benchmark_against_training,
    "levels": bound.benchmark_levels,
    "help": bound.benchmark_help,
    "solver": solver.benchmark_levels,
    "dimacs": solver.benchmark_dimacs,
    "edges": database.benchmark_edges,
    "waiting": database.benchmark_latency,
    "queries": database.benchmark_queries,
    "evaluate": plain_gensim.benchmark_evaluate,
    "train": plain_gensim.benchmark_train,
    "sweep": plain_gensim.benchmark_sweep,
    "tuned": training.benchmark_tuned,
    "counts": training.benchmark_count_model,
    "memory": training.benchmark_memory,
    "portuguese": training.benchmark_portuguese,
    "advice": advice.benchmark_accuracy,
    "repeats": advice.benchmark_repeatability,
    "planted": advice.benchmark_planted_dimensions,
    "structure": advice.benchmark_significance_test,
    "calls": advice.benchmark_retraining,
    "advice-speed": advice_cost.benchmark_recommend,
    "shrink": advice_cost.benchmark_shrink,
    "precision": advice_cost.benchmark_precision,
    "recall": compression.benchmark_fresh_queries,
    "bytes": compression.benchmark_bytes,
    "million": compression.benchmark_million_rows,
    "pip": advice_cost.benchmark_pip_loss,
    "counting": scale.benchmark_counting,
    "readers": readers.benchmark_readers,
    "tokenizer": scale.benchmark_tokenizer,
    "search": scale.benchmark_search,
    "large": scale.benchmark_large_bound,
    "cluster": scale.benchmark_cluster,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; by default, all"
    )
    parser.add_argument("--pmc", type=Path, help="PMC's binary; without it, the peer is igraph")
    parser.add_argument("--mc-brb", type=Path, help="MC-BRB's binary, a second peer for the solver")
    parser.add_argument("--hyperhyper", type=Path, help="a Python that has hyperhyper installed")
    parser.add_argument(
        "--embeddings", type=Path, help="a directory that keeps the embedded texts between runs"
    )
    arguments = parser.parse_args()
    shared_directory = Path(os.environ.get("DIMBOUND_SHARED", Path(__file__).parents[2] / "shared"))
    if unknown_cases := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case called {min(unknown_cases)}")
    if not shared_directory.is_dir():
        parser.exit(message=f"Skipped: the corpora are not at {shared_directory}. Set DIMBOUND_SHARED.\n")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch_directory:
        # Use a temporary server, with the jars from the user's cache.
        jar_directory = get_jar_directory()
        jar_directory.mkdir(parents=True, exist_ok=True)
        Path(scratch_directory, "cache").mkdir()
        Path(scratch_directory, "cache", jar_directory.name).symlink_to(jar_directory)
        os.environ["DIMBOUND_BENCHMARKS"] = str(shared_directory / "data" / "benchmarks")
        os.environ["DIMBOUND_HOME"] = scratch_directory
        os.environ.pop("DIMBOUND_URI", None)
        peer = PeerSolver(*(binary and binary.resolve() for binary in (arguments.pmc, arguments.mc_brb)))
        hyperhyper_python = arguments.hyperhyper and arguments.hyperhyper.absolute()
        context = BenchmarkContext(
            shared_directory, Path(scratch_directory), peer, hyperhyper_python, arguments.embeddings
        )
        measure_command(
            [*DIMBOUND, "bound", "sample", "--min-count", "2"]
        )  # compiles, and creates the server
        measure_command([*DIMBOUND, "db", "stop"])  # otherwise its watchdog builds the archive during a case
        print(f"{f'{get_core_count()} cores, peer {peer}':<72}{'dimbound':>10}{'peer':>14}{'ratio':>14}")
        try:
            for name in arguments.cases or CASES:
                CASES[name](context)
        finally:
            measure_command([*DIMBOUND, "db", "stop"])  # an idle server would outlive its directory


if __name__ == "__main__":  # Dask's workers import this module again
    main()
