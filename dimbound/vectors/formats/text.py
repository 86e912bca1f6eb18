"""Text formats: word2vec's and GloVe's lines, tables such as pandas writes, and numbers without words."""

import base64
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import mode

import numpy as np

from dimbound.errors import VectorsError
from dimbound.formatting import format_count
from dimbound.runtime.progress import log_progress, log_warning
from dimbound.runtime.threads import batch_by_size
from dimbound.tabular.delimited import TableSpec, read_table
from dimbound.tabular.input_file import InputFile
from dimbound.tabular.records import Records
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats import tables
from dimbound.vectors.formats.rows import BLOCK_SIZE, HEADER_PATTERN, warn_about_extra_rows
from dimbound.vectors.formats.tables import Entry, get_max_decimals, is_coordinate_column, is_distinct

MAX_LINE_LENGTH = 1 << 22  # in characters
SAMPLE_LINE_COUNT = 50

_ELLIPSIS = re.compile(r"\.\d++[\s,;]++\.\.\.[\s,;]++-?\d++\.\d")
_WORD = re.compile(r"[^ \t\n]*")  # other whitespace, such as a no-break space, can be part of a word


def read_text(file: InputFile, limit: int | None, columns: Sequence[str]) -> Embeddings:
    """Return up to `limit` rows of the text `file`, or all if it has no words. `columns` are a table's."""
    lines = _iter_lines(file)
    head_lines = next(batch_by_size(lines, lambda line: not line.isspace(), SAMPLE_LINE_COUNT), [])
    lines, sample = itertools.chain(head_lines, lines), [line for line in head_lines if not line.isspace()]
    declared_count, dimension = _parse_header(sample)
    if not (sample := sample[declared_count is not None :]) or 0 in (declared_count, dimension):
        raise VectorsError(f"{file.name} contains no vectors.")
    if _ELLIPSIS.search(sample[-1]):
        raise file.create_error(head_lines.index(sample[-1]) + 1, tables.ELLIPSIS_PROBLEM)
    spec = TableSpec(tables.KEY_NAMES, columns)
    if declared_count is None and not _has_plain_lines(file, spec, sample):
        return _read_vector_table(file, read_table(file, spec, lines), limit, columns)

    rows = [line.split() for line in sample]
    has_words = any(dimension not in (None, len(row)) for row in rows) or not _has_only_coordinates(rows)
    value_counts = map(_count_trailing_numbers, sample) if has_words else map(len, rows)
    dimension = dimension or mode(filter(None, value_counts))
    limit = limit if has_words else None  # the word list is checked against the total row count
    parser = _EntryParser(file, dimension, has_phrases=has_words)
    all_entries = (parser.split_line(n, line) for n, line in enumerate(lines, 1) if not line.isspace())
    entries = itertools.islice(itertools.islice(all_entries, declared_count is not None, None), limit)
    parser.parse_entries(itertools.islice(entries, declared_count))
    if declared_count is not None:
        if len(parser.words) < min(declared_count, limit or declared_count):
            raise VectorsError(
                f"{file.name} has {len(parser.words):,} vectors, up to line {parser.line_numbers[-1]}, but "
                f"its header declares {declared_count:,}. If the file is truncated, download or export it "
                "again. Otherwise, correct line 1."
            )
        try:
            parser.parse_entries(entries)
            if parser.words[declared_count:] not in ([], ["<unk>"]):  # GloVe appends <unk> uncounted
                warn_about_extra_rows(file.name, declared_count, "The remainder is used too.")
        except VectorsError:  # gensim ignores these lines, so an error in them is only a warning
            outcome = f"The remainder is malformed, so {len(parser.words):,} vectors are used."
            warn_about_extra_rows(file.name, declared_count, outcome)
    return parser.build_rows(has_words)


def is_number(text: str | bytes) -> bool:
    """Return whether `float` accepts `text`."""
    try:
        float(text)
    except ValueError:
        return False
    return True


def _iter_lines(file: InputFile) -> Iterator[str]:
    for line in file.iter_lines(MAX_LINE_LENGTH):
        if line[-1] != "\n" and not line.isspace():
            log_warning(f"{file.name} has no final newline, so it may be truncated.")
        yield line


def _parse_header(sample: list[str]) -> tuple[int, int] | tuple[None, None]:
    """Return the word count and the dimension if the first line of `sample` is a header."""
    first_line, second_line, *_ = [*sample, "", ""]
    header = HEADER_PATTERN.match(first_line)
    if not header or (header["documents"] and not second_line.startswith("B64:")):
        return None, None  # the latter is a numeric word with a two-dimensional vector
    if header[2] != "1" and len(second_line.split()) == 2 and not second_line[0].isspace():
        return None, None  # a numeric word with a one-dimensional vector
    return int(header[1]), int(header[2])


def _has_plain_lines(file: InputFile, spec: TableSpec, sample: list[str]) -> bool:
    """Return whether the `sample` of `file` has lines of a word and numbers, and is no table as in `spec`."""
    counts, decimals = [*map(_count_trailing_numbers, sample[:10])], get_max_decimals(sample[:5])
    if not (counts[0] and mode(counts)) or re.search(r'[,;]"', sample[0]):
        return False
    table = read_table(file, spec, iter(sample))
    _, *columns = table.sample.values()
    is_regular = mode(counts) == len(columns)
    label_columns = [cells for cells in columns if is_regular and not is_coordinate_column(cells, decimals)]
    if table.delimiter == " ":  # words may be phrases, and a few lines cannot show a column of counts
        has_counts = len(sample) > 10 and any("".join(cells).isdecimal() for cells in label_columns)
        return not (table.has_header or has_counts)
    is_plain = table.delimiter == "\t" and is_regular and not sample[0][0] == sample[-1][0] == '"'
    return is_plain and not (table.has_header or label_columns or spec.requested_fields)


def _read_vector_table(
    file: InputFile, table: Records, limit: int | None, columns: Sequence[str]
) -> Embeddings:
    """Return the `columns` of `table`, which is in `file`: up to `limit` rows, or all if it has no words."""
    key_field, value_fields = tables.select_vector_fields(table, columns)
    limit = limit if key_field else None
    entries = tables.iter_table_entries(table, key_field, value_fields) if value_fields else iter(())
    if not (first_entry := next(entries, None)) or len(first_entry[2].split()) < 2 * bool(columns):
        first_line = file.head_text.strip().partition("\n")[0][:60]
        raise file.create_error(1, f"expected a word and its vector; got {first_line!r}. Check the file.")
    parser = _EntryParser(file, max(len(first_entry[2].split()), len(value_fields)), has_phrases=False)
    parser.parse_entries(itertools.islice(itertools.chain([first_entry], entries), limit))
    return replace(parser.build_rows(key_field is not None), is_table=True)


def _count_trailing_numbers(line: str) -> int:
    """Return the number of numeric fields at the end of `line`, excluding its word."""
    fields = line.split() if line[0].isspace() else line.split()[1:]
    return len(list(itertools.takewhile(is_number, reversed(fields))))


def _has_only_coordinates(rows: list[list[str]]) -> bool:
    """Return whether the first column belongs to the vectors. Words can be numeric too, as node ids are."""
    cells, decimals = [row[0] for row in rows], get_max_decimals(cell for row in rows[:5] for cell in row[1:])
    return all(map(is_number, cells)) and (not is_distinct(cells) or is_coordinate_column(cells, decimals))


class _EntryParser:
    """An accumulator of the words, line numbers and `dimension` float32 values of the entries of `file`.

    If it `has_phrases`, each line starts with a word, which may be blank or contain spaces.
    """

    def __init__(self, file: InputFile, dimension: int, has_phrases: bool) -> None:
        self.file, self.dimension, self.has_phrases = file, dimension, has_phrases
        self.words: list[str] = []
        self.line_numbers: list[int] = []
        self.values = bytearray()  # grows in place, whereas an array would be copied

    def split_line(self, line_number: int, line: str) -> Entry:
        """Return the entry in `line`, at `line_number`, assuming for speed that a word ends at a space."""
        end = _WORD.match(line).end() if self.has_phrases else 0  # type: ignore[union-attr]
        entry = line_number, line[:end], line[end:]
        return entry if end else self._extend_word(entry)

    def parse_entries(self, entries: Iterable[Entry]) -> None:
        """Parse and append `entries`, or raise VectorsError at the first malformed one."""
        for batch in batch_by_size(entries, lambda entry: len(entry[2]), BLOCK_SIZE):
            texts, matrix = [text for _, _, text in batch], np.empty((0, 0), np.float32)
            with suppress(ValueError):  # a line is malformed, or has the rest of a phrase
                if all(map(str.strip, texts)):
                    matrix = np.loadtxt(texts, np.float32, comments=None, ndmin=2)
            if matrix.shape != (len(batch), self.dimension):
                batch = list(map(self._extend_word, batch))
                with np.errstate(over="ignore"):
                    matrix = np.array(list(map(self._parse_values, batch)), np.float32)
            self.words += (word for _, word, _ in batch)
            self.line_numbers += (line_number for line_number, _, _ in batch)
            self.values += matrix.data
            log_progress(f"Reading {self.file.name}: {len(self.words):,} words")

    def build_rows(self, has_words: bool) -> Embeddings:
        """Return the parsed rows, and their words if it `has_words`. Deeplearning4j's Base64 is decoded."""
        words, matrix = self.words, np.frombuffer(self.values, np.float32).reshape(-1, self.dimension)
        if all(word.startswith("B64:") for word in words):
            with suppress(ValueError):
                words = [base64.b64decode(word[4:]).decode(errors="surrogateescape") for word in words]
        return Embeddings(words if has_words else None, matrix, self.line_numbers)

    def _extend_word(self, entry: Entry) -> Entry:
        """Return `entry` with all text before its values as the word, which may be a phrase or blank."""
        line_number, word, text = entry
        if not self.has_phrases or len(fields := text.rsplit(None, self.dimension)) < self.dimension:
            return entry
        values, prefix = fields[-self.dimension :], "".join(fields[: -self.dimension])
        if is_coordinate_column(prefix.split()[-1:], get_max_decimals(values)):
            return entry
        values_start = text.index(values[0], len(prefix))
        word += text[: values_start - 1]
        return line_number, word.strip(" \t") or word, text[values_start:]

    def _parse_values(self, entry: Entry) -> list[float]:
        line_number, fields = entry[0], entry[2].split()
        problem = f"the vector has {format_count(len(fields), 'value')} instead of {self.dimension}"
        if len(fields) == self.dimension:
            with suppress(ValueError):
                return list(map(float, fields))
            problem = f"{next(itertools.filterfalse(is_number, fields))[:60]!r} is not a number"
        raise self.file.create_error(line_number, f"{problem}. Correct the line, or export the file again.")
