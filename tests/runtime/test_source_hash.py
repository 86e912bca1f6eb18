"""The hash in every cache key covers all source files."""

import pytest

from dimbound.runtime.source_hash import compute_source_hash


@pytest.mark.parametrize(
    "module_path", ["config.py", "text/formats/conllu.py", "new/deeply/nested/module.py"]
)
def test_compute_source_hash_covers_file_at_any_depth(edit_source, module_path):
    original_hash = compute_source_hash()
    edit_source(module_path)
    assert compute_source_hash() != original_hash
