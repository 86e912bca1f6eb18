"""Labelled documents for classification, read and tokenised in the same way as a corpus."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dimbound.config import CorpusConfig
from dimbound.errors import DatasetError
from dimbound.formatting import format_count
from dimbound.messages import Parameter
from dimbound.tabular.columnar import read_pandas_records
from dimbound.tabular.discovery import find_files, read_input_files, skip_side_files
from dimbound.tabular.input_file import InputFile, ReadOptions, open_input_file
from dimbound.tabular.reader import detect_format, read_records
from dimbound.tabular.records import FieldValues, Records
from dimbound.text.formats.detection import FASTTEXT_LABEL, FASTTEXT_PREFIX, is_table
from dimbound.text.formats.field_reader import FieldReader
from dimbound.text.notices import Notices
from dimbound.text.tokenizers import create_tokenizer, normalise_text

_FORMATS_HINT = (
    "Use a table with the fields `text` and `label`, fastText's __label__ lines, or a directory with one "
    "level of subdirectories, which are the classes."
)


class Document(NamedTuple):
    """The normalised tokens of a document, and its class label."""

    tokens: list[str]
    label: str


type Documents = Iterator[Document]


def read_labelled_documents(source: Any, config: CorpusConfig, columns: Sequence[str] = ()) -> Documents:
    """Yield the documents with text and a label in `source`, a path or DataFrame, or raise DatasetError.

    Only the `tokenizer`, `lowercase` and `encoding` of `config` apply. `columns` are the text field and the
    label field. By default they are `text`, or else the only field that contains prose, and `label`.
    """

    def read_file(file: InputFile) -> Documents:
        file_format = detect_format(file, None, _FORMATS_HINT)
        if file_format or not FASTTEXT_PREFIX.match(file.head_text):
            return _iter_documents(read_records(file, file_format, "text|label", columns), config, columns)
        rows = _iter_fasttext_rows(file)
        return _iter_documents(Records(file.name, options, sample, lambda _: rows), config, ())

    options = ReadOptions(DatasetError, config.encoding, notify=Notices().add_parts)
    sample: dict[str, list[Any]] = {"text": [], "label": []}
    if not isinstance(source, Path):
        yield from _iter_documents(read_pandas_records(source, options), config, columns)
        return
    paths = find_files(source, options)
    nested_path = next((path for path in paths if path.parent != source), None) if source.is_dir() else None
    if nested_path and not columns and _is_one_document(nested_path, options):
        paths = skip_side_files(source, paths, options, lambda path: path.parent == source)
        rows = (_read_class_file(source, path, options) for path in paths)
        yield from _iter_documents(Records(str(source), options, sample, lambda _: rows), config, ())
    else:
        yield from (document for path in paths for document in read_input_files(path, options, read_file))


def _is_one_document(path: Path, options: ReadOptions) -> bool:
    """Return whether the file `path` is plain text, and not a file of labelled records."""
    with open_input_file(path, options) as file:
        head_text = file.head_text
        has_labels = FASTTEXT_PREFIX.match(head_text) or ("label" in head_text.lower() and is_table(file))
        return not (has_labels or file.suffix == ".zip" or detect_format(file, None, _FORMATS_HINT))


def _read_class_file(root: Path, path: Path, options: ReadOptions) -> tuple[Path, list[str]]:
    """Return `path`, with its text and its label, which is the name of its directory below `root`."""
    if path.parent.parent != root:
        raise DatasetError(f"The label of {path} is ambiguous. Specify {path.parent.parent}, for example.")
    with open_input_file(path, options) as file:
        file.reject_binary_format(_FORMATS_HINT)
        return path, ["".join(file.iter_lines()), path.parent.name]


def _iter_fasttext_rows(file: InputFile) -> FieldValues:
    """Yield the number, the text and the label of each non-blank line of `file`."""
    for line_number, line in enumerate(file.iter_lines(), 1):
        labels = FASTTEXT_LABEL.findall(line)
        if line.strip():
            yield line_number, [FASTTEXT_LABEL.sub("", line), labels if labels[1:] else "".join(labels)]


def _iter_documents(records: Records, config: CorpusConfig, columns: Sequence[str]) -> Documents:
    """Yield the documents in the `columns` of `records`, and give a notice if any lacks text or a label."""
    if not columns:
        label_field, text_field = records.find_field("label"), records.find_field("text")
        text_fields = [text_field] if text_field else records.find_prose_fields()
        columns = [*(field for field in text_fields if field != label_field), label_field or ""]
        if len(records.sample) < 2:
            raise DatasetError(f"{records.name} has no labels. {_FORMATS_HINT}")
        if len(columns) != 2 or not label_field:
            raise records.create_selection_error("lacks text or label", Parameter("columns", "TEXT,LABEL"))
    fields = records.select_fields(columns, "columns")
    tokenize = create_tokenizer(config.tokenizer)
    reader = FieldReader(records, fields[0], records.sample.get(fields[0], []))
    skipped_count = 0
    for number, (value, raw_label) in records.read_fields(fields):
        if isinstance(raw_label, list | tuple | dict):
            raise records.create_row_error(number, "the label is not a single value")
        tokens: list[str] = []
        for segment in reader.read_value(number, value):
            if isinstance(segment, str):
                tokens += filter(None, tokenize(normalise_text(segment, config.lowercase)))
            else:
                tokens += (normalise_text(token, config.lowercase) for token in segment if token)
        is_missing = raw_label is None or raw_label != raw_label  # NaN differs from itself
        if tokens and (label := "" if is_missing else str(raw_label).strip()):
            yield Document(tokens, label)
        else:
            skipped_count += 1
    if skipped_count:
        document_count = format_count(skipped_count, "document")
        records.options.notify(f"{records.name}: skipping {document_count} without text or a label.")
