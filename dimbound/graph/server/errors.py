"""Errors that are specific to the private server."""

from dimbound.errors import StoreError
from dimbound.messages import Message, MessagePart, Parameter

IN_MEMORY_HINT = Message("`bound` and `levels` need no server with ", Parameter("store", None), ".")


class ServerFailureError(StoreError):
    """The private server failed, and its logs may have the details.

    Args:
        reason: What failed. It is stored as the attribute `reason`, for callers that delete the logs.
        remedy: The remainder of the message, which refers to the log files.
    """

    def __init__(self, reason: str, *remedy: MessagePart) -> None:
        super().__init__(reason, " ", *remedy)
        self.reason = reason
