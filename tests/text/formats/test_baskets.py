"""Delimited files whose rows are baskets of tokens."""

import pytest

from tests.text.support import read_sentences, write_file


@pytest.mark.parametrize(
    "content",
    [
        'rye bread\nsoap,"tea, green",rye bread\nsoap,rice\n',
        'rye bread,,\r\nsoap,"tea, green",rye bread \r\n,,\r\nsoap,rice,\r\n',
        "Item 1;Item 2;Item 3\nrye bread;;\nsoap;tea, green;rye bread\nsoap;rice;\n",
        "rye bread\nsoap\ttea, green\trye bread\nsoap\trice\n",
        "Sales of May\n\nrye bread\nsoap;tea, green;rye bread\nsoap;rice\n",
        "# Source: shop\nrye bread\nsoap;tea, green;rye bread\nsoap;rice\n",
    ],
    ids=["ragged", "padded", "header", "tabs", "title", "comment"],
)
def test_read_baskets_returns_one_token_per_cell(tmp_path, content):
    expected = [["rye bread"], ["soap", "tea, green", "rye bread"], ["soap", "rice"]]
    assert read_sentences(write_file(tmp_path / "a.csv", content), input_format="baskets") == expected


def test_read_baskets_does_not_treat_consecutive_ids_as_header(tmp_path):
    path = write_file(tmp_path / "a.csv", "0,1,2,3\n7,8\n2,9\n")
    assert read_sentences(path, input_format="baskets")[0] == ["0", "1", "2", "3"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "milk 1,5%;bread\nmilk 1,5%;egg\nmilk 3,5%\n",
            [["milk 1,5%", "bread"], ["milk 1,5%", "egg"], ["milk 3,5%"]],
        ),
        ("tea, green;egg\njam, red\n", [["tea, green", "egg"], ["jam, red"]]),
        ("7,8\n8,9\n", [["7", "8"], ["8", "9"]]),
    ],
    ids=["decimal commas", "punctuation", "pairs of ids"],
)
def test_read_baskets_distinguishes_delimiter_from_comma_in_value(tmp_path, content, expected):
    assert read_sentences(write_file(tmp_path / "a.csv", content), input_format="baskets") == expected
