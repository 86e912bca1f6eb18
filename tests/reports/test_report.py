"""The HTML report, as headless Chromium renders it."""

import html
import re
import shlex

import pytest

import dimbound
from benchmarks.baskets import generate_baskets
from tests.support import SPECIAL_CHARACTER_WORDS, build_sunflower_corpus, run_cli_json, write_corpus

pytestmark = pytest.mark.slow

CORPUS_NAME = "<i>&amp;.txt"
SCREEN_WIDTH = 320
# Words that would break the page if they were interpreted as HTML, SVG, Jinja or mathtext, or not wrapped.
CLIQUE_WORDS = [
    *SPECIAL_CHARACTER_WORDS,
    "<script>x=1</script>",
    "</text></svg><img/src=x>",
    "{{7*7}}",
    "$\\frac$",
    "日本語",
    "\u202eab",
    "w" * 400,
]


@pytest.fixture(scope="module")
def baskets():
    return generate_baskets(dimension=8, basket_count=6_000, item_count=250)


@pytest.fixture(scope="module")
def report_path(tmp_path_factory):
    return tmp_path_factory.mktemp("report") / "report.html"


@pytest.fixture(scope="module")
def recommendation(baskets, report_path):
    sentences = baskets + build_sunflower_corpus(CLIQUE_WORDS) * 5
    corpus_path = write_corpus(report_path.with_name(CORPUS_NAME), sentences)
    return dimbound.recommend(
        corpus_path, preset="paper", tokenizer="whitespace", epochs=1, max_dim=32, report=report_path
    )


@pytest.fixture(scope="module")
def page(browser, recommendation, report_path):
    """The browser, with the report of `recommendation` loaded on a narrow screen."""
    metrics = {"width": SCREEN_WIDTH, "height": 640, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get(report_path.as_uri())
    return browser


def query_elements(page, selector, expression="textContent"):
    """Return the value of `element.<expression>` for each element of `page` that matches `selector`."""
    return page.execute_script(
        f"return [...document.querySelectorAll('{selector}')].map(element => element.{expression})"
    )


def test_report_starts_with_recommendation_and_curves(page, recommendation):
    assert query_elements(page, "body > :first-child") == [f"Use {recommendation.recommended} dimensions"]
    assert query_elements(page, "h2")[:3] == [
        "What each use needs",
        "What the scores measure",
        "Score against dimension",
    ]


def test_report_lists_example_neighbours(page, recommendation):
    assert query_elements(page, "#neighbours th") == list(recommendation.neighbours) != []


def test_report_omits_unpublished_dataset(page):
    assert "ESSLLI_2b" not in page.page_source


def test_report_escapes_corpus_name(page):
    assert CORPUS_NAME in page.title
    assert CORPUS_NAME in query_elements(page, "#command")[0]


def test_report_escapes_clique_words(page):
    expected_words = {word.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e") for word in CLIQUE_WORDS}
    assert set(query_elements(page, "#words .word")) == expected_words


def test_report_escapes_drawing_labels(page):
    assert {"<b>&amp;", "</text></sv…", "“the”(17)"} < set(query_elements(page, "svg text"))


def test_report_contains_no_injected_elements(page):
    assert query_elements(page, "script, i, b") == []


def test_report_loads_no_external_resources(page):
    assert query_elements(page, "[href]:not([href^=data]), [src]:not([src^=data])") == []
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_report_renders_all_figures(page):
    assert query_elements(page, "img", "naturalWidth > 0") == [True] * 3


def test_report_fits_narrow_screen(page):
    assert query_elements(page, "html", "scrollWidth") == [SCREEN_WIDTH]


def test_report_logs_no_browser_errors(page):
    assert page.get_log("browser") == []


def test_report_command_repeats_options(baskets, tmp_path):
    corpus_path = write_corpus(tmp_path / "baskets.txt", baskets)
    options = {"model": "counts", "max_dim": 32, "pip_words": 120, "quality": 0.9, "benchmarks": False}
    original = dimbound.recommend(corpus_path, report=tmp_path / "report.html", **options)
    page_source = (tmp_path / "report.html").read_text(encoding="utf-8")
    _, *arguments = shlex.split(html.unescape(re.search(r'id="command">(.*?)<', page_source, re.DOTALL)[1]))
    repeated = run_cli_json(*arguments)
    assert repeated["methods"]["pip"] == original.methods["pip"]
    assert (repeated["settings"], repeated["quality"]) == (original.settings, 0.9)
