"""The steps of sharded counting, as pure functions that Dask workers can run.

1. `count_shard` counts each shard independently, with shard-local token ids.
2. `merge_vocabularies` assigns global ids, and counts the pairs that span two or more shards.
3. `renumber_shard` converts each shard's counts to global ids.
4. `slice_rows` and `sum_blocks` add up the shards, one partition of the rows at a time.
"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import IntArray, TokenIdArray
from dimbound.config import CorpusConfig
from dimbound.counts.matrix import sort_by_frequency, symmetrize_and_renumber
from dimbound.counts.pairs import PairCounter
from dimbound.text.corpus import Batch, Corpus, CorpusSource
from dimbound.text.notices import Notices
from dimbound.text.token_encoder import TokenEncoder

# Size estimates, which Dask uses to avoid moving large results and to decide when to spill them to disk.
_BYTES_PER_CELL = 12
_BYTES_PER_ROW = 4
_BYTES_PER_TOKEN = 70

_ROW_LENGTH_EXPONENT = 0.75  # a row's length is roughly proportional to its word's frequency to this power


@dataclass(frozen=True)
class Vocabulary:
    """The distinct tokens of a shard or of the corpus, and their frequencies, both indexed by token id."""

    id_to_token: list[str]
    frequencies: IntArray
    is_pretokenized: bool


@dataclass(frozen=True)
class ShardSummary:
    """The part of a shard that `merge_vocabularies` needs.

    Attributes:
        vocabulary: The shard's tokens, with shard-local ids.
        head: The first `window` token ids. A sentence can continue from the previous shard, so the pairs
            that end in `head` are counted by `merge_vocabularies`, not by the shard.
        tail: The last `window` token ids after `head`, or fewer if the shard is short.
    """

    vocabulary: Vocabulary
    head: TokenIdArray
    tail: TokenIdArray


@dataclass(frozen=True)
class Shard:
    """A counted segment of the corpus. `pair_counts` is an upper triangle over shard-local ids."""

    summary: ShardSummary
    pair_counts: csr_array
    notices: tuple[str, ...] = ()

    def __sizeof__(self) -> int:
        vocabulary_size = len(self.summary.vocabulary.id_to_token)
        return _BYTES_PER_CELL * int(self.pair_counts.nnz) + _BYTES_PER_TOKEN * vocabulary_size


@dataclass(frozen=True)
class MergedVocabulary:
    """The result of `merge_vocabularies`.

    Attributes:
        vocabulary: The corpus's tokens, with global ids in the order of the count matrix.
        id_maps: For each shard, the global id of each shard-local id.
        cross_shard_counts: The symmetric counts of the pairs that end in a shard's `head`.
        partition_offsets: The first row of each partition, followed by the number of rows.
    """

    vocabulary: Vocabulary
    id_maps: list[TokenIdArray]
    cross_shard_counts: csr_array
    partition_offsets: list[int]


@dataclass(frozen=True)
class RowBlock:
    """Rows of the count matrix, wrapped so that Dask can estimate their size."""

    matrix: csr_array

    def __sizeof__(self) -> int:
        return _BYTES_PER_CELL * int(self.matrix.nnz) + _BYTES_PER_ROW * int(self.matrix.shape[0])


def count_shard(config: CorpusConfig, batches: Iterable[Batch]) -> Shard:
    """Tokenize and count `batches` according to `config`, omitting the pairs that end in the shard's head."""
    window = config.window
    encoder = TokenEncoder(config)
    counter = PairCounter(window)
    chunks = encoder.encode_batches(batches, 1)
    leading_ids = np.zeros(0, np.int32)  # long enough for a head and a tail, unless the shard is shorter
    while len(leading_ids) < 2 * window and (chunk := next(chunks, None)) is not None:
        leading_ids = np.concatenate([leading_ids, chunk])
    head, after_head = leading_ids[:window], leading_ids[window:]
    if len(after_head):
        counter.tail = head
        counter.add_chunks(itertools.chain([after_head], chunks))
    tail = counter.tail if len(after_head) >= window else after_head
    vocabulary = Vocabulary(encoder.id_to_token, encoder.frequencies, encoder.is_pretokenized)
    summary = ShardSummary(vocabulary, head.copy(), tail.copy())
    return Shard(summary, counter.pop_counts(len(vocabulary.id_to_token)))


def read_and_count_shard(config: CorpusConfig, sources: Iterable[CorpusSource]) -> Shard:
    """Read the files or byte ranges in `sources` according to `config`, and count them as one shard."""
    notices = Notices()
    shard = count_shard(config, Corpus("", tuple(sources)).iter_batches(config, notices))
    return replace(shard, notices=notices.messages)


def merge_vocabularies(
    config: CorpusConfig, partition_count: int, *summaries: ShardSummary
) -> MergedVocabulary:
    """Assign global token ids, count the cross-shard pairs, and partition the rows.

    Args:
        config: The configuration with which the shards were counted.
        partition_count: The number of row partitions, which get similar numbers of cells.
        summaries: The summaries of all shards, in corpus order.
    """
    encoder = TokenEncoder(config)
    unsorted_id_maps = [encoder.encode_tokens(summary.vocabulary.id_to_token) for summary in summaries]
    id_to_token = encoder.id_to_token
    size = len(id_to_token)

    frequencies = np.zeros(size, np.int64)
    counter = PairCounter(config.window)
    for summary, id_map in zip(summaries, unsorted_id_maps, strict=True):
        frequencies[id_map] += summary.vocabulary.frequencies
        counter.add_chunks([id_map[summary.head]])
        counter.tail = np.concatenate([counter.tail, id_map[summary.tail]])[-counter.window :]

    order, new_ids = sort_by_frequency(id_to_token, frequencies)
    row_frequencies = frequencies[order[:-1]]  # the boundary comes last, and has no row
    is_pretokenized = all(summary.vocabulary.is_pretokenized for summary in summaries)
    return MergedVocabulary(
        vocabulary=Vocabulary(
            np.array(id_to_token, object)[order].tolist(), row_frequencies, is_pretokenized
        ),
        id_maps=[new_ids[id_map] for id_map in unsorted_id_maps],
        cross_shard_counts=symmetrize_and_renumber(counter.pop_counts(size), new_ids, size),
        partition_offsets=_partition_rows(row_frequencies, partition_count),
    )


def _partition_rows(frequencies: IntArray, partition_count: int) -> list[int]:
    """Return the row offsets of `partition_count` partitions with similar estimated numbers of cells."""
    cumulative_cells = np.r_[0, np.cumsum(frequencies**_ROW_LENGTH_EXPONENT)]
    starts = cumulative_cells.searchsorted(
        cumulative_cells[-1] * np.arange(partition_count) / partition_count
    )
    return [*starts.tolist(), len(frequencies)]


def renumber_shard(shard: Shard, id_map: TokenIdArray, size: int) -> RowBlock:
    """Return the counts of `shard` as a symmetric `size` by `size` matrix over the global ids in `id_map`."""
    return RowBlock(symmetrize_and_renumber(shard.pair_counts, id_map, size))


def slice_rows(block: RowBlock, start: int, stop: int) -> RowBlock:
    """Return the rows of `block` from `start` up to `stop`."""
    return RowBlock(block.matrix[start:stop])


def sum_blocks(*blocks: RowBlock) -> RowBlock:
    """Return the sum of `blocks`. Pairwise summation copies each cell log(n) times instead of n times."""
    if len(blocks) == 1:
        return blocks[0]
    middle = len(blocks) // 2
    return RowBlock(sum_blocks(*blocks[:middle]).matrix + sum_blocks(*blocks[middle:]).matrix)
