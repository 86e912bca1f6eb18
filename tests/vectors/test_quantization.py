"""Quantization of word vectors, against the theoretical error on normally distributed values."""

import numpy as np
import pytest

import dimbound
from dimbound.validation import parse_size
from dimbound.vectors.quantization import Precision, quantize_word_matrix
from tests.support import expect_error

# Unequal axes and unequal lengths, as PCA-rotated word vectors have.
GENERATOR = np.random.default_rng(0)
MATRIX = GENERATOR.normal(size=(300, 101)) / np.arange(1, 102) ** 0.5 * GENERATOR.lognormal(size=(300, 1))
MATRIX = MATRIX.astype(np.float32)


@pytest.mark.parametrize(("precision", "squared_error"), [("int4", 0.0115), ("binary", 1 - 2 / np.pi)])
def test_quantize_word_matrix_has_optimal_error(precision, squared_error):
    decoded = quantize_word_matrix(MATRIX, Precision(precision))[:]
    # The squared length of a centroid is that of the original, less the squared error.
    ratios = np.sum(decoded**2, axis=1) / np.sum(MATRIX**2, axis=1)
    assert ratios.mean() == pytest.approx(1 - squared_error, abs=0.005)


@pytest.mark.parametrize(
    ("precision", "tolerance"),
    [("float32", 0), ("float16", 1e-4), ("int8", 2e-3), ("int4", 0.02), ("binary", 0.12)],
)
def test_quantize_word_matrix_preserves_dot_products(precision, tolerance):
    decoded, norms = quantize_word_matrix(MATRIX, Precision(precision))[:], np.linalg.norm(MATRIX, axis=1)
    assert np.mean(abs(decoded @ decoded.T - MATRIX @ MATRIX.T) / np.outer(norms, norms)) <= tolerance + 1e-7


@pytest.mark.parametrize("precision", Precision)
def test_quantize_word_matrix_preserves_zero_vector(precision):
    assert not quantize_word_matrix(np.vstack([MATRIX, 0 * MATRIX[:1]]), precision)[-1:].any()


@pytest.mark.parametrize("factor", [1e-9, 1e9])
def test_quantize_word_matrix_rejects_values_beyond_float16(factor):
    with expect_error(dimbound.VectorsError, "precision"):
        quantize_word_matrix(factor * MATRIX, Precision.FLOAT16)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2MB", 2_000_000),
        ("1.1 gb", 1_100_000_000),
        ("3KiB", 3_072),
        ("5m", 5_000_000),
        (2e6, 2_000_000),
        (70, 70),
    ],
)
def test_parse_size_converts_units(value, expected):
    assert parse_size("max_size", value) == expected


@pytest.mark.parametrize("value", ["", "MB", "0", -1, "1,5MB", True, float("nan")])
def test_parse_size_rejects_invalid_value(value):
    with expect_error(dimbound.UsageError, "max_size"):
        parse_size("max_size", value)
