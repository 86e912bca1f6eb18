"""The square-free classes of count rows."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import dimbound
from dimbound.similarity.classes import classify_words
from tests.support import expect_error


@given(st.lists(st.integers(1, 10**9), min_size=1, max_size=3), st.integers(2, 41))
def test_classify_words_factors_squared_norm_into_square_free_part_and_square(large_counts, unit_count):
    row = large_counts + [1] * unit_count  # the ones make the row's gcd 1
    classes = classify_words(csr_array(np.array([row])))
    square_free, scale = int(classes.square_free[0]), int(classes.scale[0])
    assert square_free * scale**2 == sum(count**2 for count in row)
    assert (square_free % np.arange(2, 10**5) ** 2 != 0).all()


def test_classify_words_rejects_counts_that_overflow_64_bits():
    with expect_error(dimbound.CorpusError, "window", match="64-bit"):
        classify_words(csr_array(np.array([[4 * 10**9, 1]])))
