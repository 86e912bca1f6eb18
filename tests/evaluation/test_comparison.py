"""Comparing several models on the same datasets."""

import numpy as np
import pytest

import dimbound
from tests.evaluation.support import FIRST_MODEL, PAIR_WORDS, RATED_PAIRS, SECOND_MODEL
from tests.support import build_keyed_vectors, run_cli, run_cli_json

COMPARE_ARGUMENTS = ("evaluate", "a.txt", "b.txt", "--similarity", "pairs.csv")


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    """A directory with the two models and the rated pairs, under the names in COMPARE_ARGUMENTS."""
    directory = tmp_path_factory.mktemp("comparison")
    FIRST_MODEL.save_word2vec_format(str(directory / "a.txt"))
    SECOND_MODEL.save_word2vec_format(str(directory / "b.txt"))
    RATED_PAIRS.to_csv(directory / "pairs.csv", header=False, index=False)
    return directory


@pytest.fixture(scope="module")
def comparison_rows(input_directory):
    return run_cli_json(*COMPARE_ARGUMENTS, cwd=input_directory)


def test_evaluate_scores_several_models_on_common_items():
    common_words = PAIR_WORDS[2:10]
    common_pairs = RATED_PAIRS[RATED_PAIRS[0].isin(common_words) & RATED_PAIRS[1].isin(common_words)]
    expected_scores = [
        dimbound.evaluate(model, similarity=common_pairs).score.item()
        for model in (FIRST_MODEL, SECOND_MODEL)
    ]

    table = dimbound.evaluate({"first": FIRST_MODEL, "second": SECOND_MODEL}, similarity=RATED_PAIRS)

    assert list(table.vectors) == ["first", "second"]
    assert list(table.covered) == [28, 28]
    assert list(table.total) == [66, 66]
    assert list(table.score) == expected_scores


def test_evaluate_uses_each_models_coverage_if_unknown_words_are_wrong():
    table = dimbound.evaluate([FIRST_MODEL, SECOND_MODEL], similarity=RATED_PAIRS, unknown="wrong")
    assert list(table.covered) == [45, 45]


def test_evaluate_does_not_warn_about_partial_coverage(caplog):
    dimbound.evaluate(FIRST_MODEL, similarity=RATED_PAIRS)
    assert not caplog.text


def test_evaluate_warns_about_only_the_model_with_mismatched_words(caplog):
    prefixed_words = [f"/c/en/{word}" for word in PAIR_WORDS]
    prefixed_model = build_keyed_vectors(prefixed_words, np.random.default_rng(0).normal(size=(12, 5)))

    dimbound.evaluate([FIRST_MODEL, prefixed_model], similarity=RATED_PAIRS)

    assert "model 2 has 0 of" in caplog.text
    assert "model 1" not in caplog.text
    assert "'/c/en/w0'" in caplog.text
    assert "'w0'" in caplog.text


@pytest.mark.slow
def test_evaluate_command_adds_vectors_key_only_for_several_files(input_directory, comparison_rows):
    (single_row,) = run_cli_json("evaluate", "a.txt", "--similarity", "pairs.csv", cwd=input_directory)
    assert [list(row) for row in comparison_rows] == [["vectors", *single_row]] * 2


@pytest.mark.slow
def test_evaluate_command_prints_one_column_per_file(input_directory, comparison_rows):
    header, first_line, *_ = run_cli(*COMPARE_ARGUMENTS, cwd=input_directory).stdout.splitlines()
    assert header.split()[1:3] == ["a.txt", "b.txt"]
    assert first_line.split()[1:4:2] == [f"{row['score']:.3f}" for row in comparison_rows]
    assert first_line.endswith("28 of 66")
