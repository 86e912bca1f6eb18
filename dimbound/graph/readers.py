"""Reading words, cliques and counts from a stored graph.

Readers take no lock, so they call `reload_graph`, which raises if another command replaced or dropped the
graph, before they report missing words as corruption.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dimbound.counts.matrix import CountMatrix, WordCounts
from dimbound.errors import StoreError
from dimbound.graph.metadata import StoredGraph, reload_graph
from dimbound.graph.store import Store
from dimbound.messages import Parameter
from dimbound.runtime.progress import log_progress, log_warning


def read_words(store: Store, graph: StoredGraph, word_ids: Sequence[int]) -> dict[int, WordCounts]:
    """Return the text and counts of each of `word_ids` in `graph` of `store`, by id."""
    records = store.run_statement("read/words", graph=graph.name, min_count=0, ids=list(word_ids))
    reload_graph(store, graph)
    if len(records) != len(set(word_ids)):
        raise graph.create_corruption_error("words")
    return {
        word_id: WordCounts(text, count, dict(zip(contexts, context_counts, strict=True)))
        for word_id, text, count, contexts, context_counts in records
    }


def read_vocabulary(store: Store, graph: StoredGraph) -> tuple[list[str], list[str]]:
    """Return the Neo4j element ids and the texts of all words in `graph` of `store`, ordered by word id."""
    element_ids, texts = store.run_statement("read/vocabulary", graph=graph.name)[0]
    if len(element_ids) != graph.vocabulary_size:
        reload_graph(store, graph)
        raise graph.create_corruption_error("words")
    return element_ids, texts


def read_clique(store: Store, graph: StoredGraph, level: str | None) -> tuple[dict[str, Any], list[int]]:
    """Return the properties of a Level node and the word ids of its clique. Warn if it is not proven.

    Args:
        store: The database.
        graph: The stored graph.
        level: The level's exact cosine, or None for the largest clique of the graph.

    Raises:
        StoreError: If no such clique is stored.
    """
    best_result = graph.best_result
    if level is None and best_result.clique.cosine is None:
        raise StoreError(f"No two words of {graph.name} have a cosine between 0 and 1, so it has no clique.")
    exact_cosine = level or str(best_result.clique.cosine)
    records = store.run_statement("read/level", graph=graph.name, exact=exact_cosine)
    if not records or not records[0]["clique"]:
        raise StoreError(
            f"{graph.name} has no clique at cosine {exact_cosine}. Run `levels` with ",
            Parameter("graph", graph.name),
            " to find one for every level that has three words or more.",
        )
    properties, word_ids = records[0]
    if graph.has_stale_proofs or not (properties["proven"] if level else best_result.is_proven):
        log_warning("This clique is not proven to be the largest.")
    return properties, word_ids if level else list(best_result.clique.words)


def read_count_matrix(store: Store, graph: StoredGraph, min_count: int) -> CountMatrix:
    """Return the count matrix of the words in `graph` of `store` that occur at least `min_count` times.

    Contexts that are not among those words get different column ids than when the corpus was counted, which
    does not affect any cosine.
    """
    log_progress(f"Reading the words of {graph.name}")
    records = store.run_statement("read/words", graph=graph.name, min_count=min_count, ids=None)
    reload_graph(store, graph)
    has_expected_size = min_count > graph.config.min_count or len(records) == graph.vocabulary_size
    if not has_expected_size or [record["id"] for record in records] != list(range(len(records))):
        raise graph.create_corruption_error("words")
    if not records:
        raise StoreError(
            f"No word of {graph.name!r} occurs {min_count} times or more. Lower ", Parameter("min_count"), "."
        )
    _, texts, frequencies, contexts, context_counts = zip(*records, strict=True)
    # Words keep their ids, and each other context gets the next unused id on its first lookup.
    token_to_id = defaultdict(itertools.count(len(texts)).__next__, zip(texts, itertools.count()))
    indices = np.fromiter(map(token_to_id.__getitem__, itertools.chain.from_iterable(contexts)), np.int64)
    data = np.fromiter(itertools.chain.from_iterable(context_counts), np.int64)
    indptr = np.cumsum([0, *map(len, contexts)])
    rows = csr_array((data, indices, indptr), shape=(len(texts), len(token_to_id)))
    rows.sort_indices()
    return CountMatrix(list(token_to_id), np.array(frequencies), rows, graph.token_count)
