"""The output formats: which suffix selects each, and which precisions it holds."""

from enum import StrEnum
from pathlib import Path

from dimbound.errors import UsageError
from dimbound.files.compression import get_format_suffix
from dimbound.files.output_paths import is_known_format_suffix
from dimbound.vectors.quantization import Precision

MODEL_SUFFIXES = (".model", ".gensim")
KEYED_VECTORS_SUFFIXES = (".kv", ".wordvectors")


class VectorFormat(StrEnum):
    """An output format. The values appear on screen and in JSON."""

    MODEL = "gensim model"
    KEYED_VECTORS = "gensim KeyedVectors"
    FASTTEXT = "fastText binary"
    BINARY = "word2vec binary"
    TEXT = "word2vec text"
    SAFETENSORS = "safetensors"
    NUMPY = "NumPy"
    PARQUET = "Parquet"
    MODEL2VEC = "model2vec"

    @property
    def is_compact(self) -> bool:
        """Whether the format holds a precision below float32."""
        return self in _COMPACT_FORMATS.values()

    @property
    def requires_keys(self) -> bool:
        """Whether every vector must have a distinct key."""
        return not self.is_compact or self is VectorFormat.MODEL2VEC

    def holds_precision(self, precision: Precision) -> bool:
        """Return whether the format stores `precision`.

        Only safetensors holds packed codes, since readers of the others would take the bytes for coordinates.
        """
        if precision.is_packed:
            return self is VectorFormat.SAFETENSORS
        return self.is_compact or precision is Precision.FLOAT32


_COMPACT_FORMATS = {
    ".safetensors": VectorFormat.SAFETENSORS,
    ".npy": VectorFormat.NUMPY,
    ".parquet": VectorFormat.PARQUET,
    ".model2vec": VectorFormat.MODEL2VEC,
}


def get_output_format(path: Path, has_subwords: bool = False) -> VectorFormat:
    """Return the format for the suffix of `path`, or raise UsageError if it denotes an unsupported one.

    The suffix .bin selects fastText's format if the model `has_subwords`.
    """
    suffix = get_format_suffix(path)
    if suffix in _COMPACT_FORMATS:
        if suffix != path.suffix.lower():
            raise UsageError(f"Cannot write {path}: {suffix} cannot be compressed. Omit {path.suffix}.")
        return _COMPACT_FORMATS[suffix]
    if suffix in MODEL_SUFFIXES:
        return VectorFormat.MODEL
    if suffix in KEYED_VECTORS_SUFFIXES:
        return VectorFormat.KEYED_VECTORS
    if suffix == ".bin":
        return VectorFormat.FASTTEXT if has_subwords else VectorFormat.BINARY
    if is_known_format_suffix(suffix):
        raise UsageError(
            f"Cannot write {path}: {suffix} is not a supported format for vectors. Use the suffix "
            f"{', '.join(_COMPACT_FORMATS)}, .kv, .model, .bin, .vec or .txt."
        )
    return VectorFormat.TEXT


def check_precision_writable(path: Path, precision: Precision) -> None:
    """Raise UsageError unless the format of `path` holds `precision`."""
    output_format = get_output_format(path)
    if not output_format.holds_precision(precision):
        names = ", ".join(item for item in reversed(Precision) if output_format.holds_precision(item))
        raise UsageError(
            f"Cannot write {path} in {precision}: the {output_format} format holds only {names}. Use the "
            "suffix .safetensors, which holds every precision."
        )
