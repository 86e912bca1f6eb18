"""Counting on a Dask cluster. This process submits the steps in `shards` and receives the final rows."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import TokenIdArray
from dimbound.config import CorpusConfig
from dimbound.counts import shards
from dimbound.counts.file_shards import plan_file_shards
from dimbound.counts.matrix import CountMatrix
from dimbound.counts.pairs import check_memory
from dimbound.errors import CorpusError
from dimbound.runtime.cluster import Cluster, connect_to_cluster
from dimbound.runtime.progress import log_progress
from dimbound.runtime.threads import batch_by_size, iter_results_in_order
from dimbound.text.corpus import Batch, ByteRange, Corpus
from dimbound.text.notices import Notices

TEXT_SHARD_CHARACTERS = 1 << 25  # the size of a shard that this process reads and sends to a worker

_CHARACTERS_PER_TOKEN = 6  # an estimate, including the separator

type ShardTask = Callable[[], shards.Shard]


class _PackedRows(NamedTuple):
    """A partition of the count matrix in a compact form for transfer."""

    data: np.ndarray
    indices: np.ndarray
    row_lengths: np.ndarray


def count_on_cluster(scheduler: str, corpus: Corpus, config: CorpusConfig) -> CountMatrix:
    """Return the counts of all tokens of `corpus` under `config`, computed on the cluster at `scheduler`.

    The workers read the files themselves if they can. Otherwise this process reads and sends the text.
    """
    notices = Notices()
    with connect_to_cluster(scheduler) as cluster:
        if file_shards := plan_file_shards(cluster, corpus, config, notices):
            tasks = (partial(shards.read_and_count_shard, config, sources) for sources in file_shards)
            try:
                return _count_shards(cluster, config, notices, tasks)
            except CorpusError:
                # An error in a byte range lacks the line number and the context of the rest of the file,
                # so fall back to reading the corpus in this process.
                if not any(isinstance(source, ByteRange) for source in itertools.chain(*file_shards)):
                    raise
        batches = corpus.iter_batches(config, notices)
        text_shards = batch_by_size(batches, _estimate_characters, TEXT_SHARD_CHARACTERS)
        tasks = (partial(shards.count_shard, config, text_shard) for text_shard in text_shards)
        return _count_shards(cluster, config, notices, tasks)


def _count_shards(
    cluster: Cluster, config: CorpusConfig, notices: Notices, tasks: Iterable[ShardTask]
) -> CountMatrix:
    """Run `tasks`, which count the shards in corpus order, and combine their results into one matrix."""
    shard_futures, token_count = _run_shard_tasks(cluster, notices, tasks)

    log_progress("Merging the counts")
    summary_futures = [cluster.submit(_get_summary, shard) for shard in shard_futures]
    merged_future = cluster.submit(shards.merge_vocabularies, config, cluster.thread_count, *summary_futures)
    partition_futures = _submit_partition_sums(cluster, shard_futures, merged_future)
    # Release the futures, so that the workers can free each shard as soon as it has been summed.
    summary_futures.clear()
    shard_futures.clear()

    vocabulary: shards.Vocabulary = cluster.submit(_get_vocabulary, merged_future).result()
    cell_count = sum(cluster.submit(_count_cells, future).result() for future in partition_futures)
    check_memory(cell_count // 2)
    rows = _concatenate_rows([future.result() for future in partition_futures], len(vocabulary.id_to_token))
    return CountMatrix(
        id_to_token=vocabulary.id_to_token,
        frequencies=vocabulary.frequencies,
        rows=rows,
        token_count=token_count,
        is_pretokenized=vocabulary.is_pretokenized,
        notices=notices.messages,
    )


def _run_shard_tasks(cluster: Cluster, notices: Notices, tasks: Iterable[ShardTask]) -> tuple[list[Any], int]:
    """Run `tasks` and log their progress. Return a future of each shard, and the total number of tokens."""
    shard_futures = []

    def submit_tasks() -> Iterator[Any]:
        for task in tasks:
            shard_futures.append(cluster.submit(task))
            yield cluster.submit(_get_progress, shard_futures[-1])

    token_count = 0
    for shard_token_count, shard_notices in iter_results_in_order(submit_tasks(), 2 * cluster.thread_count):
        token_count += shard_token_count
        notices.add(*shard_notices)
        log_progress(f"Reading: {token_count:,} tokens")
    return shard_futures, token_count


def _submit_partition_sums(cluster: Cluster, shard_futures: list[Any], merged_future: Any) -> list[Any]:
    """Return a future of the `_PackedRows` of each row partition, summed over all shards."""
    offsets = cluster.submit(_get_partition_offsets, merged_future).result()
    column_count = offsets[-1] + 1  # the boundary has a column but no row
    blocks = [cluster.submit(_get_cross_shard_counts, merged_future)]
    for index, shard in enumerate(shard_futures):
        id_map = cluster.submit(_get_id_map, merged_future, index)
        blocks.append(cluster.submit(shards.renumber_shard, shard, id_map, column_count))
    partition_sums = []
    for start, stop in itertools.pairwise(offsets):
        slices = [cluster.submit(shards.slice_rows, block, start, stop) for block in blocks]
        partition_sums.append(cluster.submit(shards.sum_blocks, *slices))
    return [cluster.submit(_pack_rows, partition_sum) for partition_sum in partition_sums]


def _concatenate_rows(partitions: list[_PackedRows], column_count: int) -> csr_array:
    data, indices, row_lengths = zip(*partitions, strict=True)
    indptr = np.r_[0, np.concatenate(row_lengths).cumsum()]
    if indptr[-1] < 2**31:
        indptr = indptr.astype(np.int32)
    return csr_array(
        (np.concatenate(data, dtype=np.int64), np.concatenate(indices), indptr),
        shape=(len(indptr) - 1, column_count),
    )


def _estimate_characters(batch: Batch) -> int:
    return len(batch) * (_CHARACTERS_PER_TOKEN if isinstance(batch, list) else 1)


# The remaining functions run on the workers, so that only the required part of a result is transferred.


def _get_progress(shard: shards.Shard) -> tuple[int, tuple[str, ...]]:
    return int(shard.summary.vocabulary.frequencies.sum()), shard.notices


def _get_summary(shard: shards.Shard) -> shards.ShardSummary:
    return shard.summary


def _get_vocabulary(merged: shards.MergedVocabulary) -> shards.Vocabulary:
    return merged.vocabulary


def _get_partition_offsets(merged: shards.MergedVocabulary) -> list[int]:
    return merged.partition_offsets


def _get_cross_shard_counts(merged: shards.MergedVocabulary) -> shards.RowBlock:
    return shards.RowBlock(merged.cross_shard_counts)


def _get_id_map(merged: shards.MergedVocabulary, shard_index: int) -> TokenIdArray:
    return merged.id_maps[shard_index]


def _pack_rows(block: shards.RowBlock) -> _PackedRows:
    rows = block.matrix
    dtype = np.int32 if rows.data.max(initial=0) < 2**31 else np.int64
    return _PackedRows(rows.data.astype(dtype), rows.indices, np.diff(rows.indptr))


def _count_cells(partition: _PackedRows) -> int:
    return len(partition.data)
