"""The Euclidean bound, against a brute-force comparison of all pairs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dimbound
from dimbound.bounds import euclidean
from tests.support import TOY_CORPUS, brute_force, corpus_strategy, expect_error, generate_zipf_corpus

zipf_corpus_strategy = st.integers(0, 99).map(lambda seed: generate_zipf_corpus(seed, 150, 80))


@pytest.mark.slow
@given(st.one_of(corpus_strategy, zipf_corpus_strategy), st.integers(1, 2))
def test_euclidean_bound_matches_brute_force(sentences, window):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(euclidean, "FIRST_BAND_END", 2)  # so that small corpora span several bands
        result = dimbound.bound(sentences, 1, window=window, metric="euclidean")
    rows, measure = brute_force.count_rows(sentences, 1, window), brute_force.compute_squared_distance
    assert (result.clique_size, result.squared_distance) == brute_force.find_largest_clique(rows, measure)
    assert result.proven
    assert result.bound == result.clique_size - 1
    assert brute_force.collect_pairwise_values(rows, result.words, measure) <= {result.squared_distance}
    assert dimbound.verify(result, sentences).bound == result.bound


def test_euclidean_bound_reproduces_paper_tetrahedron():
    assert dimbound.bound(TOY_CORPUS, 1, metric="euclidean").bound == 3


def test_euclidean_bound_rejects_oversized_vocabulary(monkeypatch):
    monkeypatch.setattr(euclidean, "MAX_WORDS", 3)
    with expect_error(dimbound.CorpusError, "metric", "min_count"):
        dimbound.bound(TOY_CORPUS, 1, metric="euclidean")
