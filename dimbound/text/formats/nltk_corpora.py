"""NLTK's corpora, read with NLTK's own tokenisation and downloaded on first use."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from dimbound.errors import CorpusError
from dimbound.runtime.progress import log_info, log_progress

SENTENCE_TOKENIZER = "punkt_tab"  # the resource with which NLTK splits its plain-text corpora into sentences

_PART_OF_SPEECH_TAG = re.compile(r"/[^/\s]*(?!\S)")
# NLTK's LookupError has no attributes, so these extract its details from the message.
_MISSING_RESOURCE = re.compile(r"nltk\.download\('([\w-]+)'\)")
_DIRECTORY_REJECTION_REASON = re.compile(r"Attempted to load .*?\n(.*)Searched in:", re.DOTALL)


@dataclass(frozen=True)
class NltkCorpus:
    """The corpus `nltk.corpus.<name>`, as an iterable of token lists."""

    name: str

    def __iter__(self) -> Iterator[list[str]]:
        with self.open_reader() as reader:
            yield from _iter_brown_sentences(reader) if self.name == "brown" else reader.sents()

    def iter_content_bytes(self) -> Iterator[bytes]:
        """Yield the bytes to hash for this corpus: its name, NLTK's version, and its files' content."""
        import nltk

        with self.open_reader() as reader:
            yield f"{self.name} {nltk.__version__}".encode()
            for path in reader.abspaths():
                with path.open() as file:
                    yield from iter(partial(file.read, 1 << 20), b"")

    @contextmanager
    def open_reader(self) -> Iterator[Any]:
        """Yield NLTK's corpus reader, after downloading any missing data.

        Raise CorpusError if the corpus is unknown, has no sentences, or cannot be downloaded or read.
        """
        log_progress(f"Opening nltk:{self.name}")
        import nltk.corpus

        reader = getattr(nltk.corpus, self.name, None)
        if not isinstance(reader, nltk.corpus.LazyCorpusLoader | nltk.corpus.CorpusReader):
            raise CorpusError(f"NLTK has no corpus called {self.name!r}. Use nltk:brown or a text file.")
        try:
            # The lambda defers the attribute access, which already loads a lazy corpus.
            self._load_or_download(lambda: reader.ensure_loaded())
            if not hasattr(reader, "sents"):
                raise CorpusError(f"nltk:{self.name} has no sentences. Use nltk:brown or a text file.")
            if isinstance(reader, nltk.corpus.PlaintextCorpusReader):
                self._load_or_download(lambda: nltk.data.find(f"tokenizers/{SENTENCE_TOKENIZER}/english/"))
            yield reader
        except LookupError as error:
            raise self._create_missing_data_error(error) from None
        except (OSError, ValueError) as error:
            raise CorpusError(f"NLTK cannot read its {self.name} corpus: {error}") from None

    def _load_or_download(self, load: Callable[[], object]) -> None:
        """Call `load`. If it reports a missing resource, download that resource and call it again."""
        from nltk.downloader import Downloader

        try:
            load()
        except LookupError as lookup_error:
            if not (resource := _MISSING_RESOURCE.search(str(lookup_error))):
                raise
            from dimbound.files.http_client import use_system_certificates

            log_info(f"Downloading NLTK's {resource[1]}.")
            try:
                with use_system_certificates():
                    Downloader().download(
                        resource[1], quiet=True, raise_on_error=True, print_error_to=io.StringIO()
                    )
            except (OSError, ValueError) as download_error:
                raise self._create_missing_data_error(lookup_error, str(download_error)) from None
            load()

    def _create_missing_data_error(self, error: LookupError, download_failure: str = "") -> CorpusError:
        """Return an error that quotes why NLTK rejected a data directory, and the `download_failure`."""
        resource = _MISSING_RESOURCE.search(str(error))
        rejection = _DIRECTORY_REJECTION_REASON.search(str(error))
        reasons = [
            " ".join(reason.split()).rstrip(".")
            for reason in (rejection[1] if rejection else "", download_failure)
        ]
        details = "".join(f' NLTK reports: "{reason}".' for reason in reasons if reason)
        return CorpusError(
            f"nltk:{self.name} needs data that NLTK can neither open nor download.{details} Download it with "
            f"`python -m nltk.downloader {resource[1] if resource else self.name}`, or set NLTK_DATA to a "
            "directory that contains it."
        )


def _iter_brown_sentences(reader: Any) -> Iterator[list[str]]:
    """Yield the same as `reader.sents()`, several times faster. Each line is a sentence of word/tag pairs."""
    for file_id in reader.fileids():
        yield from filter(None, map(str.split, _PART_OF_SPEECH_TAG.sub("", reader.raw(file_id)).split("\n")))
