"""Parts: the graphs that are bounded, stored and searched.

A *level* is the graph of all word pairs with one cosine. A *part* is the subgraph of a level within one
class. Every clique of three or more words lies in a single part.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol


class SearchablePart(Protocol):
    """The summary of a graph that a search needs, in either metric: a `Part` or a `DistanceLevel`."""

    @property
    def level(self) -> Fraction | int:
        """The value that all edges share. Between cliques of one size, the smaller level is preferred."""

    @property
    def edge_count(self) -> int:
        """The number of edges."""

    @property
    def colour_count(self) -> int:
        """The colouring bound: no clique has more words."""

    @property
    def priority_key(self) -> tuple[Fraction | int, ...]:
        """A sort key that gives the order in which parts are searched."""


@dataclass(frozen=True, slots=True)
class Part:
    """The summary of one part.

    Attributes:
        level: The cosine of every edge.
        square_free: The square-free number that identifies the class.
        edge_count: The number of edges.
        colour_count: The number of colours in a greedy colouring, which bounds the size of a clique.
    """

    level: Fraction
    square_free: int
    edge_count: int
    colour_count: int

    def __hash__(self) -> int:
        # Avoids Fraction.__hash__, which computes a modular inverse.
        return hash((self.level.numerator, self.level.denominator, self.square_free))

    @property
    def key(self) -> tuple[Fraction, int]:
        """An identifier that is the same at every min count."""
        return self.level, self.square_free

    @property
    def priority_key(self) -> tuple[int, Fraction, int]:
        """A sort key that puts the highest colouring bound first, and breaks ties deterministically."""
        return -self.colour_count, self.level, self.square_free


def count_edges(parts: Iterable[Part]) -> int:
    """Return the total number of edges in `parts`."""
    return sum(part.edge_count for part in parts)
