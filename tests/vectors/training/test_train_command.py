"""The `train` command, reading from a pipe."""

import pytest

import dimbound
from tests.support import generate_zipf_corpus, run_cli_json, write_corpus

pytestmark = pytest.mark.slow

CORPUS = generate_zipf_corpus(0, 12_000, 900)


@pytest.fixture(scope="module")
def output_path(tmp_path_factory):
    return tmp_path_factory.mktemp("train") / "cli.bin"


@pytest.fixture(scope="module")
def summary(output_path):
    """Train from standard input into `output_path`, and return the command's JSON."""
    text = write_corpus(output_path.with_name("corpus.txt"), CORPUS).read_text()
    return run_cli_json("train", "-", "--dim", 50, "--seed", 3, "-o", output_path, input=text)


@pytest.mark.usefixtures("summary")
def test_train_command_matches_api_with_same_seed(output_path, tmp_path):
    dimbound.train(CORPUS, 50, tmp_path / "api.bin", seed=3)
    assert output_path.read_bytes() == (tmp_path / "api.bin").read_bytes()


def test_train_command_uses_one_worker_with_seed(summary):
    assert summary["workers"] == 1


def test_train_command_reports_token_count(summary):
    assert summary["tokens"] == 12_000
