"""`browse`: the HTTP server, the initial query, and Neo4j Browser itself in headless Chromium."""

import http.client
import json
import signal
from contextlib import closing
from urllib.parse import urlsplit

import psutil
import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

import dimbound
from tests.support import TOY_CORPUS, expect_error, run_cypher, start_cli

# A graph name that must be escaped in Cypher, JSON, URLs and HTML.
SPECIAL_GRAPH_NAME = 'a "b" \\u0022 100% </script>'

pytestmark = pytest.mark.slow


def fetch_status_code(host, path):
    with closing(http.client.HTTPConnection(host)) as connection:
        connection.request("GET", path)
        return connection.getresponse().status


def test_browse_draws_neighbours_after_login(store, browser):
    """One scenario, because loading the page and logging in take seconds."""
    dimbound.load(TOY_CORPUS, SPECIAL_GRAPH_NAME, store=store, min_count=1)
    run_cypher(store, "MATCH (word:Word) REMOVE word.name")  # as in format 1
    _, password = store.auth
    with dimbound.browse(word="Cats", store=store, open_browser=False) as browsing:
        browser.get(browsing.url)
        wait = WebDriverWait(browser, timeout=60, poll_frequency=0.1)
        password_field = wait.until(lambda _: browser.find_element(By.CSS_SELECTOR, "[data-testid=password]"))
        password_field.send_keys(f"{password}\n")

        nodes = wait.until(lambda _: browser.find_elements(By.CSS_SELECTOR, "g.node"))
        captions = {node.get_attribute("textContent").strip() for node in nodes}
        expected_words = {
            word["text"] for (path,) in run_cypher(store, browsing.query) for word in path.nodes
        }
        assert captions == expected_words
        assert {"cats", "dogs"} <= expected_words
        assert "cats" in browser.find_element(By.CSS_SELECTOR, "[data-testid=activeEditor]").text
        assert password not in browser.current_url + str(browsing)

        # The content security policy blocks every other origin, even this server under another host name.
        other_origin_url = browsing.url.replace("127.0.0.1", "localhost")
        fetch_and_report_violation = """
            const [url, resolve] = arguments;
            document.onsecuritypolicyviolation = event => resolve(event.blockedURI);
            fetch(url);
        """
        assert browser.execute_async_script(fetch_and_report_violation, other_origin_url) == other_origin_url

        # No state is visible from another tab.
        browser.switch_to.new_window()
        browser.get(browsing.url.rpartition("/")[0] + "/manifest.json")
        assert browser.execute_script("return localStorage.length") == 0


def test_browse_command_serves_only_browser_files_on_loopback(store):
    dimbound.load(TOY_CORPUS, "a", store=store, min_count=1, near_words=0)
    with start_cli("browse", "--no-open", "--json") as process:
        try:
            output = json.loads("".join(process.stdout.readline() for _ in range(5)))
            url = urlsplit(output["url"])
            connections = psutil.Process(process.pid).net_connections()
            listening_addresses = [connection.laddr for connection in connections if not connection.raddr]
            assert listening_addresses == [("127.0.0.1", url.port)]
            assert run_cypher(store, output["query"])  # without NEAR edges, it returns the cliques
            assert fetch_status_code(url.netloc, url.path) == 200
            assert fetch_status_code(url.netloc, "/") == 404
            assert fetch_status_code(url.netloc, "/../META-INF/MANIFEST.MF") == 404
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0


def test_browse_rejects_port_in_use(store):
    dimbound.load(TOY_CORPUS, "a", store=store, min_count=1, near_words=0)
    with (
        dimbound.browse(store=store, open_browser=False) as browsing,
        expect_error(dimbound.StoreError, "port"),
    ):
        dimbound.browse(store=store, port=urlsplit(browsing.url).port, open_browser=False)


def test_browse_rejects_word_without_neighbours(store):
    dimbound.load(TOY_CORPUS, "a", store=store, min_count=1, near_words=0)
    with expect_error(dimbound.StoreError, "word"):
        dimbound.browse(word="cats", store=store, open_browser=False)


@pytest.mark.parametrize(("word", "normalized_word"), [("İzmir", "izmir"), ("Cafe\u0301", "caf\u00e9")])
def test_browse_normalizes_word_like_corpus(store, tmp_path, word, normalized_word):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(map(" ".join, TOY_CORPUS)).replace("cats", word), encoding="utf-8")
    dimbound.load(corpus, "a", store=store, min_count=1)
    with dimbound.browse(word=word, store=store, open_browser=False) as browsing:
        assert {path.start_node["text"] for (path,) in run_cypher(store, browsing.query)} == {normalized_word}
