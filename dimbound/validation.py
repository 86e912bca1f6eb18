"""Validation of arguments. Each error names the parameter, its constraint and the value."""

import io
import re
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral, Real

from dimbound.errors import UsageError
from dimbound.messages import Parameter

MAX_INT = 2**62


def validate_int(name: str, value: object, minimum: int, maximum: int = MAX_INT) -> int:
    """Return `value` as an int, or raise UsageError for `name` unless `minimum` <= it <= `maximum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not minimum <= int(value) <= maximum:
        constraint = f"of {minimum} or more" if maximum == MAX_INT else f"from {minimum} to {maximum}"
        raise UsageError(Parameter(name), f" must be an integer {constraint}; got {value!r}.")
    return int(value)


def validate_float(name: str, value: object, minimum: float, maximum: float) -> float:
    """Return `value` as a float, or raise UsageError for `name` unless `minimum` <= it <= `maximum`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not minimum <= float(value) <= maximum:
        constraint = f"from {minimum:g} to {maximum:g}"
        raise UsageError(Parameter(name), f" must be a number {constraint}; got {value!r}.")
    return float(value)


def parse_size(name: str, value: object) -> int:
    """Return the bytes in `value`, such as 500, "2MB" or "1.5 GiB", or raise UsageError for `name`."""
    match = re.fullmatch(r"(\d{1,18}(?:\.\d{1,18})?) ?(?:([kmgt])(i?))?b?", str(value).strip().lower())
    if match:
        exponent = " kmgt".index(match[2] or " ")
        if byte_count := int(Decimal(match[1]) * (1024 if match[3] else 1000) ** exponent):
            return byte_count
    raise UsageError(
        Parameter(name), f" must be a positive size, such as 500kB, 2MB or 1.5GB; got {value!r}."
    )


def validate_choice[T: str](name: str, value: object, choices: Iterable[T]) -> T:
    """Return the item of `choices` that equals `value`, or raise UsageError for parameter `name`.

    `choices` may be a StrEnum class, in which case the result is its member.
    """
    for choice in choices:
        if isinstance(value, str) and choice == value:
            return choice
    raise UsageError(Parameter(name), f" must be one of {', '.join(choices)}; got {value!r}.")


def validate_encoding(name: str, encoding: str) -> str:
    """Return `encoding`, or raise UsageError for parameter `name` if it is not a text encoding."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    except (LookupError, TypeError, ValueError):
        raise UsageError(
            Parameter(name), f" must be a text encoding, such as utf-8, utf-16 or cp1252; got {encoding!r}."
        ) from None
    return encoding
