"""`bound` and `levels` in memory, against a brute-force comparison of all pairs in exact fractions."""

from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import dimbound
from dimbound.bounds import levels, search
from dimbound.runtime import budget
from tests.support import (
    TOY_CORPUS,
    brute_force,
    build_sunflower_corpus,
    corpus_strategy,
    expect_error,
    generate_hard_corpus,
    generate_zipf_corpus,
)


def assert_bound_matches_brute_force(sentences, min_count, window):
    """Check the clique, the shared contexts and the profile that `bound` returns."""
    result = dimbound.bound(sentences, min_count, window=window)
    rows = brute_force.count_rows(sentences, min_count, window)
    squared_cosine = brute_force.parse_squared_similarity(result.similarity)
    assert (result.clique_size, squared_cosine) == brute_force.find_largest_clique(rows)
    assert result.proven
    assert result.clique_size_upper == len(result.words) == result.clique_size
    assert brute_force.collect_pairwise_values(rows, result.words) <= {squared_cosine}
    assert brute_force.collect_pairwise_values(rows, result.no_shared_context["words"]) <= {0}
    assert dimbound.verify(result, sentences).bound == result.bound

    word_counts = Counter(context for word in result.words for context in rows[word])
    expected_contexts = {context: count for context, count in word_counts.items() if count > 1}
    assert {row["context"]: row["words"] for row in result.shared_contexts} == expected_contexts

    expected_min_counts = [count for count in (3, 5, 10, 20) if count > min_count]
    assert [row["min_count"] for row in result.profile] == expected_min_counts
    for row in result.profile:
        frequent_rows = brute_force.count_rows(sentences, row["min_count"], window)
        assert row["proven"]
        assert row["clique_size"] == (
            brute_force.find_largest_clique(frequent_rows)[0] if frequent_rows else 0
        )


@given(corpus_strategy, st.integers(1, 3), st.integers(1, 3))
def test_bound_matches_brute_force_on_small_corpora(sentences, min_count, window):
    assume(brute_force.count_rows(sentences, min_count))
    assert_bound_matches_brute_force(sentences, min_count, window)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "min_count", "window"), [(0, 2, 1), (1, 3, 1), (2, 2, 2), (3, 4, 1), (4, 3, 3)]
)
def test_bound_matches_brute_force_on_zipf_corpora(seed, min_count, window, monkeypatch):
    monkeypatch.setattr(budget, "PAIRS_PER_SLICE", 500)  # so that every kernel is resumed many times
    assert_bound_matches_brute_force(generate_zipf_corpus(seed, 2500), min_count, window)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_bound_is_exact_when_first_pass_cannot_branch(seed, monkeypatch):
    monkeypatch.setattr(search, "FIRST_PASS_OPERATIONS", 0)
    sentences = generate_zipf_corpus(seed, 3000)
    result = dimbound.bound(sentences, 2)
    expected = brute_force.find_largest_clique(brute_force.count_rows(sentences, 2))
    assert result.proven
    assert (result.clique_size, brute_force.parse_squared_similarity(result.similarity)) == expected


def test_bound_reproduces_paper_tetrahedron():
    result = dimbound.bound(TOY_CORPUS, 1)
    assert (result.clique_size, result.similarity, result.bound, result.engine) == (4, "1/2", 3, "memory")


def test_bound_represents_twins_by_most_frequent_word():
    twin_of_a = ["the", "z", "petal0"]
    sentences = [*build_sunflower_corpus("abcd"), twin_of_a, twin_of_a]
    assert dimbound.bound(sentences, 1).words == ["z", "b", "c", "d"]


@pytest.mark.parametrize(
    ("sentences", "clique_size", "similarity"),
    [
        ([["a"]], 1, None),
        ([["a"], ["b"]], 1, None),
        ([["a"], ["b", "c"]], 2, "1/2"),
        ([["a"], ["b", "b"]], 2, "sqrt(1/2)"),
    ],
)
def test_bound_falls_back_to_pair_or_single_word(sentences, clique_size, similarity):
    result = dimbound.bound(sentences, 1)
    assert (result.clique_size, result.bound, result.similarity) == (clique_size, clique_size, similarity)
    assert result.proven


def test_bound_is_independent_of_jobs_and_sentence_order():
    sentences = generate_zipf_corpus(5, 30_000, 8000)
    assert dimbound.bound(sentences, 2, jobs=1) == dimbound.bound(sentences[::-1], 2, jobs=4)


@pytest.mark.slow
@pytest.mark.parametrize("time_limit", [1e-9, 1])
def test_bound_returns_valid_unproven_clique_at_time_limit(time_limit):
    sentences = generate_hard_corpus()
    result = dimbound.bound(sentences, 4, time_limit=time_limit)
    assert not result.proven
    assert result.clique_size_upper > result.clique_size >= 3
    assert dimbound.verify(result, sentences).clique_size == result.clique_size


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_bound_brackets_optimum_when_colouring_times_out(metric, monkeypatch):
    sentences = generate_zipf_corpus(6, 6000)
    exact = dimbound.bound(sentences, 2, metric=metric)
    monkeypatch.setattr(budget, "PAIRS_PER_SLICE", 2000)
    timed_out = dimbound.bound(sentences, 2, metric=metric, time_limit=1e-9)
    assert not timed_out.proven
    assert timed_out.clique_size <= exact.clique_size <= timed_out.clique_size_upper
    for row, exact_row in zip(timed_out.profile, exact.profile, strict=True):
        assert row["clique_size"] == exact_row["clique_size"] or not row["proven"]


def test_bound_truncates_only_profile_of_large_corpus(monkeypatch):
    sentences = generate_zipf_corpus(0, 12_000)
    exact = dimbound.bound(sentences, 2)
    monkeypatch.setattr(levels, "LARGE_CORPUS_PAIRS", 0)
    monkeypatch.setattr(levels, "MAX_PROFILE_PAIRS", 900)
    truncated = dimbound.bound(sentences, 2)
    assert truncated.proven
    assert truncated.words == exact.words
    assert not truncated.profile[0]["proven"]
    for row, exact_row in zip(truncated.profile, exact.profile, strict=True):
        assert row["clique_size"] <= exact_row["clique_size"]
        assert row == exact_row or not row["proven"]


def test_bound_rejects_oversized_class(monkeypatch):
    monkeypatch.setattr(levels, "MAX_CLASS_WORDS", 3)
    with expect_error(dimbound.CorpusError, "min_count"):
        dimbound.bound(TOY_CORPUS, 1)


@pytest.mark.parametrize(
    ("parameter", "value"), [("tolerance", 1), ("tolerance", -0.1), ("tolerance", "0.1"), ("metric", "l1")]
)
def test_bound_rejects_invalid_argument(parameter, value):
    with expect_error(dimbound.UsageError, parameter):
        dimbound.bound(TOY_CORPUS, 1, **{parameter: value})


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "min_size"), [(0, 3), (1, 3), (2, 5)])
def test_levels_matches_brute_force(seed, min_size):
    sentences = generate_zipf_corpus(seed, 3000)
    count_rows = brute_force.count_rows(sentences, 2)
    *positive_levels, zero_level = dimbound.levels(sentences, 2, min_size=min_size).to_dict("records")

    level_sizes = brute_force.compute_level_sizes(count_rows)
    expected = [(squared_cosine, size) for squared_cosine, size in level_sizes.items() if size >= min_size]
    expected.sort(key=lambda level: (-level[1], level[0]))
    actual = [(Fraction(level["similarity"]) ** 2, level["clique_size"]) for level in positive_levels]
    assert actual == expected
    assert zero_level["similarity"] == "0"
    for level in [*positive_levels, zero_level]:
        squared_cosines = brute_force.collect_pairwise_values(count_rows, level["words"])
        assert squared_cosines == {Fraction(level["similarity"]) ** 2}
        assert level["proven"] == (level["similarity"] != "0")
