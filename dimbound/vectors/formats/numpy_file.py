"""NumPy arrays, and .npy files with the key file that dimbound writes beside them."""

import json
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from dimbound.errors import VectorsError
from dimbound.files.atomic_write import write_atomically
from dimbound.files.compression import COMPRESSION_OPENERS, translate_read_errors
from dimbound.tabular.input_file import InputFile
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats.rows import EXPORT_HINT, check_keys, create_corrupt_file_error
from dimbound.vectors.quantization import (
    FORMAT_VERSION,
    Precision,
    QuantizedMatrix,
    Setting,
    check_format_version,
)


def get_key_file_path(path: Path) -> Path:
    """Return the file with the keys and row scales of the .npy file `path`."""
    return path.with_suffix(".keys.json")


def convert_array(values: Any, name: str) -> Embeddings:
    """Return the array, tensor or nested list `values`, which messages call `name`, without copying it."""
    try:
        array = np.asanyarray(values)
        if array.dtype == object and array.ndim == 1:  # such as the `values` of a column of lists
            array = np.array(array.tolist())
    except (ValueError, TypeError, RuntimeError) as error:
        raise VectorsError(
            f"{name} cannot be converted to a matrix ({error}). Pass rows of numbers, all of equal length."
        ) from None
    if array.ndim != 2 or array.dtype.kind not in "fiu" or not array.shape[1]:
        raise VectorsError(
            f"{name} is a NumPy array of {array.dtype} with shape {array.shape}. Use a two-dimensional "
            "numeric array, with a row for each vector."
        )
    return Embeddings(None, array if isinstance(array, np.memmap) else np.asarray(array), name=name)


def read_numpy_file(path: Path, file: InputFile) -> Embeddings:
    """Return the array in `file`, which is at `path`. A regular, uncompressed file is memory-mapped."""
    if b"'|O'" in file.head_bytes.partition(b"}")[0]:
        raise VectorsError(
            f"{path} is a NumPy array of Python objects, which can execute code. {EXPORT_HINT}"
        )
    try:
        if path.is_file() and path.suffix.lower() not in COMPRESSION_OPENERS:
            array = np.load(path, mmap_mode="r", allow_pickle=False)
        else:
            file.stream.raw.seek(0)  # NumPy would bypass the decompression of `stream`, by its descriptor
            array = np.lib.format.read_array(file.stream.raw, allow_pickle=False)
    except (ValueError, OverflowError, SyntaxError, TokenError) as error:  # the header is Python syntax
        raise create_corrupt_file_error(path, str(error)) from None
    return convert_array(array, str(path))


def add_key_file(embeddings: Embeddings, path: Path) -> Embeddings:
    """Return `embeddings`, read from the .npy file `path`, with the keys and scales of its key file."""
    key_path, matrix = get_key_file_path(path), embeddings.matrix
    try:
        with translate_read_errors(key_path, VectorsError):
            content = json.loads(key_path.read_bytes())
        check_format_version(content["format_version"], key_path)
        check_keys(content["keys"], len(matrix))
        if content["scale"] is not None and isinstance(matrix, np.ndarray):
            scale = np.array(content["scale"], np.float32)[:, None]
            matrix = QuantizedMatrix(Setting(matrix.shape[1], Precision.INT8), matrix, scale)
        return replace(embeddings, keys=content["keys"], matrix=matrix, has_ids=content["key_type"] == "ids")
    except (ValueError, LookupError, TypeError) as error:
        raise VectorsError(
            f"{key_path} is not the key file of {path} ({error}). Write both again, or move it elsewhere."
        ) from None


def check_key_file_replaceable(path: Path) -> None:
    """Raise VectorsError if writing the .npy file `path` would replace a key file that is not dimbound's."""
    key_path = get_key_file_path(path)
    if key_path.exists() and not is_key_file(key_path):
        raise VectorsError(f"Cannot write {path}: {key_path} would be overwritten. Choose another path.")


def is_key_file(key_path: Path) -> bool:
    """Return whether `key_path` is a file that `write_numpy_file` wrote."""
    if not key_path.is_file():
        return False
    with translate_read_errors(key_path, VectorsError), key_path.open("rb") as file:
        return file.read(21) == b'{"format": "dimbound"'


def write_numpy_file(embeddings: Embeddings, matrix: QuantizedMatrix, path: Path) -> None:
    """Write the codes of `matrix` to `path`, and any keys of `embeddings` to the key file."""
    key_path = get_key_file_path(path)
    with write_atomically(path) as temporary_path:
        with temporary_path.open("wb") as file:
            np.save(file, matrix.codes)
        if embeddings.keys is None:
            key_path.unlink(missing_ok=True)  # it describes the array that is being replaced
            return
        content = {
            "format": "dimbound",
            "format_version": FORMAT_VERSION,
            "key_type": "ids" if embeddings.has_ids else "words",
            "keys": embeddings.keys,
            "scale": None if matrix.scale is None else matrix.scale[:, 0].tolist(),
        }
        with write_atomically(key_path) as temporary_key_path:
            temporary_key_path.write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")
