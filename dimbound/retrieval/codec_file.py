"""The compressor file: a `Codec` as a .npz archive without pickles. docs/compact-files.md specifies it."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from dimbound.errors import VectorsError
from dimbound.files.atomic_write import write_atomically
from dimbound.files.compression import COMPRESSION_OPENERS, translate_read_errors
from dimbound.retrieval.codec import Codec, Method
from dimbound.runtime.progress import log_warning
from dimbound.vectors.quantization import FORMAT_VERSION, Precision, check_format_version

SUFFIX = ".compressor.npz"


def get_codec_path(output_path: Path) -> Path:
    """Return the compressor file that belongs beside `output_path`."""
    is_compressed = output_path.suffix.lower() in COMPRESSION_OPENERS
    return (output_path.with_suffix("") if is_compressed else output_path).with_suffix(SUFFIX)


def write_codec(codec: Codec, path: Path, vectors_name: str = "") -> None:
    """Write `codec` to `path`. `vectors_name` is the name of the file beside it that `codec` encoded."""
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "method": codec.method.value,
        "precision": codec.precision.value,
        "components": codec.components,
        "vectors_name": vectors_name,
    }
    if codec.precision.is_packed:
        arrays |= {"scale": codec.scale, "offset": codec.offset}
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_codec(path: Path) -> Codec:
    """Return the codec in `path`, or raise VectorsError if it is not a valid compressor file."""
    with _open_archive(path) as archive:
        check_format_version(archive["format_version"], path)
        method, precision = Method(str(archive["method"])), Precision(str(archive["precision"]))
        components = archive["components"].astype(np.float32)
        parameters = [archive[name].astype(np.float32) for name in ("scale", "offset") if precision.is_packed]
        if components.ndim != 2 or any(values.shape != components.shape[1:] for values in parameters):
            raise ValueError("the shapes of its arrays do not match")
        if not components.size or not all(np.isfinite(values).all() for values in (components, *parameters)):
            raise ValueError("an array is empty or not finite")
        return Codec(method, precision, components, *parameters)


@contextmanager
def replace_codec(codec: Codec, output_path: Path) -> Iterator[Path]:
    """Yield the compressor file for `output_path`, and write `codec` to it if the block succeeds.

    `X.npy` and `X.parquet` have the same compressor file, and are useless without it. If the existing one
    belongs to another file, it is therefore renamed.
    """
    path, owner_path = get_codec_path(output_path), output_path
    with suppress(VectorsError), _open_archive(path) as archive:
        owner_path = path.parent / Path(str(archive["vectors_name"])).name
    with write_atomically(path) as temporary_path:
        write_codec(codec, temporary_path, output_path.name)
        yield path
        if owner_path != output_path and owner_path.is_file():
            new_path = path.replace(owner_path.with_name(owner_path.name + SUFFIX))
            log_warning(f"{path} belonged to {owner_path}, so that compressor is now {new_path}.")


@contextmanager
def _open_archive(path: Path) -> Iterator[Any]:
    """Yield the .npz archive `path`, and raise VectorsError if the block finds its content invalid."""
    with translate_read_errors(path, VectorsError), path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                yield archive
        except (ValueError, KeyError, TypeError, AttributeError, RuntimeError, zipfile.BadZipFile) as error:
            raise VectorsError(
                f"{path} is not a valid compressor ({error}). Use the {SUFFIX} file that `shrink` wrote."
            ) from None
