"""`Codec`: a projection and a quantization that can be applied to any later rows."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from dimbound.arrays import FloatArray, IntArray, split_rows
from dimbound.runtime.threads import map_in_threads
from dimbound.vectors.embeddings import RowMatrix, read_rows
from dimbound.vectors.pca import compute_principal_axes
from dimbound.vectors.quantization import (
    OPTIMAL_STEPS,
    CodeArray,
    Precision,
    QuantizedMatrix,
    Setting,
    compute_row_steps,
    create_rotation,
    quantize_values,
)
from dimbound.vectors.word_vectors import normalize_float32_rows


class Method(StrEnum):
    """How the dimension is reduced. The values are public."""

    TUNED_SVD = "tuned-svd"  # the weighted SVD, after `ProjectionTuner.tune_projection`
    WEIGHTED_SVD = "weighted-svd"  # see `SingularAxes.compute_components`
    SVD = "svd"  # uncentred, because subtracting the mean changes the nearest neighbours by cosine
    TRUNCATION = "truncation"  # the leading coordinates, for which Matryoshka models are trained


class SingularAxes(NamedTuple):
    """The right singular vectors as `columns`, and the squared singular values as `energies`."""

    columns: FloatArray
    energies: FloatArray

    @classmethod
    def fit(cls, matrix: RowMatrix, rows: IntArray) -> Self:
        """Return the axes of the normalized `rows` of `matrix`, in descending order of energy."""
        dimension = matrix.shape[1]
        scatter = np.zeros((dimension, dimension))
        for block in split_rows(len(rows), min(dimension, 1024)):
            vectors = normalize_float32_rows(read_rows(matrix, rows[block]))
            scatter += vectors.T @ vectors
        columns, energies = compute_principal_axes(scatter)
        # Smaller energies are rounding errors of the float32 products.
        return cls(columns, np.where(energies > 1e-7 * energies[0], energies, 0))

    def compute_components(self, dimension: int, is_weighted: bool) -> FloatArray:
        """Return the projection onto the first `dimension` axes.

        If `is_weighted`, each axis is stretched to take an equal share of the omitted axes' energy. In real
        embeddings, two rows that differ on the weak axes also differ on the omitted ones, so this restores
        part of their distance. If the axes are independent, it only adds noise.
        """
        share = self.energies[dimension:].sum() / dimension if is_weighted else 0
        weights = np.sqrt(1 + share / self.energies[:dimension]) if share else 1
        return np.asarray(self.columns[:, :dimension] * weights, np.float32)


@dataclass(frozen=True)
class Codec:
    """A fitted compression. A vector is multiplied by `components`, normalized, and then quantized.

    Attributes:
        method: The origin of `components`.
        precision: The precision of the codes.
        components: The projection, with a row for each input dimension and a column for each output one.
        scale: For int4 and binary, the distance between the levels of each axis.
        offset: For int4 and binary, the centre of the levels of each axis. Many models' vectors share a large
            component, which would otherwise use most of the bits.
    """

    method: Method
    precision: Precision
    components: FloatArray
    scale: FloatArray | None = None
    offset: FloatArray | None = None

    @classmethod
    def fit(cls, method: Method, precision: Precision, components: FloatArray, sample: FloatArray) -> Self:
        """Return the codec in `precision` for the `components` of `method`, calibrated on `sample`."""
        if method is not Method.TRUNCATION and not precision.is_float:
            components = components @ create_rotation(components.shape[1])
        if not precision.is_packed:
            return cls(method, precision, components)
        projected = cls(method, precision, components).project(sample)
        scale = OPTIMAL_STEPS[precision] * projected.std(axis=0)
        return cls(method, precision, components, np.maximum(scale, 1e-9), projected.mean(axis=0))

    @property
    def setting(self) -> Setting:
        """The output dimension and the precision."""
        return Setting(self.components.shape[1], self.precision)

    def project(self, vectors: FloatArray) -> FloatArray:
        """Return the float32 `vectors` in the output dimension, with length 1. A zero vector stays zero."""
        if self.method is Method.TRUNCATION:
            return normalize_float32_rows(vectors[:, : self.setting.dimension])
        return normalize_float32_rows(vectors @ self.components)

    def encode(self, vectors: FloatArray) -> CodeArray:
        """Return the codes of the float32 `vectors`."""
        projected = self.project(vectors)
        if self.precision.is_float:
            return projected.astype(self.precision.dtype, copy=False)
        if self.scale is None or self.offset is None:
            # Cosines do not depend on a row's scale, so these codes can be searched as they are.
            return quantize_values(projected, compute_row_steps(projected, self.precision), self.precision)
        codes = quantize_values(projected - self.offset, self.scale, self.precision)
        codes[~codes.any(axis=1), 0] = 1  # a row of zero bytes is reserved for the zero vector
        codes[~projected.any(axis=1)] = 0
        return codes

    def encode_matrix(self, matrix: RowMatrix, worker_count: int) -> QuantizedMatrix:
        """Return all rows of `matrix` encoded, in blocks on `worker_count` threads."""
        codes = np.empty((len(matrix), self.setting.code_count), self.precision.dtype)

        def encode_block(rows: slice) -> None:
            codes[rows] = self.encode(read_rows(matrix, rows))

        map_in_threads(encode_block, split_rows(*matrix.shape), worker_count)
        return self.wrap_codes(codes)

    def wrap_codes(self, codes: CodeArray) -> QuantizedMatrix:
        """Return `codes` with their scale and offset. Raise ValueError if their shape or type is wrong."""
        return QuantizedMatrix(self.setting, codes, self.scale, self.offset)

    def decode(self, codes: CodeArray) -> FloatArray:
        """Return the approximation of `project(vectors)`, given the `codes` of those vectors."""
        return normalize_float32_rows(self.wrap_codes(codes)[:])
