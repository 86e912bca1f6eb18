"""`Corpus`: the files, pipes, DataFrames or token lists that the user specifies, read as one stream."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, repeat
from numbers import Integral
from pathlib import Path
from stat import S_ISREG
from typing import Any

from dimbound.config import CorpusConfig
from dimbound.errors import CorpusError, UsageError
from dimbound.files.compression import get_format_suffix, translate_read_errors
from dimbound.messages import Parameter
from dimbound.runtime.gensim_dependency import get_gensim_data_directory, require_gensim
from dimbound.runtime.progress import log_progress
from dimbound.tabular.columnar import read_pandas_records
from dimbound.tabular.discovery import check_single_format, find_files, read_input_files
from dimbound.tabular.input_file import STDIN, ReadOptions, open_input_file
from dimbound.text.blocks import iter_text_blocks
from dimbound.text.formats.corpus_file import iter_file_segments
from dimbound.text.formats.field_reader import iter_field_segments
from dimbound.text.formats.nltk_corpora import NltkCorpus
from dimbound.text.notices import Notices
from dimbound.text.sentences import split_sentences
from dimbound.text.tokenizers import BOUNDARY, MemoizedFunction


@dataclass(frozen=True)
class ByteRange:
    """A range of an uncompressed UTF-8 text file. It starts after whitespace and ends with whitespace."""

    path: Path
    start: int
    stop: int | None  # None for the end of the file


@dataclass(frozen=True, eq=False)
class PandasSource:
    """A corpus source that wraps `data`, a pandas Series or DataFrame."""

    data: Any


StrPath = str | os.PathLike[str]
TokenLists = Iterable[Iterable[str | int]]  # a pandas Series or DataFrame also satisfies this type
CorpusLike = StrPath | Sequence[StrPath] | TokenLists
CorpusSource = Path | str | ByteRange | PandasSource | TokenLists  # the only `str` is STDIN

# Either text with one sentence per line, or tokens with BOUNDARY after each sentence.
Batch = str | list[str]

BATCH_TOKEN_COUNT = 200_000

# A string that is probably a sentence and not a path: it has whitespace, but no slash and no file suffix.
_SENTENCE_LIKE = re.compile(r"(?!.*\.\w{1,7}$)[^/\\]*\s[^/\\]*", re.DOTALL)


@dataclass(frozen=True)
class Corpus:
    """A sequence of sources that are read as one text. `open_corpus` creates it.

    Attributes:
        name: A short name for messages and reports.
        sources: The files, standard input, pandas objects or iterables of token lists, in reading order.
        locations: The paths, patterns and corpus names, as the user wrote them.
    """

    name: str
    sources: tuple[CorpusSource, ...]
    locations: tuple[str, ...] = ()

    @property
    def files(self) -> list[Path]:
        """The sources that are paths."""
        return [source for source in self.sources if isinstance(source, Path)]

    @property
    def is_rereadable(self) -> bool:
        """Whether the corpus can be read more than once, which a pipe or a generator cannot."""
        has_single_pass_source = any(isinstance(source, str | Iterator) for source in self.sources)
        return not has_single_pass_source and get_file_signatures(self.files) is not None

    def iter_batches(self, config: CorpusConfig, notices: Notices | None = None) -> Iterator[Batch]:
        """Read the corpus once, as `config` specifies, and yield it in batches. A sentence may span batches.

        Messages on how the files were interpreted are added to `notices`.
        """
        notices = notices or Notices()
        named_segments = chain.from_iterable(
            _iter_segments(source, config, notices) for source in self.sources
        )
        for is_text, group in groupby(named_segments, lambda item: isinstance(item[1], str)):
            if is_text:
                blocks = iter_text_blocks(group)
                yield from split_sentences(blocks) if config.split_sentences else blocks
            else:
                yield from _iter_token_batches(group)

    def compute_digest(self) -> str | None:
        """Return a SHA-256 hex digest of the sources' content and file suffixes.

        Return None unless every source is a regular file or an NLTK corpus.
        """
        if not all(
            isinstance(source, NltkCorpus) or (isinstance(source, Path) and source.is_file())
            for source in self.sources
        ):
            return None
        log_progress("Hashing the corpus")
        digest = hashlib.sha256()
        for source in self.sources:
            if isinstance(source, Path):
                with translate_read_errors(source, CorpusError), source.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
                digest.update(repr([source.suffix.lower(), get_format_suffix(source)]).encode())
            elif isinstance(source, NltkCorpus):
                for content in source.iter_content_bytes():
                    digest.update(content)
        return digest.hexdigest()


def open_corpus(corpus: CorpusLike | Corpus) -> Corpus:
    """Resolve `corpus` to its sources without reading them, so that a wrong path fails immediately.

    `corpus` is a location (a path, a glob pattern, `-`, `nltk:NAME` or `sample`), a list of locations, a
    pandas Series or DataFrame, or an iterable of token lists. A `Corpus` is returned unchanged.
    """
    if isinstance(corpus, Corpus):
        return corpus
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(corpus, pandas.Series | pandas.DataFrame):
        return Corpus(type(corpus).__name__, (PandasSource(corpus),))
    locations = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    if (
        isinstance(locations, list | tuple)
        and locations
        and all(isinstance(location, str | os.PathLike) for location in locations)
    ):
        return _open_locations(locations)
    if not isinstance(corpus, Iterable):
        raise UsageError(
            f"A corpus must be a path or an iterable of token lists; got {type(corpus).__name__}."
        )
    return Corpus("sentences", (corpus,))  # type: ignore[arg-type]


def get_file_signatures(files: list[Path]) -> list[tuple[int, int]] | None:
    """Return the size and modification time of each of `files`, with which a change can be detected.

    Return None if any of them is inaccessible or is not a regular file.
    """
    try:
        statuses = [file.stat() for file in files]
    except OSError:
        return None
    if not all(S_ISREG(status.st_mode) for status in statuses):
        return None
    return [(status.st_size, status.st_mtime_ns) for status in statuses]


def _open_locations(locations: Sequence[StrPath]) -> Corpus:
    """Return the corpus of `locations`, named after the last component of each."""
    try:
        sources = tuple(source for location in locations for source in _resolve_sources(location))
    except CorpusError:
        first = locations[0]
        if isinstance(first, str) and _SENTENCE_LIKE.fullmatch(first) and not _is_existing_path(first):
            raise CorpusError(
                f"{first[:60]!r} does not exist. If it is a sentence passed from Python, pass lists of "
                "tokens, such as [line.split() for line in lines], or pass texts as a pandas Series."
            ) from None
        raise
    names = [
        str(location) if str(location).startswith("nltk:") else Path(location).absolute().name
        for location in locations
    ]
    name = " ".join(names if len(names) <= 5 else [*names[:3], f"and {len(names) - 3:,} more"])
    # A file name may contain surrogate escapes, which cannot be printed or stored.
    return Corpus(name.encode(errors="replace").decode(), sources, tuple(map(str, locations)))


def _resolve_sources(location: StrPath) -> Sequence[CorpusSource]:
    if location == STDIN:
        return [STDIN]
    if location == "":
        raise UsageError("The corpus name is empty. Specify a file, a directory, -, nltk:NAME or sample.")
    if location == "sample":
        if _is_existing_path("sample"):
            raise UsageError(
                "`sample` is both the built-in corpus and a path in the current directory. "
                "Write ./sample for the path, or run from another directory."
            )
        require_gensim("The corpus `sample`", "Alternatively, specify a file or nltk:brown.")
        return [get_gensim_data_directory() / "lee_background.cor"]
    if isinstance(location, str) and location.startswith("nltk:"):
        return [NltkCorpus(location.removeprefix("nltk:").lower())]
    path, options = Path(location).expanduser(), ReadOptions(CorpusError)
    files = find_files(
        path, options, " A corpus is a file, a directory, a glob pattern, -, nltk:NAME or sample."
    )
    if path.is_dir():
        check_single_format(path, files, options)
    return files


def _is_existing_path(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - Path.exists raises on a name that is too long


def _iter_segments(source: CorpusSource, config: CorpusConfig, notices: Notices) -> Iterator[tuple[str, Any]]:
    """Yield (file name, segment) pairs for `source`."""
    options = ReadOptions(CorpusError, config.encoding, notify=notices.add_parts)
    if isinstance(source, Path | str):
        yield from read_input_files(
            source, options, lambda file: zip(repeat(file.name), iter_file_segments(file, config))
        )
    elif isinstance(source, ByteRange):
        with open_input_file(source.path, options) as file:
            file.stream.seek(source.start)
            yield from (
                (file.name, text) for text in file.iter_blocks((source.stop or sys.maxsize) - source.start)
            )
            yield file.name, " " if source.stop else "\n\n"
    elif isinstance(source, PandasSource):
        records = read_pandas_records(source.data, options)
        yield from ((records.name, segment) for segment in iter_field_segments(records, config.fields, True))
    elif config.fields:
        raise UsageError(
            f"Token lists have no field called {config.fields[0]!r}. Omit ", Parameter("field"), "."
        )
    else:
        yield from zip(repeat(""), _iter_validated_sentences(source))


def _iter_validated_sentences(sentences: TokenLists) -> Iterator[list[str]]:
    """Yield each of `sentences` as a list of strings, or raise CorpusError if it is not a list of tokens."""
    convert_token = MemoizedFunction(_convert_token).__getitem__
    for sentence_number, sentence in enumerate(sentences, 1):
        try:
            if isinstance(sentence, str | bytes):
                raise TypeError("it is a single string")
            if isinstance(sentence, Mapping):
                raise TypeError("it is a mapping, whose keys would be counted")
            yield list(map(convert_token, sentence))
        except (TypeError, UnicodeError) as error:
            raise CorpusError(
                f"Sentence {sentence_number} is not a list of tokens: {error}. Pass lists of strings or "
                "integers, such as [line.split() for line in lines], or pass texts as a pandas Series."
            ) from None


def _convert_token(token: object) -> str:
    if not isinstance(token, str | Integral) or isinstance(token, bool):
        raise TypeError(f"the token {token!r} is neither a string nor an integer")
    return str(token).encode().decode()  # raises on a lone surrogate, which can be neither stored nor printed


def _iter_token_batches(named_sentences: Iterable[tuple[str, list[str]]]) -> Iterator[list[str]]:
    """Yield the tokens of `named_sentences`, (file name, tokens) pairs, in batches of BATCH_TOKEN_COUNT."""
    batch: list[str] = []
    for _, sentence in named_sentences:
        batch += sentence if all(sentence) else filter(None, sentence)  # an empty string would equal BOUNDARY
        batch.append(BOUNDARY)
        if len(batch) >= BATCH_TOKEN_COUNT:
            yield batch
            batch = []
    yield batch
