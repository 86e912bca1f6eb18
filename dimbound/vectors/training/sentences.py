"""An adapter from a token stream to the lists of words that gensim trains on."""

from collections.abc import Iterator

import numpy as np

from dimbound.runtime.progress import log_progress
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.training.streams import align_chunks_to_sentences


class SentenceIterable:
    """A restartable iterable of sentences, used because gensim's `corpus_file` mode can skip or repeat lines.

    gensim iterates in a separate thread, and deadlocks if that thread raises. An exception therefore only
    ends the current and later epochs, and is stored in `error` for the caller to raise.

    Args:
        stream: The tokens.
        epochs: The number of passes that gensim will make, for the progress percentage.
        label: The prefix of the progress line, or None to show no progress.
    """

    def __init__(self, stream: TokenStream, epochs: int, label: str | None) -> None:
        self._chunks = stream.chunks
        self._id_to_token = np.array(stream.id_to_token, object)
        self._epochs = epochs
        self._label = label
        self._yielded_count = 0
        self.sentence_count = sum(
            np.count_nonzero(token_ids == 0) for token_ids in align_chunks_to_sentences(self._chunks)
        )
        self.error: Exception | None = None

    def __iter__(self) -> Iterator[list[str]]:
        if self.error is None:
            try:
                yield from self._iter_sentences()
            except Exception as error:
                self.error = error

    def _iter_sentences(self) -> Iterator[list[str]]:
        for token_ids in align_chunks_to_sentences(self._chunks):
            if self._label:
                progress = self._yielded_count / (self._epochs * self.sentence_count)
                log_progress(f"{self._label}: {progress:.0%}")
            ends = np.flatnonzero(token_ids == 0)
            self._yielded_count += len(ends)
            tokens = self._id_to_token[token_ids].tolist()
            starts = [0, *(ends + 1).tolist()]
            yield from map(tokens.__getitem__, map(slice, starts, ends.tolist()))
