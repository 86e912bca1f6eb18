"""Training with `model="counts"`."""

import numpy as np

import dimbound
from dimbound.vectors import svd
from tests.support import generate_zipf_corpus

CORPUS = generate_zipf_corpus(0, 6000, 900)


def test_train_returns_column_prefix_for_any_seed_and_job_count(monkeypatch):
    monkeypatch.setattr(svd, "BLOCK_ROW_COUNT", 100)
    full = dimbound.train(CORPUS, 100, model="counts", min_count=1, jobs=1).wv
    truncated = dimbound.train(CORPUS, 60, model="counts", min_count=1, jobs=3, seed=7).wv
    assert len(full) > 500  # large enough for the iterative SVD
    assert truncated.index_to_key == full.index_to_key
    assert np.array_equal(truncated.vectors, full.vectors[:, :60])


def test_train_warns_about_unused_hyperparameter(caplog):
    dimbound.train(CORPUS[:50], 50, model="counts", epochs=9)
    assert "`epochs` has no effect" in caplog.text
