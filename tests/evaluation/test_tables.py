"""Reading word-level datasets from files in different dialects, and from DataFrames."""

import pandas
import pytest

import dimbound
from tests.evaluation.support import read_dataset
from tests.support import expect_error

ROWS = {
    "similarity": [
        ["çay", "kahve", "7.5"],
        ["nan", "null", "-1"],
        ["kedi", "köpek", "10"],
        ["el", "ay", "0.25"],
    ],
    "analogy": [["a1", "b", "c", "d"], ["kral", "kraliçe", "adam", "kadın"], ["bir", "iki", "üç", "dört"]],
    "categories": [
        ["kedi", "hayvan"],
        ["at", "hayvan"],
        ["elma", "meyve"],
        ["nar", "meyve"],
        ["muz", "meyve"],
    ],
}
EXPECTED_ITEMS = {
    "similarity": [tuple(row[:2]) for row in ROWS["similarity"]],
    "analogy": [tuple(row) for row in ROWS["analogy"]],
    "categories": [tuple(row[:1]) for row in ROWS["categories"]],
}
EXPECTED_GOLD = {
    "similarity": [float(rating) for _, _, rating in ROWS["similarity"]],
    "analogy": [],
    "categories": [category for _, category in ROWS["categories"]],
}
ENGLISH_HEADERS = {
    "similarity": ["Word1", "Word2", "Score"],
    "analogy": ["a", "b", "c", "d"],
    "categories": ["WORD", "CATEGORY"],
}
FOREIGN_HEADERS = {
    "similarity": ["Sözcük", "Eş", "Puan"],
    "analogy": ["Wort1", "Wort2", "Wort3", "Lösung"],
    "categories": ["Sözcük", "Tür"],
}


def build_layouts(option, delimiter):
    """Return the rows of the dataset for `option`, as each of several programs or users would save them."""
    rows, header = ROWS[option], ENGLISH_HEADERS[option]
    decimal_separator = "." if "," in delimiter else ","
    excel_rows = [[cell.replace(".", decimal_separator) for cell in [*row, ""]] for row in rows]
    return {
        "plain": rows,
        "header": [["# my dataset"], header, *rows],
        "foreign": [FOREIGN_HEADERS[option], *rows],
        "excel": [["\ufeffTitle", ""], ["", ""], header, *excel_rows, ["", ""]],
        "quoted": [[f'"{cell}"' for cell in row] for row in rows],
        "pandas": [["id", *header[::-1]], *([str(index), *row[::-1]] for index, row in enumerate(rows))],
    }


@pytest.fixture
def bilingual_path(tmp_path):
    """A file with word pairs and ratings in two languages, so that its columns cannot be detected."""
    path = tmp_path / "dataset"
    path.write_text("EN 1,EN 2,DE 1,DE 2,EN,DE\na,b,c,d,1,2\ne,f,g,h,3,4\n")
    return path


@pytest.mark.parametrize("delimiter", ["\t", ",", ";", " ", " , "])
@pytest.mark.parametrize("layout", ["plain", "header", "foreign", "excel", "quoted", "pandas"])
@pytest.mark.parametrize("option", ROWS)
def test_read_dataset_is_independent_of_layout_and_delimiter(tmp_path, option, layout, delimiter):
    rows = build_layouts(option, delimiter)[layout]
    (tmp_path / "dataset").write_bytes("\r\n".join(map(delimiter.join, rows)).encode())

    dataset = read_dataset(option, tmp_path / "dataset")

    assert dataset.items == EXPECTED_ITEMS[option]
    assert dataset.gold == EXPECTED_GOLD[option]


@pytest.mark.parametrize(
    ("option", "content", "expected_pattern"),
    [
        ("similarity", b"a\tb\t1\n\nc\td\tx\ne\tf\t3\n", "line 3: 'x' .*number"),
        ("similarity", b"a\tb\t1\nc\td\tnan\ne\tf\t3\n", "line 2: 'nan'"),
        ("similarity", b"a\tb\t1.2.3\nc\td\t2\ne\tf\t3\n", "line 1: '1.2.3'"),
        ("similarity", b"a,b,n/a\nc,d,2\ne,f,3\n", "line 1: 'n/a'"),
        ("similarity", b"word1,word2,rater1,rater2\na,b,1,2\nc,d,3,x\n", "line 3: 'x'"),
        ("similarity", b"x\ty\nc\td\t2\ne\tf\t3\n", "line 1: .*rating is missing"),
        ("similarity", b"a,b,1\nc,d,2,5\ne,f,3\n", "line 2: .*3 fields.* 4"),
        ("similarity", b"word1,word2,score,sd\na,b,1,0\nc,d,2,5,0,1\ne,f,3,0\n", "line 3: .*4 fields.* 6"),
        ("similarity", b"a,b,1\n,d,2\ne,f,3\n", "line 2: .*missing"),
        ("similarity", b"a,b,1,2\nc,d,2,3\n", "3: '1', 4: '2'.*columns"),
        ("similarity", b"a,b,1\nc,d,1\n", "same rating, 1"),
        ("similarity", b"a,b,1\n\xe9,d,1\n", "line 2: .*UTF-8"),
        ("similarity", b"\n", "no rows"),
        ("similarity", b"PK\x03\x04" + bytes(26) + b"xl/workbook.xml", "spreadsheet.*CSV"),
        ("analogy", b": one\na1 b c d\ne f g\nh i j k\n", "line 3: .*word is missing"),
        ("categories", b"w,x\nv,x\nu\nt,y\ns,y\n", "line 3: .*category is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_dataset_reports_location_of_malformed_input(tmp_path, option, content, expected_pattern):
    (tmp_path / "dataset").write_bytes(content)
    with pytest.raises(dimbound.DatasetError, match=f"/dataset.*{expected_pattern}"):
        read_dataset(option, tmp_path / "dataset")


def test_read_dataset_lists_columns_if_they_are_ambiguous(bilingual_path):
    with expect_error(dimbound.DatasetError, "columns", match="3: 'DE 1'"):
        read_dataset("similarity", bilingual_path)


@pytest.mark.parametrize("columns", ["de 1, DE 2,DE", ["3,4,6"], [3, 4, 6]])
def test_read_dataset_selects_columns_by_name_or_number(bilingual_path, columns):
    dataset = read_dataset("similarity", bilingual_path, columns)
    assert dataset.items == [("c", "d"), ("g", "h")]
    assert dataset.gold == [2, 4]


def test_read_dataset_keeps_requested_column_order(bilingual_path):
    dataset = read_dataset("analogy", bilingual_path, "EN 1,DE 1,EN 2,DE 2")
    assert dataset.items == [tuple("acbd"), tuple("egfh")]


def test_read_dataset_rejects_unknown_column(bilingual_path):
    with expect_error(dimbound.DatasetError, "columns", match="'FR'"):
        read_dataset("similarity", bilingual_path, "1,2,FR")


@pytest.mark.parametrize("has_column_names", [False, True])
@pytest.mark.parametrize("option", ROWS)
def test_read_dataset_accepts_dataframe(option, has_column_names):
    rows = ROWS[option]
    column_names = ["x", "y", "z", "u"][: len(rows[0])] if has_column_names else None
    assert read_dataset(option, pandas.DataFrame(rows, columns=column_names)).items == EXPECTED_ITEMS[option]


def test_read_dataset_converts_dataframe_integers_to_words():
    frame = pandas.DataFrame({"score": [0.5, 2], "item1": [7, 8], "item2": [9, 7]})
    dataset = read_dataset("similarity", frame)
    assert dataset.items == [("7", "9"), ("8", "7")]
    assert dataset.gold == [0.5, 2]
