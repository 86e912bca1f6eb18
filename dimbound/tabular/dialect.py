"""The delimiter of a text table, and the parser of its rows."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from statistics import mode
from typing import Any

from dimbound.runtime.threads import batch_by_size
from dimbound.tabular.cells import SAMPLE_ROW_COUNT, count_cells
from dimbound.tabular.input_file import MAX_RECORD_LENGTH, READ_SIZE, InputFile

DELIMITERS = "\t;|,"
MAX_TITLE_ROWS = 10  # rows that are searched for a header

type Row = tuple[int, list[str]]  # the number of the row's first line, and its cells
type RowPredicate = Callable[[list[str]], bool]

_DELIMITER_DECLARATION = re.compile(r'\s*"?sep=(.)"?\r?\n')  # Excel's optional first line
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])\d++,\d++(?![.,]\d)")
# The contexts in which a delimiter may be part of a value: quotes, brackets and punctuation.
_VALUE_CONTEXT = re.compile(r'"[^"]*"?|\[[^]\t\n]*|[,;|]? ')
# An undoubled quote inside a cell. A writer that quotes its cells would have escaped it.
_UNESCAPED_QUOTE = re.compile(r'[^\s"] ?"[^\t\r\n"]')


def read_rows(
    file: InputFile, lines: Iterator[str], default: str, min_width: int | None, is_named: RowPredicate
) -> tuple[str, Iterator[Row]]:
    """Return the delimiter of the table in the `lines` of `file`, and an iterator over its non-empty rows.

    The delimiter is the declared one, or one that gives a header, as `is_named` judges, or one that gives
    most rows the same width of at least `min_width`, which is None for baskets. Otherwise it is `default`.
    """
    head_lines = next(batch_by_size(lines, len, READ_SIZE), [])
    head_text, lines = "".join(head_lines), itertools.chain(head_lines, lines)
    declaration = _DELIMITER_DECLARATION.match(head_text)
    delimiters = declaration[1] if declaration else _find_delimiters(head_text, default, min_width, is_named)
    if len(delimiters) > 1:
        choices = " or ".join(f"sep={delimiter}" for delimiter in delimiters)
        raise file.create_error(1, f"the delimiter is ambiguous. Declare it in a new first line: {choices}")
    delimiter = next(iter(delimiters), default)
    if delimiter.isspace():
        rows = _parse_lenient_rows(lines, delimiter, head_text)
    else:
        rows = _parse_strict_rows(file, lines, delimiter)
    return delimiter, itertools.islice(rows, 1, None) if declaration else rows


def parse_sample_rows(head_text: str, delimiter: str) -> list[list[str]]:
    """Return the first non-empty rows of `head_text`, split at `delimiter`, tolerating malformed quoting."""
    if not delimiter.isspace():
        return _parse_quoted_sample(head_text, delimiter)
    rows = _parse_lenient_rows(io.StringIO(head_text), delimiter, head_text)
    return [cells for _, cells in itertools.islice(rows, SAMPLE_ROW_COUNT)]


def _parse_quoted_sample(head_text: str, delimiter: str) -> list[list[str]]:
    reader = _create_csv_reader(io.StringIO(head_text.replace("\r", "")), delimiter, strict=False)
    return list(itertools.islice(filter(count_cells, reader), SAMPLE_ROW_COUNT))


def _find_delimiters(
    head_text: str, default: str, min_width: int | None, is_named: RowPredicate
) -> list[str]:
    """Return the delimiters that fit `head_text` best. See `read_rows`."""
    # A delimiter is more credible if it also occurs outside decimal numbers and other values.
    undecimal_text = _DECIMAL_COMMA.sub("0", head_text[: 1 << 14])
    bare_text = _VALUE_CONTEXT.sub("", undecimal_text)
    ranks = {}
    for delimiter in filter(head_text.__contains__, DELIMITERS + " " * (default == " ")):
        rows = parse_sample_rows(head_text, delimiter)
        widths = [len(cells) for cells in rows if len(cells) >= (min_width or 2)]
        share = (widths.count(mode(widths)) if min_width else len(widths)) / len(rows) if widths else 0
        has_names = delimiter != " " and any(len(row) > 1 and is_named(row) for row in rows[:MAX_TITLE_ROWS])
        if has_names or share > (0.5 if min_width else 0):
            is_bare = delimiter in bare_text and share > 0.2
            credibility = delimiter in undecimal_text, is_bare, delimiter != " "
            ranks[delimiter] = has_names, credibility, share, delimiter == "\t"
    return [delimiter for delimiter, rank in ranks.items() if rank == max(ranks.values())]


def _create_csv_reader(lines: Iterable[str], delimiter: str, strict: bool = True) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_LENGTH))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _parse_strict_rows(file: InputFile, lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    """Yield the non-empty rows in the `lines` of `file`, and raise an error on malformed quoting."""
    reader, line_number = _create_csv_reader(lines, delimiter), 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line_number, cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        remedy = "Correct the row. If the file is truncated, download or export it again."
        raise file.create_error(line_number, f"this row has unbalanced quotes ({error}). {remedy}") from None


def _parse_lenient_rows(lines: Iterator[str], delimiter: str, head_text: str) -> Iterator[Row]:
    """Yield the non-empty rows in `lines`, whose `delimiter` is a tab, or a space for any run of both.

    Such files are often written without quoting. So quotes are literal if `head_text`, the start of the file,
    has an unescaped one, and in any row where they are unbalanced or would merge cells that fit the table.
    """

    def split_line(line: str) -> list[str]:
        cells = line.rstrip("\r\n").replace("\t", delimiter).split(delimiter)
        return cells if delimiter == "\t" else list(filter(None, cells))

    may_be_quoted = delimiter == " " or not _UNESCAPED_QUOTE.search(head_text)
    width = mode(map(len, _parse_quoted_sample(head_text, delimiter) or [[]]))
    line_number = 1
    while (line := next(lines, None)) is not None:
        cells, line_count = split_line(line), 1
        if may_be_quoted and '"' in line:
            lines, reader_lines, raw_lines = itertools.tee(lines, 3)
            reader = _create_csv_reader(itertools.chain([line], reader_lines), delimiter)
            with suppress(csv.Error):
                quoted_cells = next(reader)
                raw_rows = [cells, *map(split_line, itertools.islice(raw_lines, reader.line_num - 1))]
                is_regular = {len(row) for row in raw_rows if count_cells(row)} == {width} != {1}
                if not is_regular or (len(raw_rows) == 1 and len(quoted_cells) == width):
                    cells, line_count, lines = quoted_cells, len(raw_rows), raw_lines
            del reader, reader_lines, raw_lines  # otherwise `tee` would buffer every remaining line
        if any(map(str.strip, cells)):
            yield line_number, cells
        line_number += line_count
