"""The persistent state of the private server."""

from enum import Flag, auto


class ServerState(Flag):
    """The conditions that marker files in the server's directory record.

    The conditions are independent, so several can hold at once. Whether the server is running is not one of
    them: that is read from the process list, so that it cannot become stale.

    Attributes:
        READY: No other member applies.
        UNINITIALIZED: Neither `data/` nor `compacting/from/data/` exists. The next launch creates `data/`.
        FIRST_START: `first-start` exists. No start has completed, so the next launch deletes `data/`.
        ERASED: `erased` exists. The database was erased, and the next launch deletes what remains of it.
        COMPACTING: `compacting/from/data/` exists. A compaction is running or was interrupted.
        DISK_FILLED: `disk-filled` exists. The watchdog found the disk full after the last launch.
        PERSISTENT: `keep-running` exists. The idle timeout is disabled until the next launch or `db stop`.
        STOP_REQUESTED: `last-use` does not exist. The server stops as soon as no lease is held.
    """

    READY = 0
    UNINITIALIZED = auto()
    FIRST_START = auto()
    ERASED = auto()
    COMPACTING = auto()
    DISK_FILLED = auto()
    PERSISTENT = auto()
    STOP_REQUESTED = auto()

    @property
    def is_empty(self) -> bool:
        """Whether the database is known to contain no data."""
        return bool(self & (ServerState.UNINITIALIZED | ServerState.ERASED))

    @property
    def is_initializing(self) -> bool:
        """Whether a launch would delete the database, because no start has completed since its creation."""
        return bool(self & (ServerState.FIRST_START | ServerState.ERASED))
