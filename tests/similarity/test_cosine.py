"""Exact cosines."""

from fractions import Fraction

import pytest

from dimbound.similarity.cosine import Cosine


@pytest.mark.parametrize(
    ("dot_product", "squared_norms", "expected"), [(2, (8, 8), "1/4"), (1, (2, 3), "sqrt(1/6)")]
)
def test_str_uses_lowest_terms(dot_product, squared_norms, expected):
    assert str(Cosine.from_dot_product(dot_product, *squared_norms)) == expected


def test_parse_simplifies_rational_square_root():
    assert Cosine.parse("sqrt(2/8)").fraction == Fraction(1, 2)
