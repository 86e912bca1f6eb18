"""Splitting a corpus into training text and held-out passages, on which completion is scored.

A passage is a record, or a part of a long record. It is selected by an order-independent hash of its words,
so all its duplicates are on the same side of the split, even baskets that list their items in another order.
In a token stream, the ID 0 ends a record.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dimbound.arrays import BoolArray, IntArray, TokenIdArray
from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.task_kind import TaskKind
from dimbound.text.token_stream import TokenStream, drop_empty_sentences

HOLDOUT_DATASET_NAME = "completion"
HOLDOUT_FRACTION = 0.05
MAX_HOLDOUT_TOKENS = 150_000  # more would reduce the training text, and add little precision
MIN_SPLIT_OFFSET = 200  # a record is never split within this many tokens of its start
MEAN_PASSAGE_LENGTH = 100  # in tokens, for the passages after that offset

type HashArray = NDArray[np.uint64]


def split_holdout(
    stream: TokenStream, min_count: int, fraction: float = HOLDOUT_FRACTION
) -> tuple[TokenStream, Dataset]:
    """Return the training part of `stream`, and a completion dataset of about `fraction` of its passages.

    The training stream keeps the frequencies of the whole corpus, and so its vocabulary at `min_count`. No
    word of that vocabulary loses more than half of its occurrences.
    """
    is_known = stream.frequencies >= min_count
    fraction = min(fraction, MAX_HOLDOUT_TOKENS / stream.token_count)
    spans, passages = _sample_passages(stream, is_known, fraction)
    sampled_counts = np.bincount(np.concatenate([np.zeros(0, np.int32), *passages]), minlength=len(is_known))
    is_oversampled = is_known & (2 * sampled_counts > stream.frequencies)
    holdout_indices = [
        index
        for index, passage in enumerate(passages)
        if is_known[passage].sum() > 1 and not is_oversampled[passage].any()
    ]
    spans, passages = spans[holdout_indices], [passages[index] for index in holdout_indices]
    training_stream = replace(
        stream,
        chunks=_ChunksWithoutSpans(stream.chunks, spans),
        digest=hashlib.sha256(stream.digest.encode() + spans.tobytes()).hexdigest(),
        corpus_digest=None,
    )
    return training_stream, _create_dataset(HOLDOUT_DATASET_NAME, stream, is_known, passages)


def sample_completion_dataset(name: str, stream: TokenStream) -> Dataset:
    """Return a completion dataset named `name`, sampled from a `stream` that the user has held out."""
    is_known = stream.frequencies > 0
    _, passages = _sample_passages(stream, is_known, MAX_HOLDOUT_TOKENS / stream.token_count)
    return _create_dataset(name, stream, is_known, passages)


def _create_dataset(
    name: str, stream: TokenStream, is_known: BoolArray, passages: list[TokenIdArray]
) -> Dataset:
    """Return a dataset of `passages`. Those with the same known words, in any order, count once."""
    distinct_passages = {np.sort(passage[is_known[passage]]).tobytes(): passage for passage in passages}
    items = [
        tuple(stream.id_to_token[token_id] for token_id in passage.tolist())
        for passage in distinct_passages.values()
    ]
    return Dataset(name, TaskKind.COMPLETION, items)


def _sample_passages(
    stream: TokenStream, is_known: BoolArray, fraction: float
) -> tuple[IntArray, list[TokenIdArray]]:
    """Return the (start, end) offsets and the token IDs of about `fraction` of the passages in `stream`."""
    passage_hashes = _iter_passage_hashes(stream, is_known)
    spans = np.concatenate([offsets[hashes / 2.0**64 <= fraction] for offsets, hashes in passage_hashes])
    token_ids = np.concatenate([chunk[mask] for chunk, mask in _iter_span_masks(stream.chunks, spans)])
    passages = np.split(token_ids, np.cumsum(spans[:, 1] - spans[:, 0]))[:-1]
    return spans, [passage[passage > 0] for passage in passages]


def _iter_passage_hashes(stream: TokenStream, is_known: BoolArray) -> Iterator[tuple[IntArray, HashArray]]:
    """Yield, for each chunk of `stream`, the (start, end) offsets and hashes of the passages that end in it.

    A passage's hash depends only on the sum of its known words' hashes. A long record is split by content:
    where the hash of the last three words is a multiple of MEAN_PASSAGE_LENGTH. So repeated text is split at
    the same points, even in a corpus that is a single line.
    """
    word_hashes = _hash_splitmix64(np.arange(len(is_known), dtype=np.uint64))
    known_word_hashes = word_hashes * is_known
    # The state that carries over from one chunk to the next.
    chunk_start, record_start, passage_start = 0, 0, 0
    last_two_hashes, partial_sum = np.zeros(2, np.uint64), np.zeros(1, np.uint64)
    for chunk in stream.chunks:
        offsets = chunk_start + np.arange(len(chunk))
        record_starts = np.maximum.accumulate(np.where(chunk == 0, offsets + 1, record_start))
        hashes = np.concatenate([last_two_hashes, word_hashes[chunk]])
        is_split_point = (hashes[2:] + 3 * hashes[1:-1] + 5 * hashes[:-2]) % MEAN_PASSAGE_LENGTH == 0
        is_split_point &= offsets - record_starts >= MIN_SPLIT_OFFSET
        last_token_indices = np.flatnonzero((chunk == 0) | is_split_point)

        running_sums = np.cumsum(known_word_hashes[chunk]) + partial_sum
        boundaries = np.append(passage_start, offsets[last_token_indices] + 1)
        boundary_sums = np.append(np.uint64(0), running_sums[last_token_indices])
        yield np.column_stack([boundaries[:-1], boundaries[1:]]), _hash_splitmix64(np.diff(boundary_sums))

        chunk_start, record_start, passage_start = chunk_start + len(chunk), record_starts[-1], boundaries[-1]
        last_two_hashes, partial_sum = hashes[-2:], running_sums[-1:] - boundary_sums[-1:]


def _hash_splitmix64(values: HashArray) -> HashArray:
    """Return the SplitMix64 hash of each of `values`. Similar values get uncorrelated hashes."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(factor)
    return values ^ (values >> np.uint64(31))


def _iter_span_masks(
    chunks: Iterable[TokenIdArray], spans: IntArray
) -> Iterator[tuple[TokenIdArray, BoolArray]]:
    """Yield each of `chunks`, with a mask of its tokens that are within one of the sorted `spans`."""
    chunk_start, boundaries = 0, spans.ravel()
    for chunk in chunks:
        # The runs of tokens alternate between outside and inside a span.
        run_lengths: IntArray = np.diff(
            np.r_[0, np.clip(boundaries - chunk_start, 0, len(chunk)), len(chunk)]
        )
        yield chunk, np.repeat(np.arange(len(run_lengths)) % 2 == 1, run_lengths)
        chunk_start += len(chunk)


@dataclass(frozen=True)
class _ChunksWithoutSpans:
    """A re-iterable view of `chunks` without the tokens in `spans`.

    A removed span ends the sentence, so that no context window extends across it.
    """

    chunks: Iterable[TokenIdArray]
    spans: IntArray

    def __iter__(self) -> Iterator[TokenIdArray]:
        span_masks = _iter_span_masks(self.chunks, self.spans)
        return drop_empty_sentences(chunk * ~mask for chunk, mask in span_masks)
