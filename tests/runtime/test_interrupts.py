"""Tests that a signal terminates the program cleanly, wherever the main thread is when it arrives."""

import signal
import subprocess
import sys

import pytest

PROGRAM_TEMPLATE = """
import signal
from dimbound.runtime.interrupts import exit_on_signals

class SignalInFinalizer:
    def __del__(self):
        signal.raise_signal({signal_number})

with exit_on_signals():
    try:
        {statement}
        print("signal was lost")
    finally:
        print("cleaned up")
"""

SIGNALLING_MODULE_TEMPLATE = """
import signal
try:
    for _ in range({signal_count}):
        signal.raise_signal({signal_number})
finally:
    print("import started")
print("import completed")
"""


@pytest.mark.parametrize("signal_number", [int(signal.SIGINT), int(signal.SIGTERM)])
@pytest.mark.parametrize(
    ("statement", "expected_lines"),
    [
        pytest.param("SignalInFinalizer()", [], id="in finalizer"),
        pytest.param("exec('signal.raise_signal({signal_number})')", [], id="in exec"),
        pytest.param("import signals_1", ["import started", "import completed"], id="deferred in import"),
        pytest.param("import signals_2", ["import started"], id="second signal is not deferred"),
    ],
)
def test_exit_on_signals_unwinds_and_exits(tmp_path, signal_number, statement, expected_lines):
    for signal_count in (1, 2):
        source = SIGNALLING_MODULE_TEMPLATE.format(signal_count=signal_count, signal_number=signal_number)
        (tmp_path / f"signals_{signal_count}.py").write_text(source)
    statement = statement.format(signal_number=signal_number)
    program = PROGRAM_TEMPLATE.format(signal_number=signal_number, statement=statement)
    (tmp_path / "program.py").write_text(program)

    process = subprocess.run([sys.executable, "-m", "program"], cwd=tmp_path, capture_output=True, text=True)

    assert (process.returncode, process.stderr) == (128 + signal_number, "")
    assert process.stdout.splitlines() == [*expected_lines, "cleaned up"]
