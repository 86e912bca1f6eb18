"""Converting SIGINT, SIGTERM and SIGHUP to exceptions, so that temporary files and leases are released.

Python raises the exception at whatever line the main thread is executing, which is unsafe in two cases. An
import can swallow the exception, or keep holding a lock and deadlock other threads. A finalizer only prints
it. In both cases, the exception is deferred to the next function call.
"""

import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class SignalInterrupt(KeyboardInterrupt):
    """Raised on SIGINT.

    After a plain KeyboardInterrupt has propagated through `exec`, `python -m` terminates with the signal
    even if the exception is caught. A subclass avoids that.
    """


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Make a termination signal unwind the block and exit with status 128 + the signal's number.

    Only the CLI uses this, so a program that imports dimbound keeps its own handlers.
    """
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        signal_number = getattr(signal, name, None)  # Windows has no SIGHUP
        if signal_number and signal.getsignal(signal_number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(signal_number, _handle_signal)
    sys.unraisablehook = _handle_unraisable_exception
    try:
        yield
    except KeyboardInterrupt:
        raise SystemExit(128 + signal.SIGINT) from None
    finally:
        sys.unraisablehook = sys.__unraisablehook__


def _handle_signal(signal_number: int, frame: FrameType | None) -> None:
    exception = SignalInterrupt() if signal_number == signal.SIGINT else SystemExit(128 + signal_number)
    if _is_importing(frame) and sys.getprofile() is None:  # a second signal is not deferred
        _raise_at_next_call(exception)
    else:
        sys.setprofile(None)
        raise exception


def _handle_unraisable_exception(unraisable: "sys.UnraisableHookArgs") -> None:
    """Re-raise a signal's exception that a finalizer swallowed."""
    if isinstance(unraisable.exc_value, SignalInterrupt | SystemExit):
        _raise_at_next_call(unraisable.exc_value)
    else:
        sys.__unraisablehook__(unraisable)


def _raise_at_next_call(exception: BaseException) -> None:
    """Raise `exception` once, at this thread's next function call outside an import."""

    def handle_profile_event(frame: FrameType, event: str, _: object) -> None:
        if event in ("call", "c_call") and not _is_importing(frame):
            raise exception  # Python uninstalls a profile function that raises

    sys.setprofile(handle_profile_event)


def _is_importing(frame: FrameType | None) -> bool:
    """Return whether the import machinery is on the stack of `frame`."""
    filenames = (caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame))
    return "<frozen importlib._bootstrap>" in filenames
