"""On-disk caches of results that can be recomputed: corpus counts and the scores of sweeps.

Writes are atomic, and a missing or corrupt file is a cache miss, so commands share a cache without locks.
"""

import hashlib
import json
import math
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dimbound.errors import DimboundError
from dimbound.files.atomic_write import write_atomically
from dimbound.runtime.source_hash import compute_source_hash
from dimbound.runtime.system import get_cache_directory


def compute_cache_key(*inputs: object) -> str:
    """Return a SHA-256 hex digest of the JSON-serializable `inputs` and of dimbound's source code."""
    return _hash_json([compute_source_hash(), *inputs])


def _hash_json(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


@dataclass(frozen=True)
class CacheEntry:
    """A file, or a directory of files, directly below a cache's directory."""

    path: Path
    file_count: int
    byte_count: int
    last_used: float  # POSIX timestamp

    def delete(self) -> None:
        """Delete the entry from the disk."""
        if self.path.is_dir():
            shutil.rmtree(self.path)
        else:
            self.path.unlink(missing_ok=True)


@dataclass
class DiskCache:
    """A subdirectory of the user's cache directory, in which a file's key is its relative path.

    Attributes:
        name: The name of the subdirectory.
        max_bytes: The total size above which the least recently used entries are evicted.
    """

    name: str
    max_bytes: float = math.inf

    @property
    def directory(self) -> Path:
        """The cache's directory, which may not exist yet."""
        return get_cache_directory() / self.name

    def load[T](self, key: str, read_file: Callable[[Path], T]) -> T | None:
        """Return `read_file(path)` for the file of `key`, or None if that call fails."""
        path = self.directory / key
        try:
            value = read_file(path)
        except Exception:  # a parser can raise any exception on a corrupt file
            return None
        with suppress(OSError):
            os.utime(path)  # eviction is by modification time
        return value

    def save(self, key: str, write_file: Callable[[Path], object]) -> None:
        """Create the file of `key` by calling `write_file(temporary_path)`, and evict old entries.

        Raises:
            DimboundError: If the cache is not writable.
        """
        path = self.directory / key
        try:
            # Only the owner has access, because entries can reveal the words of a corpus.
            self.directory.mkdir(0o700, parents=True, exist_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            with write_atomically(path) as temporary_path:
                write_file(temporary_path)
            self._evict_entries(newest_path=path)
        except OSError as error:
            raise DimboundError(
                f"Cannot write {path}: {error.strerror or error}. Set DIMBOUND_HOME to a writable directory."
            ) from None

    def load_json(self, key: str) -> Any:
        """Return the value that `save_json` saved under `key`, or None if it is missing or corrupt."""

        def read_file(path: Path) -> Any:
            checksum, value = json.loads(path.read_bytes())
            return value if checksum == _hash_json([key, value]) else None

        return self.load(key, read_file)

    def save_json(self, key: str, value: object) -> None:
        """Save `value` as JSON under `key`, with a checksum of both. Raise DimboundError as `save` does."""
        text = json.dumps([_hash_json([key, value]), value])
        self.save(key, lambda path: path.write_text(text))

    def list_entries(self) -> list[CacheEntry]:
        """Return the entries, most recently used first."""
        entries = []
        for path in self.directory.glob("*"):
            with suppress(OSError):  # the entry is unreadable, or another command is replacing it
                files = list(path.iterdir()) if path.is_dir() else [path]
                byte_count = sum(file.stat().st_size for file in files)
                entries.append(CacheEntry(path, len(files), byte_count, path.stat().st_mtime))
        return sorted(entries, key=lambda entry: entry.last_used, reverse=True)

    def _evict_entries(self, newest_path: Path) -> None:
        """Delete the least recently used entries beyond `max_bytes`, but never that of `newest_path`."""
        if self.max_bytes == math.inf:
            return
        total_bytes = 0
        for entry in self.list_entries():
            total_bytes += entry.byte_count
            if total_bytes > self.max_bytes and not newest_path.is_relative_to(entry.path):
                entry.delete()


COUNT_CACHE = DiskCache("counts", max_bytes=5_000_000_000)  # one file per corpus and configuration
SWEEP_CACHE = DiskCache("sweeps")  # one directory per sweep, with one file per dimension and seed
