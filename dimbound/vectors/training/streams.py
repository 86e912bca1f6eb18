"""Lazy transformations of a token stream for training. In every stream, token id 0 ends a sentence."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from dimbound.arrays import FloatArray, IntArray, TokenIdArray
from dimbound.text.token_stream import TokenStream

MAX_SENTENCE_LENGTH = 10_000  # gensim truncates longer sentences


def align_chunks_to_sentences(chunks: Iterable[TokenIdArray]) -> Iterator[TokenIdArray]:
    """Yield the tokens of `chunks` in chunks that end at a sentence boundary.

    A sentence of over MAX_SENTENCE_LENGTH tokens is split into several.
    """
    remainder = np.zeros(0, np.int32)
    for chunk in chunks:
        token_ids = np.concatenate([remainder, chunk])
        ends = np.append(np.flatnonzero(token_ids == 0), len(token_ids))
        starts = np.append(0, ends[:-1] + 1)
        split_indices = [
            index
            for sentence in np.flatnonzero(ends - starts > MAX_SENTENCE_LENGTH)
            for index in range(starts[sentence] + MAX_SENTENCE_LENGTH, ends[sentence], MAX_SENTENCE_LENGTH)
        ]
        token_ids = np.insert(token_ids, split_indices, 0)
        last_boundary = np.flatnonzero(token_ids == 0).max(initial=-1)
        complete_sentences, remainder = np.split(token_ids, [last_boundary + 1])
        if len(complete_sentences):
            yield complete_sentences


@dataclass(frozen=True)
class _TransformedChunks:
    """A restartable iterable that applies `transform` to sentence-aligned `chunks` on every pass."""

    transform: Callable[[TokenIdArray], TokenIdArray]
    chunks: Iterable[TokenIdArray]

    def __iter__(self) -> Iterator[TokenIdArray]:
        return map(self.transform, align_chunks_to_sentences(self.chunks))


def restrict_to_vocabulary(stream: TokenStream, min_count: int) -> TokenStream:
    """Return `stream` without the words that occur fewer than `min_count` times.

    The remaining words are renumbered from 1, by descending frequency and then by code point.
    """
    frequent_ids = np.flatnonzero(stream.frequencies >= min_count).tolist()
    frequent_ids.sort(key=stream.id_to_token.__getitem__)
    frequency_order = np.argsort(-stream.frequencies[frequent_ids], kind="stable")
    new_to_old_id = np.append(0, np.array(frequent_ids, int)[frequency_order])
    old_to_new_id = np.full(len(stream.id_to_token), -1, np.int32)
    old_to_new_id[new_to_old_id] = np.arange(len(new_to_old_id))

    def renumber_tokens(token_ids: TokenIdArray) -> TokenIdArray:
        new_ids = old_to_new_id.take(token_ids)
        return new_ids.compress(new_ids >= 0)

    return replace(
        stream,
        id_to_token=[stream.id_to_token[old_id] for old_id in new_to_old_id],
        frequencies=stream.frequencies[new_to_old_id],
        chunks=_TransformedChunks(renumber_tokens, stream.chunks),
    )


def compute_keep_probabilities(frequencies: IntArray, sample: float) -> FloatArray:
    """Return each word's probability of surviving subsampling, by word2vec's formula.

    The probability is min(sqrt(r) + r, 1), where r is the threshold `sample` divided by the word's fraction
    of `frequencies`. A `sample` of 0 keeps every token.
    """
    ratios = sample * frequencies.sum() / np.maximum(frequencies, 1) if sample else np.ones(len(frequencies))
    return np.minimum(np.sqrt(ratios) + ratios, 1).astype(np.float32)


def subsample_tokens(stream: TokenStream, sample: float, seed: int) -> TokenStream:
    """Return `stream` subsampled at the threshold `sample`. Each pass draws a new sample from `seed`."""
    keep_probabilities = compute_keep_probabilities(stream.frequencies, sample)
    keep_probabilities[0] = 1
    rng = np.random.default_rng(seed)

    def subsample_chunk(token_ids: TokenIdArray) -> TokenIdArray:
        return token_ids.compress(rng.random(len(token_ids), np.float32) < keep_probabilities.take(token_ids))

    return replace(stream, chunks=_TransformedChunks(subsample_chunk, stream.chunks))


def convert_to_shuffled_sets(stream: TokenStream, seed: int) -> TokenStream:
    """Return `stream` with each sentence deduplicated, and reshuffled from `seed` on every pass.

    The result does not depend on the original word order. In a sentence that is longer than the window,
    each word co-occurs with a random sample of the others.
    """
    rng = np.random.default_rng(seed)

    def shuffle_chunk(token_ids: TokenIdArray) -> TokenIdArray:
        is_boundary = token_ids == 0
        sentence_indices = np.cumsum(is_boundary) - is_boundary
        keys = np.sort(sentence_indices << 32 | token_ids)
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
        distinct_ids = keys.astype(np.int32)
        # Words get a random offset below 0.5 and the boundary gets 0.75, so that it stays last.
        offsets = np.where(distinct_ids, rng.random(len(keys)) / 2, 0.75)
        return np.asarray(distinct_ids[np.argsort((keys >> 32) + offsets)])

    return replace(stream, chunks=_TransformedChunks(shuffle_chunk, stream.chunks))
