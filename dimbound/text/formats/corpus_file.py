"""Reading a corpus file as segments, with the reader for its format."""

import itertools
from collections.abc import Iterator

from dimbound.config import RECORD_FORMATS, CorpusConfig
from dimbound.errors import CorpusError
from dimbound.messages import Parameter
from dimbound.tabular.cells import SAMPLE_ROW_COUNT, count_cells
from dimbound.tabular.dialect import read_rows
from dimbound.tabular.header import count_marked_titles, is_numbered_header, report_top_rows
from dimbound.tabular.input_file import InputFile
from dimbound.tabular.reader import read_records
from dimbound.tabular.records import Records
from dimbound.text.formats import wikipedia
from dimbound.text.formats.detection import FASTTEXT_LABEL, detect_corpus_format
from dimbound.text.formats.field_reader import Segment, iter_field_segments
from dimbound.text.formats.field_selection import EVENTS_HINT, TEXT_HINT, has_event_columns


def iter_file_segments(file: InputFile, config: CorpusConfig) -> Iterator[Segment]:
    """Return an iterator over the text or the token lists of `file`, in the format and fields of `config`."""
    file_format, fields = detect_corpus_format(file, config), config.fields
    is_conll = file_format in ("conll", "conllu")
    has_tokens = is_conll or config.input_format == "baskets"
    if file_format in RECORD_FORMATS:
        records = read_records(file, file_format, "" if fields else "text", fields, has_tokens)
        segments = iter_field_segments(records, fields or ["form"] * is_conll, has_tokens)
        if not wikipedia.WIKIEXTRACTOR_JSON_PREFIX.match(file.head_text):
            return segments
        clean_text = wikipedia.clean_wikiextractor_text
        return (clean_text(segment) if isinstance(segment, str) else segment for segment in segments)
    if fields:
        problem = f"{file.name} is read as {file_format}, which has no field called {fields[0]!r}. Omit "
        raise CorpusError(problem, Parameter("field"), ", or specify ", Parameter("input_format"), ".")
    match file_format:
        case "list_literals":
            rows = ((number, [line.strip()]) for number, line in enumerate(file.iter_lines(), 1))
            records = Records(file.name, file.options, {"": []}, lambda _: rows)
            return iter_field_segments(records, (), has_tokens)
        case "baskets":
            return _read_baskets(file)
        case "wikipedia":
            return wikipedia.read_dump_articles(file.name, file.iter_blocks())
        case "wikiextractor":
            return wikipedia.read_wikiextractor_text(file.iter_lines())
        case "fasttext":
            file.options.notify("Skipping fastText's __label__ tokens.", TEXT_HINT)
            return itertools.chain((FASTTEXT_LABEL.sub("", line) for line in file.iter_lines()), ["\n\n"])
    return itertools.chain(file.iter_blocks(), ["\n\n"])


def _read_baskets(file: InputFile) -> Iterator[list[str]]:
    """Return an iterator over the stripped cells of each row. Titles and a numbered header are skipped."""
    _, rows = read_rows(file, file.iter_lines(), "\t", None, lambda cells: False)
    head = list(itertools.islice(rows, SAMPLE_ROW_COUNT))
    start = count_marked_titles(head)
    sample = [list(map(str.strip, cells)) for _, cells in head[start:]]
    if len(set(map(count_cells, sample))) == 1 and has_event_columns(list(zip(*sample[1:], strict=False))):
        raise CorpusError(f"{file.name} has ids and times in each row, which are not a basket.{EVENTS_HINT}")
    if sample and len(sample[0]) == max(map(len, sample)) and is_numbered_header(sample[0], sample[1:]):
        start += 1
    report_top_rows(file, head[:start])
    return (list(map(str.strip, cells)) for _, cells in itertools.chain(head[start:], rows))
