"""`cached` and `clear_cache`: inspect and delete the counts and sweep results that commands reuse."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

from dimbound.counts.cache import read_metadata
from dimbound.files.disk_cache import COUNT_CACHE, SWEEP_CACHE

if TYPE_CHECKING:
    import pandas

COLUMNS = ("kind", "corpus", "tokens", "settings", "trainings", "bytes", "used", "path")


def cached() -> "pandas.DataFrame":
    """List the cached counts and sweep results.

    Returns:
        One row per corpus or sweep, most recently used first. Every row has `kind` ("counts" or "sweeps"),
        `bytes`, `used` (the local time of last use) and `path`. Counts also have `corpus`, `tokens` and
        `settings`, unless their file is corrupt. Sweeps have `trainings`, the number of cached results.
    """
    import pandas

    return pandas.DataFrame(list_cache_entries(), columns=list(COLUMNS))


def list_cache_entries() -> list[dict[str, Any]]:
    """Return the rows of `cached` as dictionaries, without importing pandas."""
    rows = []
    for cache in (COUNT_CACHE, SWEEP_CACHE):
        for entry in cache.list_entries():
            row: dict[str, Any] = dict.fromkeys(COLUMNS)
            row |= {"trainings": entry.file_count} if entry.path.is_dir() else read_metadata(entry.path)
            row |= {
                "kind": cache.name,
                "bytes": entry.byte_count,
                "used": datetime.fromtimestamp(entry.last_used).isoformat(" ", "seconds"),
                "path": str(entry.path),
            }
            rows.append(row)
    return sorted(rows, key=lambda row: row["used"], reverse=True)


def clear_cache(sweeps: bool = False) -> int:
    """Delete the cached counts. Downloaded files are not affected.

    Args:
        sweeps: Whether to also delete the results from which sweeps resume. Default: False.

    Returns:
        The number of bytes freed.

    Raises:
        OSError: If an entry cannot be deleted.
    """
    entries = COUNT_CACHE.list_entries()
    if sweeps:
        entries += SWEEP_CACHE.list_entries()
    for entry in entries:
        entry.delete()
    return sum(entry.byte_count for entry in entries)
