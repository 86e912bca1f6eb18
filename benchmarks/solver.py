"""The clique solver alone, on one thread, from an edge list. The peer's time to read its file is excluded."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, product

import numpy as np

import dimbound
from benchmarks.harness import BenchmarkContext, check_equal, format_verdict, print_comparison, time_call
from dimbound.arrays import IntArray
from dimbound.bounds.levels import build_levels
from dimbound.clique.bitgraph import unpack_bits
from dimbound.config import CorpusConfig
from dimbound.counts.counting import count_corpus
from dimbound.runtime.budget import Budget
from dimbound.similarity.classes import classify_words
from dimbound.text.corpus import open_corpus

type NamedGraph = tuple[str, IntArray]


def iter_level_graphs(
    context: BenchmarkContext, corpus: str, min_count: int, level: str | None = None, min_edges: int = 1
) -> Iterator[NamedGraph]:
    """Yield the name and edges of each level of `corpus` at `min_count`, by decreasing colouring bound.

    `level` selects one level, and levels with under `min_edges` edges are skipped.
    """
    config = CorpusConfig(min_count, tokenizer="whitespace")
    counts = count_corpus(open_corpus(context.get_corpus_path(corpus)), config)
    (levels,) = build_levels(classify_words(counts.rows), [counts.vocabulary_size], Budget(), 2)
    parts_by_level = defaultdict(list)
    for part in sorted(levels.get_parts(2), key=lambda part: part.priority_key):
        parts_by_level[str(part.level)].append(part)
    for name, parts in parts_by_level.items():
        if level in (None, name) and sum(part.edge_count for part in parts) >= min_edges:
            subgraphs = (levels.compute_edges(part, 1) for part in parts)
            edges = [words[np.argwhere(unpack_bits(bits, len(words)))] for words, bits in subgraphs]
            yield name, np.concatenate(edges)


def benchmark_levels(context: BenchmarkContext) -> None:
    """Compare the solvers on the three hardest levels of Brown and Machado, at three min counts."""
    graphs = (
        (f"{corpus} {min_count}, level {name}, {len(edges):,} edges", edges)
        for corpus, min_count in product(("brown", "machado"), (3, 4, 5))
        for name, edges in islice(iter_level_graphs(context, corpus, min_count), 3)
    )
    _compare_solvers(context, graphs, timeout=15, target_ratio=5)


def benchmark_dimacs(context: BenchmarkContext) -> None:
    """Compare the solvers on the shared DIMACS graphs."""

    def iter_graphs() -> Iterator[NamedGraph]:
        for path in sorted((context.shared_directory / "data" / "dimacs").glob("*.clq")):
            lines = path.read_text().splitlines()
            yield path.stem, np.array([line.split()[1:] for line in lines if line.startswith("e ")], int)

    _compare_solvers(context, iter_graphs(), timeout=30, target_ratio=2)


def _compare_solvers(
    context: BenchmarkContext, graphs: Iterable[NamedGraph], timeout: float, target_ratio: float
) -> None:
    """`target_ratio` applies to PMC and igraph. Against the stronger MC-BRB, the target is 2."""
    ratios, hard_graph_ratios = defaultdict(list), defaultdict(list)
    for name, edges in graphs:
        seconds, clique = time_call(partial(dimbound.max_clique, edges), repeat_count=3)
        size = len(clique.vertices)
        for peer in context.peer.split_by_binary():
            peer_result = peer.solve(edges, timeout)
            check_equal(name, (size, clique.proven), (peer_result.clique_size or size, True))
            label = f"  {name} / {peer}{'' if peer_result.clique_size else ', timed out'}"
            ratio = print_comparison(label, seconds, peer_result.solve_seconds)
            ratios[peer].append(ratio)
            if peer_result.solve_seconds > 0.1:
                hard_graph_ratios[peer].append(ratio)
    for peer, peer_ratios in ratios.items():
        mean = statistics.geometric_mean(peer_ratios)
        target = 2 if peer.mc_brb else target_ratio
        print(f"Geometric mean over {len(peer_ratios)} graphs against {peer}: {mean:.1f}x", end="  ")
        print(f"target {target}: {format_verdict(mean >= target)}")
        minimum = min(hard_graph_ratios[peer], default=float("nan"))
        print(f"Lowest ratio where {peer} needs over 0.1 s: {minimum:.1f}x")
