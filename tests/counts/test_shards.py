"""Tests that sharded counting gives the same matrix as counting in one pass."""

from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dimbound.config import CorpusConfig
from dimbound.counts.cluster import _count_shards
from dimbound.counts.counting import count_corpus
from dimbound.counts.shards import count_shard
from dimbound.text.corpus import open_corpus
from dimbound.text.notices import Notices
from tests.support import corpus_strategy


@dataclass
class SynchronousCluster:
    """A fake `Cluster` that runs each task immediately and, like Dask, resolves future arguments."""

    thread_count: int

    def submit(self, function, *arguments):
        values = (argument.result() if isinstance(argument, Future) else argument for argument in arguments)
        future = Future()
        future.set_result(function(*values))
        return future


@pytest.mark.slow
@given(
    sentences=corpus_strategy,
    window=st.integers(1, 5),
    split_indices=st.lists(st.integers(0, 80), max_size=8),
    thread_count=st.integers(1, 4),
)
def test_count_shards_is_independent_of_shard_boundaries(sentences, window, split_indices, thread_count):
    config = CorpusConfig(min_count=1, window=window)
    tokens = np.array([token for sentence in sentences for token in (*sentence, "")])
    segments = np.split(tokens, sorted(split_indices))
    tasks = [partial(count_shard, config, [segment.tolist()]) for segment in segments]

    counts = _count_shards(SynchronousCluster(thread_count), config, Notices(), tasks)

    assert counts.compute_fingerprint() == count_corpus(open_corpus(sentences), config).compute_fingerprint()
