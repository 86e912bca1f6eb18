"""An install by pip on a Python that has no gensim. DIMBOUND_TEST_PYTHON names that Python."""

import json
import os
import subprocess

import numpy as np
import pytest
from gensim.models import KeyedVectors

import dimbound
from benchmarks.baskets import generate_baskets
from tests.support import TOY_CORPUS, copy_source_tree, skip_or_fail, write_corpus

pytestmark = pytest.mark.slow

CORPUS = generate_baskets(8, 6_000, 250)


class Installation:
    """A virtual environment under `directory`, which is also the working directory of its programs."""

    def __init__(self, directory):
        self.directory = directory

    def run(self, program, *arguments, exit_code=0):
        command = [self.directory / "venv" / "bin" / program, *map(str, arguments)]
        result = subprocess.run(command, cwd=self.directory, capture_output=True, text=True, timeout=900)
        assert result.returncode == exit_code and "Traceback" not in result.stderr, result.stderr
        return result

    def run_json(self, *arguments):
        return json.loads(self.run("dimbound", *arguments, "--json").stdout)


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    """The working tree, installed from a git URL, which makes pip build a wheel and install that."""
    python = os.environ.get("DIMBOUND_TEST_PYTHON") or skip_or_fail("DIMBOUND_TEST_PYTHON is not set")
    directory = tmp_path_factory.mktemp("install")
    source = copy_source_tree(directory / "source")
    for arguments in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m source"):
        subprocess.run(["git", *arguments.split()], cwd=source, check=True, capture_output=True)
    subprocess.run([python, "-m", "venv", directory / "venv"], check=True)
    install = Installation(directory)
    install.run("pip", "install", "--quiet", "--no-compile", f"git+{source.as_uri()}")
    assert "gensim" not in install.run("pip", "list").stdout
    write_corpus(directory / "toy.txt", TOY_CORPUS)
    write_corpus(directory / "corpus.txt", CORPUS)
    fasttext_paths = [directory / "fasttext.bin.gz", directory / "vectors.kv"]
    dimbound.train(TOY_CORPUS, 4, fasttext_paths, min_count=1, model="fasttext", buckets=10)
    return install


def test_graph_commands_work_without_gensim(install, store):
    options = ("toy.txt", "--min-count", 1)
    assert install.run_json("bound", *options)["words"] == dimbound.bound(TOY_CORPUS, 1).words
    assert install.run_json("levels", *options) == dimbound.levels(TOY_CORPUS, 1).to_dict("records")
    assert install.run_json("load", *options, "--name", "toy")["vocabulary"] == 9
    assert (
        install.run_json("query", "cosine", "--graph", "toy", "-p", "a=like", "-p", "b=love")[0]["dot"] == 1
    )


def test_count_model_gives_same_vectors_without_gensim(install):
    install.run("dimbound", "train", "corpus.txt", "--model", "counts", "--dim", 16, "-o", "counts.bin")
    expected = dimbound.train(CORPUS, 16, model="counts").wv
    actual = KeyedVectors.load_word2vec_format(install.directory / "counts.bin", binary=True)
    assert actual.index_to_key == expected.index_to_key
    np.testing.assert_allclose(actual.vectors, expected.vectors, atol=1e-3)

    (score,) = install.run_json("evaluate", "counts.bin", "--completion", "corpus.txt")
    assert score["low"] > score["chance"]
    assert install.run_json("shrink", "counts.bin", "--dim", 4, "-o", "small.vec")["dimension"] == 4
    assert KeyedVectors.load_word2vec_format(install.directory / "small.vec").vector_size == 4


def test_python_api_works_without_gensim(install):
    program = """
import dimbound
model = dimbound.train("corpus.txt", 8, model="counts")
word = model.wv.index_to_key[0]
assert dimbound.shrink(model, dim=4).vectors[word].shape == (4,)
advice = dimbound.recommend("corpus.txt", model="counts", max_dim=32, pip_words=100)
assert advice.vectors.vector_size == advice.recommended
assert dimbound.sweep("corpus.txt", [4, 8], model="counts").score.notna().any()
try:
    dimbound.evaluate(model, scoring=len)
except dimbound.DimboundError as error:
    print(*error.parameters, "gensim" in error.message)
"""
    assert install.run("python", "-c", program).stdout == "scoring True\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "bound sample",
        "load sample",
        "train toy.txt --dim 4 -o out.vec",
        "train toy.txt --dim 4 --model counts -o out.kv",
        "recommend toy.txt",
        "sweep toy.txt --dims 4 -o out",
        "reproduce -o out",
        "evaluate toy.txt vectors.kv",
        "evaluate fasttext.bin.gz",
        "shrink toy.txt -o out.kv",
        "shrink fasttext.bin.gz -o out.vec --documents toy.txt",
    ],
)
def test_command_that_needs_gensim_fails_before_any_work(install, server_manager, arguments):
    # Reading toy.txt would fail in each of these commands, with another message.
    (line,) = install.run("dimbound", *arguments.split(), exit_code=1).stderr.splitlines()
    assert "needs gensim" in line and "conda-forge" in line
    assert not list(install.directory.glob("out*")) and not server_manager.directory.path.exists()
