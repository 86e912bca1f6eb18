"""The cliques that a search finds. Words are identified by their row in the count matrix."""

from dataclasses import dataclass
from fractions import Fraction

from dimbound.similarity.cosine import Cosine
from dimbound.similarity.parts import Part, SearchablePart


@dataclass(frozen=True)
class Clique:
    """Words with one pairwise cosine.

    Attributes:
        words: The word ids.
        cosine: The cosine of every pair. It is None for a single word.
        square_free: The class of the words. It is None for fewer than three, which need not share one.
    """

    words: tuple[int, ...]
    cosine: Cosine | None = None
    square_free: int | None = None

    @property
    def size(self) -> int:
        """The number of words."""
        return len(self.words)


@dataclass(frozen=True)
class PartClique[P: SearchablePart = Part]:
    """The ids of `words` that are pairwise adjacent in `part`."""

    words: tuple[int, ...]
    part: P

    @property
    def sort_key(self) -> tuple[int, Fraction | int]:
        """A key that is higher for a larger clique, and then for a smaller level.

        A smaller cosine is preferred because an embedding needs more dimensions to approximate it.
        """
        return len(self.words), -self.part.level

    @property
    def clique(self: "PartClique[Part]") -> Clique:
        """The same words with their cosine and class. Defined for the cosine metric only."""
        return Clique(self.words, Cosine.from_fraction(self.part.level), self.part.square_free)


@dataclass(frozen=True)
class CliqueResult:
    """The outcome of a search.

    Attributes:
        clique: The best clique found.
        upper_bound: A size that no clique exceeds.
        uses_floating_point: Whether `upper_bound` depends on HiGHS's floating-point arithmetic.
    """

    clique: Clique
    upper_bound: int
    uses_floating_point: bool = False

    @property
    def is_proven(self) -> bool:
        """Whether `clique` is proven to be a maximum clique."""
        return self.clique.size == self.upper_bound
