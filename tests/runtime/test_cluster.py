"""Tests against a real Dask scheduler and two worker processes on loopback."""

import json
import os
import socket

import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import dimbound
from dimbound.config import CorpusConfig
from dimbound.counts.counting import count_corpus
from dimbound.text.corpus import Corpus, open_corpus
from tests.support import expect_error, generate_zipf_corpus, run_cli_json, write_corpus

pytestmark = pytest.mark.slow

LONG_SENTENCE = [word for sentence in generate_zipf_corpus(1, 9000) for word in sentence]
CORPUS = [*generate_zipf_corpus(0, 9000), LONG_SENTENCE]
MULTIBYTE_TEXT = "é a b\r\nc é\r\n".encode() * 500  # 1,000 lines
WORKER_COUNT = 2


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=WORKER_COUNT,
            threads_per_worker=1,
            memory_limit=0,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def scheduler(client):
    """The scheduler's address, once any worker that an earlier test killed has restarted."""
    client.wait_for_workers(WORKER_COUNT, timeout=60)
    return client.scheduler.address


@pytest.fixture
def small_tasks(monkeypatch):
    """Make a small corpus produce many tasks."""
    monkeypatch.setattr("dimbound.text.blocks.BLOCK_LENGTH", 5000)
    monkeypatch.setattr("dimbound.counts.cluster.TEXT_SHARD_CHARACTERS", 9000)
    monkeypatch.setattr("dimbound.counts.file_shards.FILE_SHARD_BYTES", 9000)
    monkeypatch.setattr("dimbound.similarity.parallel_colouring.PAIRS_PER_TASK", 3000)


@pytest.fixture
def corpus_directory(tmp_path):
    for index in range(4):
        write_corpus(tmp_path / f"{index}.txt", CORPUS[index::4])
    return tmp_path


def schedule_worker_crash(client, directory, task_number):
    """Make one worker exit as it starts its task `task_number`. Return a path that exists once it has."""
    marker_path = directory / "crashed"

    class CrashPlugin(WorkerPlugin):
        started_count = 0

        def transition(self, key, start, finish, **details):
            if finish != "executing":
                return
            self.started_count += 1
            if self.started_count == task_number:
                marker_path.touch(exist_ok=False)  # raises in any later worker, which therefore survives
                os._exit(9)

    client.register_plugin(CrashPlugin(), name="crash")
    return marker_path


def disable_local_reading(monkeypatch):
    """Make reading a corpus fail in this process, but not in the workers."""
    monkeypatch.setattr(Corpus, "iter_batches", None)


def compute_fingerprint(source, config, scheduler=None):
    return count_corpus(open_corpus(source), config, scheduler=scheduler).compute_fingerprint()


def test_count_corpus_survives_worker_crash(client, scheduler, small_tasks, tmp_path):
    path = write_corpus(tmp_path / "a.txt", CORPUS)
    config = CorpusConfig(min_count=2, window=3)
    marker_path = schedule_worker_crash(client, tmp_path, task_number=3)

    assert compute_fingerprint(path, config, scheduler) == compute_fingerprint(path, config)
    assert marker_path.exists()


def test_count_corpus_sends_text_of_unsplittable_file(scheduler, small_tasks, tmp_path):
    path = tmp_path / "a.jsonl"
    lines = [json.dumps({"text": " ".join(sentence)}) for sentence in CORPUS]
    path.write_text("\n".join([*lines, '{"text": null}']))
    config = CorpusConfig(min_count=2, window=3)

    counts = count_corpus(open_corpus(path), config, scheduler=scheduler)

    assert counts.compute_fingerprint() == compute_fingerprint(CORPUS, config)
    assert "null in 1 record" in counts.notices[0]


def test_count_corpus_splits_large_file_among_workers(scheduler, tmp_path, monkeypatch):
    path = tmp_path / "a.txt"
    path.write_bytes(MULTIBYTE_TEXT)
    config = CorpusConfig(min_count=1, window=2)
    expected = compute_fingerprint(path, config)
    disable_local_reading(monkeypatch)

    assert compute_fingerprint(path, config, scheduler) == expected


def test_count_corpus_reports_line_number_in_split_file(scheduler, tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(MULTIBYTE_TEXT + b"\xe9 a")

    with pytest.raises(dimbound.CorpusError, match=r"a\.txt, line 1001"):
        compute_fingerprint(path, CorpusConfig(min_count=1, window=2), scheduler)


def test_levels_survives_worker_crash(client, scheduler, small_tasks, tmp_path):
    path = write_corpus(tmp_path / "a.txt", CORPUS)
    expected = dimbound.levels(path, 2)  # caches the counts, so that every later task belongs to the search
    marker_path = schedule_worker_crash(client, tmp_path, task_number=2)

    assert dimbound.levels(path, 2, scheduler=scheduler).equals(expected)
    assert marker_path.exists()


def test_sweep_survives_worker_crash(client, scheduler, tmp_path):
    similarity_path = tmp_path / "pairs"
    similarity_path.write_text("".join(f"w{i} w{i + 1} {i % 7}\n" for i in range(40)))
    arguments = {
        "corpus": write_corpus(tmp_path / "a.txt", CORPUS),
        "dims": "2-7",
        "preset": "paper",  # trains one model per dimension
        "similarity": similarity_path,
        "epochs": 1,
    }
    expected = dimbound.sweep(**arguments, jobs=1)
    dimbound.clear_cache(sweeps=True)
    marker_path = schedule_worker_crash(client, tmp_path, task_number=4)

    actual = dimbound.sweep(**arguments, scheduler=scheduler)

    assert actual.equals(expected)
    assert actual.attrs == expected.attrs
    assert marker_path.exists()


def test_bound_command_counts_directory_on_cluster(scheduler, corpus_directory):
    flags = ["--min-count", 2, "--in-memory", "--no-cache", "--scheduler", scheduler]

    assert run_cli_json("bound", corpus_directory, *flags) == dimbound.bound(CORPUS, 2).to_dict()


def test_bound_reports_file_that_worker_cannot_decode(scheduler, corpus_directory, monkeypatch):
    path = corpus_directory / "2.txt"
    path.write_bytes(b"a\n\xe9" + path.read_bytes())
    disable_local_reading(monkeypatch)

    with pytest.raises(dimbound.CorpusError, match=r"2\.txt, line 2"):
        dimbound.bound(corpus_directory, scheduler=scheduler)


def test_connect_to_cluster_reports_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr("dimbound.runtime.cluster.CONNECT_TIMEOUT_SECONDS", 0.3)
    with socket.socket() as reserved_socket:
        reserved_socket.bind(("127.0.0.1", 0))  # reserves a port without listening on it
        address = f"tcp://127.0.0.1:{reserved_socket.getsockname()[1]}"
        with expect_error(dimbound.ClusterError, "scheduler", match=address):
            dimbound.bound(CORPUS, scheduler=address)
