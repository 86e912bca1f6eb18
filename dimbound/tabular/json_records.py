"""A streaming reader for JSON Lines, JSON arrays of records, concatenated JSON values, and pandas' JSON."""

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from dimbound.tabular import input_file
from dimbound.tabular.cells import SAMPLE_ROW_COUNT, is_prose, is_time_column
from dimbound.tabular.input_file import InputFile
from dimbound.tabular.records import FieldValues, Records, collect_field_samples, get_nested_value

_OBJECT = r'\{\s*"[^"\n]*"\s*:'
_STRINGS = r'"(?:[^"\\\n]|\\.)*"\s*(,\s*"|\]\s*[\n,\]])'
_NUMBERS = r"-?\d[-\d.e\s,]*\]\s*(,?\s*\[[-\d\]]|\]|\Z)"
# The start of an object, an array of objects, or a possibly nested array of strings or numbers.
JSON_PREFIX = re.compile(rf"\s*({_OBJECT}|\[\s*{_OBJECT}|(\[\s*){{1,3}}({_STRINGS}|{_NUMBERS}))")

# ijson is not used: it rejects NaN and raw tabs, which Python accepts, and its errors have no line number.
_DECODER = json.JSONDecoder(strict=False)
_OPEN_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+\\?\Z', re.DOTALL)  # a string without its closing quote
_RECORD_SEPARATOR = re.compile(r"[\s,]*")
_PANDAS_HINT = ' If pandas wrote the file, save it with orient="records".'


def read_json_records(file: InputFile, file_format: str, has_tokens: bool) -> Records:
    """Return the records of `file`. Unless it `has_tokens`, lists like a table's rows get numbered fields.

    `file_format`, "json" or "jsonl", applies only if the first line leaves the layout ambiguous.
    """
    remaining_records = _parse_values(file, _is_json_lines(file.head_text, file_format))
    head = list(itertools.islice(remaining_records, SAMPLE_ROW_COUNT))
    hint = ""
    if len(head) == 1 and isinstance(head[0][1], dict):
        hint = _PANDAS_HINT if set(map(type, head[0][1].values())) == {dict} else ""
        head = [(head[0][0], record) for record in _split_pandas_object(head[0][1])]
    sample = [record for _, record in head[:SAMPLE_ROW_COUNT]]
    is_table = not has_tokens and _has_table_layout(sample)

    def read_fields(fields: Sequence[str]) -> FieldValues:
        try:
            for line_number, record in itertools.chain(head, remaining_records):
                record = _to_numbered_fields(record) if is_table else record
                yield line_number, [get_nested_value(record, field) for field in fields]
        except KeyError as error:
            raise file.create_error(line_number, f"this record has no field {error}. Correct it.") from None

    values = collect_field_samples(map(_to_numbered_fields, sample) if is_table else sample)
    return Records(file.name, file.options, values, read_fields, hint=hint)


def _parse_values(file: InputFile, is_json_lines: bool) -> Iterator[tuple[int, Any]]:
    """Yield the line and each top-level value of `file`. Unless `is_json_lines`, an array gives its items."""
    blocks, buffer, offset, line_number = file.iter_blocks(), "", 0, 1
    is_in_array = is_exhausted = False
    while True:
        start = _RECORD_SEPARATOR.match(buffer, offset).end()  # type: ignore[union-attr]
        line_number, offset = line_number + buffer.count("\n", offset, start), start
        if not is_json_lines and buffer[offset : offset + 1] == ("]" if is_in_array else "["):
            offset += 1
            is_in_array = not is_in_array
            continue
        if is_exhausted and offset == len(buffer) and not is_in_array:
            return
        try:
            record, end = _DECODER.raw_decode(buffer, offset)
        except (ValueError, RecursionError) as error:
            # An error near the end of the buffer, or in an open string, may only mean that input is pending.
            error_offset = getattr(error, "pos", offset)
            may_be_incomplete = len(buffer) - error_offset <= 20 or _OPEN_STRING.match(buffer, error_offset)
            if is_exhausted or not may_be_incomplete:
                raise file.create_error(
                    line_number + (0 if is_json_lines else buffer.count("\n", offset, error_offset)),
                    f"invalid JSON ({getattr(error, 'msg', 'too deeply nested or too long')}). Correct or "
                    "remove the record. If the file is truncated, download or export it again.",
                ) from None
            file.check_record_length(line_number, len(buffer) - offset)
            # Double the buffer, so that parsing a long record takes linear time in total.
            new_blocks = list(itertools.islice(blocks, (len(buffer) - offset) // input_file.READ_SIZE + 1))
            buffer, offset, is_exhausted = "".join([buffer[offset:], *new_blocks]), 0, not new_blocks
        else:
            yield line_number, record
            line_number, offset = line_number + buffer.count("\n", offset, end), end


def _is_json_lines(head_text: str, file_format: str) -> bool:
    """Return whether the file has one record per line, judging by its first line."""
    first_line, _, remainder = head_text.lstrip().partition("\n")
    try:
        json.loads(first_line)
    except (ValueError, RecursionError):
        # The line may extend beyond `head_text`. Then it is one record, unless it starts an array of records.
        is_long_record = not remainder and not re.match(r"\[\s*[\[{]", first_line)
        return file_format == "jsonl" and (is_long_record or not JSON_PREFIX.match(head_text))
    return bool(remainder.strip()) or file_format == "jsonl"


def _split_pandas_object(value: dict[str, Any]) -> list[Any]:
    """Return the rows of `value` if it has pandas' orient "split", "index" or "columns", or `[value]`."""
    names, data, items = value.get("columns"), value.get("data"), list(value.values())
    if value.keys() <= {"columns", "index", "name", "data"} and isinstance(data, list) and len(value) > 1:
        has_names = isinstance(names, list) and all(isinstance(row, list) for row in data)
        return [dict(zip(map(str, names or []), row, strict=False)) for row in data] if has_names else data
    is_columns = all(isinstance(item, dict) and item.keys() == items[0].keys() for item in items)
    if items and is_columns and all(map(str.isdecimal, items[0])):
        return [{name: column[row] for name, column in value.items()} for row in items[0]]
    return items if all(map(str.isdecimal, value)) else [value]


def _has_table_layout(records: list[Any]) -> bool:
    """Return whether `records` are lists of equal length whose positions differ in their kind of value."""
    if len(records) < 2 or not all(type(row) is list and len(row) == len(records[0]) for row in records):
        return False
    columns = list(zip(*records, strict=True))
    return len({(is_prose(column), is_time_column(column), *{*map(type, column)}) for column in columns}) > 1


def _to_numbered_fields(row: Any) -> Any:
    return {str(number): value for number, value in enumerate(row, 1)} if isinstance(row, list) else row
