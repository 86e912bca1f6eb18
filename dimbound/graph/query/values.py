"""Converting the Neo4j driver's values to JSON types, and to single-line text."""

import math
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from neo4j import Result
from neo4j._codec.hydration import BrokenHydrationObject  # a value that the driver has no Python type for
from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point
from neo4j.time import Duration

from dimbound.errors import StoreError

_SECONDS_PER_DAY = 86_400
_GREGORIAN_CYCLE_SECONDS = 146_097 * _SECONDS_PER_DAY  # the calendar repeats every 400 years

# The structure tags of the Bolt protocol's temporal types.
_DATE_TAG = b"D"
_LOCAL_DATETIME_TAG = b"d"
_ZONED_DATETIME_TAGS = (b"I", b"i")  # with a UTC offset, and with a time zone name

_SCALAR_TYPES = frozenset({str, int, bool, type(None)})
_IDENTIFYING_PROPERTIES = {"Word": ("text", "count"), "Level": ("exact", "clique_size"), "Graph": ("name",)}


def iter_rows(result: Result) -> Iterator[list[Any]]:
    """Yield the values of each record of `result`, including any BrokenHydrationObject."""
    # Record.__iter__ raises on a BrokenHydrationObject, so iterate the underlying tuple.
    return (list(tuple.__iter__(record)) for record in result)


def to_json_value(value: Any) -> Any:
    """Return `value` in JSON types. Temporal values, NaN and infinities become strings, and bytes hex."""
    if type(value) in _SCALAR_TYPES:
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Node):
        return {"labels": sorted(value.labels), "properties": to_json_value(_sort_properties(value))}
    if isinstance(value, Relationship):
        return {"type": value.type, "properties": to_json_value(_sort_properties(value))}
    if isinstance(value, Path):
        return {
            "nodes": to_json_value(list(value.nodes)),
            "relationships": to_json_value(list(value.relationships)),
        }
    if isinstance(value, Mapping):
        return {key: to_json_value(item) for key, item in value.items()}
    if isinstance(value, list | Point) and not isinstance(value, Duration):
        return [to_json_value(item) for item in value]
    if isinstance(value, BrokenHydrationObject):
        return _format_out_of_range_date(value)
    return value.hex() if isinstance(value, bytes | bytearray) else str(value)


def format_value(value: Any, quote_strings: bool = False) -> str:
    """Return `value` in Cypher-like syntax. A string inside another value is always quoted.

    A string on its own is quoted only if `quote_strings` is true.
    """
    if isinstance(value, str):
        return repr(value) if quote_strings else value
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, float):
        return repr(float(f"{value:.6g}")) if abs(value) < 1e5 else repr(value)
    if isinstance(value, Node):
        return _format_node(value)
    if isinstance(value, Relationship):
        return f"[:{value.type}{_format_properties(_sort_properties(value))}]"
    if isinstance(value, Path):
        return _format_path(value)
    if isinstance(value, Mapping):
        return _format_properties(value).strip() or "{}"
    if isinstance(value, list):
        return f"[{', '.join(format_value(item, quote_strings=True) for item in value)}]"
    return str(to_json_value(value))


def _sort_properties(entity: Node | Relationship) -> dict[str, Any]:
    return dict(sorted(entity.items()))


def _format_node(node: Node) -> str:
    """Return `node` as `(:Label {key: value})`, with only the identifying properties of a dimbound node."""
    labels = sorted(node.labels - {"Dimbound"})
    keys = _IDENTIFYING_PROPERTIES.get(labels[0]) if labels and "Dimbound" in node.labels else None
    properties = {key: node[key] for key in keys or sorted(node) if key in node}
    return f"({''.join(f':{label}' for label in labels)}{_format_properties(properties)})"


def _format_path(path: Path) -> str:
    text = _format_node(path.start_node)
    for edge, node in zip(path.relationships, path.nodes[1:], strict=True):
        arrow_template = "-{}->" if edge.end_node == node else "<-{}-"
        text += arrow_template.format(format_value(edge)) + _format_node(node)
    return text


def _format_properties(properties: Mapping[str, Any]) -> str:
    """Return ` {key: value, ...}` with a leading space, or an empty string if there are no `properties`."""
    items = ", ".join(f"{key}: {format_value(item, quote_strings=True)}" for key, item in properties.items())
    return f" {{{items}}}" if items else ""


def _format_out_of_range_date(value: Any) -> str:
    """Return the ISO 8601 text of a date or datetime outside the years 1 to 9999. A zoned one is in UTC."""
    tag = getattr(value.raw_data, "tag", None)
    if tag not in (_DATE_TAG, _LOCAL_DATETIME_TAG, *_ZONED_DATETIME_TAGS):
        raise StoreError(f"Python cannot represent a value in the result: {value.error}. Use toString on it.")
    fields = value.raw_data.fields  # (days,) or (seconds, nanoseconds, ...), since the Unix epoch
    epoch_seconds = fields[0] * _SECONDS_PER_DAY if tag == _DATE_TAG else fields[0]
    cycle_count, seconds = divmod(epoch_seconds, _GREGORIAN_CYCLE_SECONDS)
    shifted = datetime(1970, 1, 1) + timedelta(seconds=seconds)  # the same date in a representable year
    year = shifted.year + 400 * cycle_count
    date = f"{year:04d}{shifted:-%m-%d}" if 0 <= year <= 9999 else f"{year:+05d}{shifted:-%m-%d}"
    if tag == _DATE_TAG:
        return date
    zone_suffix = "" if tag == _LOCAL_DATETIME_TAG else "Z"
    return f"{date}T{shifted:%H:%M:%S}.{fields[1]:09d}{zone_suffix}"
