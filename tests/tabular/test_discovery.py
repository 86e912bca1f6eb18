"""Finding and opening the files of a corpus."""

import gzip
import re
import tarfile
import zipfile

import pytest

from dimbound.errors import CorpusError
from dimbound.files.compression import zstd
from tests.support import brute_force, expect_error
from tests.support.counts import count_contexts
from tests.text.formats.sample_files import encode_zip
from tests.text.support import format_test_id, read_sentences, write_file, write_files


@pytest.fixture
def file_tree(tmp_path, monkeypatch):
    """Change to a directory of files, each of which contains its own relative path."""
    monkeypatch.chdir(tmp_path)
    for name in ("a.txt", "d/b.txt", "d/c.md", ".e.txt", "__MACOSX/f.txt", "[g].txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)


def test_find_files_reads_each_non_hidden_file_of_directory_once(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.txt").write_text("a b")
    (tmp_path / "sub" / "b.txt").write_text("c a")
    (tmp_path / ".DS_Store").write_bytes(b"\0\xff")
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    assert count_contexts(tmp_path) == brute_force.count_rows([["a", "b"], ["c", "a"]])


def test_find_files_expands_recursive_glob_to_non_hidden_files(file_tree):
    assert set(count_contexts("**/*.txt", tokenizer="whitespace")) == {"a.txt", "d/b.txt", "[g].txt"}


def test_find_files_prefers_existing_path_to_glob(file_tree):
    assert set(count_contexts("[g].txt", tokenizer="whitespace")) == {"[g].txt"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("all.tar.gz", gzip.compress(tarfile.TarInfo("a.txt").tobuf()), "archive"),
        ("sheet.xlsx", encode_zip({"[Content_Types].xml": ""}), "spreadsheet"),
        ("paper.pdf", b"%PDF-1.7", "document"),
    ],
    ids=format_test_id,
)
def test_reject_binary_format_names_unsupported_format(tmp_path, name, content, cause):
    with expect_error(CorpusError, match=f"{name}.*{cause}"):
        count_contexts(write_file(tmp_path / name, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("short.gz", gzip.compress(b"the cat sat\n" * 50)[:-12]),
        ("plain.xz", b"plain text"),
        ("plain.zst", b"plain text"),
        ("all.zip", b"PK"),
    ],
    ids=format_test_id,
)
def test_read_input_files_reports_corrupt_compressed_file(tmp_path, name, content):
    with expect_error(CorpusError, match=f"{name}.*corrupt"):
        count_contexts(write_file(tmp_path / name, content))


@pytest.fixture(params=["directory", "zip"])
def write_container(request, tmp_path):
    """A function that saves contents by relative path in a directory or zip archive, and returns its path."""
    if request.param == "zip":
        return lambda contents: write_file(tmp_path / "data.zip", encode_zip(contents))
    return lambda contents: write_files(tmp_path / "data [1]", contents)


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "d/readme",
        "LICENSE",
        "labels.csv",
        "train_labels.txt",
        "dataset_info.json",
        "state.json",
        "load.py",
    ],
)
def test_skip_side_files_lists_what_it_skips(write_container, caplog, name):
    caplog.set_level("INFO")
    assert read_sentences(write_container({"a.txt": "a b", name: "not this"})) == [["a", "b"]]
    assert name.removeprefix("d/") in caplog.text


@pytest.mark.parametrize("name", ["license_plates.txt", "state.txt", "relabel.txt", "text_with_labels.txt"])
def test_skip_side_files_keeps_data_file_with_similar_name(write_container, name):
    assert read_sentences(write_container({"a.txt": "a b", name: "c"})) == [["a", "b"], ["c"]]


def test_skip_side_files_keeps_file_that_is_named_alone(tmp_path):
    assert read_sentences(write_file(tmp_path / "README.md", "a b")) == [["a", "b"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [("z.csv", "id,text\n1,c d\n"), ("z.jsonl.gz", gzip.compress(b'{"text": "c d"}')), ("z.md", "c d")],
    ids=format_test_id,
)
@pytest.mark.parametrize("text_name", ["d/a.txt", "d/wiki_00"])
def test_check_single_format_gives_working_patterns(write_container, tmp_path, text_name, name, content):
    path = write_container({text_name: "a b", name: content, "README.txt": "not this"})
    with expect_error(CorpusError, match=f"mixes formats.*{name}") as raised:
        read_sentences(path)
    if path.is_file():
        zipfile.ZipFile(path).extractall(tmp_path / "out")
    patterns = re.findall(r"'([^']+)'", str(raised.value).replace("DIRECTORY", str(tmp_path / "out")))
    assert list(map(read_sentences, patterns)) == [[["a", "b"]], [["c", "d"]], [["a", "b"], ["c", "d"]]]


@pytest.mark.parametrize(("suffix", "compress"), [(".gz", gzip.compress), (".zst", zstd.compress)])
def test_reject_binary_format_names_suffix_that_works(tmp_path, suffix, compress):
    path = write_file(tmp_path / "a", compress(b"a b"))
    with expect_error(CorpusError, match=f"suffix {suffix}") as raised:
        read_sentences(path)
    assert "encoding" not in raised.value.parameters
    assert read_sentences(path.rename(f"{path}{suffix}")) == [["a", "b"]]


def test_open_input_file_reads_zstandard_with_long_window(tmp_path):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    path = write_file(tmp_path / "a.zst", compressor.compress(b"a b") + compressor.flush())
    assert read_sentences(path) == [["a", "b"]]


def test_skip_side_files_does_not_skip_nearly_all_files(tmp_path):
    write_files(tmp_path, {"requirements.txt": "numpy"} | {f"{number}.py": "a b" for number in range(20)})
    with expect_error(CorpusError, match=r"mixes formats.*\*\.py"):
        read_sentences(tmp_path)
    assert len(read_sentences(tmp_path / "**" / "*.py")) == 20
