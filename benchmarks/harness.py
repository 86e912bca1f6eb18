"""Timing of commands and calls, and printing of comparisons."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks import corpora
from benchmarks.peers import PeerSolver

DIMBOUND = [str(Path(sys.executable).with_name("dimbound"))]

# A child's peak memory starts at its parent's, so each command runs under a minimal parent process.
_MEASURING_PARENT = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class BenchmarkContext:
    """The directories and peers that every case uses."""

    shared_directory: Path
    scratch_directory: Path
    peer: PeerSolver
    hyperhyper_python: Path | None = None
    embeddings_directory: Path | None = None

    def get_corpus_path(self, name: str) -> Path:
        """Return the corpus `name` as a plain text file, which is written on first use."""
        path = self.scratch_directory / f"{name}.txt"
        if not path.exists():
            corpora.write_corpus(name, self.shared_directory, path)
        return path

    def get_documents_path(self, name: str) -> Path:
        """Return the shared CSV of labelled documents called `name`."""
        return self.shared_directory / "data" / "documents" / f"{name}.csv.xz"

    def read_sentences(self, name: str) -> list[list[str]]:
        """Return the corpus `name` as lists of lower-cased tokens."""
        lines = self.get_corpus_path(name).read_text(encoding="utf-8").lower().split("\n")
        return list(filter(None, map(str.split, lines)))

    def build_command(self, subcommand: str, corpus: str, min_count: int, *options: str) -> list[str]:
        """Return the arguments that run `subcommand` on `corpus` at `min_count`, uncached, with `options`."""
        shared_options = ["--min-count", str(min_count), "--tokenizer", "whitespace", "--no-cache", "--json"]
        return [*DIMBOUND, subcommand, str(self.get_corpus_path(corpus)), *shared_options, *options]


@dataclass(frozen=True)
class Measurement:
    """The wall time, peak memory and standard output of one process."""

    seconds: float
    megabytes: float
    output: str


def measure_command(command: list[str], repeat_count: int = 1) -> Measurement:
    """Run `command` `repeat_count` times, and return the run with the median wall time."""
    measurements = []
    for _ in range(repeat_count):
        process = subprocess.run(
            [sys.executable, "-S", "-c", _MEASURING_PARENT, *command], capture_output=True, text=True
        )
        if process.returncode:
            raise RuntimeError(process.stderr)
        output, _, last_line = process.stdout.rstrip().rpartition("\n")
        seconds, megabytes = map(float, last_line.split())
        measurements.append(Measurement(seconds, megabytes, output))
    return _select_median(measurements)


def measure_interleaved(
    our_command: list[str], peer_command: list[str], repeat_count: int
) -> tuple[Measurement, Measurement]:
    """Return the median runs of `our_command` and `peer_command`, out of `repeat_count` each.

    The commands alternate, so that drift in the machine's speed affects both equally.
    """
    pairs = [(measure_command(our_command), measure_command(peer_command)) for _ in range(repeat_count)]
    return _select_median([ours for ours, _ in pairs]), _select_median([peer for _, peer in pairs])


def _select_median(measurements: list[Measurement]) -> Measurement:
    return sorted(measurements, key=lambda measurement: measurement.seconds)[len(measurements) // 2]


def time_call[T](function: Callable[[], T], repeat_count: int = 1) -> tuple[float, T]:
    """Call `function` `repeat_count` times, and return the median seconds and the last result."""
    durations = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        result = function()
        durations.append(time.perf_counter() - start)
    return statistics.median(durations), result


def check_equal(quantity: str, actual: object, expected: object) -> None:
    """Raise RuntimeError, naming `quantity`, unless dimbound's `actual` equals the peer's `expected`."""
    if actual != expected:
        raise RuntimeError(f"{quantity}: dimbound gave {actual}, and the peer {expected}")


def format_verdict(is_met: bool) -> str:
    """Return the label for a target, given whether it `is_met`."""
    return "met" if is_met else "MISSED"


def print_comparison(
    label: str, our_cost: float, peer_cost: float, target_ratio: float | None = None, unit: str = "s"
) -> float:
    """Print `label`, both costs in `unit`, and any `target_ratio`. Return `peer_cost` / `our_cost`."""
    ratio = peer_cost / our_cost
    verdict = f"target {target_ratio:.3g}: {format_verdict(ratio >= target_ratio)}" if target_ratio else ""
    costs = f"{our_cost:>10.4g} {unit:<3}{peer_cost:>10.4g} {unit:<3}"
    print(f"{label:<72}{costs}{ratio:>9.2f}x  {verdict}", flush=True)
    return ratio


def get_core_count() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0))
