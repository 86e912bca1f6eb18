"""Estimates of the disk space that a write requires."""

from dimbound.graph.store import Store

# Sizes in Neo4j's store files, including indexes.
BYTES_PER_WORD = 600
BYTES_PER_CELL = 20
BYTES_PER_EDGE = 140

LOG_BYTES_PER_STORED_BYTE = 2  # the growth of the transaction log, relative to that of the store files
MAX_LOG_BYTES = 500 * 10**6  # during a long write, checkpoints prune the earlier logs


def estimate_disk_usage(word_count: int, cell_count: int, edge_count: int) -> int:
    """Return the peak disk usage of a write in bytes, including transaction logs.

    Args:
        word_count: The number of Word nodes.
        cell_count: The number of nonzero context counts, over all words.
        edge_count: The number of relationships.
    """
    stored_bytes = word_count * BYTES_PER_WORD + cell_count * BYTES_PER_CELL + edge_count * BYTES_PER_EDGE
    return add_log_overhead(stored_bytes)


def add_log_overhead(stored_bytes: int) -> int:
    """Return `stored_bytes` plus the peak size of the transaction logs while they are written."""
    return stored_bytes + min(LOG_BYTES_PER_STORED_BYTE * stored_bytes, MAX_LOG_BYTES)


def check_free_space(store: Store, required_bytes: int) -> None:
    """Raise NotStoredError if `store` is known to lack `required_bytes`. A remote disk cannot be checked."""
    store.server.check_free_space(required_bytes)
