"""Random permutation of a token stream, preserving word frequencies and sentence lengths."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dimbound.arrays import IntArray, TokenIdArray
from dimbound.text.token_stream import TokenStream

BUCKET_TOKEN_COUNT = 1 << 22  # the approximate number of tokens in memory at a time


def shuffle_tokens(stream: TokenStream) -> TokenStream:
    """Return a view of `stream` with its tokens in a random order, which is the same on every iteration."""
    return replace(
        stream, chunks=_ShuffledChunks(stream), digest=f"shuffled {stream.digest}", corpus_digest=None
    )


@dataclass(frozen=True)
class _ShuffledChunks:
    """The chunks of `stream`, with the sentence boundaries unchanged and all other tokens permuted."""

    stream: TokenStream

    def _iter_buckets(self) -> Iterator[IntArray]:
        """Assign each token to a uniformly random bucket, and yield each bucket shuffled."""
        generator, remaining_frequencies = np.random.default_rng(0), self.stream.frequencies.copy()
        for remaining_bucket_count in range(self.stream.token_count // BUCKET_TOKEN_COUNT + 1, 0, -1):
            bucket_frequencies = generator.binomial(remaining_frequencies, 1 / remaining_bucket_count)
            remaining_frequencies -= bucket_frequencies
            yield generator.permutation(np.repeat(np.arange(len(remaining_frequencies)), bucket_frequencies))

    def __iter__(self) -> Iterator[TokenIdArray]:
        buckets, buffer = self._iter_buckets(), np.zeros(0, np.int64)
        for chunk in self.stream.chunks:
            word_indices, shuffled_chunk = np.flatnonzero(chunk), np.zeros_like(chunk)
            while len(buffer) < len(word_indices):
                buffer = np.concatenate([buffer, next(buckets)])
            shuffled_chunk[word_indices], buffer = buffer[: len(word_indices)], buffer[len(word_indices) :]
            yield shuffled_chunk
