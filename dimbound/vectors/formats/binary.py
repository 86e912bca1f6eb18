"""word2vec's binary format: a text header, then each word, a space and its float32 values."""

import re
from pathlib import Path
from typing import IO

import numpy as np

from dimbound.errors import VectorsError
from dimbound.runtime.progress import log_progress
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats.rows import (
    BLOCK_SIZE,
    create_corrupt_file_error,
    warn_about_extra_rows,
)

MAX_WORD_BYTES = 1 << 16

_WORD = re.compile(rb"\n*([^ ]{0,%d}) " % (MAX_WORD_BYTES // 2))
_PHRASE_CONTINUATION = re.compile(rb"[^\x00-\x20]{0,256} ")


def read_binary(
    path: Path, file: IO[bytes], declared_count: int, dimension: int, limit: int | None, encoding: str
) -> Embeddings:
    """Return the rows of a word2vec binary file.

    Args:
        path: The file's path, for messages.
        file: Its decompressed content, positioned just after the header.
        declared_count: The number of vectors that the header declares.
        dimension: The dimension that the header declares.
        limit: The maximum number of rows to read, or None for all.
        encoding: The encoding of the words.
    """
    vector_size = 4 * dimension
    words: list[str] = []
    values = bytearray()
    buffer = b""
    offset = 0
    for row in range(min(declared_count, limit or declared_count)):
        while len(buffer) - offset < MAX_WORD_BYTES + vector_size and (block := file.read(BLOCK_SIZE)):
            buffer = buffer[offset:] + block
            offset = 0
            log_progress(f"Reading {path}: {row:,} words")
        word_match = _WORD.match(buffer, offset)
        if not word_match or word_match.end() + vector_size > len(buffer):
            raise create_corrupt_file_error(
                path, f"the header declares {declared_count:,} vectors, but vector {row + 1:,} is incomplete"
            )
        vector_start = _find_vector_start(buffer, word_match.end(), vector_size)
        offset = vector_start + vector_size
        words.append(buffer[word_match.start(1) : vector_start - 1].decode(encoding, "surrogateescape"))
        values += buffer[vector_start:offset]
    if len(words) == declared_count and (buffer[offset:] + file.read(BLOCK_SIZE)).strip():
        if not _is_plausible_vector(values[-vector_size:]):
            raise VectorsError(
                f"{path} continues after the {declared_count:,} vectors that its header declares, and its "
                "values are implausible as 32-bit floats. Save the vectors as text."
            )
        warn_about_extra_rows(path, declared_count, "The remainder is ignored.")
    return Embeddings(words, np.frombuffer(values, "<f4").reshape(len(words), dimension))


def _find_vector_start(buffer: bytes, default_start: int, vector_size: int) -> int:
    """Return the offset of a vector in `buffer`: `default_start`, or later if its word contains spaces.

    The format is ambiguous for such a phrase, but floats that are read at a wrong offset have extreme
    magnitudes. So a later space ends the word only if the vector is implausible at `default_start`, and
    plausible after that space.
    """
    start = default_start
    while continuation := _PHRASE_CONTINUATION.match(buffer, start):
        if start == default_start and _is_plausible_vector(buffer[start : start + vector_size]):
            break
        start = continuation.end()
        if start + vector_size <= len(buffer) and _is_plausible_vector(buffer[start : start + vector_size]):
            return start
    return default_start


def _is_plausible_vector(data: bytes | bytearray) -> bool:
    """Return whether every float32 in `data` is zero or has a magnitude that occurs in embeddings."""
    magnitudes = np.abs(np.frombuffer(data, "<f4"))
    with np.errstate(invalid="ignore"):
        return bool(((magnitudes == 0) | ((magnitudes > 1e-15) & (magnitudes < 1e4))).all())
