"""A vocabulary with its vectors: validation, normalisation and word lookup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dimbound.arrays import BoolArray, FloatArray, IntArray
from dimbound.errors import VectorsError
from dimbound.runtime.progress import log_warning
from dimbound.text.tokenizers import normalise_text

MAX_MAGNITUDE = 1e15  # sums of squares of larger values overflow float32
DIVERGED_VALUES = f"NaN, infinity or a value beyond ±{MAX_MAGNITUDE:.0e}"


@dataclass(frozen=True)
class WordVectors:
    """Distinct words and their vectors.

    Attributes:
        words: The words, in the order of their file or model.
        matrix: A finite row for each word. Rows are nonzero, unless read with `keep_zero_vectors`.
        get_subword_vector: Returns the vector of any word from its n-grams. None without subwords.
    """

    words: list[str]
    matrix: FloatArray
    get_subword_vector: Callable[[str], FloatArray] | None = None


class WordIndex:
    """A mapping from each of `words` to its row, case-insensitive if `fold_case` is set.

    Case is folded to lower case, because upper-casing would merge Turkish's dotted and dotless i.

    Attributes:
        representative_rows: For each row, the first row whose word is equal after normalisation.
    """

    def __init__(self, words: list[str], fold_case: bool) -> None:
        self._fold_case = fold_case
        self._key_to_row: dict[str, int] = {}
        self.representative_rows: IntArray = np.array(
            [self._key_to_row.setdefault(self._make_key(word), row) for row, word in enumerate(words)]
        )

    def find_row(self, word: str) -> int:
        """Return the representative row of `word`, or -1 if it is out of vocabulary."""
        row = self._key_to_row.get(self._make_key(word), -1)
        if row < 0 and self._fold_case and "I" in word:  # in Turkish, its lower case is the dotless i
            return self._key_to_row.get(self._make_key(word.replace("I", "ı")), -1)
        return row

    def _make_key(self, word: str) -> str:
        key = normalise_text(word, self._fold_case)
        # `str.lower` maps İ to an i with a combining dot.
        return key.replace("i\u0307", "i") if self._fold_case else key


def normalize_rows(matrix: FloatArray) -> FloatArray:
    """Return a float64 copy of `matrix` with rows of unit length. Zero rows stay zero."""
    normalized = matrix.astype(np.float64)
    normalized /= np.maximum(np.sqrt(np.einsum("ij,ij->i", normalized, normalized)), 1e-300)[:, None]
    return normalized


def normalize_float32_rows(matrix: FloatArray) -> FloatArray:
    """Return `normalize_rows(matrix)` for a float32 `matrix`, as float32. It is faster, and less precise."""
    norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    return np.asarray(matrix / np.maximum(norms, np.finfo(np.float32).tiny)[:, None])


def find_diverged_rows(matrix: FloatArray) -> BoolArray:
    """Return a mask of the rows with NaN or a value beyond MAX_MAGNITUDE, without copying `matrix`."""
    magnitudes = np.maximum(matrix.max(axis=1, initial=0), -matrix.min(axis=1, initial=0))
    return np.asarray(~(magnitudes <= MAX_MAGNITUDE))


def drop_invalid_vectors(
    words: list[str],
    matrix: FloatArray,
    source_name: object,
    line_numbers: list[int] | None = None,
    keep_zero_vectors: bool = False,
) -> WordVectors:
    """Return the vectors without duplicate words, zero vectors and diverged vectors, and warn about each.

    Args:
        words: The word of each row.
        matrix: The vectors.
        source_name: The name of the file or model in messages.
        line_numbers: The line of each row, if the source is a text file.
        keep_zero_vectors: Whether to keep the words whose vector is zero.

    Raises:
        VectorsError: If there are no vectors, all are zero, or most have diverged.
    """
    if not words:
        raise VectorsError(f"{source_name} contains no vectors.")
    first_rows: dict[str, int] = {}
    is_duplicate = np.array([first_rows.setdefault(word, row) != row for row, word in enumerate(words)])
    is_diverged = find_diverged_rows(matrix) & ~is_duplicate
    with np.errstate(invalid="ignore"):  # a corrupt file may have a signalling NaN
        is_zero = ~matrix.any(axis=1) & ~is_duplicate
    if (is_zero | is_duplicate).all():
        raise VectorsError(
            f"{source_name}: every vector is zero, starting at {format_location(0, line_numbers)}. "
            "Train the model again."
        )
    if 2 * is_diverged.sum() > (~is_zero & ~is_duplicate).sum():
        row = int(is_diverged.argmax())
        raise VectorsError(
            f"{source_name}, {format_location(row, line_numbers)}: the vector of {words[row][:60]!r} "
            f"contains {DIVERGED_VALUES}, as do most others. Train again with a lower learning rate."
        )
    if keep_zero_vectors:
        is_zero[:] = False
    for mask, problem in (
        (is_duplicate, "is a duplicate, so only its first vector is used"),
        (is_zero, "has a zero vector, which has no cosine, so it is treated as unknown"),
        (is_diverged, f"has {DIVERGED_VALUES} in its vector, so it is dropped"),
    ):
        warn_about_rows(np.flatnonzero(mask).tolist(), problem, words, source_name, line_numbers)
    valid_rows = np.flatnonzero(~(is_zero | is_duplicate | is_diverged))
    if len(valid_rows) == len(words):
        return WordVectors(words, matrix)
    return WordVectors([words[row] for row in valid_rows], matrix[valid_rows])


def format_location(row: int, line_numbers: list[int] | None) -> str:
    """Return the location of `row` for a message: its line if there are `line_numbers`, else its ordinal."""
    return f"line {line_numbers[row]}" if line_numbers else f"word {row + 1:,}"


def warn_about_rows(
    rows: list[int], problem: str, words: list[str], source_name: object, line_numbers: list[int] | None
) -> None:
    """Log one warning that names the first of `rows` and counts the others. Do nothing if it is empty.

    Args:
        rows: The affected rows.
        problem: The rest of a sentence whose subject is the word. It may be a `Message`.
        words: The word of each row of the source.
        source_name: The name of the file or model.
        line_numbers: The line of each row, if the source is a text file.
    """
    if rows:
        subject = f"{source_name}, {format_location(rows[0], line_numbers)}: {words[rows[0]][:60]!r} "
        others = f" The same applies to {len(rows) - 1:,} more." if len(rows) > 1 else ""
        log_warning(subject, problem, f".{others}")


def describe_vocabulary_mismatch(vocabulary: Sequence[str], queried_words: Sequence[str]) -> str:
    """Return a sentence with samples of `vocabulary` and `queried_words`, to show why few of them match."""

    def format_sample(words: Sequence[str]) -> str:
        stride = max(len(words) // 4, 1)
        return ", ".join(repr(word[:40]) for word in words[::stride][:4])

    return (
        f"The vectors have words such as {format_sample(vocabulary)}, but the queried words include "
        f"{format_sample(queried_words)}."
    )
