"""Loading the standard datasets: from the user's directory, from gensim, or by download."""

import hashlib
import shutil

import pytest

import dimbound
from dimbound.evaluation import dataset_registry
from dimbound.files.downloads import RemoteFile
from tests.evaluation.support import load_datasets
from tests.support import run_cli, run_cli_json

PUBLISHED_SIZES = {
    "WS353": 353,
    "MEN": 3000,
    "RW": 2034,
    "RG65": 65,
    "MTurk": 287,
    "SimLex999": 999,
    "Google": 19544,
    "MSR": 8000,
    "SemEval2012": 3218,
    "AP": 402,
    "BLESS": 200,
    "ESSLLI_1a": 44,
    "ESSLLI_2b": 0,
    "ESSLLI_2c": 45,
}
TWO_PAIRS = b"a\tb\t1\nc\td\t2\n"


@pytest.fixture
def vectors_path(english_model, tmp_path):
    path = tmp_path / "vectors.txt"
    english_model.save_word2vec_format(str(path))
    return path


@pytest.fixture
def mirror_directory(http_server, tmp_path, monkeypatch):
    """The directory of a local mirror, from which four datasets are expected to contain TWO_PAIRS."""
    directory, url = http_server
    sha256 = hashlib.sha256(TWO_PAIRS).hexdigest()

    def read_file_manifest(cache_directory):
        names = ("MEN", "RW", "RG65", "WS353")
        return {name: [RemoteFile(name, sha256, cache_directory / "similarity" / name)] for name in names}

    monkeypatch.setattr(dataset_registry, "read_file_manifest", read_file_manifest)
    monkeypatch.setenv("DIMBOUND_HOME", str(tmp_path))
    monkeypatch.setenv("DIMBOUND_BENCHMARKS_URL", url)
    monkeypatch.delenv("DIMBOUND_BENCHMARKS")
    return directory


@pytest.mark.slow
def test_load_standard_datasets_gives_published_sizes(standard_datasets, english_model, caplog):
    table = dimbound.evaluate(english_model)
    assert dict(zip(table.dataset, table.total, strict=True)) == PUBLISHED_SIZES
    assert not caplog.text


def test_load_standard_datasets_gives_published_category_counts(standard_datasets, caplog):
    datasets = load_datasets(datasets="AP,BLESS,ESSLI_1a,ESSLLI_2c")
    assert [len(set(dataset.gold)) for dataset in datasets] == [21, 17, 6, 9]
    assert not caplog.text


def test_load_standard_datasets_gives_published_relations(standard_datasets, caplog):
    (dataset,) = load_datasets(datasets="SemEval 2012 Task 2")
    prototype_count = len(dataset.items) - PUBLISHED_SIZES["SemEval2012"]
    assert prototype_count == 246
    assert len({relation for relation, _ in dataset.gold}) == 79
    assert not caplog.text


def test_load_standard_datasets_skips_missing_and_corrupt_downloads(mirror_directory, caplog):
    (mirror_directory / "RW").write_bytes(TWO_PAIRS)
    (mirror_directory / "RG65").write_bytes(TWO_PAIRS.replace(b"2", b"3"))

    datasets = load_datasets(datasets="MEN,RW,RG65")

    assert [len(dataset.items) for dataset in datasets] == [0, 2, 0]
    assert "could not be downloaded" in caplog.text


def test_load_standard_datasets_downloads_only_without_gensims_copy(mirror_directory, monkeypatch):
    (mirror_directory / "WS353").write_bytes(TWO_PAIRS)
    assert len(load_datasets(datasets="WS353")[0].items) == 353

    monkeypatch.setattr(dataset_registry, "has_gensim", lambda: False)
    assert len(load_datasets(datasets="WS353")[0].items) == 2


def test_load_standard_datasets_reuses_download(mirror_directory):
    (mirror_directory / "RW").write_bytes(TWO_PAIRS)
    load_datasets(datasets="RW")
    shutil.rmtree(mirror_directory)

    assert load_datasets(datasets="RW")[0].gold == [1, 2]


@pytest.mark.slow
def test_evaluate_command_scores_only_gensims_datasets_offline(vectors_path):
    rows = run_cli_json("evaluate", vectors_path)
    assert [row["dataset"] for row in rows if row["score"] is not None] == ["WS353", "SimLex999", "Google"]
    assert sum("unavailable" in (row["note"] or "") for row in rows) == 11


@pytest.mark.slow
def test_evaluate_command_omits_unpublished_dataset_from_screen(vectors_path):
    assert "ESSLLI_2b" not in run_cli("evaluate", vectors_path).stdout


@pytest.mark.slow
def test_evaluate_command_uses_users_copy_of_unpublished_dataset(english_model, vectors_path, tmp_path):
    dataset_path = tmp_path / "esslli-2b.csv"
    words = english_model.index_to_key[:12]
    dataset_path.write_text("".join(f"{word},{index % 3}\n" for index, word in enumerate(words)))

    screen = run_cli("evaluate", vectors_path, "--dataset", "all", "--categories", dataset_path).stdout

    assert screen.count("ESSLLI_2b") == 1
    assert "12 of 12" in screen
    assert "MEN: unavailable" in screen
