"""Detection and repair of transaction logs that a full disk has left with a torn (incomplete) write."""

from pathlib import Path

BLOCK_SIZE = 512  # a write that fails on a full disk ends at a multiple of this many bytes

# A committed transaction ends with its id and checksum, so a valid log never repeats this many final bytes.
MIN_REPEAT_BYTES = 64

# The first byte of a V9 log. V10 pads its header with zeros, so an empty V10 log looks like a repeated write.
TESTED_LOG_FORMAT = b"\x09"

# Startup failures appear only in the debug log, so there is no status code to test.
_TORN_LOG_MESSAGES = (
    "Error reading transaction logs, recovery not possible",
    "has some data available after last readable log entry",  # refers to the checkpoint log
)


def has_torn_log_error(debug_log_text: str) -> bool:
    """Return whether `debug_log_text` reports a transaction or checkpoint log with an unreadable end."""
    return any(message in debug_log_text for message in _TORN_LOG_MESSAGES)


def truncate_repeated_write(transaction_directory: Path) -> None:
    """If the last V9 log in `transaction_directory` ends with the same bytes twice, remove the second copy.

    If a write fails partway and space is available again at shutdown, Neo4j appends the written part a second
    time. It later reads the duplicate as the remainder of the entry, which its recovery cannot always repair.
    The server must be stopped.
    """
    log_paths = transaction_directory.glob("neostore.transaction.db.[0-9]*")
    last_log_path = max(log_paths, key=lambda path: (len(path.name), path.name), default=None)
    if last_log_path is None:
        return
    with last_log_path.open("r+b") as file:
        content = memoryview(file.read())
        if content[:1] != TESTED_LOG_FORMAT:
            return
        for offset in range(0, len(content) - MIN_REPEAT_BYTES + 1, BLOCK_SIZE):
            suffix = content[offset:]
            if len(suffix) <= offset and content[offset - len(suffix) : offset] == suffix:
                file.truncate(offset)
                return
