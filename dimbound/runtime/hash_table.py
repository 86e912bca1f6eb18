"""An open-addressing hash table for Numba kernels.

A table is a 2-D int64 array with one row per slot, and the number of rows is a power of two. A row holds a
key, which is 0 if the slot is empty, followed by one or more values.
"""

import numpy as np

from dimbound.arrays import IntArray
from dimbound.runtime.jit import compile_helper, compile_kernel, prefetch

KEY_COLUMN, VALUE_COLUMN = range(2)

PREFETCH_DISTANCE = 24  # the number of loop iterations between prefetching a slot and using it

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 divided by the golden ratio (Fibonacci hashing)
# A large stride leaves a cluster of occupied slots in one step, and an odd one visits every slot.
_PROBE_STRIDE = np.uint64(0x9E3779B1)


def ensure_capacity(table: IntArray, entry_count: int) -> IntArray:
    """Return `table`, or a larger copy of it, such that `entry_count` entries fill at most half of it."""
    if 2 * entry_count <= len(table):
        return table
    new_table = np.zeros((1 << int(2 * entry_count).bit_length(), table.shape[1]), np.int64)
    if len(table):
        _rehash(table, new_table)
    return new_table


@compile_helper
def get_first_slot(table: IntArray, key: int) -> np.uint64:
    """Return the first slot of `table` to probe for `key`.

    Only the high 32 bits are hashed, so keys that share them are close together in memory.
    """
    high_bits_hash = np.uint64(key >> 32) * _HASH_MULTIPLIER >> np.uint64(32)
    return (high_bits_hash + np.uint64(key)) & np.uint64(len(table) - 1)


@compile_helper
def get_next_slot(table: IntArray, slot: np.uint64) -> np.uint64:
    """Return the slot of `table` to probe after `slot`."""
    return (slot + _PROBE_STRIDE) & np.uint64(len(table) - 1)


@compile_helper
def find_or_insert_slot(table: IntArray, key: int) -> np.uint64:
    """Return the slot of `key` in `table`, inserting the key if it is absent."""
    slot = get_first_slot(table, key)
    while table[slot, KEY_COLUMN] != key:
        if not table[slot, KEY_COLUMN]:
            table[slot, KEY_COLUMN] = key
            break
        slot = get_next_slot(table, slot)
    return slot


@compile_kernel
def _rehash(table: IntArray, new_table: IntArray) -> None:
    """Insert every entry of `table` into the empty `new_table`."""
    for row in range(len(table)):
        upcoming_key = table[min(row + PREFETCH_DISTANCE, len(table) - 1), KEY_COLUMN]
        prefetch(new_table, get_first_slot(new_table, upcoming_key), np.uint64(0))
        if table[row, KEY_COLUMN]:
            slot = get_first_slot(new_table, table[row, KEY_COLUMN])
            # Probe past equal keys too: a key may have several entries that differ in other columns.
            while new_table[slot, KEY_COLUMN]:
                slot = get_next_slot(new_table, slot)
            for column in range(table.shape[1]):
                new_table[slot, column] = table[row, column]
