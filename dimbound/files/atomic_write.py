"""Atomic writes: an existing file is replaced only when the new content is complete."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dimbound.errors import DimboundError


def create_write_error(path: Path, reason: object) -> DimboundError:
    """Return the error for a failure to write `path` because of `reason`."""
    return DimboundError(f"Cannot write {path}: {reason}. Choose another path.")


def generate_temporary_path(target: Path) -> Path:
    """Return a random hidden path with the directory and the suffix of `target`."""
    return target.with_name(f".dimbound-{secrets.token_hex(4)}{target.suffix}")


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, and rename it to `path` if the block succeeds.

    An existing file's permissions are preserved, and a symbolic link is followed. A pipe or device cannot be
    replaced, so it is yielded itself. An OSError in the block is raised as a DimboundError.
    """
    temporary_path = None
    try:
        if path.exists() and not path.is_file():
            yield path
            return
        target = path.resolve()
        temporary_path = generate_temporary_path(target)
        temporary_path.touch()
        if target.exists():
            shutil.copymode(target, temporary_path)
        yield temporary_path
        temporary_path.replace(target)
    except OSError as error:
        raise create_write_error(path, error.strerror or error) from None
    finally:
        if temporary_path and os.path.lexists(temporary_path):
            temporary_path.unlink()


def create_directory(path: Path) -> None:
    """Create the directory `path` and its parents if they are missing, or raise DimboundError."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise create_write_error(path, error.strerror) from None
