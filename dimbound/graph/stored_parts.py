"""A graph's stored parts. Cypher selects them, and extracts the subgraphs that the solver searches."""

import itertools
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from dimbound.arrays import BitsetArray, IntArray
from dimbound.bounds.cliques import Clique
from dimbound.graph.metadata import StoredGraph, reload_graph
from dimbound.graph.store import Store
from dimbound.similarity.parts import Part

if TYPE_CHECKING:
    import neo4j


class StoredParts:
    """The parts of `graph` whose edges are in `store`, and that may contain a clique of `clique_size`.

    Their subgraphs are restricted to the words of count `min_count` or more.

    Attributes:
        upper_bounds: The stored upper bound on each part's clique size.
        floating_point_parts: The parts whose bound relies on floating point. They are always included.
    """

    def __init__(self, store: Store, graph: StoredGraph, clique_size: int, min_count: int) -> None:
        self._store = store
        self._graph = graph
        self._min_count = min_count
        self._level_ids: dict[tuple[Fraction, int], int] = {}
        self.upper_bounds: dict[Part, int] = {}
        self.floating_point_parts: set[Part] = set()
        for record in store.run_statement("read/parts", graph=graph.name, clique_size=clique_size):
            part = Part(Fraction(record["exact"]), record["class"], record["edges"], record["colours"])
            self.upper_bounds[part] = record["upper_bound"]
            self._level_ids[part.key] = record["level"]
            if record["floating_point"]:
                self.floating_point_parts.add(part)

    def contains(self, part: Part) -> bool:
        """Return whether `part` is one of these parts."""
        return part.key in self._level_ids

    def find_clique_part(self, clique: Clique) -> Part:
        """Return the part that contains `clique`, or raise StoreError if the graph no longer has it."""
        for part in self.upper_bounds:
            if clique.cosine and part.key == (clique.cosine.fraction, clique.square_free):
                return part
        reload_graph(self._store, self._graph)  # raises a more specific error if the graph was replaced
        raise self._graph.create_corruption_error("levels")

    def get_subgraph(self, part: Part, min_degree: int) -> tuple[IntArray, BitsetArray]:
        """Return the ids and the adjacency bitsets of the words of `part` with degree `min_degree` or more.

        Raises:
            StoreError: The number of stored edges differs from the part's.
        """
        records = self._store.run_statement(
            "read/subgraph",
            graph=self._graph.name,
            level=self._level_ids[part.key],
            min_count=self._min_count if self._min_count > self._graph.config.min_count else None,
            min_degree=min_degree,
            **{"class": part.square_free},
        )
        if sum(record["degree"] for record in records) != 2 * part.edge_count:
            reload_graph(self._store, self._graph)
            raise self._graph.create_corruption_error(f"edges of level {part.level}")
        return _build_subgraph(records)


def _build_subgraph(records: "list[neo4j.Record]") -> tuple[IntArray, BitsetArray]:
    """Convert the records of `read/subgraph`, omitting the words whose `neighbours` are null."""
    from dimbound.clique.bitgraph import build_graph  # imports Numba

    rows = sorted(
        (word_id, node_id, neighbours)
        for word_id, node_id, _, neighbours in records
        if neighbours is not None
    )
    word_ids, node_ids = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2).T.copy()
    adjacency_lists = [neighbours for _, _, neighbours in rows]
    sources = np.arange(len(word_ids)).repeat([len(neighbours) for neighbours in adjacency_lists])
    target_node_ids = np.fromiter(itertools.chain.from_iterable(adjacency_lists), np.int64, len(sources))
    # Maps a node id to its row plus 1, or to 0 if the word is omitted. np.zeros commits no memory until a
    # page is written, so node ids may be large.
    row_numbers = np.zeros(node_ids.max(initial=0) + 1, np.int32)
    row_numbers[node_ids] = np.arange(1, len(node_ids) + 1)
    targets = row_numbers[target_node_ids].astype(np.int64) - 1
    return word_ids, build_graph(len(word_ids), sources[targets >= 0], targets[targets >= 0])
