"""The share of words' nearest neighbours that smaller vectors preserve."""

from collections.abc import Iterator

import numpy as np

from dimbound.arrays import FloatArray, IntArray
from dimbound.messages import Message, Parameter
from dimbound.vectors.embeddings import read_rows
from dimbound.vectors.neighbours import compute_recalls, search_rows
from dimbound.vectors.word_vectors import normalize_float32_rows

QUERY_COUNT = 500  # gives a standard error of about 0.01
NEIGHBOUR_COUNT = 10
MIN_OVERLAP = 0.7  # a lower share gets a warning


def compute_neighbour_overlap(
    reference: FloatArray, approximations: list[FloatArray], worker_count: int
) -> list[float]:
    """Return the fraction of the nearest neighbours in `reference` that each of `approximations` preserves.

    The queries are spread evenly over the nonzero rows, and all of those are searched, on `worker_count`
    threads.
    """
    rows = np.flatnonzero(reference.any(axis=1))
    query_rows = np.unique(rows[np.linspace(0, len(rows) - 1, QUERY_COUNT).astype(int)])

    def find_neighbours(matrix: FloatArray) -> IntArray:
        def get_unit_vectors(selected_rows: IntArray) -> FloatArray:
            return normalize_float32_rows(read_rows(matrix, selected_rows))

        queries = get_unit_vectors(query_rows)
        return search_rows(queries, query_rows, rows, get_unit_vectors, NEIGHBOUR_COUNT, worker_count)

    expected = find_neighbours(reference)
    return [float(compute_recalls(expected, find_neighbours(matrix)).mean()) for matrix in approximations]


def iter_overlap_notes(overlap: float) -> Iterator[str]:
    """Yield a warning if `overlap` is below MIN_OVERLAP."""
    if overlap < MIN_OVERLAP:
        yield Message(
            f"Only {overlap:.0%} of the words' {NEIGHBOUR_COUNT} nearest neighbours are kept, which the "
            "scores do not show. For search, run `shrink` on full-size vectors with ",
            Parameter("use", "retrieval"),
            ".",
        )
