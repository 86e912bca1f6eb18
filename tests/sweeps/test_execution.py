"""The cache of trial results, from which a sweep resumes."""

import re
import shutil
import signal
from functools import partial

import psutil
import pytest

import dimbound
from dimbound.files.disk_cache import SWEEP_CACHE
from tests.support import run_cli, start_cli, wait_until, write_corpus

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("empty_cache")]


@pytest.fixture
def run_small_sweep(corpus, ratings_path):
    """`sweep` with defaults for a single fast trial, in dimension 2 with seed 1."""
    return partial(
        dimbound.sweep, corpus=corpus[:300], dims=2, similarity=ratings_path, preset="paper", epochs=1, jobs=1
    )


def list_cached_results():
    return list(SWEEP_CACHE.directory.glob("*/[0-9]*.json"))


def test_sweep_trains_only_uncached_trials(run_small_sweep, trained_models):
    run_small_sweep(dims=8)
    run_small_sweep(dims=[8, 9])
    assert trained_models == [(8, 1), (9, 1)]


@pytest.mark.parametrize("changed_option", [{"epochs": 2}, {"window": 2}, {"unknown": "wrong"}], ids=str)
def test_sweep_retrains_after_option_changes(run_small_sweep, trained_models, changed_option):
    run_small_sweep()
    run_small_sweep(**changed_option)
    assert trained_models == [(2, 1), (2, 1)]


def test_sweep_retrains_after_record_order_changes(run_small_sweep, trained_models, corpus):
    records = corpus[:300]
    run_small_sweep(corpus=records)
    run_small_sweep(corpus=records[::-1])
    assert trained_models == [(2, 1), (2, 1)]


def test_sweep_retrains_after_dataset_changes(run_small_sweep, trained_models, ratings_path, tmp_path):
    dataset_path = shutil.copy(ratings_path, tmp_path / "ratings.txt")
    run_small_sweep(similarity=dataset_path)
    dataset_path.write_text(dataset_path.read_text().replace(" 6\n", " 9\n"))
    run_small_sweep(similarity=dataset_path)
    assert trained_models == [(2, 1), (2, 1)]


@pytest.mark.parametrize("module_path", ["evaluation/metrics.py", "vectors/training/config.py"])
def test_sweep_retrains_after_source_changes(run_small_sweep, trained_models, edit_source, module_path):
    run_small_sweep()
    run_small_sweep()
    assert len(trained_models) == 1
    edit_source(module_path)
    run_small_sweep()
    assert len(trained_models) == 2


def test_sweep_retrains_if_cache_file_is_corrupt(run_small_sweep, trained_models):
    expected_table = run_small_sweep()
    (cache_path,) = list_cached_results()
    valid_content = cache_path.read_bytes()
    corrupt_contents = [
        b"",
        valid_content[:99],
        b"\xff",
        b"7",
        b"[" * 10**5,
        valid_content.replace(b'"total": 40', b'"total": 41'),
    ]
    for content in corrupt_contents:
        cache_path.write_bytes(content)
        assert run_small_sweep().equals(expected_table)
    assert len(trained_models) == 1 + len(corrupt_contents)


def test_sweep_does_not_cache_custom_scores(corpus, trained_models):
    for score in (1, 2):
        table = dimbound.sweep(corpus[:300], 2, model="counts", scoring=lambda _, score=score: score)
        assert list(table.score) == [score]
    assert len(trained_models) == 2


def test_sweep_command_resumes_after_sigkill(corpus, ratings_path, tmp_path):
    arguments = ["sweep", write_corpus(tmp_path / "corpus.txt", corpus), "--dims", "1-12", "--jobs", 2]
    arguments += [
        "--preset",
        "paper",
        "--epochs",
        12,
        "--similarity",
        ratings_path,
        "-o",
        tmp_path / "output",
    ]
    process = start_cli(*arguments)
    wait_until(list_cached_results)
    workers = psutil.Process(process.pid).children()
    process.send_signal(signal.SIGKILL)
    process.communicate(timeout=60)  # times out if a worker survives, because the workers share the pipes
    assert len(workers) >= 2
    assert re.search(r"cached results of \d+ of 12 trials", run_cli(*arguments).stderr)
    assert len((tmp_path / "output" / "sweep.csv").read_text(encoding="utf-8").splitlines()) == 1 + 12
