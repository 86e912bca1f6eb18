"""Installing: the Makefile, the wheel, and the files for Docker and GitHub."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

import dimbound
from tests.support import copy_source_tree, find_program

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

# A Python of any version. It runs `-c` for real, and `-m venv` makes a dimbound that prints the version.
# It has pip if a file NAME.pip is beside it, and `pip install --quiet --target DIR uv` installs that file.
FAKE_PYTHON = """#!/bin/sh
if [ "$1" = -c ]; then
    exec "{python}" -S -c 'import sys; sys.version_info = (3, {minor}, 0); {prelude}exec(sys.argv[1])' "$2"
fi
if [ "$2" = pip ]; then
    [ "$3" = --version ] && exec test -e "$0.pip"
    mkdir -p "$6/bin" && exec cp "$0.pip" "$6/bin/$7"
fi
mkdir -p "$3/bin"
cp "$0" "$3/bin/python"
echo '#!/bin/sh' > "$3/bin/pip"
printf '#!/bin/sh\\necho ran on 3.{minor}' > "$3/bin/dimbound"
chmod +x "$3"/bin/*
"""


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def write_fake_python(path, minor, has_venv=True):
    prelude = "" if has_venv else 'sys.modules["ensurepip"] = None; '
    return write_script(path, FAKE_PYTHON.format(python=sys.executable, minor=minor, prelude=prelude))


@pytest.fixture
def make_demo(tmp_path):
    """A function that runs `make demo` in tmp_path, with only tmp_path/bin on PATH."""
    for name in ("Makefile", "pyproject.toml", ".python-version"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "bin").mkdir()
    for name in ("cat", "chmod", "cp", "mkdir", "rm", "test", "touch"):
        (tmp_path / "bin" / name).symlink_to(find_program(name))

    def run_make(*arguments):
        command = [find_program("make"), "demo", *arguments]
        environment = {"PATH": str(tmp_path / "bin")}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run_make


def write_fake_conda(path, tmp_path):
    """Write a conda to `path` that logs its arguments, and creates a Python 3.14 that has gensim."""
    python = write_fake_python(tmp_path / "from-conda", 14)
    shell_code = f'echo "$@" >> request\nfor last; do :; done\n"{python}" -m venv "$last"\ntouch gensim.py'
    write_script(path, f"#!/bin/sh\n{shell_code}")


def assert_no_usable_python(process):
    """Assert that make failed with its own one-line message, and not for another reason."""
    (line,) = (process.stdout + process.stderr).splitlines()
    assert process.returncode == 2
    assert all(tool in line for tool in ("micromamba", "uv", "pip"))


def test_make_demo_uses_python_with_gensim_wheel(make_demo, tmp_path):
    write_fake_python(tmp_path / "bin" / "python3", 13)
    assert "ran on 3.13" in make_demo().stdout


@pytest.mark.parametrize("minor", [12, 14, 15])
def test_make_demo_rejects_python_without_gensim_wheel(make_demo, tmp_path, minor):
    write_fake_python(tmp_path / "bin" / "python3", minor)
    assert_no_usable_python(make_demo())


@pytest.mark.parametrize("conda", ["micromamba", "conda"])
def test_make_demo_prefers_conda_forge(make_demo, tmp_path, conda):
    write_fake_python(tmp_path / "bin" / "python3", 13)
    write_fake_conda(tmp_path / "bin" / conda, tmp_path)
    assert "ran on 3.14" in make_demo().stdout
    assert make_demo().stdout.splitlines() == [".venv/bin/dimbound bound sample", "ran on 3.14"]
    (request,) = (tmp_path / "request").read_text().splitlines()
    assert {"--override-channels", "conda-forge", "python=3.14", "gensim"} < set(request.split())


def test_make_demo_prefers_explicit_python_to_conda(make_demo, tmp_path):
    write_fake_python(tmp_path / "bin" / "python3", 13)
    write_fake_conda(tmp_path / "bin" / "micromamba", tmp_path)
    assert "ran on 3.13" in make_demo("PYTHON=python3").stdout


def test_make_demo_skips_unusable_pythons(make_demo, tmp_path):
    write_fake_python(tmp_path / "bin" / "python3.13", 13, has_venv=False)
    write_fake_python(tmp_path / "bin" / "python3", 15)
    assert_no_usable_python(make_demo())
    write_fake_python(tmp_path / "bin" / "python", 13)
    assert "ran on 3.13" in make_demo().stdout
    assert make_demo().stdout.splitlines() == [".venv/bin/dimbound bound sample", "ran on 3.13"]


def test_make_demo_downloads_python_with_uv(make_demo, tmp_path):
    write_fake_python(tmp_path / "bin" / "python3", 15)
    downloaded = write_fake_python(tmp_path / "downloaded", 13)
    write_script(tmp_path / "bin" / "uv", f'#!/bin/sh\necho "$4" > request\n"{downloaded}" -m venv "$5"')
    assert "ran on 3.13" in make_demo().stdout
    assert (tmp_path / "request").read_text() == "cpython3.13\n"


def test_make_demo_installs_uv_with_pip(make_demo, tmp_path):
    write_fake_python(tmp_path / "bin" / "python3", 15)
    downloaded = write_fake_python(tmp_path / "downloaded", 13)
    write_script(tmp_path / "bin" / "python3.pip", f'#!/bin/sh\n"{downloaded}" -m venv "$5"')
    assert "ran on 3.13" in make_demo().stdout
    assert make_demo().stdout.splitlines() == [".venv/bin/dimbound bound sample", "ran on 3.13"]


def test_make_demo_replaces_environment_only_with_usable_python(make_demo, tmp_path):
    subprocess.run(
        [write_fake_python(tmp_path / "bin" / "python3", 14), "-m", "venv", tmp_path / ".venv"], check=True
    )
    (tmp_path / ".venv" / "installed").touch()
    assert_no_usable_python(make_demo())
    assert (tmp_path / ".venv" / "installed").exists()

    process = make_demo(f"PYTHON={write_fake_python(tmp_path / 'elsewhere', 13)}")
    assert "pip install" in process.stdout and "ran on 3.13" in process.stdout


def test_pyproject_requires_gensim_only_where_pip_has_a_wheel():
    (gensim,) = (item for item in map(Requirement, PROJECT["dependencies"]) if item.name == "gensim")
    versions = list(SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(16)))
    assert versions == ["3.13", "3.14", "3.15"]
    assert [v for v in versions if gensim.marker.evaluate({"python_version": v})] == ["3.13"]
    assert "FROM python:3.13" in (ROOT / "docker" / "Dockerfile").read_text()


def test_workflow_passes_actionlint():
    subprocess.run([find_program("actionlint"), ROOT / ".github/workflows/ci.yaml"], check=True)


def load_compose_services(directory, **variables):
    command = [find_program("docker-compose"), "-f", ROOT / "docker" / "compose.yaml", "--profile", "command"]
    environment = {"PWD": str(directory), "NEO4J_PASSWORD": "a password"} | variables
    output = subprocess.check_output([*command, "config", "--format", "json"], cwd=directory, env=environment)
    return json.loads(output)["services"]


@pytest.mark.parametrize("corpora", ["", "texts", "/data/texts"])
def test_compose_mounts_corpora_directory_writable(tmp_path, corpora):
    services = load_compose_services(tmp_path, CORPORA=corpora)
    (mount,) = (volume for volume in services["dimbound"]["volumes"] if volume["target"] == "/corpora")
    assert Path(mount["source"]) == tmp_path / corpora and not mount.get("read_only")
    assert Path(services["image"]["build"]["context"]) == ROOT


@pytest.mark.parametrize(
    ("password", "argument"), [('-a/b "c/true', '-a/b "c/true'), ("@a/b@cdef", "@@a/b@cdef")]
)
def test_compose_passes_password_only_to_neo4j_admin(tmp_path, password, argument):
    neo4j = load_compose_services(tmp_path, NEO4J_PASSWORD=password)["neo4j"]
    assert not any(
        password in value for name, value in neo4j["environment"].items() if name.startswith("NEO4J_")
    )

    image = write_script(tmp_path / "entrypoint", '#!/bin/sh\nprintf "%s\\n" "$@"')
    shell_code = (
        neo4j["entrypoint"][-1].replace("$$", "$").replace("/startup/docker-entrypoint.sh", str(image))
    )
    output = subprocess.check_output(
        [find_program("bash"), "-ec", shell_code], env=neo4j["environment"], text=True
    )
    assert output.splitlines() == ["neo4j-admin", "dbms", "set-initial-password", "--", argument, "neo4j"]


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can become another user")
def test_entrypoint_runs_as_owner_of_working_directory(tmp_path):
    write_script(tmp_path / "bin" / "dimbound", '#!/bin/sh\ntouch "$1" "$HOME/cache"')
    (tmp_path / "home").mkdir()
    os.chown(tmp_path, 1234, 5678)
    environment = {"PATH": f"bin:{os.environ['PATH']}", "HOME": "home"}
    subprocess.run(
        ["sh", ROOT / "docker" / "entrypoint.sh", "a b"], cwd=tmp_path, env=environment, check=True
    )
    file_status = (tmp_path / "a b").stat()
    assert (file_status.st_uid, file_status.st_gid) == (1234, 5678)


@pytest.mark.slow
def test_wheel_runs_bound_from_read_only_install(store, tmp_path):
    source, site = copy_source_tree(tmp_path / "source"), tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", site, source], check=True)
    server_files = {path.name for path in (site / "dimbound" / "graph" / "server").iterdir()}
    assert {"jars.tsv", "neo4j.conf"} < server_files
    modules = {path.relative_to(source) for path in (source / "dimbound").rglob("*.py")}
    assert modules <= {path.relative_to(site) for path in site.rglob("*.py")}
    for package in site.rglob("__init__.py"):
        package.with_name("__pycache__").touch()  # a file of that name stops even root from caching

    environment = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}

    def run_python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        )

    cypher_directory = run_python(
        "-c", "from dimbound.graph.statements import CYPHER_DIRECTORY as path; print(path)"
    ).stdout
    assert cypher_directory.startswith(str(site))
    first_run = run_python("-m", "dimbound", "bound", "sample", "--json")
    result = json.loads(first_run.stdout)
    assert (result["engine"], result["words"]) == ("neo4j", dimbound.bound("sample").words)
    assert "Compiling" in first_run.stderr
    assert "Compiling" not in run_python("-m", "dimbound", "bound", "sample", "--in-memory").stderr
