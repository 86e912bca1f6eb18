"""Corpora, CLI runners and assertions that the tests share."""

import json
import os
import random
import re
import shutil
import ssl
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from dimbound.runtime.gensim_dependency import get_gensim_data_directory

CLI_COMMAND = [sys.executable, "-m", "dimbound"]

# A `Parameter` in Python spelling, which the CLI prints only if a message lost its parts.
_KEYWORDS = (
    "min_count|window|tokenizer|lowercase|encoding|field|input_format|split_sentences|time_limit|max_edges|"
    "max_dim|jobs|dim|dims|quality|use|model|documents|completion|columns|vectors_encoding|words|output"
)
PYTHON_KEYWORD = re.compile(rf"`({_KEYWORDS})`|\b({_KEYWORDS})=(True|False|')")

TOY_CORPUS = [
    ["i", verb, noun]
    for verb, noun in (("like", "cats"), ("love", "dogs"), ("hate", "rats"), ("rate", "bats"))
]

SPECIAL_CHARACTER_WORDS = [
    "o'brien",
    'say"so',
    "back\\slash",
    "$graph",
    "[bold]x[/bold]",
    "\x1b[31mred",
    "=1+1",
    "<b>&amp;",
    "😀",
    "})//",
]

corpus_strategy = (
    st.integers(2, 14)
    .flatmap(
        lambda size: st.lists(
            st.lists(st.sampled_from("abcdefghijklmn"[:size]), max_size=5), min_size=1, max_size=20
        )
    )
    .filter(any)
)


def read_sample_sentences():
    """Return the corpus `sample` as lists of lower-cased tokens."""
    text = (get_gensim_data_directory() / "lee_background.cor").read_text()
    return [line.split() for line in text.lower().splitlines()]


def generate_zipf_corpus(seed, token_count=4000, vocabulary_size=1500):
    """Return sentences of 9 independent tokens, whose frequencies follow Zipf's law."""
    weights = [1 / (rank + 1) for rank in range(vocabulary_size)]
    token_ids = random.Random(seed).choices(range(vocabulary_size), weights, k=token_count)
    return [
        [f"w{token_id}" for token_id in token_ids[start : start + 9]] for start in range(0, token_count, 9)
    ]


def build_sunflower_corpus(words, kernel="the"):
    """Return sentences in which `words` occur once each, after `kernel`, and have pairwise cosine 1/2."""
    # Each petal gets a different frequency, so that the petals do not form a clique of their own.
    petal_sentences = [[f"petal{index}"] for index in range(len(words)) for _ in range(index + 1)]
    return [[kernel, word, f"petal{index}"] for index, word in enumerate(words)] + petal_sentences


def generate_hard_corpus(word_count=900, context_count=420, frequency=4):
    """Return a random set-packing instance without rare contexts, which no search solves during a test.

    Each word has the kernel and 2 * `frequency` - 1 other contexts. Use `frequency` as the min count.
    """
    generator = random.Random(0)
    sentences = []
    for word_id in range(word_count):
        context_ids = generator.sample(range(context_count), 2 * frequency - 1)
        contexts = ["the", *(f"c{context_id}" for context_id in context_ids)]
        sentences += [[contexts[2 * i], f"w{word_id}", contexts[2 * i + 1]] for i in range(frequency)]
    return sentences


def write_corpus(path, sentences):
    """Write `sentences` to `path`, one a line, and return `path`."""
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in sentences), encoding="utf-8")
    return path


def run_cli(*arguments, exit_code=0, **subprocess_options):
    """Run the CLI, and assert its `exit_code` and that it prints no traceback and no Python keyword."""
    command = [*CLI_COMMAND, *map(str, arguments)]
    process = subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=300, **subprocess_options
    )
    assert process.returncode == exit_code, process.stderr
    assert "Traceback" not in process.stderr
    assert not PYTHON_KEYWORD.search(process.stderr), process.stderr
    return process


def run_cli_json(*arguments, **options):
    """Run the CLI with `--json`, and return its parsed output."""
    return json.loads(run_cli(*arguments, "--json", **options).stdout)


def start_cli(*arguments):
    """Start the CLI with piped output, and return the process."""
    return subprocess.Popen(
        [*CLI_COMMAND, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


@contextmanager
def expect_error(error_type, *parameters, match=None):
    """Assert that the block raises `error_type`, and that its message refers to each of `parameters`."""
    with pytest.raises(error_type, match=match) as raised:
        yield raised
    assert set(parameters) <= set(raised.value.parameters), raised.value


def skip_or_fail(reason):
    """Skip a test that lacks a program or a permission, unless DIMBOUND_TEST_TOOLS is `required`."""
    (pytest.fail if os.environ.get("DIMBOUND_TEST_TOOLS") == "required" else pytest.skip)(reason)


def find_program(name):
    """Return the path of the program `name`, or skip or fail the test."""
    return shutil.which(name) or skip_or_fail(f"{name} is not on PATH; .ci/run installs it")


def create_self_signed_context(directory):
    """Return a TLS server context for 127.0.0.1, whose certificate is `directory / "cert"`."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=x -keyout key -out cert"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [find_program("openssl"), *request.split()], cwd=directory, check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(directory / "cert", directory / "key")
    return context


def copy_source_tree(destination):
    """Copy the checkout to `destination`, without hidden files and build output."""
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build")
    return shutil.copytree(Path(__file__).parents[2], destination, ignore=ignored)


def wait_until(condition, timeout=120):
    """Poll `condition` until it is true, and fail after `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "the condition did not become true before the timeout"
        time.sleep(0.02)


def run_cypher(store, text, **parameters):
    """Run `text` on `store` with `parameters`, and return its rows as tuples."""
    with store.session() as session:
        return [tuple(record) for record in session.run(text, parameters)]


def strip_engine_fields(result):
    """Return the dictionary of `result` without the keys that differ between engines."""
    return {key: value for key, value in result.to_dict().items() if key not in ("engine", "graph")}


def build_keyed_vectors(words, matrix):
    """Return gensim's KeyedVectors for `words` and the rows of `matrix`."""
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(len(matrix[0]))
    vectors.add_vectors(list(words), np.array(matrix, np.float32))
    return vectors
