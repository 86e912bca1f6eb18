"""Validation of every row of a matrix, and detection of its duplicates, in one pass."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dimbound.arrays import FloatArray, IntArray, split_rows
from dimbound.errors import VectorsError
from dimbound.runtime.threads import map_in_threads
from dimbound.vectors.embeddings import Embeddings, read_rows
from dimbound.vectors.word_vectors import MAX_MAGNITUDE

# A row's fingerprint is its unit vector's products with a few Gaussian vectors, rounded to this step. Copies
# that differ by rounding error, as when a text is embedded in two batches, nearly always get the same one.
# Two rows with a cosine of 0.999 do so with a probability of about 1e-8.
FINGERPRINT_LENGTH = 8
FINGERPRINT_STEP = 0.01


@dataclass(frozen=True)
class RowIndex:
    """The distinct directions among the rows of a matrix.

    Attributes:
        norms: The length of every row.
        fingerprints: The distinct fingerprints of the nonzero rows, in ascending order.
        first_rows: The first row that has each of `fingerprints`.
    """

    norms: FloatArray
    fingerprints: NDArray[Any]
    first_rows: IntArray

    @classmethod
    def build(cls, embeddings: Embeddings, worker_count: int) -> Self:
        """Scan `embeddings` on `worker_count` threads. Raise VectorsError if a row is not finite."""
        matrix = embeddings.matrix
        directions = np.random.default_rng(0).standard_normal(
            (matrix.shape[1], FINGERPRINT_LENGTH), np.float32
        )
        norms, cells = (
            np.empty(len(matrix), np.float32),
            np.empty((len(matrix), FINGERPRINT_LENGTH), np.int16),
        )

        def scan_block(rows: slice) -> None:
            vectors = read_rows(matrix, rows)
            norms[rows] = _compute_valid_norms(vectors, embeddings.name, rows.start)
            cell_widths = FINGERPRINT_STEP * np.maximum(norms[rows, None], 1 / MAX_MAGNITUDE)
            cells[rows] = np.floor(vectors @ directions / cell_widths)

        map_in_threads(scan_block, split_rows(*matrix.shape), worker_count)
        nonzero_rows = np.flatnonzero(norms)
        keys = cells[nonzero_rows].view(f"V{2 * FINGERPRINT_LENGTH}")[:, 0]
        fingerprints, indices = np.unique(keys, return_index=True)
        return cls(norms, fingerprints, nonzero_rows[indices])

    def find_rows(self, fingerprints: NDArray[Any]) -> IntArray:
        """Return the first row that has each of `fingerprints`, or -1 if none has."""
        indices = np.searchsorted(self.fingerprints, fingerprints).clip(max=len(self.fingerprints) - 1)
        return np.where(self.fingerprints[indices] == fingerprints, self.first_rows[indices], -1)


def validate_rows(embeddings: Embeddings) -> None:
    """Raise VectorsError if a row of `embeddings` is not finite, or is too long or short for float32."""
    for rows in split_rows(*embeddings.matrix.shape):
        _compute_valid_norms(read_rows(embeddings.matrix, rows), embeddings.name, rows.start)


def _compute_valid_norms(vectors: FloatArray, source_name: str, first_row: int) -> FloatArray:
    """Return the lengths of `vectors`, which start at `first_row` of `source_name`, or raise VectorsError."""
    with np.errstate(all="ignore"):
        norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        is_invalid = ~(norms <= MAX_MAGNITUDE)
        is_short = norms < 1 / MAX_MAGNITUDE
        is_invalid[is_short] = vectors[is_short].any(axis=1)
    if is_invalid.any():
        row = int(is_invalid.argmax())
        problem = f"a length outside {1 / MAX_MAGNITUDE:.0e} to {MAX_MAGNITUDE:.0e}"
        if not np.isfinite(vectors[row]).all():
            problem = "NaN, infinity or a missing value"
        raise VectorsError(
            f"{source_name}, row {first_row + row + 1:,} (index {first_row + row}): the vector has "
            f"{problem}. Embed that row again, remove it, or replace it with zeros."
        )
    return np.asarray(norms)
