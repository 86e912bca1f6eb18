"""Counting the pairs of token ids that co-occur within a window."""

import threading
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import IntArray, TokenIdArray
from dimbound.errors import CorpusError
from dimbound.messages import Parameter
from dimbound.runtime.system import get_total_memory_bytes
from dimbound.runtime.threads import iter_results_in_order, open_thread_pool

PAIRS_PER_BATCH = 1 << 21  # the maximum number of pairs in one sort
PEAK_BYTES_PER_PAIR = 80  # the peak occurs while the triangle is converted to a symmetric matrix

_WEIGHT_BITS = 8  # the low bits of a sort key that hold the pair's weight

type _Pairs = tuple[TokenIdArray, TokenIdArray]  # the left and the right token id of each pair


class PairCounter:
    """Accumulates the counts of unordered pairs of token ids. Id 0 is the sentence boundary.

    Each batch of pairs is sorted into a run, which is a sparse upper triangle of counts. Runs of similar size
    are merged, as in a log-structured merge tree, so the total cost is nearly linear.

    Args:
        window: The maximum distance between the tokens of a pair. No pair spans a boundary.
        include_boundary: Whether a token and a boundary form a pair.
        distance_weights: The weight of a pair at each distance from 1 to `window`, at most 255. Default: 1.

    Attributes:
        tail: The last `window` token ids that were added, which precede the next chunk.
    """

    def __init__(
        self, window: int, include_boundary: bool = True, distance_weights: Sequence[int] | None = None
    ) -> None:
        self.window = window
        self.tail = np.zeros(window, np.int32)
        self._include_boundary = include_boundary
        self._distance_weights = distance_weights
        self._runs: list[csr_array] = []
        self._runs_lock = threading.Lock()

    def add_chunks(self, chunks: Iterable[TokenIdArray], jobs: int = 1) -> None:
        """Count the pairs in `chunks`, which are consecutive and follow `tail`, on `jobs` threads."""
        with open_thread_pool(jobs) as pool:
            futures = (pool.submit(self._count_batch, batch) for batch in self._iter_batches(chunks))
            for _ in iter_results_in_order(futures, jobs):
                pass

    def pop_counts(self, size: int) -> csr_array:
        """Return the counts as an upper triangular `size` by `size` matrix, and empty the counter."""
        total = csr_array((size, size), dtype=np.int64)
        self._runs.sort(key=lambda run: -run.nnz)
        while self._runs:
            total = _add_matrices(total, self._runs.pop())
        return total

    def _iter_batches(self, chunks: Iterable[TokenIdArray]) -> Iterator[TokenIdArray]:
        """Regroup `chunks` into batches, each prefixed with the `window` token ids that precede it."""
        max_length = max(PAIRS_PER_BATCH // self.window, 1)
        segments, length = [self.tail], 0
        for chunk in chunks:
            for start in range(0, len(chunk), max_length):
                segments.append(chunk[start : start + max_length])
                length += len(segments[-1])
                # Batches grow with the largest run, so memory use follows the number of distinct pairs.
                if length >= min(
                    max_length, max(max_length // 8, self._get_largest_run_size() // self.window)
                ):
                    batch = np.concatenate(segments)
                    segments, length = [batch[-self.window :]], 0
                    yield batch
        batch = np.concatenate(segments)
        self.tail = batch[-self.window :]
        yield batch

    def _get_largest_run_size(self) -> int:
        return max((run.nnz for run in list(self._runs)), default=0)

    def _count_batch(self, token_ids: TokenIdArray) -> None:
        size = int(token_ids.max()) + 1
        pairs = self._iter_pairs(token_ids)
        if self._distance_weights is None:
            keys, counts = _count_distinct_pairs(pairs)
        else:
            keys, counts = _sum_pair_weights(pairs, self._distance_weights, size)
        if len(keys):
            self._merge_run(_build_upper_triangle(keys, counts, size))

    def _iter_pairs(self, token_ids: TokenIdArray) -> Iterator[_Pairs]:
        """Yield the pairs at distance 1, 2, ..., until none remain.

        The first `window` of `token_ids` belong to the previous batch, so they are only left tokens.
        """
        left, right = token_ids[self.window - 1 : -1], token_ids[self.window :]
        left_indices = np.arange(self.window - 1, len(token_ids) - 1)
        for distance in range(1, self.window + 1):
            if self._include_boundary:
                yield left, right
                is_in_sentence = left != 0  # a window includes the boundary, and ends there
            else:
                is_in_sentence = (left != 0) & (right != 0)
                yield left.compress(is_in_sentence), right.compress(is_in_sentence)
            if distance == self.window or not is_in_sentence.any():
                return
            left_indices = left_indices.compress(is_in_sentence) - 1
            left, right = token_ids.take(left_indices), right.compress(is_in_sentence)

    def _merge_run(self, run: csr_array) -> None:
        """Store `run`, after repeatedly merging it with any stored run within a factor of 2 of its size."""
        while True:
            with self._runs_lock:
                similar = [i for i, other in enumerate(self._runs) if run.nnz < 2 * other.nnz < 4 * run.nnz]
                if not similar:
                    self._runs.append(run)
                    break
                other = self._runs.pop(similar[0])
            run = _add_matrices(run, other)
        check_memory(run.nnz)


def check_memory(pair_count: int) -> None:
    """Raise CorpusError if the matrix of `pair_count` distinct pairs would exceed this machine's memory."""
    if pair_count * PEAK_BYTES_PER_PAIR > get_total_memory_bytes():
        raise CorpusError(
            f"The corpus has over {pair_count:,} distinct word pairs, which do not fit in memory. Lower ",
            Parameter("window"),
            ", or use a part of the corpus.",
        )


def _encode_pairs(left: TokenIdArray, right: TokenIdArray) -> IntArray:
    """Return the key of each unordered pair, which is `min(left, right) << 32 | max(left, right)`."""
    keys: IntArray = np.minimum(left, right).astype(np.int64)
    keys <<= 32
    keys |= np.maximum(left, right)
    return keys


def _build_upper_triangle(keys: IntArray, counts: IntArray, size: int) -> csr_array:
    """Return the `size` by `size` matrix with `counts` at the sorted, distinct pair `keys`."""
    indptr = np.zeros(size + 1, np.int32)
    np.cumsum(np.bincount(keys >> 32, minlength=size), out=indptr[1:])
    matrix = csr_array((counts, keys.astype(np.int32), indptr), shape=(size, size))
    matrix.has_canonical_format = True
    return matrix


def _count_distinct_pairs(pairs: Iterable[_Pairs]) -> tuple[IntArray, IntArray]:
    """Return the sorted, distinct keys of `pairs`, and the number of occurrences of each."""
    keys = np.concatenate([_encode_pairs(left, right) for left, right in pairs])
    keys.sort()
    starts = _find_group_starts(keys)
    return keys[starts], np.diff(starts, append=len(keys))


def _sum_pair_weights(
    pairs: Iterable[_Pairs], weights: Sequence[int], size: int
) -> tuple[IntArray, IntArray]:
    """Return the sorted, distinct keys of `pairs`, and the sum of the weights of each.

    A pair and its weight are packed into one integer, because `sort` is much faster than `argsort`.
    """
    packed = np.concatenate(
        [
            (np.minimum(left, right) * np.int64(size) + np.maximum(left, right)) << _WEIGHT_BITS | weight
            for (left, right), weight in zip(pairs, weights, strict=False)
        ]
    )
    packed.sort()
    flat_indices = packed >> _WEIGHT_BITS
    starts = _find_group_starts(flat_indices)
    sums = np.add.reduceat(packed & ((1 << _WEIGHT_BITS) - 1), starts)
    return _encode_pairs(*np.divmod(flat_indices[starts], size)), sums


def _find_group_starts(sorted_keys: IntArray) -> IntArray:
    """Return the index of the first occurrence of each distinct value."""
    is_first = np.ones(len(sorted_keys), bool)
    np.not_equal(sorted_keys[1:], sorted_keys[:-1], out=is_first[1:])
    return np.flatnonzero(is_first)


def _add_matrices(left: csr_array, right: csr_array) -> csr_array:
    """Return the sum of two square matrices, after enlarging the smaller one in place."""
    size = max(left.shape[0], right.shape[0])
    left.resize(size, size)
    right.resize(size, size)
    return left + right if left.nnz else right
