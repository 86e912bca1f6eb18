"""Validation of output paths, before any long computation starts."""

import mimetypes
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from dimbound.errors import UsageError
from dimbound.files.atomic_write import create_write_error, generate_temporary_path

_STDIN_DESCRIPTOR = 0

# Suffixes that imply a file format, in addition to those that the `mimetypes` module knows.
_FORMAT_SUFFIXES = (
    ".7z .arrow .bz2 .db .docx .feather .ftz .gexf .gml .graphml .graphmlz .gz .hdf5 .joblib .jsonl .lz4 "
    ".lzma .magnitude .mat .mtx .net .npy .npz .ods .onnx .parquet .pickle .pkl .pt .pth .rar .safetensors "
    ".sqlite .tgz .xlsx .xz .yaml .zst"
)


def is_known_format_suffix(suffix: str) -> bool:
    """Return whether `suffix` implies a format other than plain text."""
    media_type = mimetypes.MimeTypes().types_map[True].get(suffix, "text/plain")
    return media_type != "text/plain" or suffix in _FORMAT_SUFFIXES.split()


def check_writable(path: Path, inputs: Iterable[Path | str] = ()) -> None:
    """Check that `path` can be written without modifying an input.

    Args:
        path: The output file.
        inputs: The input files and directories. Those that do not exist are ignored. Standard input is
            always treated as an input.

    Raises:
        UsageError: If `path` is an input file, or would be read as part of an input directory.
        DimboundError: If `path` is a directory, or no file can be created beside it.
    """
    input_identities = {
        _get_file_identity(_STDIN_DESCRIPTOR),
        *(_get_file_identity(Path(input_path).expanduser()) for input_path in inputs),
    } - {None}
    try:
        if path.is_dir():
            raise create_write_error(path, "it is a directory")
        if path.is_file() and _get_file_identity(path) in input_identities:
            raise UsageError(f"{path} is an input file, and would be overwritten. Choose another path.")
        for directory in _iter_containing_directories(path):
            if _get_file_identity(directory) in input_identities:
                raise UsageError(
                    f"{path} is inside the input directory {directory}, so it would become part of the "
                    "corpus. Choose a path outside that directory."
                )
        if path.is_file() or not path.exists():
            temporary_path = generate_temporary_path(path.resolve())
            temporary_path.touch()
            temporary_path.unlink()
    except OSError as error:
        raise create_write_error(path, error.strerror) from None


def _get_file_identity(file: Path | int) -> tuple[int, int] | None:
    """Return the device and inode of a path or descriptor, or None if it is inaccessible."""
    try:
        file_status = os.stat(file)  # noqa: PTH116 - `file` may be a descriptor
    except OSError:
        return None
    return file_status.st_dev, file_status.st_ino


def _iter_containing_directories(path: Path) -> Iterator[Path]:
    """Yield the directories from which a traversal that skips hidden names would reach `path`.

    These are the ancestors of both `path` and its resolved target, up to the first hidden name.
    """
    for ancestor in map(Path, (os.path.abspath(path), os.path.realpath(path))):  # noqa: PTH100
        while ancestor.name and not ancestor.name.startswith("."):
            ancestor = ancestor.parent
            yield ancestor
