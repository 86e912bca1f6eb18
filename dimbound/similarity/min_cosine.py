"""The pair of words with the smallest positive cosine, which is the result if no level has a triangle."""

import numpy as np

from dimbound.runtime.budget import iter_row_ranges
from dimbound.similarity.classes import WordClasses
from dimbound.similarity.cosine import Cosine
from dimbound.similarity.inverted_index import compute_pair_values

ROUNDING_TOLERANCE = 1e-9  # far above the relative error of a floating-point cosine


def find_least_similar_pair(
    classes: WordClasses, vocabulary_size: int, accept_any_pair: bool = False
) -> tuple[tuple[int, int], Cosine] | None:
    """Return the first pair of words with the smallest cosine strictly between 0 and 1, and that cosine.

    Return None if there is no such pair.

    Args:
        classes: The words. The two words of the pair may be in different classes.
        vocabulary_size: The number of most frequent words to consider.
        accept_any_pair: Whether to stop at the first batch that has a pair, to test only that one exists.
    """
    words = classes.get_representatives(vocabulary_size)
    index, squared_norms = classes.build_index(words), classes.squared_norms[words]
    norms = np.sqrt(squared_norms)
    best: tuple[Cosine, tuple[int, int]] | None = None
    for start, stop in iter_row_ranges(len(words), cost_per_pair=8):
        dot_products = compute_pair_values(index, start, stop)
        if not dot_products.any():
            continue
        # Floating point only selects the candidates, which are then compared exactly.
        cosines = np.where(dot_products > 0, dot_products / norms / norms[start:stop, None], np.inf)
        columns, rows = np.nonzero(cosines.min() * (1 + ROUNDING_TOLERANCE) >= cosines.T)
        operands = np.column_stack(
            [dot_products[rows, columns], squared_norms[columns], squared_norms[start + rows]]
        )
        _, distinct_indices = np.unique(operands, axis=0, return_index=True)
        for i in distinct_indices:
            pair = int(words[columns[i]]), int(words[start + rows[i]])
            candidate = Cosine.from_dot_product(*operands[i].tolist()), pair
            best = min(best or candidate, candidate)
        if accept_any_pair:
            break
    if best is None:
        return None
    cosine, pair = best
    return pair, cosine
