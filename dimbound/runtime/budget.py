"""Deadlines and operation limits for searches, and the checks that enforce them."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Self

from dimbound.errors import UsageError
from dimbound.messages import Parameter
from dimbound.runtime.threads import raise_if_cancelled

PAIRS_PER_SLICE = 1 << 22  # a fraction of a second of work

_thread_state = threading.local()  # `budget` is the one that this thread currently enforces


class _DeadlineExceededError(Exception):
    """Unwinds the stack from `check_deadline` to `Budget.enforce_deadline`."""


class _PausableClock:
    """A monotonic clock that stops during JIT compilation, so that a first run gets its full time limit."""

    def __init__(self) -> None:
        self._paused_seconds = 0.0
        self._pause_start_times: list[float] = []  # a stack, because compilations nest

    def get_time(self) -> float:
        """Return the monotonic time in seconds, excluding all pauses."""
        return next(iter(self._pause_start_times), time.monotonic()) - self._paused_seconds

    def pause(self) -> None:
        """Stop the clock until the matching call of `resume`."""
        self._pause_start_times.append(time.monotonic())

    def resume(self) -> None:
        """End the innermost pause."""
        if len(self._pause_start_times) == 1:
            self._paused_seconds += time.monotonic() - self._pause_start_times[0]
        self._pause_start_times.pop()


clock = _PausableClock()


@dataclass(frozen=True)
class Budget:
    """The limits of a search.

    Attributes:
        deadline: The time on `clock` at which the entire search stops.
        operation_limit: The maximum number of operations for branching on one graph. Unlike the deadline,
            it is reached at the same point on every machine.
    """

    deadline: float = math.inf
    operation_limit: float = math.inf

    @classmethod
    def from_seconds(cls, seconds: float) -> Self:
        """Return a budget whose deadline is `seconds` from now."""
        return cls(clock.get_time() + seconds)

    @property
    def remaining_seconds(self) -> float:
        """The time until the deadline, which is negative once it has passed."""
        return self.deadline - clock.get_time()

    @property
    def progress_suffix(self) -> str:
        """The remaining time for a progress line, such as ", 12 s left". Empty if there is no deadline."""
        return f", {max(self.remaining_seconds, 0):.0f} s left" if self.deadline < math.inf else ""

    @property
    def is_expired(self) -> bool:
        """Whether the deadline has passed. Raises CancelledError if this thread's task was cancelled."""
        raise_if_cancelled()
        return self.remaining_seconds <= 0

    @contextmanager
    def enforce_deadline(self) -> Iterator[None]:
        """Exit the block, without an error, at this thread's first `check_deadline` after the deadline."""
        outer_budget = getattr(_thread_state, "budget", None)
        _thread_state.budget = self
        try:
            yield
        except _DeadlineExceededError:
            pass
        finally:
            _thread_state.budget = outer_budget


def check_deadline() -> None:
    """Stop the calling task if it was cancelled, or if a deadline is being enforced and has passed."""
    raise_if_cancelled()
    if (budget := getattr(_thread_state, "budget", None)) and budget.is_expired:
        raise _DeadlineExceededError


def iter_row_ranges(row_count: int, cost_per_pair: int = 1) -> Iterator[tuple[int, int]]:
    """Yield `(start, stop)` row ranges for an all-pairs computation, checking the deadline before each.

    Each of the `row_count` rows costs `row_count * cost_per_pair`, and a range about PAIRS_PER_SLICE.
    """
    rows_per_slice = max(PAIRS_PER_SLICE // max(row_count * cost_per_pair, 1), 1)
    for start in range(0, row_count, rows_per_slice):
        check_deadline()
        yield start, min(start + rows_per_slice, row_count)


def validate_time_limit(time_limit: float | None) -> float:
    """Return `time_limit` in seconds, with infinity for None. Raise UsageError unless it is positive."""
    if time_limit is None:
        return math.inf
    if not isinstance(time_limit, Real) or not time_limit > 0:
        raise UsageError(
            Parameter("time_limit"), f" must be a number of seconds above 0; got {time_limit!r}."
        )
    return float(time_limit)
