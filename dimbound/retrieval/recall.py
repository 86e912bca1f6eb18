"""Recall@k of compressed vectors, against the exact nearest neighbours of the originals."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dimbound.arrays import FloatArray, IntArray
from dimbound.evaluation.metrics import Z_95
from dimbound.retrieval.codec import Codec
from dimbound.vectors.embeddings import RowMatrix, read_rows
from dimbound.vectors.neighbours import compute_recalls, search_rows
from dimbound.vectors.quantization import CodeArray
from dimbound.vectors.word_vectors import normalize_float32_rows

RERANK_FACTOR = 4  # the number of candidates that are reranked, for each requested neighbour
MAX_SHORTFALL = 0.005  # how far below the target the confidence interval may extend


class Recall(NamedTuple):
    """A mean recall, its 95% confidence interval, and the recall after reranking by the originals."""

    score: float
    low: float
    high: float
    reranked: float

    @property
    def assured(self) -> float:
        """The highest target that this recall meets: its score, unless its interval is too wide for that."""
        return min(self.score, self.low + MAX_SHORTFALL)


@dataclass(frozen=True)
class SearchTask:
    """Queries, and the collection in which their neighbours are searched.

    Attributes:
        matrix: The original vectors.
        rows: The rows of `matrix` that form the collection, in ascending order.
        queries: The float32 query vectors.
        excluded_rows: For each query, the row that equals it, or -1.
        top_k: The number of neighbours that recall counts.
        depth: The number of exact neighbours to find, which is at least `top_k`.
        worker_count: The number of threads.
    """

    matrix: RowMatrix
    rows: IntArray
    queries: FloatArray
    excluded_rows: IntArray
    top_k: int
    depth: int
    worker_count: int

    @cached_property
    def exact_neighbours(self) -> IntArray:
        """The `depth` nearest rows to each query by the original vectors, the nearest first."""
        return self._search(
            normalize_float32_rows(self.queries),
            lambda rows: normalize_float32_rows(read_rows(self.matrix, rows)),
            self.depth,
        )

    def compute_recall(self, codec: Codec, codes: CodeArray | None = None) -> Recall:
        """Return the recall of `codec`. `codes` are those of all of `matrix`, if they are available."""

        def decode_rows(rows: IntArray) -> FloatArray:
            return codec.decode(codec.encode(read_rows(self.matrix, rows)) if codes is None else codes[rows])

        expected = self.exact_neighbours[:, : self.top_k]
        candidates = self._search(codec.project(self.queries), decode_rows, RERANK_FACTOR * self.top_k)
        recalls = compute_recalls(expected, candidates[:, : self.top_k])
        mean = float(recalls.mean())
        margin = Z_95 * float(np.std(recalls, ddof=1)) / math.sqrt(len(recalls))
        # Exact reranking returns every expected neighbour that is among the candidates.
        reranked = float(compute_recalls(expected, candidates).mean())
        return Recall(mean, max(mean - margin, 0), min(mean + margin, 1), reranked)

    def _search(
        self, queries: FloatArray, get_vectors: Callable[[IntArray], FloatArray], count: int
    ) -> IntArray:
        return search_rows(queries, self.excluded_rows, self.rows, get_vectors, count, self.worker_count)
