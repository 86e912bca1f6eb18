"""Terminal output: results on standard output, and progress, notices and errors on standard error."""

import io
import json
import logging
import shutil
import sys
import time
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from dimbound.flags import render_flags
from dimbound.formatting import escape_control_characters

PROGRESS_INTERVAL_SECONDS = 5  # between progress lines, if standard error is not a terminal
REDRAW_INTERVAL_SECONDS = 0.1  # between updates of the progress line on a terminal
STAGE_PREFIX_LENGTH = 9  # a progress message with a different prefix starts a new stage, and is drawn at once
MAX_WORD_WIDTH = 40
MAX_COLUMN_WIDTH = 60
OVERFLOW_SUFFIX_WIDTH = 12  # reserved for "(+N more)"
ERASE_LINE = "\r\x1b[K"


def get_terminal_width() -> int:
    """Return the terminal's width in columns, clamped to the range 40 to 100."""
    return min(max(shutil.get_terminal_size((100, 24)).columns, 40), 100)


def _escape_lines(text: str) -> str:
    return "\n".join(map(escape_control_characters, text.split("\n")))


class TerminalLogHandler(logging.Handler):
    """Prints log records to standard error. On a terminal, each progress record overwrites the previous."""

    def __init__(self) -> None:
        super().__init__()
        self._is_progress_visible = False
        self._last_progress_time = time.monotonic()
        self._stage_prefix = ""
        self._printed_notices: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        """Print `record`, as progress if its level is DEBUG, and otherwise as a notice."""
        text = render_flags(record.msg)
        if record.levelno <= logging.DEBUG:
            self._print_progress(text)
        elif text not in self._printed_notices:  # each file of a directory may log the same notice
            self._printed_notices.add(text)
            self.clear()
            print(_escape_lines(text), file=sys.stderr, flush=True)

    def clear(self) -> None:
        """Erase the progress line, if one is visible."""
        if self._is_progress_visible:
            print(ERASE_LINE, end="", file=sys.stderr, flush=True)
            self._is_progress_visible = False

    def _print_progress(self, text: str) -> None:
        now, stage_prefix = time.monotonic(), text[:STAGE_PREFIX_LENGTH]
        elapsed_seconds = now - self._last_progress_time
        if sys.stderr.isatty():
            if elapsed_seconds > REDRAW_INTERVAL_SECONDS or stage_prefix != self._stage_prefix:
                line = escape_control_characters(text)[: get_terminal_width() - 1]
                print(ERASE_LINE + line, end="", file=sys.stderr, flush=True)
                self._is_progress_visible = True
                self._last_progress_time, self._stage_prefix = now, stage_prefix
        elif elapsed_seconds > PROGRESS_INTERVAL_SECONDS:
            print(escape_control_characters(text), file=sys.stderr, flush=True)
            self._last_progress_time = now


log_handler = TerminalLogHandler()


class EscapingWriter:
    """A text stream to standard output that escapes control characters, for user data on a terminal."""

    def write(self, text: str) -> None:
        """Write `text`, escaping every control character except line breaks."""
        log_handler.clear()
        sys.stdout.write(_escape_lines(text.replace("\r\n", "\n")))

    def writelines(self, lines: Iterable[str]) -> None:
        """Write each of `lines`."""
        for line in lines:
            self.write(line)


def print_lines(lines: Iterable[str]) -> None:
    """Print `lines` to standard output, with parameters as flags and control characters escaped."""
    for line in lines:
        log_handler.clear()
        print(escape_control_characters(render_flags(line)))


def print_json(value: Any) -> None:
    """Print `value` to standard output as indented JSON."""
    log_handler.clear()
    print(json.dumps(value, indent=2))


def print_result(value: Any, screen: Iterable[str], as_json: bool) -> None:
    """Print `value` as JSON if `as_json`, and otherwise the lines of `screen`."""
    if as_json:
        print_json(value)
    else:
        print_lines(screen)


def format_word_list(words: Sequence[str], max_width: int) -> str:
    """Return the leading `words` that fit in about `max_width` characters, and the count of the others."""
    formatted_words: list[str] = []
    remaining_width = max_width
    for word in words:
        if len(word) > MAX_WORD_WIDTH:
            word = f"{word[: MAX_WORD_WIDTH - 1]}…"
        word = escape_control_characters(word)
        formatted_words.append(repr(word) if " " in word else word)
        remaining_width -= len(formatted_words[-1]) + 1
        omitted_count = len(words) - len(formatted_words)
        if remaining_width < OVERFLOW_SUFFIX_WIDTH and omitted_count > 1:
            return f"{' '.join(formatted_words)} (+{omitted_count:,} more)"
    return " ".join(formatted_words)


def format_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], sample_row_count: int = 1000
) -> Iterable[str]:
    """Yield `header` and `rows` as aligned lines.

    Column widths come from the first `sample_row_count` rows, so that a long table can be streamed.
    """
    from rich.cells import cell_len

    escaped_rows = ([escape_control_characters(cell) for cell in row] for row in chain([header], rows))
    sample_rows = list(islice(escaped_rows, sample_row_count))
    widths = [min(max(map(cell_len, column)), MAX_COLUMN_WIDTH) for column in zip(*sample_rows, strict=True)]
    for row in chain(sample_rows, escaped_rows):
        padded_cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        yield "  ".join(padded_cells).rstrip()


def get_data_stream() -> Any:
    """Return standard output for a file format: escaped on a terminal, and otherwise unmodified UTF-8."""
    if sys.stdout.isatty():
        return EscapingWriter()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    return sys.stdout
