"""Precisions, and the conversion between float vectors and their codes."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimbound.arrays import FloatArray, IntArray, split_rows
from dimbound.errors import UsageError, VectorsError
from dimbound.formatting import format_count
from dimbound.messages import Parameter
from dimbound.validation import validate_choice

FORMAT_VERSION = 1  # of the files that store codes; docs/compact-files.md specifies them
MIN_DIMENSION = 2  # in one dimension, every cosine is 1 or -1

type CodeArray = NDArray[Any]


class Precision(StrEnum):
    """The type in which one coordinate is stored. The values are public."""

    BINARY = "binary"
    INT4 = "int4"
    INT8 = "int8"
    FLOAT16 = "float16"
    FLOAT32 = "float32"

    @property
    def bit_count(self) -> int:
        """The number of bits for each coordinate."""
        return {"binary": 1, "int4": 4, "int8": 8, "float16": 16, "float32": 32}[self]

    @property
    def is_float(self) -> bool:
        """Whether the codes are the coordinates themselves, with no scale."""
        return self.bit_count > 8

    @property
    def is_packed(self) -> bool:
        """Whether several coordinates share one byte."""
        return self.bit_count < 8

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of an array of codes."""
        return np.dtype(np.uint8 if self.is_packed else self.value)


# The distance between adjacent levels, in standard deviations, that minimizes the squared error on normally
# distributed values (Max, IRE Transactions on Information Theory, 1960).
OPTIMAL_STEPS = {Precision.BINARY: 1.596, Precision.INT4: 0.3352}


class Setting(NamedTuple):
    """A dimension and a precision, which together determine the size of a vector."""

    dimension: int
    precision: Precision

    @property
    def byte_count(self) -> int:
        """The size of one vector's codes."""
        return -(-self.dimension * self.precision.bit_count // 8)

    @property
    def word_byte_count(self) -> int:
        """The size of one word's vector, which includes a float32 scale in an integer precision."""
        return self.byte_count + (0 if self.precision.is_float else 4)

    @property
    def code_count(self) -> int:
        """The number of columns in an array of codes."""
        return self.byte_count if self.precision.is_packed else self.dimension

    def __str__(self) -> str:
        return f"{format_count(self.dimension, 'dimension')} in {self.precision}"


@dataclass(frozen=True)
class QuantizedMatrix:
    """A matrix that is stored as codes. Indexing its rows returns `levels * scale + offset` as float32.

    Attributes:
        setting: The dimension and precision.
        codes: One row for each vector.
        scale: A factor for each row, of shape (rows, 1), or for each column, of shape (dimension,).
        offset: A term for each column. If it is set, a row of zero bytes represents the zero vector.
    """

    setting: Setting
    codes: CodeArray
    scale: FloatArray | None = None
    offset: FloatArray | None = None

    def __post_init__(self) -> None:
        (dimension, precision), row_count = self.setting, len(self.codes)
        if self.codes.shape[1:] != (self.setting.code_count,) or self.codes.dtype != precision.dtype:
            raise ValueError(
                f"{self.setting} require {self.setting.code_count} columns of {precision.dtype}, but the "
                f"codes are {self.codes.dtype} with shape {self.codes.shape}"
            )
        for values in (self.scale, self.offset):
            if values is not None and values.shape not in ((dimension,), (row_count, 1)):
                raise ValueError(f"a scale or offset of shape {values.shape} does not match the codes")

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and dimensions."""
        return len(self.codes), self.setting.dimension

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | IntArray) -> FloatArray:
        codes = self.codes[rows]
        values = _unpack_levels(codes, self.setting)
        if self.scale is not None:
            values *= self.scale[rows] if self.scale.ndim == 2 else self.scale
        if self.offset is not None:
            values += self.offset
            values[~codes.any(axis=1)] = 0
        return values


def parse_precision(name: object) -> Precision:
    """Return the precision called `name`, in any letter case, or raise UsageError."""
    return validate_choice("precision", name.lower() if isinstance(name, str) else name, reversed(Precision))


def check_dimension(dimension: int, full_dimension: int) -> None:
    """Raise UsageError if the requested `dimension` exceeds `full_dimension`."""
    if dimension > full_dimension:
        raise UsageError(
            Parameter("dim"), f" must not exceed the vectors' dimension of {full_dimension}; got {dimension}."
        )


def check_format_version(version: object, source_name: object) -> None:
    """Raise VectorsError unless `version`, which was read from `source_name`, is FORMAT_VERSION."""
    if str(version) != str(FORMAT_VERSION):
        raise VectorsError(
            f"{source_name} has format version {str(version)[:20]!r}, but this dimbound reads version "
            f"{FORMAT_VERSION}. Upgrade dimbound."
        )


def list_largest_settings(precisions: Iterable[Precision], byte_limit: int, dimension: int) -> list[Setting]:
    """Return, for each of `precisions`, the setting with most dimensions within `byte_limit` and `dimension`.

    The result is in ascending order of precision. It omits a setting with fewer than MIN_DIMENSION.
    """
    settings = (
        Setting(min(8 * byte_limit // precision.bit_count, dimension), precision)
        for precision in sorted(precisions, key=lambda precision: precision.bit_count)
    )
    return [setting for setting in settings if setting.dimension >= min(MIN_DIMENSION, dimension)]


@lru_cache(maxsize=4)
def create_rotation(dimension: int) -> FloatArray:
    """Return a fixed random orthogonal matrix of size `dimension`.

    It spreads the variance equally over the axes, so that every axis makes full use of its bits.
    """
    gaussian_matrix = np.random.default_rng(dimension).standard_normal((dimension, dimension), np.float32)
    return np.asarray(np.linalg.qr(gaussian_matrix).Q)


def compute_row_steps(matrix: FloatArray, precision: Precision) -> FloatArray:
    """Return the distance between the levels of the integer `precision` for each row of `matrix`."""
    if precision is Precision.INT8:
        return np.asarray(abs(matrix).max(axis=1, keepdims=True) / 127)
    mean_squares = np.einsum("ij,ij->i", matrix, matrix)[:, None] / matrix.shape[1]
    return np.asarray(OPTIMAL_STEPS[precision] * np.sqrt(mean_squares))


def quantize_values(values: FloatArray, steps: FloatArray, precision: Precision) -> CodeArray:
    """Return the codes of the levels of the integer `precision` that are nearest to `values / steps`."""
    if precision is Precision.BINARY:
        return np.packbits(values > 0, axis=1)
    levels = values / np.maximum(steps, np.finfo(np.float32).tiny)
    if precision is Precision.INT8:
        return np.rint(levels).astype(np.int8)
    levels += 8
    nibbles = levels.clip(0, 15, out=levels).astype(np.uint8)
    codes = nibbles[:, 0::2].copy()
    codes[:, : values.shape[1] // 2] |= nibbles[:, 1::2] << 4  # the low nibble first, as in faiss
    return codes


def quantize_word_matrix(matrix: FloatArray, precision: Precision) -> QuantizedMatrix:
    """Return the mean-centred word vectors `matrix` in `precision`, with their lengths preserved.

    An integer precision has a scale for each row. int4 and binary are also rotated, which preserves cosines.
    """
    setting = Setting(matrix.shape[1], precision)
    if precision.is_float:
        if precision is Precision.FLOAT16:
            _check_float16_range(matrix)
        return QuantizedMatrix(setting, matrix.astype(precision.dtype, copy=False))
    codes = np.empty((len(matrix), setting.code_count), precision.dtype)
    scale = np.empty((len(matrix), 1), np.float32)
    for rows in split_rows(*matrix.shape):
        values = matrix[rows] @ create_rotation(setting.dimension) if precision.is_packed else matrix[rows]
        scale[rows] = compute_row_steps(values, precision)
        codes[rows] = quantize_values(values, scale[rows], precision)
    return QuantizedMatrix(setting, codes, scale)


def fits_float16(matrix: FloatArray) -> bool:
    """Return whether the largest magnitude in `matrix` neither overflows nor underflows float16."""
    limits = np.finfo(np.float16)
    return bool(100 * float(limits.tiny) <= max(matrix.max(), -matrix.min()) <= float(limits.max))


def _check_float16_range(matrix: FloatArray) -> None:
    if not fits_float16(matrix):
        raise VectorsError(
            f"The vectors have values up to {abs(matrix).max():.3g}, which float16 cannot represent "
            "accurately. Use ",
            Parameter("precision", Precision.INT8.value),
            ", which stores a scale for each vector.",
        )


def _unpack_levels(codes: CodeArray, setting: Setting) -> FloatArray:
    """Return a new float32 array with the levels of `codes`, which are symmetric about 0."""
    dimension, precision = setting
    if precision is Precision.BINARY:
        return np.subtract(np.unpackbits(codes, axis=1, count=dimension), 0.5, dtype=np.float32)
    if precision is Precision.INT4:
        nibbles = np.empty((len(codes), 2 * codes.shape[1]), np.uint8)
        nibbles[:, 0::2], nibbles[:, 1::2] = codes & 15, codes >> 4
        return np.subtract(nibbles[:, :dimension], 7.5, dtype=np.float32)
    return np.array(codes, np.float32)
