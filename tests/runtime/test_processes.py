"""Tests of the start-up and shutdown of worker processes."""

import json
import subprocess
import sys

import psutil

from dimbound.runtime.processes import is_alive
from tests.support import wait_until

# The argument is the parent's pid. `os.getppid` is patched to always return it, as it does on Windows.
WORKER_PROGRAM = """
import os, sys, time
from dimbound.runtime.processes import _initialize_worker

parent_pid = int(sys.argv[1])
os.getppid = lambda: parent_pid
_initialize_worker(parent_pid)
print("ready", flush=True)
time.sleep(100)
"""

POOL_PROGRAM = """
import json, multiprocessing, os, signal
from dimbound.runtime.processes import open_process_pool

multiprocessing.current_process().daemon = True
signal.signal(signal.SIGINT, lambda *_: None)
with open_process_pool(1) as pool:
    os.killpg(0, signal.SIGINT)  # Ctrl-C, while the worker is still starting
    result = pool.submit(abs, -3).result()
is_daemon = multiprocessing.current_process().daemon
print(json.dumps({"result": result, "is_daemon": is_daemon, "safe_path": os.environ.get("PYTHONSAFEPATH")}))
"""


def test_initialize_worker_exits_with_parent():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        command = [sys.executable, "-c", WORKER_PROGRAM, str(parent.pid)]
        worker = subprocess.Popen(command, stdout=subprocess.PIPE)
        try:
            worker.stdout.readline()
            assert is_alive(psutil.Process(worker.pid))
            parent.kill()  # it remains a zombie until the block ends
            wait_until(lambda: worker.poll() == 1, timeout=30)
        finally:
            worker.kill()
            worker.communicate()


def test_open_process_pool_isolates_worker_start_up(tmp_path, monkeypatch):
    """The parent is daemonic, Ctrl-C arrives early, and the current directory shadows a standard module."""
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    (tmp_path / "pickle.py").write_text("raise SystemExit('imported from the current directory')")

    process = subprocess.run(
        [sys.executable, "-P", "-c", POOL_PROGRAM],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        start_new_session=True,  # so that the program's SIGINT reaches only its own processes
        timeout=120,
    )

    assert process.stderr == ""
    assert json.loads(process.stdout) == {"result": 3, "is_daemon": True, "safe_path": None}
