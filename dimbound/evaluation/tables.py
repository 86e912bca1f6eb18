"""Reading a dataset file or DataFrame as a table of strings, and finding its columns of words."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from dimbound.errors import DatasetError, DimboundError
from dimbound.evaluation.dataset import DatasetSource
from dimbound.messages import Parameter
from dimbound.runtime.threads import batch_by_size
from dimbound.tabular.cells import is_numeric_column
from dimbound.tabular.columnar import read_pandas_records
from dimbound.tabular.delimited import TableSpec, read_table
from dimbound.tabular.input_file import InputFile, ReadOptions, open_input_file
from dimbound.tabular.records import Records, normalize_name

MAX_FILE_LENGTH = 100_000_000  # characters
READ_OPTIONS = ReadOptions(DatasetError, encoding_parameter=None)
WORD_NAMES = r"(word|w|term|token|item|noun|verb|concept)s?[1-4a-d]?|[a-d]|target|answer|expected"

_POSITIONS = dict(zip("1234abcd", [1, 2, 3, 4] * 2, strict=True))  # by the suffix of a column's name
_COMMENT = re.compile(r'^[ \t]*"?#(?!\w).*', re.MULTILINE)
_QUOTE_PADDING = re.compile(r'" +(?=[,;|])')
_SECTION = re.compile(r'\s*"?: ')  # as in the Google analogy dataset


def read_dataset_table(source: DatasetSource, spec: TableSpec, content: str) -> tuple[Records, list[int]]:
    """Return the table in `source`, whose sample has all of its rows, and the lines of its section headings.

    `spec` describes a file. `content` is what each row must contain, as a phrase for error messages.
    """
    section_lines = []
    if isinstance(source.origin, Path):
        with open_input_file(source.origin, READ_OPTIONS) as file:
            lines = read_text_lines(file)
            section_lines = [n for n, line in enumerate(lines, 1) if ": " in line and _SECTION.match(line)]
            for line_number in section_lines:
                lines[line_number - 1] = ""
            table = read_table(file, spec, (f"{line}\n" for line in lines))
    else:
        # Without `convert_dtypes`, an integer column with a missing value would give "17.0".
        frame = source.origin.convert_dtypes().astype("string").fillna("")
        frame.index = range(1, len(frame) + 1)
        frame.columns = [name if isinstance(name, str) else n for n, name in enumerate(frame.columns, 1)]
        table = read_pandas_records(frame[frame.ne("").any(axis=1)], READ_OPTIONS, len(frame))
    if len(table.sample) < spec.min_width or not any(table.sample.values()):
        raise DatasetError(f"{source} has no rows with {content}. Separate them by tabs, commas or spaces.")
    return table, section_lines


def read_text_lines(file: InputFile) -> list[str]:
    """Return the lines of the dataset `file`, without their newlines. A comment becomes an empty line."""
    file.reject_binary_format("Save the dataset as CSV.")
    text = "".join(next(batch_by_size(file.iter_blocks(), len, MAX_FILE_LENGTH + 1)))
    if len(text) > MAX_FILE_LENGTH:
        raise DatasetError(f"{file.name} exceeds the limit of {MAX_FILE_LENGTH // 10**6} MB. Split it.")
    return _QUOTE_PADDING.sub('"', _COMMENT.sub("", text) if "#" in text else text).split("\n")


def iter_rows(table: Records, fields: Sequence[str]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Return an iterator over the number of each row of `table`, and its stripped cells in `fields`."""
    return ((number, tuple(map(str.strip, cells))) for number, cells in table.read_fields(fields))


def count_distinct_words(table: Records) -> dict[str, int]:
    """Return the number of distinct values in up to 1,000 spaced rows of each text field of `table`."""
    columns = {field: cells[:: len(cells) // 1000 + 1] for field, cells in table.sample.items()}
    text_fields = [field for field, cells in columns.items() if not is_numeric_column(cells[:100])]
    return {field: len(set(columns[field])) for field in text_fields if any(columns[field])}


def find_word_fields(table: Records, expected_count: int) -> list[str]:
    """Return the `expected_count` fields of `table` with WORD_NAMES, in the order of their suffixes.

    Without those, return its text fields. If they are too many, omit those with few distinct values, as tags.
    """
    if len(fields := table.find_fields(WORD_NAMES)) == expected_count:
        suffixes = {field: normalize_name(field).removeprefix("word").lstrip("w") for field in fields}
        return sorted(fields, key=lambda field: _POSITIONS.get(suffixes[field], 5))
    counts = count_distinct_words(table)
    min_count = min(sorted(counts.values())[-expected_count], 100) / 2 if len(counts) > expected_count else 0
    return [field for field, count in counts.items() if count > min_count]


def create_columns_error(table: Records, example: str) -> DimboundError:
    """Return an error that lists the columns of `table`, and asks to select them as in `example`."""
    return table.create_selection_error("can be read in several ways", Parameter("columns", example))
