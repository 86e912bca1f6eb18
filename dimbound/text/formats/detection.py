"""Detection of a corpus file's format, where its signature and suffix do not settle it."""

import re
from statistics import mode

from dimbound.config import CorpusConfig
from dimbound.errors import CorpusError
from dimbound.messages import Parameter
from dimbound.tabular.cells import LIST_LITERAL, count_words, is_numeric_column, is_prose
from dimbound.tabular.conll import is_token_per_line
from dimbound.tabular.dialect import DELIMITERS, parse_sample_rows
from dimbound.tabular.input_file import InputFile
from dimbound.tabular.reader import detect_format
from dimbound.tabular.records import find_field_name
from dimbound.text.formats.field_selection import EVENTS_HINT, TEXT_HINT, VECTORS_HINT, has_event_columns
from dimbound.text.formats.wikipedia import DUMP_PREFIX, WIKIEXTRACTOR_PREFIX

FASTTEXT_PREFIX = re.compile(r"\s*+(?=.*__label__).*+\s*+(.*__label__|\Z)")
FASTTEXT_LABEL = re.compile(r"__label__(\S*)")

_PREFIX_BY_FORMAT = {
    "wikipedia": DUMP_PREFIX,
    "wikiextractor": WIKIEXTRACTOR_PREFIX,
    "fasttext": FASTTEXT_PREFIX,
    "list_literals": re.compile(rf"\s*+(?=.*,){LIST_LITERAL.pattern}$", re.MULTILINE),
}
# A first tag that has attributes, is closed, or contains others. Plain text may start with <s>, <unk> or <i>.
_TAG = r"(?!(?:s|i|b|em)>)(?P<tag>[\w:.-]+)(\s+[\w:-]+=|>\s*<.*</(?!s>)|>.*</(?P=tag)>)"
_MARKUP = rf"(?is)\s*<(\?xml|!doctype|!--|html\b|{_TAG})"
_FASTA = r"\s*(;.*\n)*((>.*\n(([A-Z*-]+|[acgtnACGTN]+)\s*\n)++){2}|>.*\n[A-Za-z*-]{30,}\n|@.*\n[ACGTN]+\n\+)"
_VECTOR_LINE = r"(?=.*[ \t,;](-\d|0)\.\d)[^\s,;]+([ \t,;]+-?\d[\d.]*+(e[-+]?\d+)?){2,}+[ \t]*\n"
_PROBLEM_BY_PREFIX = {
    _MARKUP: "is HTML or XML, whose tags would be counted as words. Extract its text.",
    r"\s*WARC/\d": "is WARC, whose headers would be counted as words. Extract its text, as warcio does.",
    _FASTA: "is FASTA or FASTQ. Save each sequence as one line of its k-mers, separated by spaces.",
    rf"(.*\n)?({_VECTOR_LINE}){{2}}": f"contains vectors, and no text. {VECTORS_HINT}",
    r"(\d+::\d+::[\d.]+::\d{9,}\n){2}": f"has ids and times, separated by ::.{EVENTS_HINT}",
}
_SHORT_CELLS = re.compile(r"^[^,;|\n]{0,40}+(?:[,;|][^,;|\n]{0,40}+)++$", re.MULTILINE)


def detect_corpus_format(file: InputFile, config: CorpusConfig) -> str:
    """Return the `input_format` of `config`, or else the detected format of `file`, or else "text".

    "baskets" overrides only plain text, CSV and TSV. In other formats it means that lists are tokens.
    """
    is_baskets, remedy = config.input_format == "baskets", f"Save text as CSV or plain text. {VECTORS_HINT}"
    file_format = detect_format(file, None if is_baskets else config.input_format, remedy)
    if file_format in (None, "tsv") and not config.input_format and is_token_per_line(file.head_text):
        problem = "has one token per line, and blank lines between sentences. Read it with "
        raise CorpusError(f"{file.name} {problem}", Parameter("input_format", "conll"), ".", TEXT_HINT)
    matches = (name for name, prefix in _PREFIX_BY_FORMAT.items() if prefix.match(file.head_text))
    if not (file_format := file_format or next(matches, None)):
        for prefix, problem in _PROBLEM_BY_PREFIX.items():
            if re.match(prefix, file.head_text):
                raise CorpusError(f"{file.name} {problem}", TEXT_HINT)
    if is_baskets and file_format in (None, "csv", "tsv"):
        return "baskets"
    return file_format or ("tsv" if config.fields or is_table(file) else "text")


def is_table(file: InputFile) -> bool:
    """Return whether `file`, which has no table's suffix, is a table. One that only may be gets a notice.

    A table has rows of equal width, and a header with `text`, or events, or tabs between keys and prose.
    """
    head_text = file.head_text.rpartition("\n")[0] if len(file.head_text) > 50_000 else file.head_text
    for delimiter in DELIMITERS if _SHORT_CELLS.search(head_text, 0, 2_000) else "\t":
        rows = parse_sample_rows(head_text, delimiter) if delimiter in head_text else []
        width = mode(map(len, rows[1:] or [[]]))
        first_row, *data_rows = [cells for cells in rows if len(cells) == width] or [[]]
        if width < 2 or len(data_rows) < max(0.9 * len(rows) - 2, 1):
            continue
        columns = list(filter(None, ([*filter(str.strip, cells)] for cells in zip(*data_rows, strict=True))))
        has_prose = any(sum(map(count_words, cells)) >= 2 * len(cells) for cells in columns)
        has_keys = any(all(len(cell.split()) == 1 for cell in cells) for cells in columns)
        may_have_header = not any(is_prose([cell]) for cell in first_row)
        if may_have_header and find_field_name(first_row, "text"):
            return delimiter != "\t" or has_prose or any(map(is_numeric_column, columns))
        if delimiter == "\t" and has_prose and len(columns) > 1 and (may_have_header or has_keys):
            return True
        if has_event_columns(columns) and not has_prose:
            return True
        if may_have_header and has_prose and len(data_rows) >= 10:
            file.options.notify(f"Reading {file.name} as plain text. A table needs ", Parameter("field"), ".")
    return False
