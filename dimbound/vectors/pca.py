"""Principal component analysis (PCA), computed in blocks so that the matrix is never copied."""

from dataclasses import dataclass

import numpy as np

from dimbound.arrays import FloatArray, split_rows


@dataclass(frozen=True)
class PcaProjection:
    """An affine map onto principal components.

    Attributes:
        mean: The mean of the vectors.
        components: The principal components as columns, in descending order of variance.
    """

    mean: FloatArray
    components: FloatArray

    def transform(self, matrix: FloatArray, dimension: int | None = None) -> FloatArray:
        """Return the float32 coordinates of the rows of `matrix` on the first `dimension` components."""
        components = np.ascontiguousarray(self.components[:, :dimension])
        projected = np.empty((len(matrix), components.shape[1]), np.float32)
        for rows in split_rows(*matrix.shape):
            projected[rows] = (matrix[rows] - self.mean) @ components
        return projected


def fit_pca(matrix: FloatArray) -> PcaProjection:
    """Return the projection onto all principal components of the rows of `matrix`."""
    mean = matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
    scatter = np.zeros((len(mean), len(mean)))
    for rows in split_rows(*matrix.shape):
        centred = matrix[rows] - mean
        scatter += centred.T @ centred
    return PcaProjection(mean, compute_principal_axes(scatter)[0])


def compute_principal_axes(scatter: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the float32 eigenvectors of `scatter` as columns, and their eigenvalues, in descending order."""
    eigenvalues, eigenvectors = np.linalg.eigh(scatter)
    components = eigenvectors[:, ::-1]
    # LAPACK's signs are arbitrary, so make the entry of largest magnitude in each component positive.
    signs = np.sign(components[abs(components).argmax(axis=0), np.arange(len(scatter))])
    return np.asarray(components * signs, np.float32), eigenvalues[::-1]


def reduce_dimension(matrix: FloatArray, dimension: int) -> FloatArray:
    """Return the rows of `matrix`, mean-centred and projected onto `dimension` principal components."""
    return fit_pca(matrix).transform(matrix, dimension)
