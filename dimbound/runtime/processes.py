"""Process pools whose workers exit with their parent, and helpers for other child processes."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import psutil

from dimbound.config import GC_THRESHOLD
from dimbound.errors import DimboundError
from dimbound.messages import Parameter

# Popen options for a process that receives neither Ctrl-C nor the hang-up of a closing terminal.
DETACHED_POPEN_OPTIONS: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    DETACHED_POPEN_OPTIONS = {
        "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    }


_SINGLE_THREAD_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

_spawn_lock = threading.Lock()


@contextmanager
def open_process_pool(worker_count: int) -> Iterator[Executor]:
    """Yield a pool of `worker_count` single-threaded processes, and kill them when the block ends.

    The workers ignore Ctrl-C and exit with this process. If one dies, its futures raise BrokenExecutor.
    """
    from loky import ProcessPoolExecutor  # unlike the standard pool, it does not re-run the user's script

    with ExitStack() as stack:
        with _spawn_lock, _allow_child_processes(), _use_safe_import_path(), _block_sigint():
            pool = ProcessPoolExecutor(
                worker_count,
                initializer=_initialize_worker,
                initargs=(os.getpid(),),
                env=_SINGLE_THREAD_ENVIRONMENT,
            )
            stack.callback(pool.shutdown, kill_workers=True)
            pool.submit(os.getpid)  # loky spawns all workers at the first submission
        yield pool


def map_in_processes[T, R](
    function: Callable[[T], R], items: Sequence[T], jobs: int
) -> Generator[tuple[T, R]]:
    """Yield `(item, function(item))` for each of `items`, in order of completion.

    The calls start in the order of `items`, in up to `jobs` processes. A single worker is this process.
    """
    worker_count = min(jobs, len(items))
    if worker_count <= 1:
        yield from ((item, function(item)) for item in items)
        return
    try:
        with open_process_pool(worker_count) as pool:
            items_by_future = {pool.submit(function, item): item for item in items}
            for future in as_completed(items_by_future):
                yield items_by_future[future], future.result()
    except BrokenExecutor:
        raise DimboundError(
            "A worker process was killed, most likely because it ran out of memory. Lower ",
            Parameter("jobs"),
            " and try again.",
        ) from None


def is_alive(process: psutil.Process) -> bool:
    """Return whether `process` is running. A zombie is not, and neither is a process whose pid was reused."""
    try:
        # The main thread of a Java process shows as a zombie while its other threads are exiting.
        return bool(
            process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
        )
    except psutil.NoSuchProcess:
        return False


@contextmanager
def _allow_child_processes() -> Iterator[None]:
    """Let a daemonic process, such as a Dask worker, start workers. They exit with it, so this is safe."""
    process = multiprocessing.current_process()
    was_daemon = process.daemon
    process.daemon = False
    try:
        yield
    finally:
        process.daemon = was_daemon


@contextmanager
def _use_safe_import_path() -> Iterator[None]:
    """Stop Python processes that start in the block from importing modules from the current directory."""
    # The pool's `env` argument is not enough: it does not apply to loky's resource trackers.
    previous_value = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if previous_value is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = previous_value


@contextmanager
def _block_sigint() -> Iterator[None]:
    """Block SIGINT in this thread. Children inherit the mask, so Ctrl-C cannot break their start-up."""
    if sys.platform == "win32":
        yield
        return
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _initialize_worker(parent_pid: int) -> None:
    """Make this worker ignore Ctrl-C, and exit when the process `parent_pid` does."""

    def exit_with_parent() -> None:
        # `os.getppid` cannot detect this: on Windows, it still returns the pid of a parent that has ended.
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_pid)
            while is_alive(parent):
                time.sleep(0.5)
        os._exit(1)

    gc.set_threshold(GC_THRESHOLD)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
