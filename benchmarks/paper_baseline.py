"""The paper's procedure as a program: all pairs with SciPy, grouped by cosine, and a solver on each level.

It prints a line of JSON after the grouping, and another at the end. Two optimisations favour it: the
arithmetic is vectorised, and levels with too few edges to beat the best clique are skipped.
"""

import argparse
import json
import resource
import time
from collections import Counter
from pathlib import Path

import numpy as np
import scipy.sparse

from benchmarks.peers import PeerSolver
from dimbound.arrays import IntArray

BLOCK_ROW_COUNT = 1000


def count_contexts(corpus_path: Path, min_count: int) -> scipy.sparse.csr_array:
    """Return the window-1 context counts of each word of `corpus_path` with frequency `min_count` or more."""
    tokens = [""]
    for line in corpus_path.read_text(encoding="utf-8").lower().split("\n"):
        if words := line.split():
            tokens += [*words, ""]
    frequencies = Counter(tokens)
    token_to_id = {token: token_id for token_id, token in enumerate(frequencies)}
    token_ids = np.array([token_to_id[token] for token in tokens])
    bigrams = scipy.sparse.csr_array(
        (np.ones(len(token_ids) - 1), (token_ids[:-1], token_ids[1:])), (len(token_to_id),) * 2
    )
    word_ids = [token_to_id[token] for token, count in frequencies.items() if token and count >= min_count]
    return (bigrams + bigrams.T)[word_ids]


def group_pairs_by_cosine(rows: scipy.sparse.csr_array) -> tuple[IntArray, IntArray]:
    """Return the pairs of `rows` with a cosine in (0, 1), sorted by it, and the offset of each cosine."""
    unit_rows = scipy.sparse.csr_array(rows / np.sqrt((rows * rows).sum(axis=1))[:, None])
    unit_columns = unit_rows.T.tocsr()
    cosines, pairs = [], []
    for start in range(0, rows.shape[0], BLOCK_ROW_COUNT):
        block = (unit_rows[start : start + BLOCK_ROW_COUNT] @ unit_columns).tocoo()
        block_cosines = np.round(block.data, 12)
        mask = (block.col > block.row + start) & (block_cosines < 1)
        cosines.append(block_cosines[mask])
        pairs.append(np.column_stack([block.row[mask] + start, block.col[mask]]).astype(np.int32))
    cosines, pairs = np.concatenate(cosines), np.concatenate(pairs)
    order = np.argsort(cosines)
    cosines = cosines[order]
    offsets = np.flatnonzero(np.concatenate([[True], cosines[1:] != cosines[:-1], [True]]))
    del cosines
    return pairs[order], offsets


def main() -> None:
    start = time.perf_counter()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--min-count", type=int, default=3)
    parser.add_argument("--pmc", type=Path, help="PMC's binary; without it, the run ends after the grouping")
    arguments = parser.parse_args()
    pairs, offsets = group_pairs_by_cosine(count_contexts(arguments.corpus, arguments.min_count))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "megabytes": megabytes, "pairs": len(pairs)}), flush=True)
    if arguments.pmc:
        best_size, edge_counts, call_count = 2, np.diff(offsets), 0
        for level in np.argsort(-edge_counts):
            if edge_counts[level] < best_size * (best_size + 1) // 2:
                break
            result = PeerSolver(arguments.pmc).solve(pairs[offsets[level] : offsets[level + 1]], timeout=600)
            best_size, call_count = max(best_size, result.clique_size or 0), call_count + 1
        seconds = time.perf_counter() - start
        print(json.dumps({"seconds": seconds, "clique_size": best_size, "calls": call_count}))


if __name__ == "__main__":
    main()
