"""Nested Parquet fields, and pandas objects as corpora."""

import numpy as np
import pandas
import pyarrow.parquet
import pytest

from dimbound.errors import CorpusError
from tests.support import expect_error
from tests.text.support import read_sentences

FRAME = pandas.DataFrame({"title": ["A b", "C", "d"], "body": ["The cat sat.", None, "So, it is"]})
INTEGER_LISTS = [[17, 4, 2001], [4, 9]]


@pytest.mark.parametrize(("field", "expected"), [("post.body", ["a", "b", "!"]), ("words.form", ["c", "d!"])])
def test_read_columnar_records_resolves_dotted_path_like_json(tmp_path, field, expected):
    frame = pandas.DataFrame([{"post": {"n": 1, "body": "a b!"}, "words": [{"form": "c"}, {"form": "d!"}]}])
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "b.jsonl", orient="records", lines=True)
    assert read_sentences(sorted(tmp_path.iterdir()), field=field) == [expected] * 2


@pytest.mark.parametrize(
    "corpus",
    [pandas.Series(INTEGER_LISTS), pandas.DataFrame({"basket": map(np.array, INTEGER_LISTS)})],
    ids=["Series", "DataFrame"],
)
def test_pandas_source_reads_integer_lists_as_tokens(corpus):
    assert read_sentences(corpus) == [["17", "4", "2001"], ["4", "9"]]


@pytest.mark.parametrize(
    "corpus", [FRAME.body, FRAME.body.astype("string"), FRAME], ids=["Series", "string_dtype", "DataFrame"]
)
def test_pandas_source_tokenises_strings(corpus):
    assert read_sentences(corpus) == [["the", "cat", "sat", "."], ["so", ",", "it", "is"]]


def test_pandas_source_reads_requested_field():
    assert read_sentences(FRAME, field="title") == [["a", "b"], ["c"], ["d"]]


def test_pandas_source_lists_columns_for_unknown_field():
    with expect_error(CorpusError, "field", match=r"DataFrame.*'x'.*'title', 2: 'body'"):
        read_sentences(FRAME, field="x")


@pytest.fixture
def invalid_date_path(tmp_path):
    """A Parquet file whose column `time` is beyond the year 9999."""
    times = pyarrow.array([2**60], pyarrow.timestamp("us"))
    pyarrow.parquet.write_table(pyarrow.table({"time": times, "text": ["a b"]}), tmp_path / "a.parquet")
    return tmp_path / "a.parquet"


def test_read_columnar_records_ignores_invalid_date_in_unused_column(invalid_date_path):
    assert read_sentences(invalid_date_path) == [["a", "b"]]


def test_read_columnar_records_reports_invalid_date_in_requested_column(invalid_date_path):
    with expect_error(CorpusError, match=r"a\.parquet"):
        read_sentences(invalid_date_path, field="time")
