"""Word lists for files that contain only numbers, such as NumPy arrays and the Embedding Projector's TSV."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from dimbound.errors import VectorsError
from dimbound.files.compression import COMPRESSION_OPENERS, get_format_suffix
from dimbound.formatting import format_count
from dimbound.messages import Message, Parameter
from dimbound.runtime.progress import log_info
from dimbound.tabular.cells import is_numeric_column
from dimbound.tabular.delimited import TableSpec, read_table
from dimbound.tabular.input_file import InputFile
from dimbound.tabular.records import Records
from dimbound.vectors.formats import tables

_WORD_AND_NUMBER = re.compile(r"(.*)[ ,;]\d+ *|\d+[ ,;](.*)")
_LIST_SUFFIXES = (".vocab", ".words", ".txt", ".tsv", ".csv", ".json", "")
# The parts of a file name that mark it as a word list, or as vectors.
_LIST_KEYWORDS = {"vocab", "vocabulary", "words", "meta", "metadata", "labels", "tokens"}
_VECTOR_KEYWORDS = {"vectors", "vecs", "embedding", "embeddings", "tensor", "tensors", "weights", "w"}


def read_word_list(file: InputFile, vectors_name: str, row_count: int, columns: Sequence[str]) -> list[str]:
    """Return the words in `file` for the `row_count` rows of `vectors_name`, from any `columns`."""
    file.reject_binary_format("Save the words as text, with one on each line.")
    words = _parse_json(file) if file.suffix == ".json" else _parse_lines(file, row_count, columns)
    if len(words) != row_count:
        problem = f"has {row_count:,} vectors, but {file.name} has {format_count(len(words), 'word')}"
        raise VectorsError(f"{vectors_name} {problem}. Set ", Parameter("words"), " to one word per vector.")
    return words


def find_word_list(vectors_path: Path) -> Path:
    """Return the word list in the directory of `vectors_path`, or raise VectorsError unless it is unique.

    A matching name, such as imdb_meta.tsv for imdb_vecs.tsv, takes precedence over a generic one, such as
    vocab.txt, and that over a .txt file with the same stem.
    """
    distinctive_parts = _split_file_name(vectors_path) - _VECTOR_KEYWORDS
    siblings = sorted(set(vectors_path.parent.iterdir()) - {vectors_path})
    parts = {path: _split_file_name(path) for path in siblings if get_format_suffix(path) in _LIST_SUFFIXES}
    list_paths = [path for path in parts if parts[path] & _LIST_KEYWORDS and path.is_file()]
    candidates = (
        [path for path in list_paths if parts[path] - _LIST_KEYWORDS - _VECTOR_KEYWORDS == distinctive_parts]
        or [path for path in list_paths if parts[path] <= _LIST_KEYWORDS]
        or [path for path in parts if path.name == f"{vectors_path.stem}.txt"]
    )
    if len(candidates) == 1:
        log_info(f"{vectors_path} contains only numbers, so its words are read from {candidates[0]}.")
        return candidates[0]
    names = " and ".join(map(str, candidates))
    problem = f"{names} could each be its word list" if names else "its directory has no matching word list"
    hint = Message("Set ", Parameter("words"), " to a file with one word on each line.")
    raise VectorsError(f"{vectors_path} contains only numbers, and {problem}. ", hint)


def _split_file_name(path: Path) -> set[str]:
    """Return the parts of the name of `path`, such as imdb and vocab for imdb_vocab.txt or imdb.vocab."""
    suffixes = {
        suffix.lstrip(".")
        for suffix in (*COMPRESSION_OPENERS, ".npy", ".safetensors", ".parquet", ".vec", *_LIST_SUFFIXES)
    }
    return set(re.findall(r"[^\W\d_]+|\d+", path.name.lower())) - (suffixes - _LIST_KEYWORDS)


def _parse_json(file: InputFile) -> list[str]:
    """Return the words in `file`: a JSON array, or an object that maps words to rows or rows to words."""
    try:
        words = json.loads("".join(file.iter_blocks()))
    except (ValueError, RecursionError):
        words = None
    if isinstance(words, dict):
        values = list(words.values())
        words = tables.sort_by_row_number(list(words), values) or tables.sort_by_row_number(values, words)
    if not isinstance(words, list) or not all(isinstance(word, str | int) for word in words):
        raise VectorsError(f"{file.name} must be an array of words, or a map of words and rows from 0.")
    return list(map(str, words))


def _parse_lines(file: InputFile, row_count: int, columns: Sequence[str]) -> list[str]:
    """Return the `row_count` words that `file` should have, one on each line or in a table's `columns`."""
    lines = [line.removesuffix("\n").removesuffix("\r") for line in file.iter_lines()]
    if len(lines) != row_count:  # a blank line is a word only if that makes the counts match
        lines = [line for line in lines if line.strip()]
    delimiter, last_lines = "," if file.suffix == ".csv" else "\t", lines[-row_count:]
    spec = TableSpec(
        tables.KEY_NAMES, columns, default_delimiter=delimiter, sample_size=None, row_count=row_count
    )
    if not (columns or delimiter == "," or all("\t" in line for line in last_lines)):
        # A space or a comma separates a word only from a number, and not `item` from 1, 2 and so on.
        matches = [match for line in last_lines if (match := _WORD_AND_NUMBER.fullmatch(line))]
        if len(matches) < row_count or not tables.is_distinct([match[1] or match[2] for match in matches]):
            has_header = len(lines) == row_count + 1 and spec.is_named(lines[:1])
            return [line.strip(" ") or line for line in lines[has_header:]]
        separator = r"[ ,;](?=\w+ *$)" if all(match[1] for match in matches) else "[ ,;]"
        lines = [re.sub(separator, "\t", line, count=1) for line in lines]
    return _select_words(read_table(file, spec, (f"{line}\n" for line in lines)), columns)


def _select_words(table: Records, columns: Sequence[str]) -> list[str]:
    """Return the words in `table`, from any `columns`, in the order that any column of row numbers sets."""
    all_fields = list(table.sample)
    fields = (
        table.select_fields(columns, "columns") or tables.find_key_fields(table, all_fields) or all_fields
    )
    if fields[1:] and is_numeric_column(table.sample[fields[0]]):
        example = Parameter("columns", table.columns.index(fields[0]) + 1)
        raise table.create_selection_error("has several columns that could be the words", example)
    if fields[1:]:
        log_info(f"{table.name}: reading the column {fields[0]!r}. See ", Parameter("columns"), ".")
    words = [word.strip(" ") or word for _, (word,) in table.read_fields(fields[:1])]
    if all(re.fullmatch(r"\d+\.0", word) for word in words):  # pandas wrote integer ids as floats
        words = [word.removesuffix(".0") for word in words]
    other_fields = set(all_fields).difference(fields[:1], table.find_fields(tables.STATISTIC_NAMES))
    orderings = (tables.sort_by_row_number(words, table.sample[field]) for field in sorted(other_fields))
    return next((ordering for ordering in orderings if ordering not in (None, words)), None) or words
