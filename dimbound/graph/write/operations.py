"""The operations that create or extend a graph. Each one takes effect completely or not at all."""

import secrets
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from dimbound.bounds.computation import BoundComputation
from dimbound.bounds.levels import Levels
from dimbound.clique.bitgraph import iter_adjacency_lists
from dimbound.config import NEIGHBOURS
from dimbound.errors import StoreError
from dimbound.graph.metadata import (
    GRAPH_FORMAT,
    MAX_NAME_LENGTH,
    GraphProperties,
    StoredGraph,
    serialize_config,
    serialize_first_pass,
    serialize_search_result,
)
from dimbound.graph.readers import read_vocabulary
from dimbound.graph.store import Store
from dimbound.graph.write.batches import AdjacencyList, send_edges, send_near_words, send_nodes, send_words
from dimbound.graph.write.near import NearWord
from dimbound.graph.write.near_future import NearFuture
from dimbound.graph.write.request import GraphRequest
from dimbound.graph.write.results import serialize_part, update_graph, write_cliques, write_parts
from dimbound.graph.write.write_lock import WriteLock, WriteTransaction
from dimbound.runtime.progress import log_progress
from dimbound.similarity.cosine import Cosine
from dimbound.similarity.parts import Part, count_edges

type NodeProperties = dict[str, Any]


def create_graph(
    lock: WriteLock, name: str, request: GraphRequest, parts: Collection[Part], near_future: NearFuture
) -> StoredGraph:
    """Create a graph, and return it.

    Its nodes are hidden until all are written. One transaction then publishes them, and hides any other graph
    of the same name.

    Args:
        lock: The write lock.
        name: The graph's name.
        request: The source of its words, levels and first pass.
        parts: The parts whose SIMILAR edges are stored.
        near_future: Its NEAR edges. They are awaited last, so that their computation overlaps the writes.
    """
    store, computation = lock.store, request.computation
    counts, levels = computation.counts, computation.levels
    graph_node = _build_graph_node(name, request, parts)
    level_nodes, part_nodes = _build_level_and_part_nodes(store, name, computation, parts)
    level_ids = {exact: node["id"] for exact, node in level_nodes.items()}

    word_element_ids = send_words(store, name, counts, levels.classes.square_free)
    log_progress("Storing levels")
    level_element_ids = send_nodes(store, level_nodes.values())
    part_element_ids = send_nodes(store, part_nodes)
    _send_twin_edges(store, word_element_ids, levels)
    _send_similar_edges(store, word_element_ids, levels, parts, level_ids)

    log_progress("Finding nearest neighbours")
    near_words = near_future.result()
    send_near_words(store, word_element_ids, near_words)
    graph_node["communities"] = _count_communities(near_words)
    graph_element_ids = send_nodes(store, [graph_node])

    log_progress("Publishing the graph")
    clique = computation.first_pass.result.clique
    clique_texts = [counts.id_to_token[word_id] for word_id in clique.words]
    with lock.open_transaction() as transaction:
        transaction.run_statement("write/hide_graph", graph=name)
        _publish_nodes(
            transaction,
            words=word_element_ids,
            levels=level_element_ids,
            parts=part_element_ids,
            graphs=graph_element_ids,
        )
        write_cliques(transaction, name, [(clique.cosine, clique_texts)])
    lock.delete_incomplete_writes()  # deletes the replaced graph, which is now hidden
    return StoredGraph.from_properties(graph_node)


def add_parts(lock: WriteLock, graph: StoredGraph, levels: Levels, parts: Collection[Part]) -> StoredGraph:
    """Add the edges of `parts`, computed by `levels`, to `graph` under `lock`, and return the updated graph.

    Until the final transaction, the Graph node's `adding` property marks the edges as an incomplete write.
    """
    store = lock.store
    word_element_ids, _ = read_vocabulary(store, graph)
    level_ids = dict(store.fetch_scalar("read/level_ids", graph=graph.name))
    new_cosines = [Cosine.from_fraction(part.level) for part in parts if str(part.level) not in level_ids]
    level_nodes = _build_level_nodes(store, graph.name, levels, new_cosines)
    level_ids |= {exact: node["id"] for exact, node in level_nodes.items()}

    # A property cannot be a nested list, so the (level id, class) pairs are flattened.
    part_keys = [value for part in parts for value in (level_ids[str(part.level)], part.square_free)]
    update_graph(store, graph, adding=part_keys)
    level_element_ids = send_nodes(store, level_nodes.values())
    _send_similar_edges(store, word_element_ids, levels, parts, level_ids)
    with lock.open_transaction() as transaction:
        _publish_nodes(transaction, levels=level_element_ids)
        upper_bounds = {part: part.colour_count for part in parts}
        write_parts(transaction, graph.name, upper_bounds, stored_parts=set(parts))
        stored_edge_count = graph.stored_edge_count + count_edges(parts)
        return update_graph(transaction, graph, adding=None, stored_edges=stored_edge_count)


def replace_near_edges(
    lock: WriteLock, graph: StoredGraph, near_word_count: int, near_words: list[NearWord]
) -> StoredGraph:
    """Replace the NEAR edges of `graph` in one transaction under `lock`, and return the updated graph.

    `near_words` are the words that have neighbours, among the `near_word_count` most frequent. This also
    upgrades a graph of format 1.
    """
    word_element_ids, _ = read_vocabulary(lock.store, graph)
    with lock.open_transaction() as transaction:
        transaction.run_statement(
            "write/delete_near_edges", graph=graph.name, near_words=graph.near_word_count, max_rank=NEIGHBOURS
        )
        send_near_words(transaction, word_element_ids, near_words)
        if graph.format == 1:
            transaction.run_statement("write/set_captions", graph=graph.name)
        return update_graph(
            transaction,
            graph,
            format=GRAPH_FORMAT,
            near_words=near_word_count,
            communities=_count_communities(near_words),
        )


def reset_proofs(lock: WriteLock, graph: StoredGraph, computation: BoundComputation) -> StoredGraph:
    """Replace the bounds of `graph`, from another solver version, with the first pass of `computation`.

    The write is one transaction under `lock`, and keeps the levels' cliques. Return the updated graph.
    """
    removed_properties = dict.fromkeys(serialize_search_result(graph.best_result, is_finished=False))
    with lock.open_transaction() as transaction:
        transaction.run_statement("write/reset_part_bounds", graph=graph.name)
        upper_bounds = _get_first_pass_bounds(computation, computation.levels.get_parts(3))
        write_parts(transaction, graph.name, upper_bounds)
        first_pass_properties = serialize_first_pass(computation.first_pass)
        return update_graph(transaction, graph, **first_pass_properties, **removed_properties)


def _build_graph_node(name: str, request: GraphRequest, stored_parts: Collection[Part]) -> GraphProperties:
    computation = request.computation
    return {
        **serialize_config(computation.config),
        **serialize_first_pass(computation.first_pass),
        "graph": name,
        "name": name,
        "fingerprint": request.fingerprint,
        "near_words": request.near_word_count,
        "format": GRAPH_FORMAT,
        "build": secrets.token_hex(8),
        "corpus": computation.name[:MAX_NAME_LENGTH],
        "tokenized": computation.counts.is_pretokenized,
        "edges": sum(computation.levels.edge_counts_by_cosine.values()),
        "stored_edges": count_edges(stored_parts),
    }


def _build_level_and_part_nodes(
    store: Store, graph_name: str, computation: BoundComputation, parts: Collection[Part]
) -> tuple[dict[str, NodeProperties], list[NodeProperties]]:
    """Return the Level nodes, by exact cosine, and the Part nodes of a new graph that stores `parts`."""
    levels, stored_parts = computation.levels, set(parts)
    # Most parts are a few isolated edges. One that cannot contain a triangle has a node only if it is stored.
    upper_bounds = _get_first_pass_bounds(computation, [*levels.get_parts(3), *parts])
    cosines = [Cosine.from_fraction(level) for level in dict.fromkeys(part.level for part in upper_bounds)]
    if clique_cosine := computation.first_pass.result.clique.cosine:
        cosines.append(clique_cosine)
    level_nodes = _build_level_nodes(store, graph_name, levels, cosines)

    part_nodes = []
    for part, upper_bound in upper_bounds.items():
        level_node, is_stored = level_nodes[str(part.level)], part in stored_parts
        level_node["upper_bound"] = max(level_node["upper_bound"], upper_bound)
        if is_stored:
            level_node["stored_edges"] += part.edge_count
        part_properties = serialize_part(part, upper_bound, is_stored)
        part_nodes.append({"graph": graph_name, "level": level_node["id"], **part_properties})
    return level_nodes, part_nodes


def _build_level_nodes(
    store: Store, graph_name: str, levels: Levels, cosines: Iterable[Cosine]
) -> dict[str, NodeProperties]:
    """Return a Level node with an unused id for each distinct one of `cosines`, by exact cosine."""
    first_id = store.fetch_scalar("read/next_level_id")
    return {
        str(cosine): {
            "graph": graph_name,
            "id": level_id,
            "name": str(cosine),
            "exact": str(cosine),
            "similarity": float(cosine),
            "edges": levels.edge_counts_by_cosine.get((cosine.fraction or Fraction(0)).as_integer_ratio(), 0),
            "stored_edges": 0,
            "upper_bound": 2,
            "proven": False,
        }
        for level_id, cosine in enumerate(dict.fromkeys(cosines), first_id)
    }


def _get_first_pass_bounds(computation: BoundComputation, parts: list[Part]) -> dict[Part, int]:
    upper_bounds = computation.first_pass.search.upper_bounds
    return {part: upper_bounds.get(part, part.colour_count) for part in parts}


def _count_communities(near_words: list[NearWord]) -> int:
    return len({word.community for word in near_words})


def _send_twin_edges(store: Store, word_element_ids: list[str], levels: Levels) -> None:
    representatives = levels.classes.representative
    twin_ids = np.flatnonzero(representatives != np.arange(len(word_element_ids))).tolist()
    adjacency_lists = ((word_id, [representatives[word_id]]) for word_id in twin_ids)
    send_edges(store, "twin", word_element_ids, adjacency_lists, len(twin_ids))


def _send_similar_edges(
    store: Store,
    word_element_ids: list[str],
    levels: Levels,
    parts: Collection[Part],
    level_ids: dict[str, int],
) -> None:
    def iter_edges() -> Iterator[AdjacencyList]:
        for part in parts:
            level_id, similarity = level_ids[str(part.level)], float(part.level)
            for word_id, neighbours in iter_adjacency_lists(*levels.compute_edges(part, 1)):
                yield word_id, neighbours, level_id, similarity

    send_edges(store, "similar", word_element_ids, iter_edges(), count_edges(parts))


def _publish_nodes(
    transaction: WriteTransaction,
    *,
    words: Sequence[str] = (),
    levels: Sequence[str] = (),
    parts: Sequence[str] = (),
    graphs: Sequence[str] = (),
) -> None:
    """Give hidden nodes their public labels. Each keyword lists the element ids for one label."""
    records = transaction.run_statement(
        "write/publish_nodes", words=words, levels=levels, parts=parts, graphs=graphs
    )
    published_count = sum(record["published_count"] for record in records)
    if published_count != len(words) + len(levels) + len(parts) + len(graphs):
        raise StoreError(
            "Nodes were deleted from the graph while it was being stored. Run the command again."
        )
