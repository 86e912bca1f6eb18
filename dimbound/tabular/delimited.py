"""Reading a text table, such as CSV or TSV, as records."""

import itertools
import re
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from statistics import mode

from dimbound.tabular.cells import SAMPLE_ROW_COUNT, count_cells, parse_number
from dimbound.tabular.dialect import read_rows
from dimbound.tabular.header import count_marked_titles, find_header, report_top_rows
from dimbound.tabular.input_file import InputFile
from dimbound.tabular.records import FieldValues, Records, normalize_name

MAX_COLUMN_COUNT = 100_000

_TOTAL_LABELS = frozenset(("Total", "Total:", "Totals", "TOTAL", "Grand Total", "Grand total", "Sum"))


@dataclass(frozen=True)
class TableSpec:
    """What a reader expects of a text table."""

    name_pattern: str  # matches the normalised column names that identify a header
    requested_fields: Sequence[str] = ()  # the user's names or numbers; any such name identifies the header
    min_name_count: int = 1  # of matches in a header, unless it has fewer cells
    min_width: int = 2
    default_delimiter: str = " "
    sample_size: int | None = SAMPLE_ROW_COUNT  # None for all rows, which may then end in further numbers
    row_count: int | None = None  # of data rows, if it is known; then a further row is presumably a header
    is_text: bool = False  # a header is presumed, rows are complete, and one column may contain the delimiter

    def is_named(self, cells: list[str]) -> bool:
        """Return whether `cells` include the column names of a header."""
        names = [name for cell in cells if (name := normalize_name(cell[:200])) and not name.isdecimal()]
        name_count = sum(bool(re.fullmatch(self.name_pattern, name)) for name in names)
        is_requested = not set(names).isdisjoint(map(normalize_name, self.requested_fields))
        return is_requested or name_count >= min(self.min_name_count, count_cells(cells))


def read_table(file: InputFile, spec: TableSpec, lines: Iterator[str] | None = None) -> Records:
    """Return the records of the table in `file`, or in its `lines`, as `spec` describes it."""
    lines = lines or file.iter_lines()
    delimiter, rows = read_rows(file, lines, spec.default_delimiter, spec.min_width, spec.is_named)
    head = list(itertools.islice(rows, spec.sample_size))
    if not head:
        return Records(file.name, file.options, {}, lambda fields: iter(()))
    sample = [cells for _, cells in head]
    if mode(map(len, sample)) > MAX_COLUMN_COUNT:
        raise file.create_error(head[0][0], f"rows have over {MAX_COLUMN_COUNT:,} cells. Check the file.")
    start, has_header = (0, False) if len(head) == spec.row_count else find_header(sample, spec.is_named)
    title_count = count_marked_titles(head) if spec.is_text and not (start or has_header) else 0
    if title_count and find_header(sample[title_count:], spec.is_named) == (0, None):
        start, has_header = title_count, None  # in a single column, no width shows a title
    is_header_presumed = has_header is None and (spec.is_text or bool(spec.row_count and sample[start][1:]))
    header = sample[start] if has_header or is_header_presumed else []
    sample = sample[start + bool(header) :]
    width = mode(map(len, sample or [header]))
    if spec.sample_size is None and delimiter != "," and width > spec.min_width:
        width = max(len(cells) for cells in sample or [header] if _is_numeric(cells[width:]))
    elif header and not spec.is_text and len(header) == width - 1 < count_cells(sample[0]):
        header = ["", *header]  # R has no name for its column of row names
    width = len(header) if header and spec.is_text else max(width, len(header))
    names = _get_column_indices(_pad_cells(header, width), spec.requested_fields)

    def fit_row(line_number: int, cells: list[str]) -> list[str]:
        if spec.is_text and width == 1:
            return [f"{delimiter} ".join(cells) if any(cells[1:]) else cells[0]]
        if count_cells(cells[width:]) or (spec.is_text and len(cells) < (count_cells(header) or width)):
            raise records.create_row_error(line_number, f"expected {width} fields, but found {len(cells)}")
        return _pad_cells(cells, width)

    def read_fields(fields: Sequence[str]) -> FieldValues:
        if start and spec.is_text and not header:
            raise records.create_row_error(head[0][0], "this row has one field, and no header follows it")
        report_top_rows(file, head[: start + is_header_presumed])
        first, *others = (names[field] for field in fields)
        select_cells = itemgetter(first, *others) if others else itemgetter(slice(first, first + 1))
        data_rows = itertools.chain(head[start + bool(header) :], rows, [(0, [])])
        for (line_number, cells), (next_line_number, _) in itertools.pairwise(data_rows):
            if not next_line_number and cells[0] in _TOTAL_LABELS and cells[1:] and _is_numeric(cells[1:]):
                file.options.notify(f"{file.name}, line {line_number}: skipping the total row.")
            else:
                yield line_number, select_cells(cells if len(cells) == width else fit_row(line_number, cells))

    columns = zip(*(_pad_cells(cells, width) for cells in [header, *sample]), strict=True)
    values = {name: list(cells[1:]) for name, cells in zip(names, columns, strict=True) if count_cells(cells)}
    result = Records(file.name, file.options, values, read_fields, list(names), has_header=bool(header))
    result.delimiter = delimiter
    result.is_ragged = len(set(map(count_cells, sample[:SAMPLE_ROW_COUNT]))) > 1
    records = weakref.proxy(result)  # a reference cycle would keep every file's rows in memory
    return result


def _get_column_indices(header: list[str], requested_fields: Sequence[str]) -> dict[str, int]:
    """Return the index of each column by a unique name: its cell in `header`, or else its 1-based number."""
    cells, names = [cell.strip() for cell in header], {}
    if re.fullmatch(r"[1-9][\d,-]*", ",".join(requested_fields)):  # no numeric name may shadow those numbers
        cells = ["" if cell.isdecimal() else cell for cell in cells]
    header_names = set(cells)
    for index, cell in enumerate(cells):
        name = cell if cell and cell not in names else str(index + 1)
        while name in names or (name != cell and name in header_names):
            name = f"column {name}"
        names[name] = index
    return names


def _pad_cells(cells: list[str], width: int) -> list[str]:
    return cells if len(cells) == width else cells[:width] + [""] * (width - len(cells))


def _is_numeric(cells: list[str]) -> bool:
    return None not in map(parse_number, filter(str.strip, cells))
