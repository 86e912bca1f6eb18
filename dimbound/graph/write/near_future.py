"""Scheduling of the computation of NEAR edges, so that it overlaps the other steps of a write."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from typing import TYPE_CHECKING, override

from dimbound.config import NEAR_WORDS
from dimbound.errors import CorpusError
from dimbound.graph.metadata import StoredGraph
from dimbound.graph.write.request import GraphRequest

if TYPE_CHECKING:
    from dimbound.graph.write.near import NearWord

type NearFuture = Future[list[NearWord]]


class DeferredFuture[T](Future[T]):
    """A future that calls `function` on the thread that first requests its result."""

    def __init__(self, function: Callable[[], T]) -> None:
        super().__init__()
        self._function = function

    @override
    def result(self, timeout: float | None = None) -> T:
        """Return the function's result, computing it on the first call. `timeout` has no effect."""
        if not self.done():
            self.set_result(self._function())
        return super().result()


def submit_near_words(executor: Executor, request: GraphRequest, graph: StoredGraph | None) -> NearFuture:
    """Return a future of the neighbours that `request` needs, given the stored `graph`, if any.

    They are normally computed on `executor`, concurrently with the first pass, the server's start and the
    other writes.
    """
    if not request.needs_near_edges(graph):
        # The result is requested only if another command replaces the NEAR edges before this one has the
        # write lock. Until then, neither the corpus nor Numba is loaded.
        return DeferredFuture(lambda: _create_near_task(request)())
    task = _create_near_task(request)
    if request.near_word_count > NEAR_WORDS:  # this can take minutes, and Ctrl-C reaches only the main thread
        return DeferredFuture(task)
    return executor.submit(task)


def _create_near_task(request: GraphRequest) -> "Callable[[], list[NearWord]]":
    """Read the corpus's tokens on this thread, and return the function that computes the neighbours."""
    from dimbound.graph.write.near import compute_near_words

    if request.get_token_stream is None or request.near_word_count < 2:
        return lambda: []
    # Import Numba on this thread. The first pass imports it too, and concurrent imports are not safe.
    import dimbound.vectors.svd  # noqa: F401

    computation, stream = request.computation, request.get_token_stream()
    if stream.token_count != computation.counts.token_count:
        raise CorpusError("The corpus changed while it was being read. Run the command again.")
    return partial(
        compute_near_words,
        stream,
        computation.config.min_count,
        request.near_word_count,
        computation.execution.worker_count,
    )
