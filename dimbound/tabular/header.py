"""Finding a table's header among its first rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from dimbound.tabular.cells import ARRAY_PREFIX, LIST_LITERAL, count_cells, is_prose
from dimbound.tabular.dialect import MAX_TITLE_ROWS, Row, RowPredicate
from dimbound.tabular.input_file import InputFile

MAX_CELLS = 600  # that are compared with a possible header, beyond those of the first 20 rows

# A number or a date, which may be malformed or marked as missing, or else a list.
_NUMERIC = re.compile(
    r"(?i)[-+\u2212.,]*\d[-+\d.,:/ tz%]*(e[-+]?\d+)?|\?|nan|-?inf|n/?a|null|none|#[a-z/0]+[!?]?"
    rf"|{ARRAY_PREFIX.pattern}[\s\S]*|{LIST_LITERAL.pattern}"
)
_DIGITS = re.compile(r"\d{1,6}")


def find_header(rows: list[list[str]], is_named: RowPredicate) -> tuple[int, bool | None]:
    """Return the index of the first of `rows` that is not a title, and whether it is a header, if that shows.

    A header has the expected names, as `is_named` judges, or numbers its columns, or has names above numbers.
    """
    all_rows, rows = rows, [list(map(str.strip, cells)) for cells in rows[: MAX_CELLS // len(rows[-1]) + 20]]
    has_columns = 2 * sum(any(cells[1:]) for cells in rows) >= len(rows)
    start = next(index for index, cells in enumerate(rows) if any(cells[1:])) if has_columns else 0
    widths, header_index = [count_cells(cells) for cells in rows[: start + MAX_TITLE_ROWS]], None
    for index, cells in enumerate(rows[start : len(widths)], start):
        # The rows above a header are narrower than it, as export details and the names of column groups are.
        if index > start and has_columns and widths[index] <= max(widths[:index]):
            continue
        data_rows, has_names = rows[index + 1 :], is_named(cells)
        is_numbered, has_data = is_numbered_header(cells, data_rows, has_names), any(map(_is_data, cells))
        if index > start and has_data and not is_numbered:
            continue
        pairs = _get_cell_columns(cells, data_rows)
        names_over_prose = (not _is_data(cell) and is_prose(column) for cell, column in pairs)
        if has_names and (is_numbered or not has_data or any(names_over_prose)):
            return index, True
        if (has_columns or index == start) and (is_numbered or _is_over_numbers(pairs)):
            header_index = index
    if header_index is not None:
        return header_index, True
    pairs = [] if any(map(_is_data, rows[start])) else _get_cell_columns(rows[start], all_rows[start + 1 :])
    if not pairs or any(cell.lower() in column for cell, column in pairs):
        return start, False
    # Above a column in which every value repeats, a value that does not is the column's name.
    return start, any(min(Counter(column).values(), default=1) > 1 for _, column in pairs) or None


def count_marked_titles(rows: list[Row]) -> int:
    """Return how many leading `rows` are `# ` comments, or 1 if a phrase stands above an empty row."""
    count = next((index for index, (_, cells) in enumerate(rows) if not cells[0].startswith("# ")), 0)
    if count or len(rows) < 3 or count_cells(rows[0][1]) > 1 or not re.fullmatch(".{1,99} .+", rows[0][1][0]):
        return count
    return int(rows[1][0] - rows[0][0] > 1 == rows[2][0] - rows[1][0])


def report_top_rows(file: InputFile, rows: list[Row]) -> None:
    """Give a notice that the `rows` of `file`, if there are any, are not read as data."""
    if text := " / ".join(", ".join(filter(None, cells)) for _, cells in rows):
        file.options.notify(f"{file.name}: treating {text[:80]!r} as a title or header.")


def is_numbered_header(cells: list[str], data_rows: Sequence[list[str]], has_names: bool = False) -> bool:
    """Return whether `cells` number the columns of `data_rows`. If it `has_names`, two numbers suffice."""
    if not (names := max(group_numbered_names(cells), key=len, default=None)):
        return False
    numbers = [int(_DIGITS.findall(name)[-1]) for name in names]
    other_cells = set(cells) - {"", *(name for name in names if name.isdecimal() or not _is_data(name))}
    if numbers[0] > 2 or numbers != [*range(numbers[0], numbers[-1] + 1)] or any(map(_is_data, other_cells)):
        return False
    min_count = 2 if not names[0].isdecimal() or cells[0] == "0" else 4 if other_cells else 3
    is_distinctive = len(names) >= max(min_count, len(other_cells)) and {*names}.isdisjoint(chain(*data_rows))
    return not cells[0] or (has_names and len(names) > 1) or is_distinctive


def group_numbered_names(names: Sequence[str]) -> list[list[str]]:
    """Return the `names` that have digits, grouped by the rest of the name."""
    groups = defaultdict(list)
    for name in filter(_DIGITS.search, names):
        groups[_DIGITS.sub("0", name)].append(name)
    return list(groups.values())


def _get_cell_columns(cells: list[str], rows: Sequence[list[str]]) -> list[tuple[str, list[str]]]:
    """Return each non-empty one of `cells` with the lower-cased, non-empty values below it in `rows`."""
    pairs = zip(cells, zip_longest(*rows), strict=False)
    return [(cell, [value.strip().lower() for value in column if value]) for cell, column in pairs if cell]


def _is_over_numbers(pairs: list[tuple[str, list[str]]]) -> bool:
    """Return whether the numeric columns of `pairs` have more names than numbers above them."""
    balance = 0
    for cell, column in pairs:
        # A cell with digits may be an id among mostly numeric ones.
        min_count = len(column) if _DIGITS.search(cell) else len(column) // 2 + 1
        if sum(map(bool, map(_NUMERIC.fullmatch, column))) >= min_count > 0:
            balance += -1 if _NUMERIC.fullmatch(cell) else 1
    return balance > 0


def _is_data(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(cell)) or is_prose([cell])
