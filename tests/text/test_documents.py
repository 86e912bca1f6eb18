"""Reading labelled documents for classification."""

import re
from pathlib import Path

import pandas
import pytest

from dimbound.config import CorpusConfig
from dimbound.errors import CorpusError, DatasetError
from dimbound.text.documents import read_labelled_documents
from tests.support import expect_error
from tests.text.support import read_sentences, write_file, write_files

FRAME = pandas.DataFrame({"Label": [1, 0, 1], "text": ["The cat sat.\nIn new_york", None, "So it is"]})
EXPECTED_DOCUMENTS = [(["the", "cat", "sat", ".", "in", "new_york"], "1"), (["so", "it", "is"], "1")]


@pytest.fixture
def renamed_columns_path(tmp_path):
    """A CSV file of FRAME whose columns are called `mood` and `review`."""
    path = tmp_path / "a.csv"
    FRAME.set_axis(["mood", "review"], axis=1).to_csv(path, index=False)
    return path


def test_read_labelled_documents_reads_directory_of_mixed_formats(tmp_path):
    FRAME.to_csv(tmp_path / "a.csv.gz")
    FRAME.to_csv(tmp_path / "b.txt", sep="\t", index=False)
    FRAME.to_json(tmp_path / "c.json", orient="records")
    FRAME.to_parquet(tmp_path / "d.parquet")
    config = CorpusConfig(field="other")  # the corpus's field must not apply
    assert list(read_labelled_documents(tmp_path, config)) == EXPECTED_DOCUMENTS * 4


def test_read_labelled_documents_reads_dataframe():
    assert list(read_labelled_documents(FRAME, CorpusConfig())) == EXPECTED_DOCUMENTS


def test_read_labelled_documents_uses_configured_tokenizer():
    config = CorpusConfig(tokenizer="whitespace", lowercase=False)
    assert next(read_labelled_documents(FRAME, config)).tokens[:3] == ["The", "cat", "sat."]


@pytest.mark.parametrize("columns", [["review", "mood"], ["2", "1"]])
def test_read_labelled_documents_selects_columns_by_name_or_number(renamed_columns_path, columns):
    assert list(read_labelled_documents(renamed_columns_path, CorpusConfig(), columns)) == EXPECTED_DOCUMENTS


def test_read_labelled_documents_lists_fields_if_label_is_missing(renamed_columns_path):
    with expect_error(DatasetError, "columns", match="'mood', 2: 'review'"):
        list(read_labelled_documents(renamed_columns_path, CorpusConfig()))


@pytest.mark.parametrize(
    ("name", "content", "corpus_parameter"),
    [
        ("a.jsonl", '{"text": 7, "label": "a"}\n', None),
        ("a.csv", "rye bread,oats\nsoap\ntea,oats,plums\n", "input_format"),
        ("a.txt", "<p>a b</p>", "input_format"),
    ],
)
def test_read_labelled_documents_omits_corpus_hint(tmp_path, name, content, corpus_parameter):
    path = write_file(tmp_path / name, content)
    with expect_error(CorpusError, *filter(None, [corpus_parameter])):
        read_sentences(path)
    with expect_error(DatasetError, match=name) as raised:
        list(read_labelled_documents(path, CorpusConfig()))
    assert set(raised.value.parameters) <= {"columns"}


def test_read_labelled_documents_retains_encoding_hint(tmp_path):
    path = write_file(tmp_path / "a.csv", "text,label\ncafé,a\n".encode("cp1252"))
    with expect_error(DatasetError, "encoding"):
        list(read_labelled_documents(path, CorpusConfig()))


def test_read_labelled_documents_takes_labels_from_subdirectories(tmp_path, caplog):
    caplog.set_level("INFO")
    contents = {"neg/1.txt": "so bad\nso dull", "pos/1": "text,label", "pos/2.txt": "fine", "urls.txt": "a b"}
    documents = read_labelled_documents(write_files(tmp_path, contents), CorpusConfig(tokenizer="whitespace"))
    assert list(documents) == [
        (["so", "bad", "so", "dull"], "neg"),
        (["text,label"], "pos"),
        (["fine"], "pos"),
    ]
    assert "urls.txt" in caplog.text


def test_read_labelled_documents_names_working_directory_if_classes_are_nested(tmp_path):
    write_files(tmp_path, {"test/neg/1.txt": "bad", "test/pos/1.txt": "good", "train/neg/1.txt": "dull"})
    with expect_error(DatasetError, match="ambiguous") as raised:
        list(read_labelled_documents(tmp_path, CorpusConfig()))
    directory = Path(re.search(r"Specify (\S+),", str(raised.value))[1])
    assert list(read_labelled_documents(directory, CorpusConfig())) == [(["bad"], "neg"), (["good"], "pos")]


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "text,label\nso it is,1\n"), ("a", "__label__1 so it is")]
)
def test_read_labelled_documents_prefers_own_labels_to_subdirectory(tmp_path, name, content):
    write_files(tmp_path, {f"train/{name}": content})
    assert list(read_labelled_documents(tmp_path, CorpusConfig())) == EXPECTED_DOCUMENTS[1:]


def test_read_labelled_documents_reads_fasttext_lines(tmp_path):
    path = write_file(tmp_path / "train.txt", "__label__1 The cat sat. In new_york\n\nSo it is __label__1\n")
    assert list(read_labelled_documents(path, CorpusConfig())) == EXPECTED_DOCUMENTS


def test_read_labelled_documents_rejects_several_fasttext_labels(tmp_path):
    path = write_file(tmp_path / "train.txt", "__label__a one\n__label__a __label__b two\n")
    with expect_error(DatasetError, match="line 2: the label is not a single value"):
        list(read_labelled_documents(path, CorpusConfig()))
