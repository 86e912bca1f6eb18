"""NLTK's corpora, with the downloader mocked."""

import nltk
import pytest

from dimbound.errors import CorpusError
from tests.support import brute_force, expect_error
from tests.support.counts import count_contexts


@pytest.fixture
def data_directory(tmp_path, monkeypatch):
    """An empty directory, which is the only one that NLTK searches for data."""
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    return tmp_path


@pytest.fixture
def failing_download(monkeypatch):
    def fail_request(*arguments, **options):
        raise PermissionError("refusing a proxied fetch")

    monkeypatch.setattr(nltk.downloader, "urlopen", fail_request)


def test_open_reader_downloads_corpus_and_sentence_tokenizer(data_directory, monkeypatch):
    downloaded_resources = []

    def mock_download(self, resource, **options):
        downloaded_resources.append(resource)
        if resource == "gutenberg":
            directory = data_directory / "corpora/gutenberg"
            directory.mkdir(parents=True)
            (directory / "a.txt").write_text("The cat sat. The\ndog ran.")
        else:
            directory = data_directory / f"tokenizers/{resource}/english"
            directory.mkdir(parents=True)
            for name in ("collocations.tab", "sent_starters.txt", "abbrev_types.txt", "ortho_context.tab"):
                (directory / name).touch()

    monkeypatch.setattr(nltk.downloader.Downloader, "download", mock_download)
    expected = brute_force.count_rows([["the", "cat", "sat", "."], ["the", "dog", "ran", "."]])
    assert count_contexts("nltk:gutenberg") == expected
    assert downloaded_resources == ["gutenberg", "punkt_tab"]


def test_open_reader_reports_why_download_failed(data_directory, failing_download):
    with expect_error(CorpusError, match=r"refusing a proxied fetch.*nltk\.downloader webtext"):
        count_contexts("nltk:webtext")


def test_open_reader_reports_why_nltk_rejected_directory(data_directory, failing_download):
    (data_directory / "corpora/webtext").mkdir(parents=True)
    (data_directory / "corpora/webtext").chmod(0o777)
    with expect_error(CorpusError, match=r"writable by other accounts.*chmod go-w"):
        count_contexts("nltk:webtext")
