"""Lower bounds on the dimension of an embedding, from the size of a clique."""

import itertools
import math
from fractions import Fraction

from dimbound.similarity.cosine import Cosine

# Upper bounds on the number of equiangular lines. Each applies from its dimension until the next key.
# The first table is Table 3 of Patel and Bhattacharyya (IJCNLP 2017). The second adds the entries that
# Greaves, Syatriadi and Yatsyna have since tightened (arXiv 2002.08085 and 2104.04330).
_PAPER_MAX_LINES = {
    0: 0, 1: 1, 2: 3, 3: 6, 5: 10, 6: 16, 7: 28, 14: 30, 15: 36, 16: 42, 17: 51, 18: 61, 19: 76,
    20: 96, 21: 126, 22: 176, 23: 276, 42: 288, 43: 344,
}  # fmt: skip
_CURRENT_MAX_LINES = _PAPER_MAX_LINES | {14: 28, 16: 40, 17: 48, 18: 59, 19: 74, 20: 94}

_ROOT_PRECISION_BITS = 200


def get_max_equiangular_lines(dimension: int, use_paper_table: bool = False) -> int:
    """Return an upper bound on the number of equiangular lines in `dimension` dimensions.

    `use_paper_table` selects the paper's values instead of the current ones. Beyond the tables, the bound
    combines Neumann's theorem, the relative bound and later results, which docs/method.md cites.
    """
    table = _PAPER_MAX_LINES if use_paper_table else _CURRENT_MAX_LINES
    if dimension <= max(table):
        return table[max(start for start in table if start <= dimension)]
    a = (math.isqrt(dimension + 2) - 1) | 1  # the largest odd number with a**2 <= dimension + 2
    b = (a + 2) ** 2
    return max((a * a - 2) * (a * a - 1) // 2, dimension * (b - 1) // (b - dimension))


def compute_min_dimension(clique_size: int, use_paper_table: bool = False) -> int:
    """Return the smallest dimension that is not known to have fewer than `clique_size` equiangular lines.

    `use_paper_table` selects the paper's values instead of the current ones.
    """
    return next(
        dimension
        for dimension in itertools.count()
        if get_max_equiangular_lines(dimension, use_paper_table) >= clique_size
    )


def compute_dimension_within_tolerance(clique_size: int, cosine: Cosine | None, tolerance: float) -> int:
    """Return a lower bound on the dimension of `clique_size` unit vectors that approximate `cosine`.

    Their pairwise cosines may have an RMS error of at most `tolerance`. For n vectors, the Gram matrix then
    has rank at least `n / (1 + (n - 1) * delta**2)`, where `delta = tolerance / (1 - cosine)`.
    """
    if cosine is None:
        return clique_size
    # Exact arithmetic, since a float just above an integer would round up to a bound that is too strong.
    delta = Fraction(str(tolerance)) / (1 - _round_up_to_fraction(cosine))
    return math.ceil(clique_size / (1 + (clique_size - 1) * delta * delta))


def _round_up_to_fraction(cosine: Cosine) -> Fraction:
    """Return `cosine` if it is rational, and else a fraction just above it, which only weakens a bound."""
    denominator = 1 << _ROOT_PRECISION_BITS
    return cosine.fraction or Fraction(math.isqrt(int(cosine.squared * denominator**2)) + 1, denominator)
