"""The benchmarks import internal modules and are not type-checked, so a rename could break them unnoticed."""

import ast
import importlib
import pkgutil

import pytest

import benchmarks

MODULE_NAMES = [module.name for module in pkgutil.iter_modules(benchmarks.__path__, "benchmarks.")]


def test_benchmark_modules_are_discovered():
    assert {"benchmarks.__main__", "benchmarks.solver"} < set(MODULE_NAMES)


@pytest.mark.parametrize("name", MODULE_NAMES)
def test_benchmark_module_imports(name):
    """Also run the imports of dimbound in the scripts that the module passes to a subprocess."""
    module = importlib.import_module(name)
    for script in (value for key, value in vars(module).items() if key.endswith("_SCRIPT")):
        for node in ast.walk(ast.parse(script)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("dimbound"):
                imported_module = importlib.import_module(node.module)
                assert all(hasattr(imported_module, alias.name) for alias in node.names)
