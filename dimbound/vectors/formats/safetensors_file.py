"""safetensors files: dimbound's own, which hold every precision, and any other with a matrix."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from dimbound.errors import VectorsError
from dimbound.files.atomic_write import write_atomically
from dimbound.files.compression import COMPRESSION_OPENERS
from dimbound.messages import Parameter
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats.rows import check_keys, create_corrupt_file_error
from dimbound.vectors.quantization import (
    FORMAT_VERSION,
    Precision,
    QuantizedMatrix,
    Setting,
    check_format_version,
)

MATRIX_NAME = "embeddings"

_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I8": "i1", "U8": "u1"}


def read_safetensors(path: Path, tensor_names: Sequence[str]) -> Embeddings:
    """Return the memory-mapped matrix in `path`. `tensor_names` is empty, or has the name of that matrix."""
    with open_tensors(path) as tensors:
        metadata, names = tensors.metadata() or {}, tensors.keys()
        codes = _map_matrix(path, tensors, _select_matrix(path, tensors, tensor_names))
        if metadata.get("format") != "dimbound":
            return Embeddings(None, codes, is_table=True)
        check_format_version(metadata["format_version"], path)
        setting = Setting(int(metadata["dimension"]), Precision(metadata["precision"]))
        scale, offset = (tensors.get_tensor(name) if name in names else None for name in ("scale", "offset"))
        keys = json.loads(tensors.get_tensor("keys").tobytes()) if "keys" in names else None
        if keys is not None:
            check_keys(keys, len(codes))
        matrix = QuantizedMatrix(setting, codes, scale, offset)
        return Embeddings(keys, matrix, is_table=True, has_ids=metadata["key_type"] == "ids")


@contextmanager
def open_tensors(path: Path) -> Iterator[Any]:
    """Yield the opened safetensors file `path`, and report invalid content in the block as corruption."""
    if not path.is_file() or path.suffix.lower() in COMPRESSION_OPENERS:
        raise VectorsError(f"{path} must be a regular, uncompressed safetensors file. Save it as one.")
    try:
        with safe_open(path, "numpy") as tensors:
            yield tensors
    except (SafetensorError, ValueError, LookupError, TypeError) as error:
        raise create_corrupt_file_error(path, str(error)) from None


def write_safetensors(embeddings: Embeddings, matrix: QuantizedMatrix, path: Path) -> None:
    """Write `matrix`, and any keys of `embeddings`, to `path` atomically."""
    tensors = {MATRIX_NAME: matrix.codes, "scale": matrix.scale, "offset": matrix.offset}
    if embeddings.keys is not None:  # a tensor, because the header is limited to 100 MB
        keys_text = json.dumps(embeddings.keys, ensure_ascii=False, separators=(",", ":"))
        tensors["keys"] = np.frombuffer(keys_text.encode(), np.uint8)
    metadata = {
        "format": "dimbound",
        "format_version": str(FORMAT_VERSION),
        "dimension": str(matrix.setting.dimension),
        "precision": matrix.setting.precision.value,
        "key_type": "ids" if embeddings.has_ids else "words",
    }
    with write_atomically(path) as temporary_path:
        save_tensors(tensors, temporary_path, metadata)


def save_tensors(tensors: dict[str, NDArray[Any] | None], path: Path, metadata: dict[str, str]) -> None:
    """Write `metadata` and the `tensors` that are not None to the existing file `path`, or raise OSError."""
    if not path.is_file():
        raise OSError("safetensors cannot be written to a pipe or a device")
    arrays = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items() if tensor is not None}
    mode = path.stat().st_mode
    try:
        save_file(arrays, path, metadata)
    except SafetensorError as error:
        raise OSError(str(error)) from None
    path.chmod(mode)  # the library replaces the file with one that only its owner can read


def _select_matrix(path: Path, tensors: Any, requested_names: Sequence[str]) -> str:
    """Return the name of the matrix to read: the requested one, the only one, or else MATRIX_NAME."""
    names = [name for name in tensors.offset_keys() if len(tensors.get_slice(name).get_shape()) == 2]
    candidates = requested_names or ([MATRIX_NAME] if MATRIX_NAME in names else names)
    if len(candidates) == 1 and candidates[0] in names:
        return str(candidates[0])
    if not names:
        raise VectorsError(f"{path} has no two-dimensional tensor. Save one with a row for each vector.")
    listing = ", ".join(repr(name[:80]) for name in names[:10]) + (", ..." if names[10:] else "")
    example = Parameter("columns", names[0][:80])
    raise VectorsError(f"{path} has the matrices {listing}. Select one, as in ", example, ".")


def _map_matrix(path: Path, tensors: Any, name: str) -> NDArray[Any]:
    """Return the tensor `name`, memory-mapped. The library would copy it, and cannot read bfloat16."""
    tensor = tensors.get_slice(name)
    type_name, shape = tensor.get_dtype(), tuple(tensor.get_shape())
    if type_name not in _DTYPES or 0 in shape:
        raise VectorsError(
            f"{path}: the tensor {name[:80]!r} is {type_name} with shape {shape}. Save the vectors as floats."
        )
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        matrix = np.memmap(
            path, _DTYPES[type_name], "r", file.tell() + header[name]["data_offsets"][0], shape
        )
    if type_name == "BF16":  # the upper half of a float32
        return np.asarray(np.left_shift(np.asarray(matrix), 16, dtype=np.uint32).view(np.float32))
    return matrix
