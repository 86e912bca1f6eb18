"""Transparent compression, selected by a file's suffix, and the translation of read errors."""

import bz2
import gzip
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import IO, Any

from dimbound.errors import DimboundError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def _open_zstd(file: IO[bytes], mode: Any) -> Any:
    """Open `file` with Zstandard. Reading accepts the 2 GB window of `zstd --long=31`, as large dumps use."""
    options: Any = {zstd.DecompressionParameter.window_log_max: 31} if mode == "rb" else None
    return zstd.open(file, mode, options=options)


COMPRESSION_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
}


def get_format_suffix(path: PurePath) -> str:
    """Return the lower-case suffix of `path`, ignoring a compression suffix: `.txt` for `A.TXT.gz`."""
    return (PurePath(path.stem) if path.suffix.lower() in COMPRESSION_OPENERS else path).suffix.lower()


def wrap_compression(path: PurePath, file: IO[bytes], mode: str = "rb") -> IO[bytes]:
    """Return `file` wrapped in the codec for the suffix of `path`, opened in `mode`, or else `file`."""
    opener = COMPRESSION_OPENERS.get(path.suffix.lower())
    return opener(file, mode) if opener else file


@contextmanager
def translate_read_errors(name: object, error_type: type[DimboundError]) -> Iterator[None]:
    """Raise an I/O, decompression or recursion error in the block as `error_type`, with the file's `name`."""
    try:
        yield
    except RecursionError:
        raise error_type(f"{name} has a record that is too deeply nested. Flatten or remove it.") from None
    except (EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError, zipfile.BadZipFile, OSError) as error:
        if reason := getattr(error, "strerror", None):
            raise error_type(f"Cannot read {name}: {reason}.") from None
        raise error_type(f"{name} is truncated or corrupt ({error}). Download or export it again.") from None
