"""A reader for CoNLL files, which have one token per line and a blank line after each sentence."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import mode
from typing import Any

from dimbound.tabular.dialect import Row
from dimbound.tabular.input_file import InputFile
from dimbound.tabular.records import FieldValues, Records

CONLLU_COLUMNS = "id form lemma upos xpos feats head deprel deps misc"
SAMPLE_LINE_COUNT = 400

_COLUMN_DECLARATION = r"\s*# global\.columns *=(.*)"  # the first line of CoNLL-U Plus
_FIRST_WORD = r"[01](?:[-.]\d+)?(?:\t[^\t\n]+){2}(?:\t\S+){3}\t(?:\d+|_)(?:\t\S+){2}\t"
CONLLU_PREFIX = re.compile(rf"{_COLUMN_DECLARATION}|\s*(?:#.*\n\s*)*+{_FIRST_WORD}")
# A blank line, a document marker, a comment, a multiword token (2-3) or an empty node (3.1).
_NON_TOKEN_LINE = re.compile(r"\s*$|-DOCSTART-|# (\S+ ?=|[a-z])|#(begin|end) doc|\d+[-.]\d+(\t[^\t]*){9}")
_TAG = re.compile(r"[A-Z]{1,6}\$?([-_]\S+)?")  # a part of speech, or a span's tag
_PHRASE = re.compile(r"\w[ ,;|]+\w")
_SPAN_TAG = re.compile(r"O|[BIESLU]-\S+")


def read_conll_records(file: InputFile, file_format: str) -> Records:
    """Return one record per sentence of `file`. Each of its fields is a list with one item per token.

    `file_format` "conllu" has named columns. In "conll" they are numbered, except for the tokens' `form`.
    """
    prefix = CONLLU_PREFIX.match(file.head_text)
    if is_conllu := bool(prefix) or file_format == "conllu":
        columns = ((prefix and prefix[1]) or CONLLU_COLUMNS).lower().split()
    else:
        positions, *sample = _sample_columns(file.head_text)
        # The tokens are in the first column, after any that counts them, that does not hold span tags.
        counters = [tuple(str(position + base) for position in positions) for base in (0, 1)]
        start = next((index + 1 for index, cells in enumerate(sample[:-1]) if cells in counters), 0)
        indices = (i for i in range(start, len(sample)) if not all(map(_SPAN_TAG.fullmatch, sample[i])))
        columns = [str(index + 1) for index in range(len(sample) or 1)]
        columns[next(indices, 0)] = "form"

    def read_fields(fields: Sequence[str]) -> FieldValues:
        delimiter = "\t" if is_conllu else _get_delimiter(file.head_text)
        for rows in _iter_sentences(file.iter_lines(), delimiter):
            tokens = []
            for line_number, cells in rows:
                is_complete = len(cells) == len(columns) or (is_conllu and len(cells) > len(columns))
                if is_complete and (cells[0].isdecimal() or columns[0] != "id"):
                    tokens.append(cells)
                elif not re.match(r"#|\d+[-.]\d+$" if is_conllu else "#", cells[0]):
                    raise file.create_error(line_number, f"a CoNLL line needs {len(columns)} fields. Fix it.")
            yield rows[0][0], [[cells[index] for cells in tokens] for index in map(columns.index, fields)]

    return Records(file.name, file.options, {column: [] for column in columns}, read_fields, columns)


def is_token_per_line(head_text: str) -> bool:
    """Return whether `head_text` has sentences of one token per line, alone or with tabs or tags."""
    if "\n\n" not in head_text:
        return False
    positions, *columns = _sample_columns(head_text)
    line_count = sum(map(bool, head_text.split("\n", SAMPLE_LINE_COUNT)[:SAMPLE_LINE_COUNT]))
    if positions.count(2) < 2 or len(positions) < max(3 * positions.count(0), 0.8 * line_count):
        return False
    if len(columns) == 1 or _get_delimiter(head_text):
        return 20 * len([*filter(_PHRASE.search, itertools.chain(*columns))]) < line_count
    tag_columns = (cells for cells in columns if 2 * len([*filter(_TAG.fullmatch, cells)]) > len(cells))
    return any(len(set(cells)) > 1 or cells[0] == "O" for cells in tag_columns)


def _get_delimiter(head_text: str) -> str | None:
    """Return a tab if most lines of `head_text` have one, and otherwise None, for any whitespace."""
    return "\t" if 2 * head_text.count("\t") > head_text.count("\n") else None


def _iter_sentences(lines: Iterable[str], delimiter: str | None) -> Iterator[list[Row]]:
    """Yield the rows of each sentence in `lines`, split at `delimiter`."""
    for _, group in itertools.groupby(enumerate(lines, 1), lambda item: not item[1].strip()):
        token_lines = [(number, line) for number, line in group if not _NON_TOKEN_LINE.match(line)]
        if token_lines:
            yield [(number, line.rstrip("\n").split(delimiter)) for number, line in token_lines]


def _sample_columns(head_text: str) -> list[tuple[Any, ...]]:
    """Return the columns of the regular rows in `head_text`, after one of their positions in a sentence."""
    lines = head_text.split("\n", SAMPLE_LINE_COUNT)[:SAMPLE_LINE_COUNT]
    sentences = _iter_sentences(lines, _get_delimiter(head_text))
    rows = [(position, *cells) for sentence in sentences for position, (_, cells) in enumerate(sentence)]
    width = mode(map(len, rows or [()]))
    return list(zip(*(row for row in rows if len(row) == width), strict=True)) or [()]
