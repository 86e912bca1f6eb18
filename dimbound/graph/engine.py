"""The engine that stores a computation's graph in Neo4j, and searches subgraphs that Cypher extracts."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from dimbound.arrays import BitsetArray, IntArray
from dimbound.bounds.cliques import CliqueResult, PartClique
from dimbound.bounds.engine import Engine, MemoryEngine
from dimbound.bounds.search import FirstPass, Search
from dimbound.counts.matrix import WordCounts
from dimbound.graph.metadata import StoredGraph, reload_graph, serialize_search_result
from dimbound.graph.readers import read_words
from dimbound.graph.store import Store
from dimbound.graph.stored_parts import StoredParts
from dimbound.graph.write.execution import execute_graph_write
from dimbound.graph.write.near_future import NearFuture, submit_near_words
from dimbound.graph.write.request import GraphRequest
from dimbound.graph.write.results import update_graph, write_cliques, write_parts
from dimbound.graph.write.write_lock import WriteLock, acquire_write_lock
from dimbound.graph.write.write_plan import find_stored_graph, plan_graph_write
from dimbound.similarity.parts import Part


@dataclass(frozen=True)
class GraphLookup:
    """The stored graph that serves a request, if there is one, and the future of the request's NEAR edges."""

    graph: StoredGraph | None
    near_future: NearFuture


class Neo4jEngine(Engine):
    """An engine that keeps the edges and results of `request` in `store`.

    A stored graph also serves a computation with a higher `min_count`, which reads it but never writes it.

    Args:
        store: The database.
        request: The graph that the computation needs.
        executor: Computes the NEAR edges of a new graph in the background.
        graph: The stored graph, if it is known. Otherwise it is looked up when it is first needed, so that
            earlier work overlaps the server's start.
        lock: The write lock, if the caller holds it.
    """

    def __init__(
        self,
        store: Store,
        request: GraphRequest,
        executor: Executor,
        graph: StoredGraph | None = None,
        lock: WriteLock | None = None,
    ) -> None:
        self.computation = request.computation
        self._store = store
        self._request = request
        self._executor = executor
        self._lock = lock
        self._lookup = GraphLookup(graph, submit_near_words(executor, request, graph)) if graph else None
        self._stored_parts: StoredParts | None = None
        self._fetched_words: dict[int, WordCounts] = {}

    @property
    def graph_name(self) -> str | None:
        """The name of the stored graph, or None if none has been found or written."""
        return self._graph.name if self._graph else None

    @property
    def _graph(self) -> StoredGraph | None:
        return self._lookup.graph if self._lookup else None

    def load_first_pass(self) -> FirstPass | None:
        """Return the stored first pass with the progress of later searches, or None if it is unusable."""
        graph = self._find_graph().graph
        if graph is None or graph.has_stale_proofs or not self._has_same_vocabulary(graph):
            return None
        clique = graph.best_result.clique
        if graph.is_search_finished or (graph.best_result.is_proven and clique.size < 3):
            return replace(graph.first_pass, result=graph.best_result)
        if clique.size < 3:  # no stored part is known to contain the answer
            return None
        stored_parts = self._select_stored_parts(graph, clique.size)
        search = Search(
            incumbent=PartClique(clique.words, stored_parts.find_clique_part(clique)),
            upper_bounds=dict(stored_parts.upper_bounds),
            floating_point_parts=stored_parts.floating_point_parts,
        )
        return replace(graph.first_pass, search=search)

    @contextmanager
    def save_edges(self, searches: list[Search]) -> Iterator[Engine]:
        """Write the candidate parts of `searches`, and yield an engine for the resulting graph.

        Raises:
            NotStoredError: The graph cannot be written.
        """
        lookup = self._find_graph()
        graph = lookup.graph
        unfinished_searches = [search for search in searches if not search.is_finished]
        if graph is None or self._has_same_vocabulary(graph):
            parts = [part for search in searches for part in search.get_candidate_parts()]
            plan = plan_graph_write(self._store, self._request, graph, parts)
            with acquire_write_lock(self._store) as lock:
                graph = execute_graph_write(lock, plan, lookup.near_future)
                # Keep the lock for saving the results only if no search remains, so that a long search
                # does not block other writers.
                if not unfinished_searches:
                    yield Neo4jEngine(self._store, self._request, self._executor, graph, lock)
                    return
        engine = Neo4jEngine(self._store, self._request, self._executor, graph)
        if unfinished_searches:
            engine._select_stored_parts(graph, min(search.target_size for search in searches))
        yield engine

    def get_subgraph(self, part: Part, min_degree: int) -> tuple[IntArray, BitsetArray]:
        """Return the subgraph of `part` for `min_degree`, from Neo4j if it is stored, else computed."""
        if self._stored_parts and self._stored_parts.contains(part):
            return self._stored_parts.get_subgraph(part, min_degree)
        return self.computation.levels.get_subgraph(part, min_degree)

    def get_words(self, word_ids: list[int]) -> dict[int, WordCounts]:
        """Return the words of `word_ids`, from the counts if they are in memory, else from Neo4j."""
        if self._request.has_corpus or self._graph is None:
            return MemoryEngine(self.computation).get_words(word_ids)
        self._fetched_words = read_words(self._store, self._graph, word_ids)
        return self._fetched_words

    def save_results(self, searches: list[Search], result: CliqueResult | None = None) -> None:
        """Write the bounds and cliques of `searches`, and the overall `result`, to the graph."""
        graph = self._graph
        if graph is None or not self._has_same_vocabulary(graph) or (result and graph.is_search_finished):
            return
        if self._lock:
            self._write_results(self._lock, graph, searches, result)
        else:
            with acquire_write_lock(self._store) as lock:
                reload_graph(self._store, graph)
                self._write_results(lock, graph, searches, result)

    def _find_graph(self) -> GraphLookup:
        """On the first call, look the graph up, and start to compute its NEAR edges if it is not stored."""
        if self._lookup is None:
            graph = find_stored_graph(self._store, self._request)
            self._lookup = GraphLookup(graph, submit_near_words(self._executor, self._request, graph))
        return self._lookup

    def _has_same_vocabulary(self, graph: StoredGraph) -> bool:
        """Return whether the bounds and results of `graph` are for the computation's `min_count`."""
        return graph.config.min_count == self.computation.config.min_count

    def _select_stored_parts(self, graph: StoredGraph, clique_size: int) -> StoredParts:
        """Read which stored parts may contain a clique of `clique_size`, and take their edges from Neo4j."""
        self._stored_parts = StoredParts(self._store, graph, clique_size, self.computation.config.min_count)
        return self._stored_parts

    def _write_results(
        self, lock: WriteLock, graph: StoredGraph, searches: list[Search], result: CliqueResult | None
    ) -> None:
        upper_bounds = {part: bound for search in searches for part, bound in search.upper_bounds.items()}
        floating_point_parts = {part for search in searches for part in search.floating_point_parts}
        cliques = [search.incumbent.clique for search in searches if search.incumbent]
        clique_texts = [(clique.cosine, list(map(self._get_word_text, clique.words))) for clique in cliques]
        with lock.open_transaction() as transaction:
            write_parts(transaction, graph.name, upper_bounds, floating_point_parts=floating_point_parts)
            write_cliques(transaction, graph.name, clique_texts)
            if result:
                update_graph(transaction, graph, **serialize_search_result(result, searches[0].is_finished))

    def _get_word_text(self, word_id: int) -> str:
        if word_id in self._fetched_words:
            return self._fetched_words[word_id].text
        return self.computation.counts.id_to_token[word_id]
