"""Fixtures that isolate the tests from the user's environment, and provide servers and a browser."""

import functools
import http.server
import os
import shutil
import signal
import threading
from pathlib import Path

import hypothesis
import pytest

import dimbound
from dimbound.graph.server import jars
from dimbound.runtime import source_hash
from tests.support import skip_or_fail
from tests.support.graphs import clear_database

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
hypothesis.settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Neo4j's jars come from the user's cache, so that they are downloaded once. Everything else is temporary.
JAR_DIRECTORY = jars.get_jar_directory()


def create_home_directory(path):
    """Create a DIMBOUND_HOME at `path` that links to the cached jars, and return `path`."""
    (path / "cache").mkdir(parents=True)
    JAR_DIRECTORY.mkdir(parents=True, exist_ok=True)
    (path / "cache" / JAR_DIRECTORY.name).symlink_to(JAR_DIRECTORY)
    return path


@pytest.fixture(scope="session", autouse=True)
def _isolated_environment(tmp_path_factory):
    """No test may reach the user's own server or graphs, or download a benchmark set."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("NEO4J_", "DIMBOUND_URI"))]:
            patch.delenv(name)
        patch.setenv("DIMBOUND_HOME", str(create_home_directory(tmp_path_factory.mktemp("home"))))
        patch.setenv("DIMBOUND_IDLE_SECONDS", "0")  # otherwise servers outlive their tests
        patch.setenv("DIMBOUND_BENCHMARKS", str(tmp_path_factory.mktemp("no-sets")))
        yield


@pytest.fixture(scope="session")
def shared_directory():
    """The directory of reference data."""
    directory = Path(os.environ.get("DIMBOUND_SHARED", Path(__file__).parents[2] / "shared"))
    if not directory.is_dir():
        pytest.skip(f"the reference data is not at {directory}; set DIMBOUND_SHARED")
    return directory


@pytest.fixture
def standard_datasets(shared_directory, monkeypatch):
    """The directory of standard evaluation datasets, set as DIMBOUND_BENCHMARKS."""
    monkeypatch.setenv("DIMBOUND_BENCHMARKS", str(shared_directory / "data" / "benchmarks"))
    return shared_directory / "data" / "benchmarks"


@pytest.fixture
def edit_source(tmp_path, monkeypatch):
    """A function that changes or adds a module, in the copy of the package that cache keys hash."""
    ignored = shutil.ignore_patterns("__pycache__")
    directory = shutil.copytree(source_hash.PACKAGE_DIRECTORY, tmp_path / "package", ignore=ignored)
    monkeypatch.setattr(source_hash, "PACKAGE_DIRECTORY", directory)

    def append_comment(module_path):
        (directory / module_path).parent.mkdir(parents=True, exist_ok=True)
        with (directory / module_path).open("a") as file:
            file.write("# changed\n")
        source_hash.compute_source_hash.cache_clear()

    yield append_comment
    source_hash.compute_source_hash.cache_clear()


@pytest.fixture
def http_server(tmp_path, monkeypatch):
    """A directory, and the loopback URL that serves it."""

    class QuietHandler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    directory = tmp_path / "served"
    directory.mkdir()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(QuietHandler, directory=directory)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield directory, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Headless Chromium, which can reach nothing but loopback."""
    from selenium import webdriver

    chromium, driver = (
        shutil.which("chromium") or shutil.which("chromium-browser"),
        shutil.which("chromedriver"),
    )
    if not chromium or not driver:
        skip_or_fail("chromium and chromedriver are not on PATH; .ci/run installs them")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update"]
    flags += ["host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    flags += [f"user-data-dir={tmp_path_factory.mktemp('profile')}"]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


def _is_docker_available():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return False


@pytest.fixture(scope="session")
def server(_isolated_environment):
    """A real Neo4j, as environment variables: a container if Docker is available, or the private server."""
    if _is_docker_available():
        from testcontainers.community.neo4j import Neo4jContainer

        container = Neo4jContainer(f"neo4j:{jars.VERSION}")
        for feature in ("dbms_usage__report", "dbms_fleet__manager", "server_fleet__discovery"):
            container.with_env(f"NEO4J_{feature}_enabled", "false")
        with container:
            yield {"DIMBOUND_URI": container.get_connection_url(), "NEO4J_PASSWORD": container.password}
    else:
        if os.environ.get("DIMBOUND_TEST_CONTAINER") == "required":
            pytest.fail("DIMBOUND_TEST_CONTAINER is 'required', but no Docker engine answers")
        with dimbound.Store() as store:
            store.driver.verify_connectivity()
            yield {"DIMBOUND_URI": store.uri, "NEO4J_PASSWORD": store.auth[1]}


@pytest.fixture(scope="session")
def connection(server):
    """A Store that is connected to the test server."""
    with dimbound.Store(server["DIMBOUND_URI"], password=server["NEO4J_PASSWORD"]) as store:
        yield store


@pytest.fixture
def store(connection, server, monkeypatch):
    """An empty database, at which the CLI's environment points too."""
    for name, value in server.items():
        monkeypatch.setenv(name, value)
    clear_database(connection)
    return connection


@pytest.fixture
def server_manager(tmp_path, monkeypatch):
    """The manager of a server in a temporary DIMBOUND_HOME, for tests that start and kill servers."""
    from dimbound.graph.server.manager import ServerManager

    monkeypatch.setenv("DIMBOUND_HOME", str(create_home_directory(tmp_path / "a höme")))
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")  # faster for short-lived servers
    server = ServerManager()
    yield server
    if process := server.find_process():
        process.kill()


def pytest_itemcollected(item):
    if {"server", "server_manager"} & set(item.fixturenames):
        item.add_marker("neo4j")
