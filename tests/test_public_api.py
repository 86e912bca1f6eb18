"""The public functions against their documentation."""

import inspect
import re
import tomllib
from pathlib import Path

import pytest

import dimbound
from tests.support import run_cli

ROOT = Path(__file__).parents[1]
FUNCTION_NAMES = [name for name in dimbound.__all__ if inspect.isfunction(getattr(dimbound, name))]


@pytest.mark.parametrize("name", FUNCTION_NAMES)
def test_docstring_documents_every_parameter(name):
    function = getattr(dimbound, name)
    args_section = inspect.getdoc(function).partition("Args:\n")[2].partition("\n\n")[0]
    documented_names = re.findall(r"^    (\w+): ", args_section, re.MULTILINE)
    assert sorted(documented_names) == sorted(inspect.signature(function).parameters)


def test_guide_names_existing_parameters():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    signatures = re.findall(r"(?:^\| |`, )`(\w+)\((.*?)\)(?=`)", page, re.MULTILINE)
    assert len(signatures) > 15
    for name, arguments in signatures:
        documented_names = re.findall(r"(?:^|, )(\w+)", arguments)
        assert set(documented_names) <= inspect.signature(getattr(dimbound, name)).parameters.keys(), name


def test_description_is_same_in_help_metadata_and_readme():
    description = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["description"]
    for text in (
        run_cli("--help").stdout,
        (ROOT / "README.md").read_text(encoding="utf-8"),
        dimbound.__doc__,
    ):
        assert description in " ".join(text.split())
