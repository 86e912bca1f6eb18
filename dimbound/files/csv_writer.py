"""CSV output that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from dimbound.files.atomic_write import write_atomically

_FORMULA_PREFIX = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write `header` and `rows` to `file`.

    A string that a spreadsheet would evaluate as a formula is prefixed with an apostrophe.
    """
    writer = csv.writer(file)
    writer.writerow(_escape_formulas(header))
    writer.writerows(map(_escape_formulas, rows))


def save_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """Write `rows` to `path` atomically, with the keys of the first row as the header."""
    with (
        write_atomically(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="") as file,
    ):
        write_csv(file, list(rows[0]), (list(row.values()) for row in rows))


def _escape_formulas(row: Sequence[Any]) -> list[Any]:
    return [f"'{cell}" if type(cell) is str and _FORMULA_PREFIX.match(cell) else cell for cell in row]
