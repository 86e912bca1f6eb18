"""Classification of the values in a table: numbers, times, lists and prose."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

SAMPLE_ROW_COUNT = 200  # rows from which a table's layout is inferred
MIN_PROSE_WORDS = 3  # the mean word count of prose values; names and labels have fewer

_LIST_ITEM = r"""\s*(?:u?'(?:[^'\\]|\\.)*+'|u?"(?:[^"\\]|\\.)*+"|-?\d+)\s*"""
# A list of strings or integers, as pandas writes it into a CSV cell.
LIST_LITERAL = re.compile(rf"\s*\[(?:{_LIST_ITEM}(?:,{_LIST_ITEM})*+)?\]\s*")
_FLOAT = r"-?\d+[.,eE][\d+-][\deE+-]*+"
_BRACKETS = r"([\w.]*[\[({]\s*)+-?\d[\d.eE+-]*+\)?[\s,;]+[-\dn]"
# Two or more numbers in one cell: in brackets or a constructor, with decimals, or between semicolons.
ARRAY_PREFIX = re.compile(rf"\s*({_BRACKETS}|{_FLOAT}[\s,]+{_FLOAT}|(-?\d[\d.,eE+-]*+(;|$)){{2}})")

_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
# A date, or a Unix time from 1995 to 2033 in seconds or a smaller unit.
_TIME = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T].{0,25})?|([89]|1\d)\d{8}(\d{3}){0,3}(\.\d+)?")
_LETTER = re.compile(r"[^\W\d_]")


def parse_number(cell: str) -> float | None:
    """Return the finite number in `cell`, or None. A comma is a decimal separator."""
    cell = cell.strip().replace("\u2212", "-")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def count_cells(cells: Iterable[str]) -> int:
    """Return the number of non-empty `cells`."""
    return sum(map(bool, map(str.strip, cells)))


def is_numeric_column(cells: Sequence[str]) -> bool:
    """Return whether at least half of the non-empty `cells` are numbers."""
    values = list(filter(str.strip, cells))
    return 2 * sum(parse_number(value) is not None for value in values) >= len(values) > 0


def is_time_column(values: Iterable[Any]) -> bool:
    """Return whether `values`, apart from empty ones, are all dates or Unix times."""
    texts = [str(value).strip() for value in values if value not in (None, "")]
    return len(texts) > 1 and all(map(_TIME.fullmatch, texts))


def count_words(value: Any) -> int:
    """Estimate the number of words in the start of `value`, if it is a string or a list.

    Scripts from U+0E00 (Thai) upwards may be written without spaces, so three characters count as a word.
    """
    if isinstance(value, list):
        return sum(map(count_words, value[:SAMPLE_ROW_COUNT]))
    if not isinstance(value, str) or ARRAY_PREFIX.match(value):
        return 0
    words = [word for word in value[:2000].split() if _LETTER.search(word)]
    return sum(1 if max(word) < "\u0e00" else len(word) // 3 or 1 for word in words)


def is_prose(values: Iterable[Any]) -> bool:
    """Return whether the non-empty `values` have a mean of at least MIN_PROSE_WORDS words."""
    non_empty_values = [value for value in values if isinstance(value, list) or str(value or "").strip()]
    return sum(map(count_words, non_empty_values)) >= MIN_PROSE_WORDS * len(non_empty_values) > 0
