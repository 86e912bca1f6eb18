"""The worker process in which HiGHS runs."""

import os
import time

import numpy as np
import pytest
from scipy.sparse import csr_array

import dimbound
from dimbound.clique import integer_program
from dimbound.clique.integer_program import solve_set_packing
from dimbound.runtime.budget import Budget

CONSTRAINTS = csr_array(np.ones((1, 3)))


def test_solve_set_packing_returns_trivial_bound_when_worker_overruns_deadline(monkeypatch):
    monkeypatch.setattr(integer_program, "_run_highs", lambda *_: time.sleep(100))
    start_time = time.monotonic()
    values, upper_bound = solve_set_packing(CONSTRAINTS, Budget.from_seconds(0))
    assert (values.tolist(), upper_bound) == ([0, 0, 0], 3)
    assert time.monotonic() - start_time < 50


def test_solve_set_packing_raises_when_worker_crashes(monkeypatch):
    monkeypatch.setattr(integer_program, "_run_highs", lambda *_: os._exit(1))
    with pytest.raises(dimbound.DimboundError, match="SciPy"):
        solve_set_packing(CONSTRAINTS, Budget())
