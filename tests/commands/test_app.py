"""The CLI as a subprocess, without a server."""

import json
import signal
import subprocess
import sys

import pytest

import dimbound
from benchmarks.baskets import generate_baskets
from tests.support import (
    SPECIAL_CHARACTER_WORDS,
    TOY_CORPUS,
    build_sunflower_corpus,
    generate_hard_corpus,
    run_cli,
    run_cli_json,
    start_cli,
    write_corpus,
)


@pytest.mark.slow
def test_bound_prints_bound_with_evidence(tmp_path):
    screen = run_cli(
        "bound", write_corpus(tmp_path / "toy.txt", TOY_CORPUS), "--min-count", 1, "--in-memory"
    ).stdout
    assert screen.startswith("At least 3 dimensions\n")
    for text in (
        "4 words at cosine 1/2, proven",
        "min count 1, window 1",
        "a lower bound, not a recommendation",
    ):
        assert text in screen
    assert "share no context" in screen and "(4 of 4)" in screen


@pytest.mark.slow
def test_bound_json_from_standard_input_equals_python_result():
    text = "".join(" ".join(sentence) + "\n" for sentence in TOY_CORPUS)
    assert (
        run_cli_json("bound", "-", "--min-count", 1, "--in-memory", input=text)
        == dimbound.bound(TOY_CORPUS, 1).to_dict()
    )


@pytest.mark.slow
def test_screens_escape_control_characters(tmp_path):
    options = [
        write_corpus(tmp_path / "a.txt", build_sunflower_corpus(SPECIAL_CHARACTER_WORDS)),
        "--min-count",
        1,
        "--tokenizer",
        "whitespace",
        "--in-memory",
    ]
    screen = run_cli("bound", *options).stdout
    assert "\x1b" not in screen + run_cli("levels", *options).stdout
    assert "\\x1b[31mred" in screen and "[bold]x[/bold]" in screen


@pytest.mark.slow
def test_bound_marks_timed_out_clique_unproven(tmp_path):
    path = write_corpus(tmp_path / "hard.txt", generate_hard_corpus())
    screen = run_cli("bound", path, "--min-count", 4, "--in-memory", "--time-limit", 0.5).stdout
    assert "unproven" in screen and "may have up to" in screen and "Largest clique" not in screen


@pytest.mark.slow
def test_bound_exits_on_sigint_during_search(tmp_path):
    process = start_cli(
        "bound", write_corpus(tmp_path / "hard.txt", generate_hard_corpus()), "--min-count", 4, "--in-memory"
    )
    next(line for line in process.stderr if "Searching" in line)
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, output) == (130, "") and "Traceback" not in errors


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        (["bound", "missing.txt"], 1, "missing.txt does not exist"),
        (["bound", "empty.txt"], 1, "contains no text"),
        (["load", "latin.txt"], 1, "--encoding"),
        (["bound", "toy.txt"], 1, "--min-count"),
        (["bound", "nltk:nothing"], 1, "no corpus called"),
        (["bound"], 2, "either a corpus or --graph"),
        (["bound", "toy.txt", "--graph", "a"], 2, "either a corpus or --graph"),
        (["bound", "--graph", "a", "--in-memory"], 2, "--in-memory uses no server"),
        (["bound", "toy.txt", "--min-count", 0], 2, "--min-count must"),
        (["bound", "toy.txt", "--window", 10**9], 2, "--window must"),
        (["bound", "toy.txt", "--tokenizer", "bpe"], 2, "--tokenizer must"),
        (["bound", "toy.txt", "--encoding", "rot13"], 2, "--encoding must"),
        (["bound", "toy.txt", "--tolerance", "nan"], 2, "--tolerance must"),
        (["bound", "toy.txt", "--time-limit", -1], 2, "--time-limit must"),
        (["bound", "toy.txt", "--jobs", 0], 2, "--jobs must"),
        (["bound", "toy.txt", "--metric", "l1"], 2, "--metric must"),
        (["bound", "toy.txt", "--uri", "localhost"], 2, "bolt://"),
        (["bound", "toy.txt", "--uri", "bolt://me:hunter22@localhost"], 2, "NEO4J_PASSWORD"),
        (["levels", "toy.txt", "--min-size", 2], 2, "--min-size must"),
        (["load", "toy.txt", "--name", " "], 2, "--name must"),
        (["verify", "toy.txt", "toy.txt"], 1, "is not JSON"),
        (["query", "nieghbours"], 2, "no named query"),
        (["query", "neighbours"], 2, "--param"),
        (["query", "RETURN 1", "--param", "x"], 2, "NAME=VALUE"),
        (["bound", "--graph", "a"], 1, "No graph is stored yet"),
        (["db", "drop", "a"], 1, "No graph is stored yet"),
        (["export", "--level", "0.5"], 2, "--level must"),
        (["load"], 2, "Give a corpus, or --vectors"),
        (["load", "toy.txt", "--vectors", "toy.txt"], 1, "toy.txt, line 1"),
        (["train", "toy.txt", "--dim", "many", "-o", "a.bin"], 2, "--dim must"),
        (["evaluate", "missing.vec"], 1, "Cannot read missing.vec"),
        (["sweep", "toy.txt", "--dims", "5-1"], 2, "--dims"),
    ],
)
def test_invalid_input_fails_before_server_starts(tmp_path, server_manager, arguments, exit_code, message):
    write_corpus(tmp_path / "toy.txt", TOY_CORPUS)
    (tmp_path / "empty.txt").touch()
    (tmp_path / "latin.txt").write_bytes("café au lait".encode("cp1252"))
    process = run_cli(*arguments, exit_code=exit_code, cwd=tmp_path)
    assert process.stdout == "" and message in process.stderr and process.stderr.count("Error:") == 1
    assert "hunter22" not in process.stderr
    assert not server_manager.directory.path.exists()


def test_help_imports_no_slow_library():
    command = [sys.executable, "-X", "importtime", "-m", "dimbound", "--help"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in process.stderr.splitlines()}
    assert "bound" in process.stdout and "typer" in imported
    assert not imported & {"numpy", "numba", "neo4j", "nltk", "pandas", "rich", "gensim", "matplotlib"}


@pytest.mark.slow
@pytest.mark.parametrize("command", [("train", "--dim", 8), ("recommend", "--max-dim", 32)])
def test_screen_omits_tokenizer_for_pretokenized_corpus(tmp_path, command):
    path = tmp_path / "baskets.jsonl"
    path.write_text(
        "".join(json.dumps({"text": basket}) + "\n" for basket in generate_baskets(8, 6_000, 250))
    )
    screen = " ".join(run_cli(*command, path, "-o", tmp_path / "items.kv").stdout.split())
    assert "the corpus's own tokens" in screen and "tokenizer " not in screen
