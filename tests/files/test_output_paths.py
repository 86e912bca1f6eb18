"""The check that an output does not overwrite or extend an input."""

from pathlib import Path

import pytest

from dimbound.errors import UsageError
from dimbound.files.output_paths import check_writable
from tests.support import TOY_CORPUS, expect_error, run_cli, write_corpus

PATHS_IN_CORPUS_DIRECTORY = ["corpus/v.txt", "corpus/inner/v.txt", "alias/v.txt", "corpus/linked/v.txt"]


@pytest.fixture
def corpus_path(tmp_path, monkeypatch):
    """The relative path of a corpus file, with symbolic links into and out of its directory."""
    monkeypatch.chdir(tmp_path)
    for directory in ("corpus/inner", "corpus/.hidden", "external"):
        Path(directory).mkdir(parents=True)
    Path("alias").symlink_to("corpus")
    Path("corpus/linked").symlink_to("../external")
    return write_corpus(Path("corpus/a.txt"), TOY_CORPUS)


@pytest.mark.parametrize("output", ["symlink", "hardlink", "alias/a.txt", "corpus/inner/../a.txt"])
def test_check_writable_rejects_other_path_to_input_file(corpus_path, output):
    Path("symlink").symlink_to(corpus_path)
    Path("hardlink").hardlink_to(corpus_path)
    with expect_error(UsageError, match=f"{output}.*input file"):
        check_writable(Path(output), [corpus_path, "nltk:brown"])


@pytest.mark.parametrize("output", PATHS_IN_CORPUS_DIRECTORY)
def test_check_writable_rejects_path_in_input_directory(corpus_path, output):
    with expect_error(UsageError, match=f"{output}.*input directory"):
        check_writable(Path(output), [corpus_path, "corpus"])


@pytest.mark.parametrize("output", PATHS_IN_CORPUS_DIRECTORY)
def test_check_writable_accepts_path_beside_input_file(corpus_path, output):
    check_writable(Path(output), [corpus_path])


@pytest.mark.parametrize("output", ["v.txt", "corpus/../v.txt", "corpus/.hidden/v.txt"])
def test_check_writable_accepts_path_that_directory_traversal_skips(corpus_path, output):
    check_writable(Path(output), [corpus_path, "corpus"])
    assert not Path(output).exists()


@pytest.mark.slow
@pytest.mark.parametrize(("source", "output"), [("-", "corpus/a.txt"), ("/dev/stdin", "alias/a.txt")])
def test_check_writable_rejects_file_redirected_to_standard_input(corpus_path, source, output):
    original_text = corpus_path.read_text()
    with corpus_path.open() as file:
        process = run_cli(
            "train", source, "--dim", 2, "--min-count", 1, "-o", output, stdin=file, exit_code=2
        )
    assert "input file" in process.stderr
    assert corpus_path.read_text() == original_text
