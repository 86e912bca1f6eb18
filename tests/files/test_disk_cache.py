"""Tests of `DiskCache`."""

import os

import pytest

from dimbound.errors import DimboundError
from dimbound.files.disk_cache import DiskCache


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMBOUND_HOME", str(tmp_path))
    return DiskCache("example")


def test_load_json_returns_saved_value(cache):
    cache.save_json("group/a.json", {"score": 0.5})

    assert cache.load_json("group/a.json") == {"score": 0.5}


def test_load_json_rejects_altered_value(cache):
    cache.save_json("a.json", {"score": 0.5})
    path = cache.directory / "a.json"
    path.write_text(path.read_text().replace("0.5", "0.9"))

    assert cache.load_json("a.json") is None


def test_load_json_rejects_file_saved_under_another_key(cache):
    cache.save_json("a.json", 1)
    (cache.directory / "a.json").rename(cache.directory / "b.json")

    assert cache.load_json("b.json") is None


def test_save_raises_if_directory_is_unwritable(cache):
    cache.directory.parent.mkdir()
    cache.directory.touch()

    with pytest.raises(DimboundError, match=r"a\.json"):
        cache.save_json("a.json", 1)


def test_load_protects_entry_from_eviction(cache):
    for timestamp, key in enumerate(["a", "b"]):
        cache.save_json(key, 1)
        os.utime(cache.directory / key, (timestamp, timestamp))
    cache.max_bytes = sum(entry.byte_count for entry in cache.list_entries())

    cache.load_json("a")
    cache.save_json("c", 1)

    assert {entry.path.name for entry in cache.list_entries()} == {"a", "c"}
