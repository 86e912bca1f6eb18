"""Aliases for the NumPy array types that packages exchange, and the blocks in which matrices are copied."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

IntArray = NDArray[np.int64]
FloatArray = NDArray[np.floating[Any]]
TokenIdArray = NDArray[np.int32]
BitsetArray = NDArray[np.uint64]
BoolArray = NDArray[np.bool_]

BLOCK_ELEMENT_COUNT = 1 << 21  # the number of matrix elements that are copied at a time


def split_rows(row_count: int, column_count: int) -> list[slice]:
    """Return slices of a `row_count` by `column_count` matrix, of about BLOCK_ELEMENT_COUNT elements."""
    block_size = max(BLOCK_ELEMENT_COUNT // column_count, 1)
    return [slice(start, start + block_size) for start in range(0, row_count, block_size)]
