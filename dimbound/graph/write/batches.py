"""Batched creation of nodes and edges.

Edges are sent as adjacency lists, and a batch looks each of its words up only once. That is faster than
sending a map for each edge.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np

from dimbound.arrays import IntArray
from dimbound.counts.matrix import CountMatrix
from dimbound.errors import StoreError
from dimbound.graph.metadata import MAX_INDEXED_TEXT_LENGTH, to_indexed_text
from dimbound.graph.statements import load_statement
from dimbound.graph.store import Store
from dimbound.graph.write.write_lock import WriteTransaction
from dimbound.runtime.progress import log_progress
from dimbound.runtime.threads import batch_by_size, map_in_threads

if TYPE_CHECKING:
    from dimbound.graph.write.near import NearWord

# A word's id, the ids of its neighbours, and the values from which the statement sets the edges' properties.
type AdjacencyList = tuple[int, IntArray | list[int], *tuple[Any, ...]]

EDGE_BATCH_SIZE = 50_000
NODE_BATCH_SIZE = 5_000
CONTEXT_BATCH_SIZE = 100_000
WORD_OVERHEAD = 10  # towards CONTEXT_BATCH_SIZE, a word counts as this many contexts besides its own

# Batches of different nodes take no common locks, so they can be sent concurrently. Batches of edges cannot.
NODE_WORKER_COUNT = 2


def send_nodes(store: Store, nodes: Iterable[dict[str, Any]]) -> list[str]:
    """Create a hidden node in `store` for each property map in `nodes`, and return their element ids."""

    def send_batch(batch: list[dict[str, Any]]) -> Any:
        return store.fetch_scalar("write/create_hidden_nodes", nodes=batch)

    return _create_nodes(send_batch, batch_by_size(nodes, lambda _: 1, NODE_BATCH_SIZE))


def send_words(store: Store, graph_name: str, counts: CountMatrix, classes: IntArray) -> list[str]:
    """Create a hidden node in `store` for each word of `counts`, and return their element ids.

    The nodes belong to the graph `graph_name`, and `classes` has the square-free class of each word.
    """
    row_starts = counts.rows.indptr.tolist()

    def get_word_size(word_id: int) -> int:
        return int(row_starts[word_id + 1] - row_starts[word_id]) + WORD_OVERHEAD

    def send_batch(word_ids: list[int]) -> Any:
        log_progress(f"Storing words: {word_ids[0]:,} of {counts.vocabulary_size:,}")
        start, stop = row_starts[word_ids[0]], row_starts[word_ids[-1] + 1]
        context_ids, inverse = np.unique(counts.rows.indices[start:stop], return_inverse=True)
        context_indices, context_counts = inverse.tolist(), counts.rows.data[start:stop].tolist()
        rows = []
        for word_id in word_ids:
            text = counts.id_to_token[word_id]
            span = slice(row_starts[word_id] - start, row_starts[word_id + 1] - start)
            rows.append(
                [
                    word_id,
                    int(classes[word_id]),
                    int(counts.frequencies[word_id]),
                    to_indexed_text(text),
                    text if len(text) > MAX_INDEXED_TEXT_LENGTH else None,
                    context_indices[span],
                    context_counts[span],
                ]
            )
        context_texts = [counts.id_to_token[context_id] for context_id in context_ids.tolist()]
        return store.fetch_scalar(
            "write/create_hidden_words", graph=graph_name, words=rows, context_texts=context_texts
        )

    batches = batch_by_size(range(counts.vocabulary_size), get_word_size, CONTEXT_BATCH_SIZE)
    return _create_nodes(send_batch, batches)


def send_near_words(
    target: Store | WriteTransaction, element_ids: Sequence[str], near_words: "list[NearWord]"
) -> None:
    """Write the properties and edges of `near_words` to `target`. `element_ids` is indexed by word id."""

    def send_batch(batch: "list[NearWord]") -> None:
        rows = [
            [
                element_ids[word.id],
                word.community,
                word.centrality,
                word.contexts.tolist(),
                word.context_weights.tolist(),
            ]
            for word in batch
        ]
        target.run_statement("write/set_near_properties", words=rows)

    log_progress("Storing communities")
    batches = batch_by_size(near_words, lambda word: len(word.contexts) + WORD_OVERHEAD, CONTEXT_BATCH_SIZE)
    map_in_threads(send_batch, batches, NODE_WORKER_COUNT if isinstance(target, Store) else 1)

    # Most edges stay within a community, so in this order each batch looks up fewer nodes.
    sorted_words = sorted(near_words, key=lambda word: word.community)
    adjacency_lists = ((word.id, word.neighbours, word.cosines.tolist()) for word in sorted_words)
    edge_count = sum(len(word.neighbours) for word in near_words)
    send_edges(target, "near", element_ids, adjacency_lists, edge_count)


def send_edges(
    target: Store | WriteTransaction,
    edge_type: str,
    element_ids: Sequence[str],
    adjacency_lists: Iterable[AdjacencyList],
    edge_count: int,
    **parameters: Any,
) -> None:
    """Create edges in batches.

    A batch is never retried: after a lost connection it may have been committed, and would be duplicated.

    Args:
        target: A store, in which each batch is committed separately, or an open transaction.
        edge_type: The relationship type in lower case. It selects the statement `write/create_*_edges`.
        element_ids: The element id of each word, indexed by word id.
        adjacency_lists: The edges to create.
        edge_count: Their total number, for the progress line.
        parameters: Further parameters of the statement.

    Raises:
        StoreError: One of the words no longer exists.
    """
    statement = load_statement(f"write/create_{edge_type}_edges")
    sent_count = 0
    context = target.session() if isinstance(target, Store) else nullcontext(target.driver_transaction)
    with context as runner:
        for batch in batch_by_size(adjacency_lists, _count_neighbours, EDGE_BATCH_SIZE):
            log_progress(f"Storing {edge_type.upper()} edges: {sent_count:,} of {edge_count:,}")
            word_ids, rows = _encode_edge_batch(batch)
            batch_element_ids = [element_ids[word_id] for word_id in word_ids]
            result = runner.run(statement, parameters, element_ids=batch_element_ids, rows=rows)
            created_count = result.consume().counters.relationships_created
            if created_count != sum(map(_count_neighbours, batch)):
                raise StoreError(
                    "Words were deleted from the graph while it was being stored. Run the command again."
                )
            sent_count += created_count


def _create_nodes[T](send_batch: Callable[[list[T]], list[str]], batches: Iterable[list[T]]) -> list[str]:
    """Call `send_batch` on `batches` concurrently, and return the element ids in order."""
    return list(itertools.chain.from_iterable(map_in_threads(send_batch, batches, NODE_WORKER_COUNT)))


def _count_neighbours(adjacency_list: AdjacencyList) -> int:
    return len(adjacency_list[1])


def _encode_edge_batch(batch: list[AdjacencyList]) -> tuple[list[int], list[list[Any]]]:
    """Return the distinct word ids of `batch`, and its rows with each id replaced by its index in them."""
    sources, neighbour_lists = [row[0] for row in batch], [row[1] for row in batch]
    word_ids, inverse = np.unique(np.concatenate([sources, *neighbour_lists]), return_inverse=True)
    indices = inverse.tolist()
    offsets = itertools.accumulate(map(len, neighbour_lists), initial=len(sources))
    rows = [
        [indices[i], indices[start:stop], *batch[i][2:]]
        for i, (start, stop) in enumerate(itertools.pairwise(offsets))
    ]
    return word_ids.tolist(), rows
