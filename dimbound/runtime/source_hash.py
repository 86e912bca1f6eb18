"""A hash of the package's source, for cache keys that must change whenever the code does."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).parents[1]


@cache
def compute_source_hash() -> str:
    """Return a SHA-256 hex digest of the relative path and content of every Python file in the package.

    Hashing every file invalidates caches more often than necessary, but moving code cannot make a key stale.
    """
    digest = hashlib.sha256()
    for path in sorted(PACKAGE_DIRECTORY.rglob("*.py")):
        digest.update(f"{path.relative_to(PACKAGE_DIRECTORY).as_posix()}\0".encode())
        digest.update(path.read_bytes())
    return digest.hexdigest()
