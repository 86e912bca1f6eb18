"""Selection of the text fields of records, and recognition of the tables that contain no running text."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from dimbound.messages import Message, Parameter
from dimbound.tabular.cells import ARRAY_PREFIX, LIST_LITERAL, count_words, is_numeric_column, is_time_column
from dimbound.tabular.records import Records

VECTORS_HINT = "Pass vectors to `dimbound shrink` or `dimbound evaluate`."
TEXT_HINT = Message(" To count it as plain text, use ", Parameter("input_format", "text"), ".")
EVENTS_HINT = (
    " If each row is an event, the rows must be grouped into records, and dimbound has no --group-by yet. "
    "Group them first, as with pandas: frame.groupby(USER)[ITEM].agg(list).reset_index().to_parquet(FILE)"
)
_BASKETS_HINT = Message(" If each row is a basket of tokens, use ", Parameter("input_format", "baskets"), ".")
CHAT_FIELD = re.compile(r"(messages|conversations?)\.(content(\.text)?|value)")
_FLOAT = re.compile(r"-?\d[.,]\d\d")
_SINGLE_TOKEN = re.compile(r"\s*(\S?|[\w-]+([.:/'@][\w-]+)*)\s*")


def select_text_fields(records: Records, requested_fields: Sequence[str]) -> list[str]:
    """Return `requested_fields`, or else the field named "text", a chat's messages, or the only prose field.

    The last two cases are reported in a notice. Raise an error if no single field of `records` qualifies.
    """
    sample = records.sample
    if may_be_baskets := _has_basket_layout(records):
        records.hint = Message(_BASKETS_HINT, TEXT_HINT)
    if requested_fields or records.find_field("text"):
        return records.select_fields(requested_fields or ["text"], "field")
    fields = list(filter(CHAT_FIELD.fullmatch, sample)) or records.find_prose_fields()
    fields = [field for field in fields if f"{field}.text" not in fields]  # that reads this field too
    if not fields and _has_vectors([str(values[0])[:100] for values in sample.values() if values]):
        raise records.options.error_type(f"{records.name} contains vectors, and no text. {VECTORS_HINT}")
    if len(sample) == 1:
        return list(sample)
    if len(fields := fields or _find_short_text_fields(sample)) != 1:
        problem = f"has several fields of text {tuple(fields[:20])}" if fields else "has no field with prose"
        events_hint = "" if fields or may_be_baskets else EVENTS_HINT
        raise records.create_selection_error(problem, Parameter("field"), records.hint, events_hint)
    events_hint = EVENTS_HINT if has_event_columns(sample.values()) else ""
    if events_hint and _has_item_names(sample, fields[0]):
        problem = "has ids and times, and its only prose is the repeated names of items"
        raise records.create_selection_error(problem, Parameter("field", fields[0]), events_hint)
    notice = f"Reading the field {fields[0]!r}. To read another, use "
    records.options.notify(notice, Parameter("field"), ".", events_hint)
    return fields


def has_event_columns(columns: Collection[Sequence[Any]]) -> bool:
    """Return whether `columns` include one of times, and two of ids, such as those of users and items."""
    other_columns = [column for column in columns if not is_time_column(column)]
    return len(other_columns) < len(columns) and sum(map(has_single_tokens, other_columns)) >= 2


def has_single_tokens(values: Sequence[Any]) -> bool:
    """Return whether each of `values` is one word, id or number, or is missing, and not all are missing."""
    texts = [str(value) for value in values if value not in (None, "")]
    return bool(texts) and all(_SINGLE_TOKEN.fullmatch(text) and count_words(text) <= 1 for text in texts)


def _has_basket_layout(records: Records) -> bool:
    """Return whether `records` are a text table that is ragged, or has an item in several columns."""
    columns = records.sample.values()
    if not records.delimiter or any(map(is_time_column, columns)):
        return False
    if any(map(is_numeric_column, columns)):  # ids and ratings, unless the table has no regular layout
        return records.is_ragged and not records.has_header
    return records.is_ragged or len(set().union(*columns)) < sum(len(set(column)) for column in columns)


def _has_item_names(sample: dict[str, list[Any]], field: str) -> bool:
    """Return whether the values of `field` in `sample` repeat, each with its own id in another field."""
    names = list(map(str, sample[field]))
    if (name_count := len(set(names))) >= 0.95 * len(names):
        return False
    id_columns = (list(map(str, values)) for other, values in sample.items() if other != field)
    counts = ((len(set(zip(ids, names, strict=False))), len(set(ids))) for ids in id_columns)
    return any(pair_count < 1.05 * min(id_count, name_count) for pair_count, id_count in counts)


def _has_vectors(cells: list[str]) -> bool:
    """Return whether a record's `cells` include an array of floats, or are mostly floats."""
    has_array = any(ARRAY_PREFIX.match(cell) and re.search(r"\d\.\d", cell) for cell in cells)
    return has_array or len([*filter(_FLOAT.match, cells)]) > len(cells) / 2 > 1


def _find_short_text_fields(sample: dict[str, list[Any]]) -> list[str]:
    """Return the list fields of `sample` if no other has phrases, or else the only one with distinct text."""
    word_counts = {field: max(map(count_words, values), default=0) for field, values in sample.items()}
    list_fields = [field for field, values in sample.items() if any(map(_is_list, values))]
    if all(count <= 1 or field in list_fields for field, count in word_counts.items()):
        return list_fields
    field, *other_fields = filter(word_counts.get, sample)
    return [] if other_fields or len({*map(str, sample[field])}) < 0.8 * len(sample[field]) else [field]


def _is_list(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, str) and bool(LIST_LITERAL.fullmatch(value)))
