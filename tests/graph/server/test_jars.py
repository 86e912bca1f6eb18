"""The download of Neo4j's jars, from a Maven repository on loopback."""

import hashlib

import pytest

from dimbound.errors import NotStoredError
from dimbound.files.downloads import RemoteFile
from dimbound.graph.server.jars import fetch_jars
from tests.support import TOY_CORPUS, run_cli, write_corpus

JAR_CONTENTS = {name: name.encode() * 1000 for name in ("a.jar", "b.jar")}


@pytest.fixture
def repository(http_server, monkeypatch):
    """The root directory of a Maven repository that contains only JAR_CONTENTS."""
    root_directory, url = http_server
    for name, content in JAR_CONTENTS.items():
        (root_directory / name).write_bytes(content)
    monkeypatch.setenv("DIMBOUND_MAVEN_URL", url)
    return root_directory


@pytest.fixture
def jars(repository, tmp_path):
    return [
        RemoteFile(name, hashlib.sha256(content).hexdigest(), tmp_path / "jars" / name)
        for name, content in JAR_CONTENTS.items()
    ]


@pytest.fixture
def corpus_without_neo4j(repository, tmp_path, monkeypatch):
    """A corpus file, in an environment where Neo4j is neither cached nor available for download."""
    monkeypatch.setenv("DIMBOUND_HOME", str(tmp_path / "home"))
    return write_corpus(tmp_path / "toy.txt", TOY_CORPUS)


def test_fetch_jars_rejects_wrong_checksum(repository, jars):
    (repository / "b.jar").write_bytes(JAR_CONTENTS["b.jar"][:100])
    with pytest.raises(NotStoredError, match=r"b\.jar.*checksum"):
        fetch_jars(jars)
    assert not jars[1].path.exists()


def test_fetch_jars_downloads_only_missing_jar_after_failure(repository, jars):
    (repository / "b.jar").write_bytes(b"corrupt")
    with pytest.raises(NotStoredError):
        fetch_jars(jars)
    (repository / "a.jar").unlink()  # a second request for it would fail
    (repository / "b.jar").write_bytes(JAR_CONTENTS["b.jar"])
    jars[1].path.with_suffix(".partial").write_bytes(JAR_CONTENTS["b.jar"][:7])
    assert fetch_jars(jars)[1].read_bytes() == JAR_CONTENTS["b.jar"]


def test_fetch_jars_replaces_corrupt_cached_jar(jars):
    fetch_jars(jars)
    jars[1].path.write_bytes(b"corrupt")
    assert fetch_jars(jars)[1].read_bytes() == JAR_CONTENTS["b.jar"]


def test_bound_falls_back_to_memory_if_download_fails(corpus_without_neo4j):
    result = run_cli("bound", corpus_without_neo4j, "--min-count", 1)
    assert "At least 3 dimensions" in result.stdout
    assert "in memory" in result.stdout
    (warning,) = (line for line in result.stderr.splitlines() if "Neo4j" in line)
    assert "nothing was stored" in warning
    assert "could not be downloaded" in warning


def test_load_fails_if_download_fails(corpus_without_neo4j):
    assert "Nothing was stored" in run_cli("load", corpus_without_neo4j, "--min-count", 1, exit_code=1).stderr
