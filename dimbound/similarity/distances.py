"""The Euclidean metric: bands of squared distances between count rows, and their levels."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import IntArray
from dimbound.similarity.inverted_index import InvertedIndex, build_inverted_index

MAX_SQUARED_DISTANCE = 2**63 - 1


@dataclass(frozen=True)
class DistanceBand:
    """The pairs of `rows` whose squared distance is from `minimum` to `maximum`, inclusive."""

    rows: csr_array
    squared_norms: IntArray
    minimum: int = 1
    maximum: int = MAX_SQUARED_DISTANCE

    def build_index(self, words: IntArray) -> InvertedIndex:
        """Return an index of `words` whose pair values are squared distances, and 0 outside the band."""
        index = build_inverted_index(self.rows, words, scale=np.ones(len(words), np.int64))
        return index._replace(
            squared_norms=self.squared_norms[words], distance_range=(self.minimum, self.maximum)
        )


@dataclass(frozen=True, slots=True)
class DistanceLevel:
    """The graph whose edges are the pairs of words at `squared_distance`.

    Distances have no classes, so the whole level is searched as one part.
    """

    squared_distance: int
    edge_count: int
    colour_count: int

    @property
    def level(self) -> int:
        """The value that all edges share."""
        return self.squared_distance

    @property
    def priority_key(self) -> tuple[int, int]:
        """A sort key that puts the highest colouring bound first, and then the smallest distance."""
        return -self.colour_count, self.squared_distance
