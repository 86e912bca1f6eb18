"""`verify`, on genuine, altered and outdated results."""

import json
import subprocess
import sys

import pytest

import dimbound
from tests.support import TOY_CORPUS, run_cli, write_corpus


@pytest.fixture
def corpus_path(tmp_path):
    return write_corpus(tmp_path / "toy.txt", TOY_CORPUS)


@pytest.fixture
def result_path(tmp_path, corpus_path):
    """A result for window 2, saved in UTF-16 as by a redirection in Windows PowerShell."""
    path = tmp_path / "result.json"
    path.write_text(json.dumps(dimbound.bound(corpus_path, 1, window=2).to_dict()), encoding="utf-16")
    return path


def build_first_release_result(sentences):
    """Return the result for `sentences` without the keys that the first release did not save."""
    result = dimbound.bound(sentences, 1).to_dict()
    del result["tokenizer_version"], result["floating_point"]
    return result


@pytest.mark.slow
def test_verify_uses_saved_settings(result_path, corpus_path):
    assert "Verified" in run_cli("verify", result_path, corpus_path).stdout


@pytest.mark.slow
def test_verify_prefers_explicit_option_to_saved_setting(result_path, corpus_path):
    run_cli("verify", result_path, corpus_path, "--window", 1, exit_code=1)


@pytest.mark.slow
def test_verify_does_not_import_numba(result_path, corpus_path):
    code = "import sys, dimbound; dimbound.verify(*sys.argv[1:]); assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, result_path, corpus_path], check=True)


@pytest.mark.parametrize(
    ("overrides", "expected_facts"),
    [
        ({"bound": 4}, r"bound\b.* 4\b.* 3\b"),
        ({"clique_size": 5}, r"clique_size\b.* 5\b.* 4\b"),
        ({"tokens": 13}, r"tokens\b.* 13\b.* 12\b"),
        ({"similarity": "1/3"}, r"cosine 1/2\b.* 1/3\b"),
        ({"similarity": "1"}, r"similarity\b.* between 0 and 1"),
        ({"similarity": "1/0"}, r"altered\b.*'1/0'"),
        ({"words": ["like", "love", "hate", "cats"]}, r"'cats'.* cosine 0\b"),
        ({"words": ["like", "love", "hate", "hate"]}, r"twice"),
        ({"words": ["like", "love", "hate", "adore"]}, r"'adore'.* occur"),
        ({"clique_size_upper": 9}, r"clique_size_upper\b.* 9\b"),
    ],
)
def test_verify_rejects_altered_result(overrides, expected_facts):
    altered_result = dimbound.bound(TOY_CORPUS, 1).to_dict() | overrides
    with pytest.raises(dimbound.VerificationError, match=expected_facts):
        dimbound.verify(altered_result, TOY_CORPUS)


def test_verify_accepts_first_release_result(corpus_path):
    assert dimbound.verify(build_first_release_result(TOY_CORPUS), corpus_path).bound == 3


def test_verify_reports_earlier_tokenizer_as_cause_of_mismatch(tmp_path):
    result = build_first_release_result([*TOY_CORPUS, ["new", "_", "york"]])
    same_corpus = write_corpus(tmp_path / "same.txt", [*TOY_CORPUS, ["new_york"]])
    with pytest.raises(dimbound.VerificationError, match="earlier tokenizer"):
        dimbound.verify(result, same_corpus)


def test_verify_reports_mismatch_that_earlier_tokenizer_does_not_explain(tmp_path):
    result = build_first_release_result([*TOY_CORPUS, ["new", "_", "york"]])
    other_corpus = write_corpus(tmp_path / "other.txt", [*TOY_CORPUS, ["paris"]])
    with pytest.raises(dimbound.VerificationError, match="corpus") as raised:
        dimbound.verify(result, other_corpus)
    assert "earlier tokenizer" not in str(raised.value)


def test_verify_counts_with_saved_tokenizer_version(tmp_path):
    # Version 2 split a word at a soft hyphen, as every version does at a space.
    result = dimbound.bound([["a", "mil", "ler"], ["b", "mil", "ler"]], 1).to_dict()
    path = write_corpus(tmp_path / "a.txt", [["a", "mil\u00adler"], ["b", "mil\u00adler"]])
    assert dimbound.verify(result | {"tokenizer_version": 2}, path).verified
    with pytest.raises(dimbound.VerificationError):
        dimbound.verify(result, path)
