"""TRAINED edges: each word's nearest neighbours in a trained model."""

import os
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import numpy as np

from dimbound.arrays import IntArray
from dimbound.config import NEIGHBOURS
from dimbound.errors import UsageError, VectorsError
from dimbound.graph.disk_usage import check_free_space, estimate_disk_usage
from dimbound.graph.metadata import StoredGraph, make_unique_name, reload_graph, validate_name
from dimbound.graph.readers import read_vocabulary
from dimbound.graph.store import Store
from dimbound.graph.write.batches import AdjacencyList, send_edges
from dimbound.graph.write.results import update_graph
from dimbound.graph.write.write_lock import WriteLock, acquire_write_lock
from dimbound.messages import Parameter
from dimbound.runtime.progress import log_info, log_progress, log_warning
from dimbound.runtime.threads import use_single_blas_thread
from dimbound.vectors.formats.reader import read_vectors
from dimbound.vectors.neighbours import find_nearest_neighbours
from dimbound.vectors.word_vectors import WordIndex, WordVectors, describe_vocabulary_mismatch

MAX_TRAINED_WORDS = 100_000  # the neighbour search compares all pairs of words
MIN_OVERLAP_FRACTION = Fraction(1, 20)  # of the smaller vocabulary; less overlap than this logs a warning


@dataclass(frozen=True)
class TrainedEdges:
    """The vectors from which a graph's TRAINED edges are computed.

    Attributes:
        model: The name on the edges. None selects an unused name, so that no other model is replaced.
        vectors: The words and their vectors.
    """

    model: str | None
    vectors: WordVectors

    @classmethod
    def read(
        cls,
        source: Any,
        word_list: str | os.PathLike[str] | None,
        columns: list[str],
        model: str | None,
        encoding: str,
    ) -> Self:
        """Read the vectors.

        Args:
            source: A path, or a model in memory.
            word_list: The file that lists the words, if `source` contains only numbers.
            columns: The columns to read from a table of vectors or a word list. It may be empty.
            model: The name on the edges. It defaults to the file name, if `source` is a path.
            encoding: The text encoding of the files.
        """
        if model is None and isinstance(source, str | os.PathLike):
            model = Path(source).name
        vectors = read_vectors(source, encoding=encoding, word_list=word_list, columns=columns)
        return cls(None if model is None else validate_name(model, "model"), vectors)

    def match_words(self, texts: list[str], lowercase: bool, max_edges: int) -> tuple[IntArray, IntArray]:
        """Return the ids of the graph's words that get edges, and their rows in the vectors.

        `texts` are the graph's words in order of id, and `lowercase` is whether they were lower-cased.

        Raises:
            VectorsError: Fewer than two words have vectors.
            UsageError: There would be more than `max_edges` edges.
        """
        rows = np.fromiter(map(WordIndex(self.vectors.words, lowercase).find_row, texts), np.int64)
        word_ids = np.flatnonzero(rows >= 0)[:MAX_TRAINED_WORDS]
        subject = self.model or "The model"
        if len(word_ids) < 2:
            raise VectorsError(
                f"{subject} has vectors for {len(word_ids)} of the graph's words, but at least 2 are "
                "required. Use vectors of the same language and tokenizer. ",
                describe_vocabulary_mismatch(self.vectors.words, texts),
            )
        edge_count = len(word_ids) * min(NEIGHBOURS, len(word_ids) - 1)
        if edge_count > max_edges:
            raise UsageError(
                f"{subject} gives {edge_count:,} TRAINED edges, more than ",
                Parameter("max_edges"),
                f" ({max_edges:,}). Raise it.",
            )
        return word_ids, rows[word_ids]

    @use_single_blas_thread()
    def add_to_graph(
        self, store: Store, graph: StoredGraph, max_edges: int, worker_count: int
    ) -> StoredGraph:
        """Add the edges to `graph` in `store`, replacing any of the same model, and return the graph.

        `max_edges` limits their number, and the neighbour search uses `worker_count` threads.
        """
        element_ids, texts = read_vocabulary(store, graph)
        word_ids, rows = self.match_words(texts, graph.config.lowercase, max_edges)
        if len(word_ids) < min(len(texts), len(self.vectors.words)) * MIN_OVERLAP_FRACTION:
            mismatch = describe_vocabulary_mismatch(self.vectors.words, texts)
            log_warning("The vectors contain few of the graph's words. ", mismatch)

        log_progress("Finding the trained neighbours")
        neighbours, cosines = find_nearest_neighbours(self.vectors.matrix[rows], NEIGHBOURS, worker_count)
        adjacency_lists = zip(word_ids.tolist(), word_ids[neighbours], cosines.tolist(), strict=True)
        with acquire_write_lock(store) as lock:
            graph = reload_graph(store, graph)
            model = self.model or make_unique_name("model", graph.models)
            verb = "Replaced" if model in graph.models else "Stored"
            graph = _write_model_edges(lock, graph, model, element_ids, adjacency_lists, neighbours.size)

        qualifier = "the most frequent " if len(word_ids) == MAX_TRAINED_WORDS else ""
        log_info(f"{verb} the neighbours in {model} of {qualifier}{len(word_ids):,} of {len(texts):,} words.")
        return graph


def _write_model_edges(
    lock: WriteLock,
    graph: StoredGraph,
    model: str,
    element_ids: list[str],
    adjacency_lists: Iterable[AdjacencyList],
    edge_count: int,
) -> StoredGraph:
    """Write the TRAINED edges of `model`, delete its previous ones, and return the updated graph.

    A million edges do not fit in one transaction, so the old and the new edges coexist for a time. The new
    ones carry a random load id. The Graph node's `replacing` and `replaced` properties record which of the
    two sets the clean-up must delete.
    """
    store = lock.store
    check_free_space(store, estimate_disk_usage(0, 0, edge_count))
    load_id = secrets.token_hex(4)
    update_graph(store, graph, replacing=[model, load_id], replaced=False)
    send_edges(store, "trained", element_ids, adjacency_lists, edge_count, model=model, load_id=load_id)
    with lock.open_transaction() as transaction:
        if model in graph.models:
            graph = update_graph(transaction, graph, replaced=True)
        else:
            models = [*graph.models, model]
            graph = update_graph(transaction, graph, models=models, replacing=None, replaced=None)
    lock.delete_incomplete_writes()
    return graph
