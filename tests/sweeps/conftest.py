"""Fixtures for the tests of `sweep`."""

from unittest import mock

import pytest

from dimbound.sweeps import trials
from tests.support import generate_zipf_corpus


@pytest.fixture(scope="package")
def corpus():
    return generate_zipf_corpus(seed=0, token_count=12_000, vocabulary_size=900)


@pytest.fixture(scope="package")
def ratings_path(tmp_path_factory):
    """A similarity dataset whose name is special to spreadsheets, legends, mathtext and the default font."""
    path = tmp_path_factory.mktemp("ratings") / "=_$\\x$日本.txt"
    path.write_text("".join(f"w{i} w{i + 1} {i % 7}\n" for i in range(40)), encoding="utf-8")
    return path


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMBOUND_HOME", str(tmp_path / "home"))


@pytest.fixture
def trained_models():
    """The (dimension, seed) of each model that a sweep trains in this process during the test."""
    models = []
    train_model = trials.train_model

    def record_training(stream, config, dimension, seed, worker_count):
        models.append((dimension, seed))
        return train_model(stream, config, dimension, seed, worker_count)

    with mock.patch.object(trials, "train_model", record_training):
        yield models
