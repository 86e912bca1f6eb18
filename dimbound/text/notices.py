"""Notices that tell the user how a corpus was interpreted, such as which field was selected."""

from collections.abc import Iterable
from typing import Any

from dimbound.messages import Message, MessagePart, Parameter
from dimbound.runtime.progress import log_info


class Notices:
    """A log that shows each distinct message once, and retains it so that a cached run can repeat it."""

    def __init__(self) -> None:
        self._messages: dict[str, None] = {}  # an ordered set

    def add(self, *messages: str) -> None:
        """Log and retain each of `messages` that has not been added before."""
        for message in messages:
            if message not in self._messages:
                self._messages[message] = None
                log_info(message)

    def add_parts(self, *parts: MessagePart) -> None:
        """Add the one message that consists of `parts`."""
        self.add(Message(*parts))

    @property
    def messages(self) -> tuple[str, ...]:
        """The distinct messages, in the order in which they were added."""
        return tuple(self._messages)


def serialize_notices(messages: Iterable[str]) -> list[list[Any]]:
    """Return `messages` as JSON-compatible lists of parts. A `Parameter` is [name] or [name, value]."""

    def serialize_part(part: MessagePart) -> Any:
        if isinstance(part, str):
            return part
        return [part.name, part.value] if part.has_value else [part.name]

    return [[serialize_part(part) for part in Message(message).parts] for message in messages]


def deserialize_notices(serialized: Iterable[list[Any]]) -> tuple[Message, ...]:
    """Return the messages for which `serialize_notices` returned `serialized`."""
    return tuple(
        Message(*(part if isinstance(part, str) else Parameter(*part) for part in parts))
        for parts in serialized
    )
