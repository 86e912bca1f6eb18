"""Quoting in TSV files, tested by reading them as corpora."""

import csv

import pytest

from dimbound.tabular import input_file
from tests.text.support import read_sentences, write_file

UNQUOTED_TEXTS = ["the cat sat down"] * 30


@pytest.fixture
def small_read_size(monkeypatch):
    """Make the sampled head of a file shorter than UNQUOTED_TEXTS."""
    monkeypatch.setattr(input_file, "READ_SIZE", 300)


@pytest.mark.parametrize("name", ["a.tsv", "a.txt"])
@pytest.mark.parametrize("is_after_head", [False, True])
@pytest.mark.parametrize(
    "texts_with_quotes",
    [
        ['"It opens here', "and goes on", 'to end here"'],
        ['"It never ends', "at all"],
        ['"Hi," he said to me'],
    ],
)
def test_read_rows_preserves_literal_quotes(
    tmp_path, small_read_size, name, is_after_head, texts_with_quotes
):
    texts = [*UNQUOTED_TEXTS, *texts_with_quotes] if is_after_head else [*texts_with_quotes, *UNQUOTED_TEXTS]
    path = write_file(tmp_path / name, "".join(f"{index}\t{text}\n" for index, text in enumerate(texts)))
    assert read_sentences(path, tokenizer="whitespace", lowercase=False) == [text.split() for text in texts]


@pytest.mark.parametrize("trailing_cells", [[], ["x"]])
def test_read_rows_parses_quoted_cell_after_head(tmp_path, small_read_size, trailing_cells):
    texts = [*UNQUOTED_TEXTS, 'say "hi"\n\nto me', "a\tb", *UNQUOTED_TEXTS]
    with (tmp_path / "a.tsv").open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(
            [index, text, *trailing_cells] for index, text in enumerate(texts)
        )
    expected = [line.split() for line in "\n".join(texts).split("\n") if line]
    assert read_sentences(tmp_path / "a.tsv", tokenizer="whitespace") == expected


def test_read_rows_disables_quoting_if_head_has_unescaped_quote(tmp_path):
    path = write_file(tmp_path / "a.tsv", 'id\ttext\n1\t"a title"\n2\tit is "so" ""\n')
    assert read_sentences(path, tokenizer="whitespace")[0] == ['"a', 'title"']
