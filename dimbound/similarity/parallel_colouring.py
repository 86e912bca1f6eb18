"""Colouring of many classes in parallel, on threads or on a Dask cluster."""

import time
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dimbound.arrays import IntArray
from dimbound.runtime.budget import Budget
from dimbound.runtime.cluster import connect_to_cluster
from dimbound.runtime.progress import log_progress
from dimbound.runtime.threads import batch_by_size, map_in_threads
from dimbound.similarity.class_colouring import ClassColouring, colour_class
from dimbound.similarity.classes import WordClasses

PAIRS_PER_TASK = 1 << 20  # small classes are batched into cluster tasks of about this size


class _RemoteClass(NamedTuple):
    """One class as it is sent to a worker: its position in the list of classes, and only its own rows."""

    position: int
    classes: WordClasses


def colour_classes(
    classes: WordClasses,
    members_by_class: list[IntArray],
    budget: Budget,
    worker_count: int,
    scheduler: str | None,
) -> list[ClassColouring | None]:
    """Return the colouring of each class, or None for a class that was not started before the deadline.

    Args:
        classes: The rows and scales of all words.
        members_by_class: The word ids of each class, largest class first. The first is always started.
        budget: The deadline.
        worker_count: The number of threads, if `scheduler` is None.
        scheduler: The address of a Dask scheduler, or None.
    """
    if scheduler is not None:
        return _colour_on_cluster(classes, members_by_class, budget, scheduler)

    def colour_class_at(position: int) -> ClassColouring | None:
        _log_class(members_by_class, position)
        return _colour_unless_expired(classes, members_by_class[position], budget, position)

    return map_in_threads(colour_class_at, range(len(members_by_class)), worker_count)


def _colour_on_cluster(
    classes: WordClasses, members_by_class: list[IntArray], budget: Budget, scheduler: str
) -> list[ClassColouring | None]:
    def extract_class(position: int) -> _RemoteClass:
        _log_class(members_by_class, position)
        return _RemoteClass(position, classes.select_words(members_by_class[position]))

    with connect_to_cluster(scheduler) as cluster:
        remote_classes = map(extract_class, range(len(members_by_class)))
        batches = batch_by_size(remote_classes, lambda remote: len(remote.classes.scale) ** 2, PAIRS_PER_TASK)
        deadline = time.time() + budget.remaining_seconds
        results = cluster.map_in_order(partial(_colour_batch, deadline), batches)
        colourings = (colouring for batch_result in results for colouring in batch_result)
        # A worker numbers the words of each class from 0, so restore their ids.
        return [
            colouring and replace(colouring, words=members[colouring.words])
            for colouring, members in zip(colourings, members_by_class, strict=True)
        ]


def _colour_batch(deadline: float, batch: list[_RemoteClass]) -> list[ClassColouring | None]:
    """Colour `batch` on a worker. `deadline` is a `time.time()`, since monotonic clocks are not shared."""
    budget = Budget.from_seconds(deadline - time.time())
    return [
        _colour_unless_expired(classes, np.arange(len(classes.scale)), budget, position)
        for position, classes in batch
    ]


def _colour_unless_expired(
    classes: WordClasses, words: IntArray, budget: Budget, position: int
) -> ClassColouring | None:
    return None if position > 0 and budget.is_expired else colour_class(classes, words, budget)


def _log_class(members_by_class: list[IntArray], position: int) -> None:
    word_count = len(members_by_class[position])
    log_progress(f"Building levels: class {position + 1} of {len(members_by_class)}, {word_count:,} words")
