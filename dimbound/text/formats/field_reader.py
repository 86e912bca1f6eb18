"""Conversion of a field's values to corpus segments: a string is text, and a list is a sentence's tokens."""

import ast
import itertools
import json
import operator
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from dimbound.errors import DimboundError
from dimbound.formatting import format_count
from dimbound.messages import Parameter
from dimbound.tabular.cells import LIST_LITERAL, SAMPLE_ROW_COUNT, is_prose
from dimbound.tabular.records import Records
from dimbound.text.formats import field_selection
from dimbound.text.formats.field_selection import CHAT_FIELD, EVENTS_HINT, has_single_tokens

BATCH_RECORD_COUNT = 64  # records that are converted at once, for speed
MAX_SINGLE_TOKEN_RECORDS = 10_000  # a table that begins with more, or has no others, is one of events

# The output of every reader: either text that is not yet tokenised, or the tokens of one sentence.
Segment = str | list[str]

_SURROGATE = re.compile("[\ud800-\udfff]")
_SEQUENCE_TYPES = {list, tuple}  # a tuple holds the values that `get_nested_value` took from nested records


def iter_field_segments(records: Records, names: Sequence[str], has_tokens: bool) -> Iterator[Segment]:
    """Yield the segments in the fields `names`, or else the text field, of `records`. See `FieldReader`."""
    if not records.sample:
        return
    fields = field_selection.select_text_fields(records, names)
    rows = records.read_fields(fields)
    head = list(itertools.islice(rows, SAMPLE_ROW_COUNT))
    columns = list(zip(*(values for _, values in head), strict=True)) or [()] * len(fields)
    readers = [FieldReader(records, *pair, has_tokens) for pair in zip(fields, columns, strict=True)]
    is_table = len(records.sample) > 1 and len(head) > 1
    # Beside other fields, the tokens of a field that never has two are ids, as in a table of events.
    while is_table and has_single_tokens([value for _, row in head for value in row]):
        if len(head) > MAX_SINGLE_TOKEN_RECORDS or not (more_rows := [*itertools.islice(rows, len(head))]):
            problem = f"has one token per record in {fields[0]!r}, so no token has a context."
            raise records.options.error_type(f"{records.name} {problem}", EVENTS_HINT)
        head += more_rows
    for batch in itertools.batched(itertools.chain(head, rows), BATCH_RECORD_COUNT, strict=False):
        if len(readers) == 1 and (segments := readers[0].read_batch([value for _, (value,) in batch])):
            yield from segments
            continue
        for number, values in batch:
            for reader, value in zip(readers, values, strict=True):
                yield from reader.read_value(number, value)
    for reader in filter(lambda reader: reader.null_count, readers):
        record_count = format_count(reader.null_count, "record")
        records.options.notify(f"{records.name}: {reader.description} is null in {record_count}.")


class FieldReader:
    """A converter from the values of `field` in `records` to segments.

    Whether strings are list literals, and whether lists contain tokens or sentences, is decided once from the
    first values, `sample`, so that all are read alike. If the field `has_tokens`, each list item is a token.
    """

    def __init__(self, records: Records, field: str, sample: Sequence[Any], has_tokens: bool = False) -> None:
        self.description, self.null_count = repr(field) if field else "the record", 0
        self._records = records
        # None until it is decided.
        self._items_are_sentences = False if has_tokens else True if CHAT_FIELD.fullmatch(field) else None
        sample = [value for value in sample if value not in (None, "")]
        parsed_sample = list(map(_parse_list_literal, sample))
        self._has_list_literals = 2 * sum(map(operator.is_not, parsed_sample, sample)) > len(sample)
        self._classify_lists(parsed_sample if self._has_list_literals else sample)

    def read_batch(self, values: list[Any]) -> list[Any]:
        """Return the segments of `values` if all are valid strings or all valid token lists, or else []."""
        value_types = set(map(type, values))
        with suppress(TypeError, DimboundError):
            if value_types == {str} and not self._has_list_literals:
                return self.read_value(None, "\n\n".join(values))
            if value_types == {list} and self._items_are_sentences is False:
                self._validate_text(None, "".join(map("".join, values)))
                return values
        return []

    def read_value(self, number: object, value: Any) -> list[Segment]:
        """Return the segments of `value`, the field of the record `number`, which must be text or tokens."""
        if self._has_list_literals:
            value = _parse_list_literal(value)
        if isinstance(value, str):
            text = value
            segment: Segment = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n") + "\n\n"
        elif type(value) in _SEQUENCE_TYPES:
            try:
                text, segment = "".join(value), value
            except TypeError:  # an item is not a string
                if not (item_types := set(map(type, value)) - {str, int}):
                    return self.read_value(number, type(value)(map(str, value)))
                if item_types & _SEQUENCE_TYPES:
                    items = (self.read_value(number, item) for item in value if item is not None)
                    return list(itertools.chain(*items))
                type_name = min(item_type.__name__ for item_type in item_types)
                raise self._create_type_error(number, f"a list of {type_name}") from None
            if self._items_are_sentences is None:
                self._classify_lists([value])
            if self._items_are_sentences:
                return self.read_value(number, ("\n" if type(value) is list else "\n\n").join(value))
        elif value is None:
            self.null_count += 1
            return []
        else:
            raise self._create_type_error(number, type(value).__name__)
        self._validate_text(number, text)
        return [segment]

    def _validate_text(self, number: object, text: str) -> None:
        if "\0" in text or (not text.isascii() and _SURROGATE.search(text)):
            raise self._records.create_row_error(number, "the text contains NUL or an unpaired surrogate")

    def _create_type_error(self, number: object, type_name: str) -> Exception:
        return self._records.create_row_error(number, f"{self.description} is {type_name}, not text")

    def _classify_lists(self, values: Sequence[Any]) -> None:
        """Decide from the lists in `values` whether list items are sentences, unless it is already known."""
        lists = list(_iter_innermost_lists(values)) if self._items_are_sentences is None else []
        items = [str(item) for sequence in lists for item in sequence[:SAMPLE_ROW_COUNT]]
        if not items:
            return
        phrases = [item for item in items if " " in item.strip()]
        # A short phrase may be one token, such as a product name, unless it ends with a sentence terminator
        # or is the entire value of a nested record.
        sentences = [item for item in phrases if type(lists[0]) is tuple or item.endswith((".", "!", "?"))]
        self._items_are_sentences = is_prose(items) or 2 * len(sentences) > len(items)
        if self._items_are_sentences and type(lists[0]) is list:
            notice = f"Reading the lists in {self.description} as sentences. For one token per item, use "
            self._records.options.notify(notice, Parameter("input_format", "baskets"), ".")


def _iter_innermost_lists(values: Any) -> Iterator[Any]:
    """Yield the lists and tuples in `values`, at any depth, that contain no other list or tuple."""
    for value in values:
        if type(value) in _SEQUENCE_TYPES and _SEQUENCE_TYPES.isdisjoint(map(type, value)):
            yield value
        elif type(value) in _SEQUENCE_TYPES:
            yield from _iter_innermost_lists(value[:SAMPLE_ROW_COUNT])


def _parse_list_literal(value: Any) -> Any:
    """Return the list for which `value` is a JSON or Python literal, or else `value` itself."""
    if isinstance(value, str) and LIST_LITERAL.fullmatch(value):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError):
                return parse(value.strip())
    return value
