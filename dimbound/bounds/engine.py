"""Engines, which supply a search with edges and persist its results. Neo4j's is in `graph/engine.py`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from dimbound.arrays import BitsetArray, IntArray
from dimbound.bounds.cliques import CliqueResult
from dimbound.bounds.computation import BoundComputation
from dimbound.bounds.search import FirstPass, Search, SubgraphSource
from dimbound.counts.matrix import WordCounts
from dimbound.similarity.parts import Part


class Engine(SubgraphSource[Part], Protocol):
    """The storage backend of `computation`."""

    computation: BoundComputation

    @property
    def graph_name(self) -> str | None:
        """The name of the stored graph that the result comes from, if any."""
        return None

    def load_first_pass(self) -> FirstPass | None:
        """Return the stored first pass, updated by any later searches, or None if there is none."""

    def save_edges(self, searches: list[Search]) -> AbstractContextManager["Engine"]:
        """Save the edges of the candidate parts of `searches`, and yield the engine that continues them.

        The yielded engine may hold the write lock until the block ends. Raise NotStoredError on entry if
        nothing can be saved.
        """

    def get_words(self, word_ids: list[int]) -> dict[int, WordCounts]:
        """Return the text and the context counts of each of `word_ids`."""

    def save_results(self, searches: list[Search], result: CliqueResult | None = None) -> None:
        """Save the cliques and bounds of `searches`, and `result` as that of the whole corpus if given.

        Raise NotStoredError if they cannot be saved.
        """


class MemoryEngine(Engine):
    """An engine that computes edges on demand from the counts, and saves nothing."""

    def __init__(self, computation: BoundComputation) -> None:
        self.computation = computation

    def load_first_pass(self) -> None:
        """Return None, since nothing is stored."""

    @contextmanager
    def save_edges(self, searches: list[Search]) -> Iterator[Engine]:
        """Yield this engine, without saving anything for `searches`."""
        yield self

    def get_subgraph(self, part: Part, min_degree: int) -> tuple[IntArray, BitsetArray]:
        """Compute the words of `part` with at least `min_degree` edges, and their subgraph."""
        return self.computation.levels.get_subgraph(part, min_degree)

    def get_words(self, word_ids: list[int]) -> dict[int, WordCounts]:
        """Return each of `word_ids` from the count matrix."""
        return {word_id: self.computation.counts.get_word(word_id) for word_id in word_ids}

    def save_results(self, searches: list[Search], result: CliqueResult | None = None) -> None:
        """Discard `searches` and `result`."""
