"""`TokenStream`: a corpus spooled to a temporary file as token ids, so that it can be read repeatedly."""

import hashlib
import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dimbound.arrays import IntArray, TokenIdArray
from dimbound.config import CorpusConfig
from dimbound.errors import CorpusError
from dimbound.text.corpus import Corpus, get_file_signatures
from dimbound.text.markup_detection import warn_if_markup
from dimbound.text.notices import Notices
from dimbound.text.token_encoder import TokenEncoder, check_vocabulary

CHUNK_TOKEN_COUNT = 1 << 18


@dataclass(frozen=True)
class SpoolFile:
    """A file of 32-bit token ids, iterable in chunks. Its expected `byte_count` detects truncation."""

    path: Path
    byte_count: int

    def __iter__(self) -> Iterator[TokenIdArray]:
        try:
            with self.path.open("rb") as file:
                while len(chunk := np.fromfile(file, np.int32, CHUNK_TOKEN_COUNT)):
                    yield chunk
                if file.tell() != self.byte_count:
                    raise OSError(f"it has {file.tell():,} of {self.byte_count:,} bytes")
        except OSError as error:
            raise CorpusError(
                f"Cannot read the temporary token file {self.path}: {error.strerror or error}. Set TMPDIR to "
                "a directory that no other program cleans, and run the command again."
            ) from None


@dataclass(frozen=True)
class TokenStream:
    """A tokenised corpus. Ids start at 1, in order of first occurrence, and a single 0 ends each sentence.

    Attributes:
        name: The corpus's name.
        id_to_token: The token for each id.
        frequencies: The number of occurrences of each id.
        chunks: The token ids, as a re-iterable sequence of arrays. A sentence may span chunks.
        digest: A SHA-256 of the tokens, which does not depend on the input format.
        corpus_digest: The result of `Corpus.compute_digest`, under which the counts are cached. It is None
            if the files changed while they were read.
        is_pretokenized: Whether the corpus consisted of token lists, so that no tokenizer was applied.
        notices: The messages on how the corpus was interpreted.
    """

    name: str
    id_to_token: list[str]
    frequencies: IntArray
    chunks: Iterable[TokenIdArray]
    digest: str
    corpus_digest: str | None = None
    is_pretokenized: bool = False
    notices: tuple[str, ...] = ()

    @property
    def token_count(self) -> int:
        """The number of tokens, excluding sentence boundaries."""
        return int(self.frequencies.sum())

    def get_word_counts(self, min_count: int) -> dict[str, int]:
        """Return the frequency of each word that occurs at least `min_count` times, in order of id."""
        token_ids = np.flatnonzero(self.frequencies >= min_count)
        words = map(self.id_to_token.__getitem__, token_ids.tolist())
        return dict(zip(words, self.frequencies[token_ids].tolist(), strict=True))

    def get_vocabulary_size(self, min_count: int) -> int:
        """Return the number of words that occur at least `min_count` times."""
        return int(np.count_nonzero(self.frequencies >= min_count))

    def compute_coverage(self, min_count: int) -> float:
        """Return the fraction of the tokens whose word occurs at least `min_count` times."""
        return int(self.frequencies[self.frequencies >= min_count].sum()) / self.token_count


def drop_empty_sentences(chunks: Iterable[TokenIdArray]) -> Iterator[TokenIdArray]:
    """Yield the non-empty `chunks`, without any boundary (id 0) that comes first or follows another."""
    previous_id = 0
    for chunk in filter(len, chunks):
        if len(filtered_chunk := chunk[(chunk | np.r_[previous_id, chunk[:-1]]) != 0]):
            yield filtered_chunk
        previous_id = chunk[-1]


@contextmanager
def spool_tokens(corpus: Corpus, config: CorpusConfig, worker_count: int = 1) -> Iterator[TokenStream]:
    """Read `corpus` once, as `config` specifies and with `worker_count` threads, and yield its token stream.

    The temporary file takes four bytes per token, and is deleted when the block exits. Raise CorpusError if
    it cannot be written, or if no word reaches `config.min_count`.
    """
    encoder = TokenEncoder(config)
    notices = Notices()
    initial_signatures = get_file_signatures(corpus.files)
    corpus_digest = corpus.compute_digest()
    digest = hashlib.sha256()
    with tempfile.TemporaryDirectory(prefix="dimbound-") as directory:
        path = Path(directory, "tokens")
        try:
            with path.open("wb") as file:
                chunks = encoder.encode_batches(corpus.iter_batches(config, notices), worker_count)
                for chunk in drop_empty_sentences(chunks):
                    little_endian_chunk = chunk.astype("<i4", copy=False)
                    digest.update(little_endian_chunk.data)
                    file.write(little_endian_chunk.data)
                spool_file = SpoolFile(path, file.tell())
        except OSError as error:
            raise CorpusError(
                f"Cannot write the temporary token file in {directory}: {error.strerror}. Set TMPDIR to a "
                "directory with four bytes of free space per token."
            ) from None
        check_vocabulary(corpus.name, encoder.frequencies, config.min_count)
        if not encoder.is_pretokenized:
            warn_if_markup(encoder.id_to_token, encoder.frequencies, config.tokenizer)
        is_unchanged = get_file_signatures(corpus.files) == initial_signatures
        digest.update(json.dumps(encoder.id_to_token).encode())
        yield TokenStream(
            name=corpus.name,
            id_to_token=encoder.id_to_token,
            frequencies=encoder.frequencies,
            chunks=spool_file,
            digest=digest.hexdigest(),
            corpus_digest=corpus_digest if is_unchanged else None,
            is_pretokenized=encoder.is_pretokenized,
            notices=notices.messages,
        )
