"""The exceptions that dimbound raises deliberately. Each message states the cause and a remedy."""

from dimbound.messages import Message, MessagePart


class DimboundError(Exception):
    """A failure that the user can act on.

    Args:
        parts: The message, as strings and `Parameter` references. See `dimbound.messages`.
    """

    def __init__(self, *parts: MessagePart) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the parameters that the message mentions, as the cause or in the remedy."""
        return tuple(parameter.name for parameter in self.message.parameters)


class UsageError(DimboundError, ValueError):
    """An argument is invalid, or conflicts with another."""


class CorpusError(DimboundError):
    """A corpus is unreadable, contains no tokens, or exceeds a documented limit."""


class VectorsError(DimboundError):
    """A vector file is unreadable."""


class DatasetError(DimboundError):
    """An evaluation dataset is unreadable."""


class StoreError(DimboundError):
    """Neo4j failed, or does not contain the requested data."""


class NotStoredError(StoreError):
    """The graph was not written, for a reason that still permits an in-memory search."""


class ClusterError(DimboundError):
    """A Dask cluster is unreachable, or cannot run the tasks."""


class VerificationError(DimboundError):
    """A saved result does not match the corpus."""
