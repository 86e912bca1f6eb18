"""The examples in docs/embeddings.md, against real faiss and a real PostgreSQL server."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

import dimbound
from tests.retrieval.support import compute_overlap, find_neighbours, generate_embeddings
from tests.support import skip_or_fail

PAGE = (Path(__file__).parents[2] / "docs" / "embeddings.md").read_text(encoding="utf-8")
# Like many models' vectors, these share a large component, so a wrong offset would change the neighbours.
DOCUMENTS = generate_embeddings(shared_length=2)
QUERIES = generate_embeddings(50, seed=1, shared_length=2)


@pytest.fixture(autouse=True)
def _input_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("documents.npy", DOCUMENTS)
    np.save("queries.npy", QUERIES)


@pytest.fixture
def _postgres_server(monkeypatch):
    """A server that listens only on a socket in its own directory, and that libpq's variables name."""
    programs = Path(
        os.environ.get("DIMBOUND_TEST_POSTGRES") or skip_or_fail("DIMBOUND_TEST_POSTGRES is not set")
    )
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as directory:
        if user:
            shutil.chown(directory, user)

        def run_program(name, *arguments):
            command = [programs / name, "--pgdata", f"{directory}/data", *arguments]
            subprocess.run(command, check=True, user=user, cwd=directory, stdout=subprocess.DEVNULL)

        run_program(
            "initdb", "--username=test", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8"
        )
        run_program("pg_ctl", "start", "--log=log", f"--options=-c listen_addresses= -k {directory}")
        try:
            for name, value in {"PGHOST": directory, "PGUSER": "test", "PGDATABASE": "postgres"}.items():
                monkeypatch.setenv(name, value)
            yield
        finally:
            run_program("pg_ctl", "stop", "--mode=immediate")


def run_example(heading):
    """Run the code under `heading`, and return its variable `neighbours`."""
    variables = {}
    exec(re.search(f"## {heading}\n.*?```python\n(.*?)```", PAGE, re.DOTALL)[1], variables)
    return variables["neighbours"]


def find_compressed_neighbours(result):
    return find_neighbours(result.compressor.transform(QUERIES), result.vectors)


def test_python_example_reaches_quality():
    assert compute_overlap(find_neighbours(QUERIES, DOCUMENTS), run_example("In Python")) > 0.93


@pytest.mark.parametrize("dimension", [23, 24])
@pytest.mark.parametrize(("heading", "min_overlap"), [("With NumPy alone", 1), ("With faiss", 0.97)])
def test_int4_example_finds_neighbours_of_compressor(heading, min_overlap, dimension):
    result = dimbound.shrink("documents.npy", "small.safetensors", dim=dimension, precision="int4")
    assert compute_overlap(find_compressed_neighbours(result), run_example(heading)) >= min_overlap


@pytest.mark.slow
@pytest.mark.usefixtures("_postgres_server")
def test_pgvector_example_finds_neighbours_of_compressor():
    result = dimbound.shrink("documents.npy", "half.npy", precision="float16")
    assert compute_overlap(find_compressed_neighbours(result), run_example("With pgvector")) > 0.98
