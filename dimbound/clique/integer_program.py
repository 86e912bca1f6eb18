"""Set packing as an integer program, solved by SciPy's HiGHS.

HiGHS cannot be interrupted and may overrun its time limit, so it runs in a process that can be killed.
"""

import os
import time
from concurrent.futures import wait
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from dimbound.errors import DimboundError
from dimbound.runtime.budget import Budget
from dimbound.runtime.processes import open_process_pool
from dimbound.runtime.progress import log_progress
from dimbound.runtime.threads import raise_if_cancelled

GRACE_SECONDS = 0.7  # after the deadline, for HiGHS to return its incumbent
POLL_SECONDS = 0.02


def solve_set_packing(constraints: csr_array, budget: Budget) -> tuple[np.ndarray, float]:
    """Maximise `sum(x)` over binary `x` subject to `constraints @ x <= 1`.

    Return the best `x` found before the deadline of `budget`, and an upper bound on the optimum. If there
    is no such `x`, return zeros and the trivial bound.
    """
    column_count = constraints.shape[1]
    message = f"Searching a sunflower of {column_count:,} words by integer programming"
    with open_process_pool(1) as pool:
        future = pool.submit(_run_highs, constraints, time.time() + budget.remaining_seconds)
        while wait([future], timeout=POLL_SECONDS).not_done:
            raise_if_cancelled()
            if budget.remaining_seconds < -GRACE_SECONDS:
                return np.zeros(column_count), column_count
            log_progress(message, budget.progress_suffix)
        if error := future.exception():
            raise DimboundError(
                f"SciPy's integer solver failed with {type(error).__name__}. "
                "Check that enough memory is free, or reinstall SciPy."
            ) from error
        return future.result()


def get_time_limit_option(seconds_left: float) -> dict[str, float]:
    """Return `seconds_left` as an option for HiGHS, which needs a positive, finite time limit."""
    return {"time_limit": min(max(seconds_left, 0.001), 1e9)}


def _run_highs(constraints: csr_array, deadline: float) -> tuple[np.ndarray, float]:
    """Solve the program in a worker process. `deadline` is a `time.time()`, which all processes share."""
    with Path(os.devnull).open("wb") as null_device:  # HiGHS prints even when its output is disabled
        for descriptor in (1, 2):
            os.dup2(null_device.fileno(), descriptor)
    from scipy.optimize import Bounds, LinearConstraint, milp

    column_count = constraints.shape[1]
    solution = milp(
        -np.ones(column_count),
        constraints=LinearConstraint(constraints, ub=1),
        bounds=Bounds(0, 1),
        integrality=1,
        options={"mip_rel_gap": 0, **get_time_limit_option(deadline - time.time())},
    )
    if solution.status in (0, 1) and solution.x is not None:  # optimal, or stopped by the time limit
        return solution.x, min(-solution.mip_dual_bound, column_count)
    return np.zeros(column_count), column_count
