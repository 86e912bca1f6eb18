"""Execution of trials in local processes or on a Dask cluster, with a cache so that a sweep can resume."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import psutil

from dimbound.arrays import TokenIdArray
from dimbound.errors import DimboundError
from dimbound.files.disk_cache import SWEEP_CACHE
from dimbound.runtime.cluster import connect_to_cluster
from dimbound.runtime.processes import map_in_processes
from dimbound.runtime.progress import log_info, log_progress, log_warning
from dimbound.runtime.threads import batch_by_size
from dimbound.sweeps.trials import SweepTask, TrainingRun, Trial, TrialResult
from dimbound.text.token_stream import CHUNK_TOKEN_COUNT
from dimbound.vectors.training.pipeline import estimate_memory_bytes

PROCESS_OVERHEAD_BYTES = 300_000_000
TOKENS_PER_TRANSFER = 1 << 23

type CompletedRuns = Generator[tuple[TrainingRun, dict[Trial, TrialResult]]]


def run_trials(
    task: SweepTask, trials: list[Trial], worker_count: int, scheduler: str | None
) -> dict[Trial, TrialResult]:
    """Return the result of each of `trials`, in their order. Each is cached as soon as it is complete.

    Args:
        task: The corpus, configuration and datasets that all trials share.
        trials: The (dimension, seed) pairs. Those with a cached result are not run again.
        worker_count: The maximum number of local processes.
        scheduler: The address of a Dask scheduler, or None to run locally.
    """
    results = _load_cached_results(task.cache_key, trials)
    if results:
        log_info(f"Reusing the cached results of {len(results):,} of {len(trials):,} trials.")
    runs = task.plan_training_runs([trial for trial in trials if trial not in results])
    log_progress(f"Completed {len(results):,} of {len(trials):,} trials")
    if scheduler and runs and not task.has_custom_scoring:
        completed_runs = _run_on_cluster(task, runs, str(scheduler))
    else:
        completed_runs = _run_locally(task, runs, worker_count)
    is_caching = not task.has_custom_scoring
    with closing(completed_runs):
        for _, run_results in completed_runs:
            results |= run_results
            if is_caching:
                is_caching = _try_cache_results(task.cache_key, run_results)
            log_progress(f"Completed {len(results):,} of {len(trials):,} trials")
    return {trial: results[trial] for trial in trials}


def _run_locally(task: SweepTask, runs: list[TrainingRun], worker_count: int) -> CompletedRuns:
    """Execute `runs`, of which the first is the largest, in as many processes as fit in memory."""
    if len(runs) < 2 or task.has_custom_scoring:
        # An iterative trainer is deterministic only in one thread.
        thread_count = 1 if task.training_config.is_iterative else worker_count
        return map_in_processes(partial(task, worker_count=thread_count), runs, 1)
    training_bytes = estimate_memory_bytes(task.stream, task.training_config, runs[0].dimension)
    max_process_count = max(psutil.virtual_memory().available // (training_bytes + PROCESS_OVERHEAD_BYTES), 1)
    if max_process_count < min(worker_count, len(runs)):
        log_info(f"The available memory limits this sweep to {max_process_count} of its trainings at a time.")
    return map_in_processes(task, runs, min(worker_count, max_process_count))


def _run_on_cluster(task: SweepTask, runs: list[TrainingRun], scheduler: str) -> CompletedRuns:
    """Execute `runs` on a cluster. The tokens are uploaded, so that workers need no shared file system."""
    with connect_to_cluster(scheduler) as cluster:
        remote_batches = [
            cluster.upload(np.concatenate(batch))
            for batch in batch_by_size(task.stream.chunks, len, TOKENS_PER_TRANSFER)
        ]
        task_without_tokens = replace(task, stream=replace(task.stream, chunks=()))
        remote_task = cluster.submit(partial(_attach_chunks, task_without_tokens), *remote_batches)
        yield from cluster.map_as_completed(remote_task, runs)


def _attach_chunks(task: SweepTask, *batches: TokenIdArray) -> SweepTask:
    """Return a copy of `task` whose stream holds the tokens of `batches`, in chunks of the usual size."""
    chunks = [
        batch[start : start + CHUNK_TOKEN_COUNT]
        for batch in batches
        for start in range(0, len(batch), CHUNK_TOKEN_COUNT)
    ]
    return replace(task, stream=replace(task.stream, chunks=chunks))


def _get_trial_key(sweep_key: str, trial: Trial) -> str:
    dimension, seed = trial
    return f"{sweep_key}/{dimension}-{seed}.json"


def _load_cached_results(sweep_key: str, trials: list[Trial]) -> dict[Trial, TrialResult]:
    return {
        trial: result
        for trial in trials
        if (result := SWEEP_CACHE.load_json(_get_trial_key(sweep_key, trial)))
    }


def _try_cache_results(sweep_key: str, results: dict[Trial, TrialResult]) -> bool:
    """Cache `results` and return True, or log a warning and return False if the cache is not writable."""
    try:
        for trial, result in results.items():
            SWEEP_CACHE.save_json(_get_trial_key(sweep_key, trial), result)
    except DimboundError as error:
        log_warning("This sweep cannot be resumed if it is interrupted. ", error.message)
        return False
    return True
