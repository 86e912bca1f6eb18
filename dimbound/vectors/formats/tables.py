"""Tables of vectors: the selection of their key column and coordinate columns, and their cells of arrays."""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from dimbound.messages import Parameter
from dimbound.tabular.cells import ARRAY_PREFIX, is_numeric_column, parse_number
from dimbound.tabular.header import group_numbered_names
from dimbound.tabular.records import Records

WORD_NAMES = "words?|tokens?|terms?|keys?|vocab"
KEY_NAMES = rf"{WORD_NAMES}|names?|labels?|(item|node|product|movie|user|name)?(id)?"
STATISTIC_NAMES = r"(word|doc)?(count|freq|frequency)s?|rank|idf|norm|weight|score|cluster|class|topic|tag"
_ROW_NAMES = r"index|idx|row(id|number)?|unnamed\d+"

type Entry = tuple[int, str, str]  # a line number, a word, and its whitespace-separated values

_DECIMAL_DIGITS = re.compile(r"(?<=\d[.,])\d+")
_CONSTRUCTOR = re.compile(r"[a-z][\w.]*\(|\b[a-z_]+=.*")  # as in array([np.float32(0.5)], dtype=float32)
_ARRAY_PUNCTUATION = str.maketrans(dict.fromkeys("[](){};\r\n", " "))
ELLIPSIS_PROBLEM = "the array was printed with ... for most of its values. Export each array with .tolist()."


def iter_table_entries(table: Records, key_field: str | None, value_fields: list[str]) -> Iterator[Entry]:
    """Yield an entry for each row of `table`, from `key_field`, if there is one, and `value_fields`."""
    first_cells = table.sample.get(value_fields[0]) or [""]
    has_arrays = _is_array_column(first_cells)
    has_decimal_commas = not has_arrays or re.search(r"\d,\d+[; ]+-?\d", first_cells[0])
    for line_number, cells in table.read_fields([key_field or value_fields[0], *value_fields]):
        text = " ".join(cells[1:]).replace(",", "." if has_decimal_commas else " ")
        if has_arrays:
            if "..." in text or "…" in text:
                raise table.options.error_type(f"{table.name}, line {line_number}: {ELLIPSIS_PROBLEM}")
            text = (_CONSTRUCTOR.sub(" ", text) if "(" in text else text).translate(_ARRAY_PUNCTUATION)
        yield line_number, cells[0].strip(" ") or cells[0], text


def select_vector_fields(table: Records, columns: Sequence[str]) -> tuple[str | None, list[str]]:
    """Return the field of `table` with the words, or None, and the fields with the vectors, if there are any.

    `columns` selects them, in that order. Otherwise the header does, and then the values if one reading fits.
    """
    if columns:
        key_field, *value_fields = select_named_fields(table, columns)
        return key_field, value_fields
    value_fields, *alternatives = _list_readings(table)
    other_fields = list(itertools.filterfalse(set(value_fields).__contains__, table.sample))
    if not value_fields:
        return None, []
    key_fields = find_key_fields(table, other_fields)
    if alternatives or len(key_fields) > 1:
        example = _format_column_numbers(table, [*key_fields, *other_fields, *value_fields][0], value_fields)
        problem = "has columns that can be read in several ways, as the words followed by the vectors"
        raise table.create_selection_error(problem, Parameter("columns", example))
    if ignored := ", ".join(repr(field) for field in other_fields[:20] if field not in key_fields):
        table.options.notify(f"{table.name}: ignoring the columns {ignored}. See ", Parameter("columns"), ".")
    return next(iter(key_fields), None), value_fields


def select_named_fields(table: Records, columns: Sequence[str]) -> list[str]:
    """Return the fields of `table` for `columns`, which are names, numbers or ranges of either."""
    return table.select_fields([name for item in columns for name in _expand_range(table, item)], "columns")


def find_key_fields(table: Records, fields: list[str]) -> list[str]:
    """Return those of `fields` that are equally likely to hold the words of `table`. There may be none."""
    sample, statistic_fields = table.sample, table.find_fields(STATISTIC_NAMES)
    fields = [field for field in fields if not _is_array_column(sample[field])]
    text_fields = [field for field in fields if not is_numeric_column(sample[field][:200])]
    # An id has neither the name of a statistic nor, unless it comes first, a fraction.
    id_fields = [field for field in fields if field not in statistic_fields and is_distinct(sample[field])]
    id_fields = [field for field in id_fields if not _has_fractions(table, field)]
    fields = [field for field in fields if field in text_fields or field in id_fields]
    max_distinct_count = max((len(set(sample[field])) for field in fields), default=0)
    row_fields = table.find_fields(_ROW_NAMES)
    preferences: list[Callable[[str], bool]] = [
        table.find_fields(WORD_NAMES).__contains__,
        lambda field: len(set(sample[field])) >= 0.9 * max_distinct_count,
        text_fields.__contains__,
        lambda field: field not in row_fields,
        lambda field: not sort_by_row_number(sample[field], sample[field]),
        table.find_fields(f"{KEY_NAMES}|.*id").__contains__,
    ]
    for is_preferred in preferences:
        fields = list(filter(is_preferred, fields)) or fields
    return fields


def sort_by_row_number[T](words: list[T], row_numbers: Iterable[object]) -> list[T] | None:
    """Return `words` sorted by `row_numbers`, or None unless those are a permutation of 0 to n - 1."""
    row_texts = (str(row).strip().removesuffix(".0") for row in row_numbers)
    row_to_word = dict(zip(row_texts, words, strict=False))
    rows = list(map(str, range(len(words))))
    return [row_to_word[row] for row in rows] if row_to_word.keys() == set(rows) else None


def is_coordinate_column(cells: Collection[str], decimals: int) -> bool:
    """Return whether `cells` are constant, or any is a coordinate beside values of `decimals` decimals.

    A coordinate has a sign, an exponent or at least half as many decimals, unlike a count or a version.
    """
    numerals = (cell.strip() for cell in cells if parse_number(cell) is not None)
    evidence = (text.strip("0123456789.,") or 2 * get_max_decimals([text]) >= decimals for text in numerals)
    return len(set(cells)) == 1 < len(cells) or any(evidence)


def get_max_decimals(numerals: Iterable[str]) -> int:
    """Return the maximum number of digits after the decimal separator in `numerals`."""
    return max(map(len, _DECIMAL_DIGITS.findall(" ".join(numerals))), default=0)


def _list_readings(table: Records) -> list[list[str]]:
    """Return the groups of fields of `table` that could hold its vectors, the likeliest first, or `[[]]`.

    A group is one column of arrays, or numbered columns, or else all coordinates.
    """
    sample, named_fields = table.sample, table.find_fields(f"{KEY_NAMES}|{STATISTIC_NAMES}|{_ROW_NAMES}")
    fields = [
        field for field in sample if field not in named_fields and is_numeric_column(sample[field][:20])
    ]
    decimals = get_max_decimals(cell for field in fields for cell in sample[field][:20])
    coordinates = [field for field in fields if _has_coordinates(table, field, decimals)]
    groups = group_numbered_names(fields) if table.has_header else []
    groups = sorted((group for group in groups if len({*group} & {*coordinates}) > 1), key=len, reverse=True)
    arrays = [[field] for field, cells in sample.items() if _is_array_column(cells)]
    if arrays or (groups and 2 * len(groups[0]) > len(coordinates)):
        return arrays + groups
    if len(coordinates) < 2 < len(sample):
        return [[]]
    # Distinct integers are counts or ids, but repeated ones may be classes as well as coordinates.
    undecided = [field for field in set(fields).difference(coordinates) if not is_distinct(sample[field])]
    return [*groups, coordinates, coordinates + undecided] if undecided else [*groups, coordinates]


def _has_coordinates(table: Records, field: str, decimals: int) -> bool:
    """Return whether `field` of `table` has fractions, or values like others of up to `decimals` decimals."""
    cells = table.sample[field]
    # Under a name, a constant other than zero may be a class by which the rows are sorted.
    values = set(cells) if table.has_header and cells[0].strip("0.,") else cells
    return _has_fractions(table, field) or is_coordinate_column(values, decimals)


def _has_fractions(table: Records, field: str) -> bool:
    return field != table.columns[0] and bool(re.search(r"\d[.,]0*[1-9]", " ".join(table.sample[field])))


def _is_array_column(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(ARRAY_PREFIX.match(cell)) for cell in cells[:10]) > len(cells[:10])


def is_distinct(cells: Sequence[str]) -> bool:
    """Return whether most `cells` are distinct, as words, ids and counts are."""
    return 2 * len(set(cells)) > len(cells)


def _expand_range(table: Records, item: str) -> Sequence[str]:
    """Return the fields of `table` in `item` if it is a range, such as 2-301 or x0-x9, or else `[item]`."""
    ends = [table.columns.index(field) for end in item.split("-") if (field := table.find_field(end))]
    return (len(ends) == 2 and item not in table.sample and table.columns[ends[0] : ends[1] + 1]) or [item]


def _format_column_numbers(table: Records, key_field: str, value_fields: list[str]) -> str:
    """Return the value of `columns` that selects `key_field` and `value_fields` of `table` by number."""
    numbers = {table.columns.index(field) + 1 for field in value_fields}
    starts, ends = (sorted(number for number in numbers if number + step not in numbers) for step in (-1, 1))
    return ",".join([str(table.columns.index(key_field) + 1), *map("{}-{}".format, starts, ends)])
