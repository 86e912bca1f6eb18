"""Detection of a file's format, and dispatch to the reader of its records."""

from collections.abc import Sequence

from dimbound.config import RECORD_FORMATS
from dimbound.tabular.columnar import SIGNATURES, read_columnar_records
from dimbound.tabular.conll import CONLLU_PREFIX, read_conll_records
from dimbound.tabular.delimited import TableSpec, read_table
from dimbound.tabular.input_file import InputFile
from dimbound.tabular.json_records import JSON_PREFIX, read_json_records
from dimbound.tabular.records import Records

FORMAT_BY_SUFFIX = {".tab": "tsv", ".ndjson": "jsonl", ".pq": "parquet", ".feather": "arrow", ".iob": "conll"}
FORMAT_BY_SUFFIX |= {".iob2": "conll", ".bio": "conll"} | {f".{name}": name for name in RECORD_FORMATS}


def detect_format(file: InputFile, requested_format: str | None, binary_remedy: str) -> str | None:
    """Return `requested_format`, or the format that the signature, suffix or start of `file` shows, if any.

    A file in another binary format is refused, with `binary_remedy` unless that format has its own.
    """
    for file_format, signatures in SIGNATURES.items():
        if file.head_bytes.startswith(signatures):
            return requested_format or file_format
    file.reject_binary_format(binary_remedy)
    suffix_format = FORMAT_BY_SUFFIX.get(file.suffix)
    if not requested_format and suffix_format in (None, "tsv") and CONLLU_PREFIX.match(file.head_text):
        return "conllu"
    return requested_format or suffix_format or ("json" if JSON_PREFIX.match(file.head_text) else None)


def read_records(
    file: InputFile, file_format: str | None, pattern: str, fields: Sequence[str], has_tokens: bool = False
) -> Records:
    """Return the records of text in `file`, which is a table unless `file_format` is another of records.

    A name that matches `pattern`, or is in `fields`, identifies a header. `has_tokens` applies to JSON.
    """
    if file_format in SIGNATURES:
        return read_columnar_records(file, file_format)
    if file_format in ("json", "jsonl"):
        return read_json_records(file, file_format, has_tokens)
    if file_format in ("conll", "conllu"):
        return read_conll_records(file, file_format)
    delimiter = "," if file_format == "csv" else "\t"
    return read_table(file, TableSpec(pattern, fields, default_delimiter=delimiter, is_text=True))
