"""The spectral bound, compared with the exact eigenvalues of a dense cosine matrix."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from dimbound.advice import spectral_bound
from dimbound.advice.eigenvalues import iter_ritz_values
from dimbound.advice.spectral_bound import (
    compute_error_lower_bounds,
    compute_spectral_bound,
    sum_squared_cosines,
)
from dimbound.config import CorpusConfig
from dimbound.counts.counting import count_corpus
from dimbound.text.corpus import open_corpus
from dimbound.vectors.word_vectors import normalize_rows
from tests.support import TOY_CORPUS, generate_zipf_corpus, read_sample_sentences

pytestmark = pytest.mark.slow

SENTENCES = read_sample_sentences()
TOLERANCE = 0.05


def count_rows(sentences, window):
    return count_corpus(open_corpus(sentences), CorpusConfig(min_count=3, window=window)).rows


class DenseReference:
    """The cosine matrix of `rows`, its eigenvalues, and the error bound that they give in each dimension."""

    def __init__(self, rows):
        self.rows = rows
        self.size = size = rows.shape[0]
        self.unit_rows = normalize_rows(rows.toarray())
        self.cosines = self.unit_rows @ self.unit_rows.T
        self.squared_cosine_sum = np.square(self.cosines).sum()
        self.eigenvalues = np.linalg.eigvalsh(self.cosines)[::-1]
        tails = {d: self.eigenvalues[d:] for d in range(1, size + 1)}
        squared_errors = [tail @ tail + tail.sum() ** 2 / d for d, tail in tails.items()]
        self.errors = np.sqrt(np.array(squared_errors) / (size * (size - 1)))


@pytest.fixture(
    scope="module",
    params=[(SENTENCES[:80], 1), (SENTENCES[:80], 4), (generate_zipf_corpus(0), 1), (TOY_CORPUS * 3, 1)],
    ids=["text", "text-window-4", "zipf", "toy"],
)
def reference(request):
    return DenseReference(count_rows(*request.param))


@pytest.fixture(scope="module")
def ritz_iterations(reference):
    return list(iter_ritz_values(reference.cosines.__matmul__, reference.size, np.float64))


def test_sum_squared_cosines_matches_dense_sum(reference):
    assert sum_squared_cosines(csr_array(reference.unit_rows)) == pytest.approx(reference.squared_cosine_sum)


def test_iter_ritz_values_converges_to_eigenvalues(reference, ritz_iterations):
    assert ritz_iterations[-1] == pytest.approx(reference.eigenvalues, abs=1e-8)


def test_compute_error_lower_bounds_never_exceeds_exact_errors(reference, ritz_iterations):
    for ritz_values in ritz_iterations:
        errors = compute_error_lower_bounds(ritz_values, reference.size, reference.squared_cosine_sum)
        assert (errors <= reference.errors[: len(ritz_values)] + 1e-6).all()


def test_compute_spectral_bound_is_at_most_10_percent_below_exact_bound(reference):
    exact_dimension = int((reference.errors > TOLERANCE).sum()) + 1
    dimension = compute_spectral_bound(reference.rows, TOLERANCE).dimension
    assert 0.9 * exact_dimension <= dimension <= exact_dimension


def test_compute_spectral_bound_estimates_large_matrix_from_sample(monkeypatch):
    rows = count_rows(SENTENCES, window=5)
    exact = compute_spectral_bound(rows, TOLERANCE)
    monkeypatch.setattr(spectral_bound, "MAX_NONZERO_COUNT", rows.nnz // 3)
    sampled = compute_spectral_bound(rows, TOLERANCE)
    assert not exact.estimated
    assert sampled.estimated
    assert sampled.dimension == pytest.approx(exact.dimension, rel=0.15)
