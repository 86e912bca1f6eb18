"""Encoding of large texts as token ids, without creating a Python object per token.

Here a string is a maximal run of bytes without ASCII whitespace, such as `cat,`. Most strings are repeats,
so a Numba kernel interns them. Only a new string is normalised and tokenised, by the same functions as any
other text. pyarrow's `dictionary_encode` gives the same ids, but takes two to four times as long.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from dimbound.arrays import IntArray, TokenIdArray
from dimbound.runtime.hash_table import (
    KEY_COLUMN,
    VALUE_COLUMN,
    ensure_capacity,
    get_first_slot,
    get_next_slot,
)
from dimbound.runtime.jit import compile_kernel

ByteArray = NDArray[np.uint8]

MAX_CACHE_BYTES = 1 << 28  # a larger TokenizationCache is cleared
CACHE_BYTES_PER_STRING = 40  # the estimated overhead, in addition to the string's own bytes

READ_OFFSET, OUTPUT_COUNT, STRING_COUNT = range(3)  # indices into the `state` of `_intern_strings`
NEWLINE = 10
HASHED_KEY_MASK = np.uint64(0xFF << 56)  # 0xFF never occurs in UTF-8


class StringInterner:
    """A hash table that assigns ids to distinct strings, from 1 in order of first occurrence.

    Args:
        slot_count: The table's initial capacity, a power of two.

    Attributes:
        count: The number of distinct strings so far.
    """

    def __init__(self, slot_count: int = 1 << 17) -> None:
        self.count = 0
        self._table = np.zeros((slot_count, 2), np.int64)
        self._end_offsets = np.zeros(slot_count // 2 + 1, np.int64)  # into `_text`, by string id
        self._text = np.empty(0, np.uint8)

    @property
    def text(self) -> ByteArray:
        """The distinct strings in order of id, each followed by a newline."""
        return self._text[: self._end_offsets[self.count]]

    def intern_strings(self, data: ByteArray) -> TokenIdArray:
        """Return the id of each string in `data`, and 0 for each newline. `data` must end in whitespace."""
        self._text = _grow_array(self._text, len(self.text), len(data))
        string_ids = np.empty(len(data), np.int32)
        state = np.array([0, 0, self.count])
        while True:
            _intern_strings(data, self._table, self._text, self._end_offsets, string_ids, state)
            self.count = int(state[STRING_COUNT])
            if state[READ_OFFSET] == len(data):
                return string_ids[: state[OUTPUT_COUNT]]
            self._table = ensure_capacity(self._table, self.count + 1)
            self._end_offsets = _grow_array(
                self._end_offsets, self.count + 1, len(self._table) // 2 - self.count
            )


def split_block(block: str) -> tuple[TokenIdArray, ByteArray]:
    """Return the block-local id of each string in `block`, and the distinct strings, one per line.

    Each block has its own small table, so that lookups are fast and blocks can be split in parallel.
    """
    interner = StringInterner()
    return interner.intern_strings(np.frombuffer(f"{block} ".encode(), np.uint8)), interner.text


class TokenizationCache:
    """A cache of the token ids of each distinct string.

    Args:
        encode_text: A function that returns the token ids of a text, with 0 for each newline.
    """

    def __init__(self, encode_text: Callable[[str], TokenIdArray]) -> None:
        self._encode_text = encode_text
        self._clear_cache()

    def _clear_cache(self) -> None:
        self._interner = StringInterner()
        # The tokens of string k are _token_ids[_offsets[k] : _offsets[k + 1] - 1], and a 0 follows them.
        # String 0 is the sentence boundary.
        self._token_ids = np.zeros(2, np.int32)
        self._offsets = np.array([0, 2])

    def encode_block(self, local_ids: TokenIdArray, distinct_strings: ByteArray) -> TokenIdArray:
        """Return the token ids of a block, from the `local_ids` and `distinct_strings` of `split_block`."""
        local_to_global = self._add_strings(distinct_strings)
        offsets = self._offsets[local_to_global]
        token_counts = self._offsets[local_to_global + 1] - offsets - 1
        first_token_ids = self._token_ids[offsets]
        if (token_counts == 1).all():
            return np.asarray(first_token_ids.take(local_ids))
        spans = np.column_stack([token_counts, first_token_ids, offsets]).astype(np.int32)
        # The kernel writes one element even for a string without tokens, so the output needs one extra.
        output = np.empty(int(spans[:, 0].take(local_ids).sum()) + 1, np.int32)
        _expand_strings(local_ids, spans, self._token_ids, output)
        return output[:-1]

    def _add_strings(self, distinct_strings: ByteArray) -> IntArray:
        """Tokenise those of `distinct_strings` that are new, and return the cache's id for each local id."""
        if len(self._interner.text) + CACHE_BYTES_PER_STRING * self._interner.count > MAX_CACHE_BYTES:
            self._clear_cache()
        first_new_id, old_text_length = self._interner.count + 1, len(self._interner.text)
        # Every second id is the 0 of a newline.
        local_to_global: IntArray = np.r_[0, self._interner.intern_strings(distinct_strings)[::2]]
        new_token_ids = self._encode_text(self._interner.text[old_text_length:].tobytes().decode())
        old_token_count = self._offsets[first_new_id]
        new_offsets = np.flatnonzero(new_token_ids == 0) + old_token_count + 1
        self._token_ids = _grow_array(self._token_ids, old_token_count, len(new_token_ids))
        self._token_ids[old_token_count : old_token_count + len(new_token_ids)] = new_token_ids
        self._offsets = _grow_array(self._offsets, first_new_id + 1, len(new_offsets))
        self._offsets[first_new_id + 1 : first_new_id + 1 + len(new_offsets)] = new_offsets
        return local_to_global


def _grow_array[T: np.generic](array: NDArray[T], used_length: int, extra_length: int) -> NDArray[T]:
    """Return `array`, or a larger copy, with capacity for `extra_length` elements after `used_length`."""
    if used_length + extra_length <= len(array):
        return array
    larger_array = np.empty(2 * used_length + extra_length, array.dtype)
    larger_array[:used_length] = array[:used_length]
    return larger_array


@compile_kernel
def _expand_strings(
    string_ids: TokenIdArray, spans: TokenIdArray, cached_token_ids: TokenIdArray, output: TokenIdArray
) -> None:
    """Write the token ids of each of `string_ids` to `output`.

    Row k of `spans` has the token count, first token id and offset into `cached_token_ids` of string k.
    """
    output_count = np.uint64(0)
    for string_id in string_ids:
        token_count = spans[np.uint32(string_id), 0]
        output[output_count] = spans[np.uint32(string_id), 1]
        for i in range(1, token_count):
            output[output_count + np.uint64(i)] = cached_token_ids[spans[string_id, 2] + i]
        output_count += np.uint64(token_count)


@compile_kernel
def _intern_strings(
    data: ByteArray,
    table: IntArray,
    text: ByteArray,
    end_offsets: IntArray,
    output: TokenIdArray,
    state: IntArray,
) -> None:
    """Write the string ids of `data` to `output`, from `state` until `data` ends or `table` is half full.

    New strings are appended to `text` and `end_offsets`. A string of up to eight bytes is its own key. The
    key of a longer one is a hash marked by HASHED_KEY_MASK, and a match is confirmed by comparing bytes.
    """
    # The offsets are unsigned, so that Numba omits its checks for negative indices.
    increment, size = np.uint64(1), np.uint64(len(data))
    offset, output_count, string_count = (
        np.uint64(state[READ_OFFSET]),
        np.uint64(state[OUTPUT_COUNT]),
        state[STRING_COUNT],
    )
    while offset < size and 2 * string_count < len(table):
        start = offset
        byte = data[offset]
        packed_bytes = hash_value = np.uint64(0)
        while byte > 32 or not (byte == 32 or 9 <= byte <= 13):  # up to the next ASCII whitespace
            packed_bytes = packed_bytes << np.uint64(8) | np.uint64(byte)
            hash_value = hash_value * np.uint64(0x100000001B3) + np.uint64(byte)
            offset += increment
            byte = data[offset]
        length = np.int64(offset - start)
        if length > 0:
            raw_key = (
                packed_bytes if length <= 8 else (hash_value ^ hash_value >> np.uint64(56)) | HASHED_KEY_MASK
            )
            # Multiplying by an odd constant is a bijection that spreads a short key into the high bits.
            key = int(np.int64(raw_key * np.uint64(0x9E3779B97F4A7C15)))
            slot = get_first_slot(table, key)
            while table[slot, KEY_COLUMN]:
                if table[slot, KEY_COLUMN] == key:
                    if length <= 8:
                        break
                    stored_start = np.uint64(end_offsets[table[slot, VALUE_COLUMN] - 1])
                    match_length = np.uint64(0)
                    while (
                        start + match_length < offset
                        and text[stored_start + match_length] == data[start + match_length]
                    ):
                        match_length += increment
                    if start + match_length == offset and text[stored_start + match_length] == NEWLINE:
                        break
                slot = get_next_slot(table, slot)
            if not table[slot, KEY_COLUMN]:
                text_end = end_offsets[string_count]
                for i in range(length):
                    text[text_end + i] = data[start + np.uint64(i)]
                text[text_end + length] = NEWLINE
                string_count += 1
                table[slot, KEY_COLUMN], table[slot, VALUE_COLUMN] = key, string_count
                end_offsets[string_count] = text_end + length + 1
            output[output_count] = table[slot, VALUE_COLUMN]
            output_count += increment
        if byte == NEWLINE:
            output[output_count] = 0
            output_count += increment
        offset += increment
    state[READ_OFFSET], state[OUTPUT_COUNT], state[STRING_COUNT] = offset, output_count, string_count
