"""Thread pools with cooperative cancellation, so that tasks stop soon after Ctrl-C or an error."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

from dimbound.validation import validate_int

MAX_JOBS = 1024

_thread_state = threading.local()  # in a pool's threads, `cancel_event` is set when the pool closes


def resolve_worker_count(jobs: int | None, max_default: int = 8) -> int:
    """Return `jobs` after validating it or, if it is None, the number of usable cores up to `max_default`."""
    if jobs is not None:
        return validate_int("jobs", jobs, 1, MAX_JOBS)
    core_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(core_count, max_default)


@contextmanager
def open_thread_pool(jobs: int) -> Iterator[ThreadPoolExecutor]:
    """Yield a pool of `jobs` threads.

    When the block ends, pending tasks are cancelled, and running ones stop at `raise_if_cancelled`.
    """
    cancel_event = threading.Event()
    pool = ThreadPoolExecutor(
        jobs, initializer=setattr, initargs=(_thread_state, "cancel_event", cancel_event)
    )
    try:
        yield pool
    finally:
        cancel_event.set()
        pool.shutdown(cancel_futures=True)


def raise_if_cancelled() -> None:
    """Raise CancelledError if this thread's pool is closing. Long-running tasks call this periodically."""
    cancel_event = getattr(_thread_state, "cancel_event", None)
    if cancel_event is not None and cancel_event.is_set():
        raise CancelledError


def map_in_threads[T, R](function: Callable[[T], R], items: Iterable[T], jobs: int) -> list[R]:
    """Return `function(item)` for each of `items`, in order, computed on `jobs` threads."""
    if jobs == 1:
        return [function(item) for item in items]
    with open_thread_pool(jobs) as pool:
        return list(pool.map(function, items))


def call_in_daemon_thread[R](function: Callable[[], R]) -> R:
    """Return `function()`. On cancellation, abandon the call, which must therefore have no side effects."""
    future: Future[R] = Future()

    def run_function() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run_function, daemon=True).start()
    while wait([future], timeout=0.1).not_done:
        raise_if_cancelled()
    return future.result()


def batch_by_size[T](
    items: Iterable[T], get_size: Callable[[T], int], target_size: float
) -> Iterator[list[T]]:
    """Yield lists of consecutive `items`, ending each when its total `get_size` reaches `target_size`."""
    batch: list[T] = []
    batch_size = 0
    for item in items:
        batch.append(item)
        batch_size += get_size(item)
        if batch_size >= target_size:
            yield batch
            batch, batch_size = [], 0
    if batch:
        yield batch


def iter_results_in_order(futures: Iterable[Any], max_pending: int) -> Iterator[Any]:
    """Yield the result of each of `futures`, in order.

    At most `max_pending` futures are taken ahead of the one being awaited. If `futures` is a generator that
    submits the tasks, this bounds the number of tasks and results in memory.
    """
    pending: deque[Any] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > max_pending:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


@contextmanager
def use_single_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread in the block, so that multithreaded callers do not oversubscribe the CPU."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield
