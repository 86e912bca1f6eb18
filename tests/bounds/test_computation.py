"""The levels and the first pass of a `BoundComputation`."""

import random

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import dimbound
from dimbound.bounds.computation import BoundComputation, ExecutionConfig
from dimbound.config import CorpusConfig
from dimbound.counts.matrix import CountMatrix
from dimbound.text.corpus import open_corpus
from tests.support import brute_force, generate_zipf_corpus


def generate_large_count_rows(seed):
    """Return rows of one class with large coprime counts, mixed with twins and rows that differ by 1."""
    generator = random.Random(seed)
    m, n = generator.randrange(10**4, 2 * 10**4), generator.randrange(10**3, 10**4)
    # The legs of a Pythagorean triple, so the squared norm is a perfect square.
    kernel_count, petal_count = m * m - n * n, 2 * m * n
    rows = [{0: kernel_count + (generator.random() < 0.2), context: petal_count} for context in range(1, 9)]
    rows += [{0: 1}, {generator.randrange(9): 3, 9: 4}, {0: 2 * kernel_count, 1: 2 * petal_count}]
    return generator.sample(rows, generator.randint(2, len(rows)))


@given(st.integers(0, 10**6).map(generate_large_count_rows))
def test_first_pass_is_exact_when_norm_products_exceed_64_bits(rows):
    assume(sorted(brute_force.compute_dot(row, row) for row in rows)[-2] > 2**32)
    matrix = csr_array(np.array([[row.get(context, 0) for context in range(12)] for row in rows]))
    counts = CountMatrix(id_to_token=[], frequencies=np.ones(len(rows), int), rows=matrix, token_count=0)
    computation = BoundComputation("", lambda: counts, CorpusConfig(20), ExecutionConfig(None, jobs=1))
    result = computation.first_pass.result
    squared_cosine = result.clique.cosine and result.clique.cosine.squared
    assert result.is_proven
    assert (result.clique.size, squared_cosine) == brute_force.find_largest_clique(dict(enumerate(rows)))


def test_first_pass_reuses_existing_levels():
    sentences = generate_zipf_corpus(0, 2500)
    execution = ExecutionConfig(None, jobs=1)
    computation = BoundComputation.from_corpus(open_corpus(sentences), CorpusConfig(2), execution)
    levels = computation.levels
    assert computation.first_pass.result.clique.size == dimbound.bound(sentences, 2).clique_size
    assert computation.levels is levels
