"""Helpers for the tests of the table reader."""

from dimbound.errors import CorpusError
from dimbound.tabular.delimited import read_table
from dimbound.tabular.input_file import ReadOptions, open_input_file
from tests.text.support import write_file


def read_cells(directory, text, spec):
    """Save `text` in `directory`, and return the fields and the rows of the table that `spec` describes."""
    with open_input_file(write_file(directory / "table", text), ReadOptions(CorpusError)) as file:
        table = read_table(file, spec)
        fields = list(table.sample)
        return fields, [tuple(cells) for _, cells in table.read_fields(fields)]
