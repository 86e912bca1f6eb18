"""Detection of a text table's delimiter, title rows and header."""

import re

import pytest

from dimbound.errors import CorpusError
from dimbound.tabular.delimited import TableSpec
from tests.support import expect_error
from tests.tabular.support import read_cells

SPEC = TableSpec("text")


@pytest.mark.parametrize(
    ("text", "expected_row"),
    [
        ("a,b,1\nc,d,2\n", ("c", "d", "2")),
        ("a;b;1,5\nc;d;2,5\n", ("c", "d", "2,5")),
        ("a b 1,5\nc  d\t2,5\n", ("c", "d", "2,5")),
        ("a, b\tc\nd, e\tf\n", ("d, e", "f")),
        ("a\t[1,2]\nb\t[3,4]\n", ("b", "[3,4]")),
        ('A title\n"a;b"|1\n"c;d"|2\n', ("c;d", "2")),
        ('"a b"  c\n"d e"  f\n', ("d e", "f")),
        ('"a\tb\n"c\td\n', ('"c', "d")),
        ("sep=;\na,b;1\nc,d;2\n", ("c,d", "2")),
        ("id|text\n1|a,b\n2|c,d\n3|e,f\n", ("3", "e,f")),
    ],
)
def test_read_rows_selects_only_delimiter_that_fits(tmp_path, text, expected_row):
    assert read_cells(tmp_path, text, SPEC)[1][-1] == expected_row


def test_read_rows_names_working_declarations_if_two_delimiters_fit(tmp_path):
    text = "a,1;2\nb,3;4\n"
    with expect_error(CorpusError, match="ambiguous") as raised:
        read_cells(tmp_path, text, SPEC)
    declarations = re.findall(r"sep=.", str(raised.value))
    first_rows = [read_cells(tmp_path, f"{line}\n{text}", SPEC)[1][0] for line in declarations]
    assert first_rows == [("a,1", "2"), ("a", "1;2")]


@pytest.mark.parametrize(
    ("first_row", "is_header"),
    [
        ("Text,x,y", True),
        ("Wort,Punkte,Anzahl", True),
        (",0,1", True),
        ("c1,c2,c3", True),
        ("text,0.5,7", False),
        ("fig,n/a,7", False),
        ("fig,0,1", False),
    ],
)
def test_find_header_distinguishes_names_from_values(tmp_path, first_row, is_header):
    _, rows = read_cells(tmp_path, f"{first_row}\ncat,0.25,3\ndog,0.75,4\n", SPEC)
    assert len(rows) == 3 - is_header


def test_read_table_reports_title_and_total_rows(tmp_path, caplog):
    caplog.set_level("INFO")
    text = "Sales report,\n,\nitem,count\ntea,1\nTotal,2\njam,3\nTotal,6\n"
    assert read_cells(tmp_path, text, SPEC)[1] == [("tea", "1"), ("Total", "2"), ("jam", "3")]
    assert "'Sales report'" in caplog.text
    assert "line 7" in caplog.text


def test_read_table_gives_each_column_unique_name(tmp_path):
    fields, _ = read_cells(tmp_path, "text,3,3,column 3\nso it is,1,2,4\n", SPEC)
    assert len(set(fields)) == 4


def test_read_table_rejects_too_many_columns(tmp_path):
    with expect_error(CorpusError, match="line 1: .*100,000"):
        read_cells(tmp_path, "a " * 100_001, SPEC)
