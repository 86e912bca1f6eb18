"""What the readers share: their messages, the validation of keys, and the handling of undecodable words."""

import re
from pathlib import Path

from dimbound.errors import VectorsError
from dimbound.messages import Message, Parameter
from dimbound.runtime.progress import log_warning
from dimbound.tabular.input_file import ReadOptions
from dimbound.vectors.word_vectors import format_location, warn_about_rows

BLOCK_SIZE = 1 << 20  # the number of bytes that are read at a time
EXPORT_HINT = (
    "Save the vectors as a NumPy array (.npy), as safetensors, Parquet or CSV, or in word2vec's format."
)

# The word count and the dimension. Deeplearning4j appends a document count.
HEADER_PATTERN = re.compile(r"\s*(\d{1,12})[ \t]+(\d{1,6})(?P<documents> \d+)?[ \t\r]*(\n|$)")

_UNDECODED_BYTES = re.compile("[\udc80-\udcff]+")  # as `surrogateescape` represents them


def check_keys(keys: object, row_count: int) -> None:
    """Raise ValueError unless `keys`, as read from JSON, is a list of `row_count` strings or integers."""
    if not isinstance(keys, list) or not set(map(type, keys)) <= {str, int}:
        raise ValueError("the keys are not a list of strings or integers")
    if len(keys) != row_count:
        raise ValueError(f"there are {len(keys):,} keys for {row_count:,} vectors")


def create_corrupt_file_error(path: Path, cause: str) -> VectorsError:
    """Return the error for a truncated or corrupt `path`. `cause` is a clause that gives the evidence."""
    return VectorsError(f"{path} is truncated or corrupt: {cause}. Download or export it again.")


def warn_about_extra_rows(path: object, declared_count: int, outcome: str) -> None:
    """Warn that `path` has more than `declared_count` rows. The sentence `outcome` says what is done."""
    log_warning(f"{path} continues after the {declared_count:,} vectors that its header declares. {outcome}")


def escape_undecoded_bytes(
    words: list[str], path: object, line_numbers: list[int] | None, options: ReadOptions
) -> None:
    """Replace the undecodable bytes in `words` with backslash escapes, in place, and warn about them.

    A few are expected, because the original word2vec truncates long words even within a character.

    Args:
        words: The words, decoded with `surrogateescape`.
        path: Their file, for messages.
        line_numbers: The line of each word, if the file is text.
        options: How they were decoded.

    Raises:
        VectorsError: If so many words are affected that the encoding must be wrong.
    """
    non_ascii_rows = [row for row, word in enumerate(words) if not word.isascii()]
    invalid_rows = [row for row in non_ascii_rows if _UNDECODED_BYTES.search(words[row])]
    truncated_count = sum(_is_truncated_word(words[row]) for row in invalid_rows)
    confirming_count = len(non_ascii_rows) - len(invalid_rows) + truncated_count
    invalid_count = len(invalid_rows)
    if invalid_count > confirming_count and (invalid_count > 1 or 2 * invalid_count >= len(words)):
        raise options.create_encoding_error(
            f"{path}, {format_location(invalid_rows[0], line_numbers)}", "the word has invalid bytes"
        )
    for row in invalid_rows:
        words[row] = _UNDECODED_BYTES.sub(_escape_bytes, words[row])
    problem = Message(
        f"is truncated within a character, or is not valid {options.encoding} (see ",
        Parameter("vectors_encoding"),
        ")",
    )
    warn_about_rows(invalid_rows, problem, words, path, line_numbers)


def _is_truncated_word(word: str) -> bool:
    """Return whether `word` is valid non-ASCII text except at its end, which confirms the encoding."""
    prefix, *suffixes = _UNDECODED_BYTES.split(word)
    return not prefix.isascii() and suffixes == [""]


def _escape_bytes(match: re.Match[str]) -> str:
    return match[0].encode("ascii", "surrogateescape").decode("ascii", "backslashreplace")
