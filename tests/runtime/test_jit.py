"""Tests of the disk cache of compiled kernels."""

import json
import subprocess
import sys

import pytest

from dimbound.runtime.jit import compile_kernel

KERNEL_SCRIPT = """
import json
from dimbound.runtime.jit import compile_kernel

@compile_kernel
def double(number):
    return 2 * number

print(json.dumps({"result": double(21), "cache_hits": sum(double.stats.cache_hits.values())}))
"""


def run_script(path):
    return json.loads(subprocess.check_output([sys.executable, path]))


@pytest.mark.slow
def test_compile_kernel_rebuilds_corrupt_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    script_path = tmp_path / "kernels.py"
    script_path.write_text(KERNEL_SCRIPT)
    assert run_script(script_path) == {"result": 42, "cache_hits": 0}

    (index_path,) = tmp_path.rglob("*.nbi")
    index_path.write_bytes(index_path.read_bytes()[:40])

    assert run_script(script_path) == {"result": 42, "cache_hits": 0}
    assert run_script(script_path) == {"result": 42, "cache_hits": 1}


def test_compile_kernel_changes_cache_file_after_source_changes(edit_source):
    def get_cache_file_name():
        def double(number):
            return 2 * number

        return compile_kernel(double)._cache._impl.filename_base

    name = get_cache_file_name()
    assert get_cache_file_name() == name
    edit_source("clique/bitgraph.py")
    assert get_cache_file_name() != name
