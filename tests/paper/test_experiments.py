"""The arguments of `reproduce`, and the protection of its inputs."""

import pytest

import dimbound
from tests.support import expect_error


def test_reproduce_rejects_unknown_part():
    with expect_error(dimbound.UsageError, "only", match="'table3'"):
        dimbound.reproduce(only="table1,table3")


def test_reproduce_rejects_documents_without_future_part():
    with expect_error(dimbound.UsageError, "documents", "only"):
        dimbound.reproduce(only="table1", documents="reviews.csv")


def test_reproduce_refuses_to_overwrite_standard_dataset(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMBOUND_BENCHMARKS", str(tmp_path))
    dataset_path = tmp_path / "analogy" / "msr.csv"
    dataset_path.parent.mkdir()
    dataset_path.write_text("original")
    (tmp_path / "table1.csv").symlink_to(dataset_path)

    with pytest.raises(dimbound.UsageError, match="input file"):
        dimbound.reproduce(tmp_path, only="table1")

    assert (tmp_path / "table1.csv").read_text() == "original"


def test_reproduce_refuses_to_overwrite_documents(tmp_path):
    documents_path = tmp_path / "future.csv"
    documents_path.write_text("text,label\n")
    with pytest.raises(dimbound.UsageError, match="input file"):
        dimbound.reproduce(tmp_path, only="future", documents=documents_path)
