"""Messages that mention parameters, so that Python shows keywords and the CLI shows flags.

Errors and log functions take a sequence of parts, each a string, a `Parameter` or a `Message`:

    raise UsageError(Parameter("dim", dim), " cannot be combined with ", Parameter("use", use), ".")

Python:  dim=3 cannot be combined with use='similarity'.
CLI:     --dim 3 cannot be combined with --for similarity.

An f-string or `str.join` flattens a `Message` to its Python spelling. To keep its parameters, pass it as a
part, or use `join_parts`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Self


class Unset(Enum):
    """Sentinel type for a `Parameter` without a value, since None is a valid value."""

    UNSET = "unset"


@dataclass(frozen=True)
class Parameter:
    """A reference to a keyword parameter of the Python API, optionally with a value."""

    name: str
    value: object = Unset.UNSET

    @property
    def has_value(self) -> bool:
        """Whether the reference includes a value."""
        return self.value is not Unset.UNSET

    def __str__(self) -> str:
        if not self.has_value:
            return f"`{self.name}`"
        return f"{self.name}={self.value.value if isinstance(self.value, Enum) else self.value!r}"


type MessagePart = str | Parameter


class Message(str):
    """A string in Python spelling that keeps its `parts`, so that the CLI can render them differently."""

    parts: tuple[MessagePart, ...]

    def __new__(cls, *parts: MessagePart) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(
            leaf for part in parts for leaf in (part.parts if isinstance(part, Message) else [part])
        )
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, self.parts

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """The parameters that the message mentions, in order."""
        return tuple(part for part in self.parts if isinstance(part, Parameter))

    def render(self, format_parameter: Callable[[Parameter], str]) -> str:
        """Return the text, with each parameter spelt by `format_parameter`."""
        return "".join(format_parameter(part) if isinstance(part, Parameter) else part for part in self.parts)


def join_parts(separator: str, parts: Iterable[MessagePart]) -> Message:
    """Return `parts` joined by `separator`, like `str.join`, but keeping their parameters."""
    separated = [item for part in parts for item in (separator, part)]
    return Message(*separated[1:])
