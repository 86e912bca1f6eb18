"""Tests of the count cache, and of the commands that list and clear it."""

import os
from unittest.mock import Mock

import pytest

import dimbound
from dimbound.api.cache import list_cache_entries
from dimbound.config import CorpusConfig
from dimbound.counts import counting
from dimbound.counts.counting import count_corpus
from dimbound.files.disk_cache import COUNT_CACHE
from dimbound.text.corpus import open_corpus
from dimbound.text.token_stream import spool_tokens
from tests.support import TOY_CORPUS, generate_zipf_corpus, run_cli, run_cli_json, write_corpus

CONFIG = CorpusConfig(min_count=1)


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMBOUND_HOME", str(tmp_path / "home"))


@pytest.fixture
def build_spy(monkeypatch):
    """A spy on `build_count_matrix`, whose `call_count` is the number of times that a corpus was counted."""
    spy = Mock(wraps=counting.build_count_matrix)
    monkeypatch.setattr(counting, "build_count_matrix", spy)
    return spy


@pytest.fixture
def corpus_path(tmp_path):
    return write_corpus(tmp_path / "toy.txt", TOY_CORPUS * 2)


def test_cache_serves_copy_of_corpus(corpus_path, tmp_path, build_spy):
    expected = dimbound.bound(corpus_path, 1)

    assert dimbound.bound(write_corpus(tmp_path / "copy.txt", TOY_CORPUS * 2), 1) == expected
    assert build_spy.call_count == 1


def test_bound_recounts_after_source_changes(corpus_path, build_spy, edit_source):
    dimbound.bound(corpus_path, 1)
    edit_source("tabular/reader.py")
    dimbound.bound(corpus_path, 1)

    assert build_spy.call_count == 2


def test_cache_serves_other_commands_at_any_min_count(corpus_path, build_spy):
    dimbound.bound(corpus_path, 1)

    assert dimbound.levels(corpus_path, 3).empty
    assert dimbound.train(corpus_path, "bound", min_count=2, window=1).vector_size == 3
    assert build_spy.call_count == 1


@pytest.mark.parametrize("options", [{"window": 2}, {"cache": False}], ids=str)
def test_bound_recounts_if_options_require_it(corpus_path, build_spy, options):
    dimbound.bound(corpus_path, 1)
    dimbound.bound(corpus_path, 1, **options)

    assert build_spy.call_count == 2


def test_verify_ignores_cache(corpus_path, build_spy):
    dimbound.verify(dimbound.bound(corpus_path, 1), corpus_path)

    assert build_spy.call_count == 2


def test_cache_detects_edit_that_preserves_size_and_mtime(corpus_path):
    original = dimbound.bound(corpus_path, 1)
    stat = corpus_path.stat()
    corpus_path.write_text(corpus_path.read_text().replace("cats", "dogs"))
    os.utime(corpus_path, ns=(stat.st_atime_ns, stat.st_mtime_ns))

    assert dimbound.bound(corpus_path, 1).vocabulary == original.vocabulary - 1


def test_cache_replays_notices_only_for_same_file_name(tmp_path, build_spy, caplog):
    caplog.set_level("INFO", "dimbound")
    for name, expected_call_count in (("a.jsonl", 1), ("a.jsonl", 1), ("copy.jsonl", 2)):
        (tmp_path / name).write_text('{"text": ["a", "b"]}\n{"text": null}\n')
        caplog.clear()

        assert count_corpus(open_corpus(tmp_path / name), CONFIG, use_cache=True).is_pretokenized
        assert caplog.text.count(f"{name}: 'text' is null in 1 record") == 1
        assert build_spy.call_count == expected_call_count


@pytest.mark.parametrize(
    "corrupt",
    [
        pytest.param(lambda content: content[:-99], id="truncated"),
        pytest.param(lambda content: content.replace(b"cats", b"cots"), id="altered"),
        pytest.param(lambda content: b"", id="empty"),
    ],
)
def test_cache_treats_corrupt_file_as_miss(corpus_path, build_spy, corrupt):
    expected = dimbound.bound(corpus_path, 1)
    (cache_path,) = COUNT_CACHE.directory.iterdir()
    cache_path.write_bytes(corrupt(cache_path.read_bytes()))

    assert dimbound.bound(corpus_path, 1) == expected
    assert build_spy.call_count == 2


@pytest.mark.parametrize(
    ("valid_bytes", "corrupt_bytes"), [(b",), }", b",(, }"), (b"'<i4'", b"'<i2'"), (b"'|u1'", b"'|O' ")]
)
def test_cache_treats_corrupt_array_header_as_miss(tmp_path, build_spy, valid_bytes, corrupt_bytes):
    # The arrays are long, so that reading a header does not reach the checksum at the end.
    corpus = open_corpus(write_corpus(tmp_path / "a.txt", generate_zipf_corpus(0, 20_000)))
    expected = count_corpus(corpus, CorpusConfig(), use_cache=True).compute_fingerprint()
    (cache_path,) = COUNT_CACHE.directory.iterdir()
    cache_path.write_bytes(cache_path.read_bytes().replace(valid_bytes, corrupt_bytes))

    assert len(list_cache_entries()) == 1
    assert count_corpus(corpus, CorpusConfig(), use_cache=True).compute_fingerprint() == expected
    assert build_spy.call_count == 2


def test_bound_succeeds_with_unwritable_cache(corpus_path):
    expected = dimbound.bound(corpus_path, 1, cache=False)
    COUNT_CACHE.directory.parent.mkdir(parents=True, exist_ok=True)
    COUNT_CACHE.directory.touch()  # a file where the directory should be

    assert dimbound.bound(corpus_path, 1) == expected


def test_cache_directory_is_private(corpus_path):
    dimbound.bound(corpus_path, 1)

    assert COUNT_CACHE.directory.stat().st_mode & 0o077 == 0


def test_cache_evicts_least_recently_used_entry(corpus_path, tmp_path, monkeypatch):
    dimbound.bound(write_corpus(tmp_path / "old.txt", TOY_CORPUS), 1)
    monkeypatch.setattr(COUNT_CACHE, "max_bytes", dimbound.cached().bytes.item() * 3 // 2)
    dimbound.bound(corpus_path, 1)

    assert list(dimbound.cached().corpus) == ["toy.txt"]


def test_count_corpus_calls_get_stream_only_on_cache_miss(corpus_path):
    corpus = open_corpus(corpus_path)
    with spool_tokens(corpus, CONFIG) as stream:
        get_stream = Mock(return_value=stream)
        fingerprints = {
            count_corpus(corpus, CONFIG, use_cache=True, get_stream=get_stream).compute_fingerprint()
            for _ in range(2)
        }

    get_stream.assert_called_once()
    assert fingerprints == {count_corpus(corpus, CONFIG).compute_fingerprint()}


@pytest.mark.slow
def test_cache_list_command_describes_entry(corpus_path):
    dimbound.bound(corpus_path, 1)

    assert "toy.txt: 24 tokens, window 1" in run_cli("cache", "list").stdout


@pytest.mark.slow
def test_cache_clear_command_deletes_counts(corpus_path):
    dimbound.bound(corpus_path, 1)

    assert run_cli_json("cache", "clear")["freed"] > 0
    assert dimbound.cached().empty
