"""Running tasks on a Dask cluster.

Tasks are the same functions that run locally. They have no side effects, so Dask can retry a task whose
worker dies. Dask is optional and untyped, so it is imported lazily and its futures are annotated as `Any`.
"""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from dimbound.errors import ClusterError, UsageError
from dimbound.messages import Parameter
from dimbound.runtime.progress import log_progress, log_warning
from dimbound.runtime.threads import iter_results_in_order

CONNECT_TIMEOUT_SECONDS = 10
WORKER_TIMEOUT_SECONDS = 120  # for the first worker to join a scheduler that has none


def validate_scheduler_address(address: str | None) -> str | None:
    """Return `address`. Raise UsageError if it is blank, or ClusterError if Dask is not installed."""
    if address is not None and (not isinstance(address, str) or not address.strip()):
        raise UsageError(
            Parameter("scheduler"), f" must be an address, such as tcp://127.0.0.1:8786; got {address!r}."
        )
    if address and not find_spec("distributed"):
        raise ClusterError(
            Parameter("scheduler"),
            " needs Dask, which is not installed. In dimbound's checkout, run `pip install '.[cluster]'`.",
        )
    return address


class Cluster:
    """A wrapper around a connected Dask `client`. `thread_count` is the total over all workers."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self.thread_count: int = sum(client.nthreads().values())

    def submit(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Return a future of `function(*arguments)`. `options` are passed to Dask's `Client.submit`.

        The scheduler retains the arguments, so it can recompute the result if the worker that has it dies.
        """
        return self._client.submit(function, *arguments, pure=False, **options)

    def upload(self, value: Any) -> Any:
        """Return a future of `value`, which many tasks can take as an argument without resending it."""
        return self.submit(partial(_return_unchanged, value))

    def run_on_workers[R](self, function: Callable[[], R]) -> list[R]:
        """Call `function` once on each worker, and return the results of the calls that succeed."""
        return list(self._client.run(function, on_error="ignore").values())

    def map_in_order[T, R](self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield `function(item)` for each of `items`, in order. `items` is consumed lazily."""
        # Dask searches arguments for futures, which is slow for a long list. A partial hides the item.
        futures = (self.submit(partial(function, item)) for item in items)
        return iter_results_in_order(futures, 2 * self.thread_count)

    def map_as_completed[T](self, function_future: Any, items: Sequence[T]) -> Iterator[tuple[T, Any]]:
        """Yield `(item, function(item))` for each of `items`, in order of completion.

        `function_future` is a future of the function. The tasks start in the order of `items`.
        """
        from distributed import as_completed

        items_by_future = {
            self.submit(_apply, function_future, item, priority=-index): item
            for index, item in enumerate(items)
        }
        for future in as_completed(items_by_future, loop=self._client.loop):
            yield items_by_future[future], future.result()


def _return_unchanged[T](value: T) -> T:
    return value


def _apply[T, R](function: Callable[[T], R], item: T) -> R:
    return function(item)


@contextmanager
def connect_to_cluster(address: str) -> Iterator[Cluster]:
    """Yield the cluster whose scheduler is at `address`, and translate Dask's failures to ClusterError."""
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    log_progress(f"Connecting to {address}")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs every error that it also raises
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise ClusterError(
            f"Cannot connect to a Dask scheduler at {address} ({str(error).splitlines()[0]}). "
            "Start one with `dask scheduler`, or omit ",
            Parameter("scheduler"),
            ".",
        ) from None
    try:
        with warnings.catch_warnings():
            # The warning recommends `scatter`, but scattered data is lost when its worker dies.
            warnings.filterwarnings("ignore", "Sending large graph")
            _wait_for_worker(client, address)
            _check_worker_versions(client)
            yield Cluster(client)
    except KilledWorker:
        raise ClusterError(
            "Every worker that ran one of the tasks died, most likely because it ran out of memory. "
            "Give the workers more memory."
        ) from None
    except (CommClosedError, CancelledError) as error:
        raise ClusterError(
            f"The connection to the scheduler at {address} was lost ({error}). Try again."
        ) from None
    finally:
        client.close()


def _wait_for_worker(client: Any, address: str) -> None:
    """Return when the cluster has a worker, or raise ClusterError after WORKER_TIMEOUT_SECONDS."""
    if client.nthreads():
        return
    log_warning(f"Waiting for a worker to join {address}.")
    try:
        client.wait_for_workers(1, WORKER_TIMEOUT_SECONDS)
    except TimeoutError:
        raise ClusterError(
            f"No worker joined within {WORKER_TIMEOUT_SECONDS} s. Start one with `dask worker {address}`."
        ) from None


def _check_worker_versions(client: Any) -> None:
    """Raise ClusterError unless every worker has this version of dimbound."""
    expected_version = version("dimbound")
    for worker, version_or_error in client.run(version, "dimbound", on_error="return").items():
        has_died = isinstance(version_or_error, OSError)
        if version_or_error != expected_version and not has_died:
            raise ClusterError(
                f"The worker {worker} does not have dimbound {expected_version}. Install it there."
            )
