"""The tuning of a projection, against numerical differentiation and brute-force recall."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist

import dimbound
from dimbound.retrieval import search
from dimbound.retrieval.tuning import compute_loss_gradient
from tests.retrieval.support import compute_recall


def generate_curved_embeddings(row_count):
    """Return rows on a curved surface, whose weak axes depend on the strong ones, as in real embeddings."""
    generator = np.random.default_rng(0)
    return np.cos(
        generator.normal(size=(row_count, 4)) @ generator.normal(size=(4, 48)) + generator.random(48)
    )


def test_compute_loss_gradient_matches_finite_differences():
    generator = np.random.default_rng(0)
    coordinates, weights = generator.normal(size=(3, 5, 6)), generator.normal(size=(6, 4))
    expected_cosines = np.array([1 - cdist(group, group, "cosine") for group in coordinates])

    def compute_loss(flat_weights):
        groups = coordinates @ flat_weights.reshape(weights.shape)
        errors = np.array([1 - cdist(group, group, "cosine") for group in groups]) - expected_cosines
        return 4 * errors[:, ~np.eye(5, dtype=bool)].reshape(3, 5, 4).var(axis=2).sum() / 2

    actual = compute_loss_gradient(coordinates, expected_cosines, weights)
    assert actual.ravel() == pytest.approx(approx_fprime(weights.ravel(), compute_loss), abs=1e-5)


@pytest.mark.slow
def test_tuning_raises_recall_of_later_rows(monkeypatch):
    documents, later_documents, queries = np.split(generate_curved_embeddings(6_400), [3_000, 6_000])
    tuned = dimbound.EmbeddingCompressor(dim=12).fit(documents)
    monkeypatch.setattr(search, "MAX_TUNED_DIMENSION", 0)
    untuned = dimbound.EmbeddingCompressor(dim=12).fit(documents)
    assert tuned.method_ == "tuned-svd"
    assert (
        compute_recall(tuned, queries, later_documents)
        > compute_recall(untuned, queries, later_documents) + 0.01
    )


@pytest.mark.slow
def test_tuning_is_independent_of_jobs():
    documents = generate_curved_embeddings(3_000)
    first, second = (dimbound.EmbeddingCompressor(dim=12, jobs=jobs).fit(documents) for jobs in (1, 3))
    assert first.method_ == "tuned-svd"
    assert np.array_equal(first.components_, second.components_)


@pytest.mark.slow
def test_tuning_reduces_size_at_equal_quality(monkeypatch):
    documents = generate_curved_embeddings(3_000)
    tuned = dimbound.EmbeddingCompressor(quality=0.85, precision="float16").fit(documents)
    monkeypatch.setattr(search, "MAX_TUNED_DIMENSION", 0)
    untuned = dimbound.EmbeddingCompressor(quality=0.85, precision="float16").fit(documents)
    assert tuned.dimension_ < untuned.dimension_
    assert tuned.recall_ >= 0.85
