"""The lower bound in a training: as a warning, and as the dimension."""

import pytest

import dimbound
from tests.support import generate_zipf_corpus

pytestmark = pytest.mark.slow

CORPUS = generate_zipf_corpus(0, 12_000, 900)
OPTIONS = {"min_count": 2, "window": 1, "epochs": 1}


@pytest.fixture(scope="module")
def bound():
    return dimbound.bound(CORPUS, min_count=2).bound


def test_train_does_not_warn_at_bound(bound, caplog):
    dimbound.train(CORPUS, bound, **OPTIONS)
    assert not caplog.text


def test_train_warns_below_bound(bound, caplog):
    dimbound.train(CORPUS, bound - 1, **OPTIONS)
    assert f"below the bound of {bound}" in caplog.text


def test_train_uses_bound_as_dimension_with_warning(bound, caplog):
    assert dimbound.train(CORPUS, "bound", **OPTIONS).vector_size == bound
    assert "only a lower bound" in caplog.text
