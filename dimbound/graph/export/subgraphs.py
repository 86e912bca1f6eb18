"""Building the subgraphs that `export` writes: a clique, a level, or the nearest-neighbour graph."""

import itertools
import math

import numpy as np

from dimbound.arrays import IntArray
from dimbound.counts.matrix import CountMatrix
from dimbound.errors import StoreError
from dimbound.graph.communities import detect_communities
from dimbound.graph.export.formats import WordGraph
from dimbound.graph.metadata import StoredGraph, reload_graph
from dimbound.graph.readers import read_clique, read_count_matrix, read_words
from dimbound.graph.store import Store
from dimbound.messages import Parameter
from dimbound.similarity.cosine import Cosine
from dimbound.similarity.parts import Part


def build_clique_graph(store: Store, graph: StoredGraph, level: str | None) -> WordGraph:
    """Return the clique of `level` in `graph` of `store`, or the graph's largest clique if it is None."""
    properties, word_ids = read_clique(store, graph, level)
    word_counts = {word.text: word.count for word in read_words(store, graph, word_ids).values()}
    edges = ((i, j, properties["similarity"]) for i, j in itertools.combinations(range(len(word_ids)), 2))
    return WordGraph(word_counts, edges, math.comb(len(word_ids), 2), properties["exact"])


def build_level_graph(store: Store, graph: StoredGraph, level: str) -> WordGraph:
    """Return every pair of words in `graph` of `store` that share a class and have the cosine `level`.

    The edges are recomputed from the stored counts, so they include those that are not stored as SIMILAR.
    """
    counts = read_count_matrix(store, graph, graph.config.min_count)
    cosine = Cosine.parse(level)
    adjacency_lists = _compute_adjacency_lists(counts, cosine)
    if not adjacency_lists:
        raise StoreError(
            f"No two words of the same class have cosine {level}. The query `spectrum` lists the levels."
        )
    has_edge = np.zeros(counts.vocabulary_size, bool)
    for word_id, neighbour_ids in adjacency_lists:
        has_edge[word_id] = has_edge[neighbour_ids] = True
    id_to_index = has_edge.cumsum() - 1
    word_counts = {
        counts.id_to_token[word_id]: int(counts.frequencies[word_id]) for word_id in np.flatnonzero(has_edge)
    }
    similarity = float(cosine)
    edges = (
        (neighbour_index, int(id_to_index[word_id]), similarity)
        for word_id, neighbour_ids in adjacency_lists
        for neighbour_index in id_to_index[neighbour_ids].tolist()
    )
    edge_count = sum(len(neighbour_ids) for _, neighbour_ids in adjacency_lists)
    return WordGraph(word_counts, edges, edge_count, level)


def _compute_adjacency_lists(counts: CountMatrix, cosine: Cosine) -> list[tuple[int, IntArray]]:
    """Return `(word_id, neighbour_ids)` for the within-class pairs at `cosine`, listing each pair once."""
    # These modules import Numba, which the other exports do not need.
    from dimbound.clique.bitgraph import iter_adjacency_lists
    from dimbound.similarity.classes import classify_words
    from dimbound.similarity.edges import compute_part_edges

    classes = classify_words(counts.rows)
    fraction = cosine.fraction
    adjacency_lists: list[tuple[int, IntArray]] = []
    for square_free, word_ids in classes.group_by_class(counts.vocabulary_size).items():
        # Within a class, cosine * square_free = dot / (scale_a * scale_b), which bounds its denominator.
        if fraction and (fraction * square_free).denominator <= int(classes.scale[word_ids].max()) ** 2:
            adjacency = compute_part_edges(classes, Part(fraction, square_free, 0, 0), word_ids)
            adjacency_lists += iter_adjacency_lists(word_ids, adjacency)
    return adjacency_lists


def build_neighbour_graph(store: Store, graph: StoredGraph, model: str | None) -> WordGraph:
    """Return the TRAINED edges of `model` in `graph` of `store`, or the NEAR edges if `model` is None.

    Communities are stored only for the NEAR edges of format 2. Others are detected here by the same method.
    """
    records = store.run_statement("read/neighbours", graph=graph.name, model=model)
    reloaded_graph = reload_graph(store, graph)
    if model:  # no model may have been partly written either before or after the read
        graph.check_models_complete()
        reloaded_graph.check_models_complete()
    target_ids = {neighbour_id for record in records for neighbour_id, _ in record["neighbours"]}
    records = [record for record in records if record["neighbours"] or record["id"] in target_ids]
    if not records:
        raise StoreError(
            f"{graph.name} has no NEAR edges. Run `load` with ",
            Parameter("near_words"),
            " above 0 to store them.",
        )
    id_to_index = {record["id"]: index for index, record in enumerate(records)}
    edges = [
        (id_to_index[record["id"]], id_to_index[neighbour_id], similarity)
        for record in records
        for neighbour_id, similarity in record["neighbours"]
    ]
    communities = [record["community"] for record in records]
    if model or None in communities:
        edge_array = np.array(edges)
        endpoints, weights = edge_array[:, :2].astype(np.int64), edge_array[:, 2]
        communities = detect_communities(len(records), endpoints, weights).tolist()
    word_counts = {record["text"]: record["count"] for record in records}
    return WordGraph(word_counts, edges, len(edges), communities=communities)


def resolve_model_name(graph: StoredGraph, model: str | None) -> str:
    """Return `model`, or the only model of `graph` if it is None. Raise StoreError if there is no match."""
    matching_names = [name for name in graph.models if model in (None, name)]
    if len(matching_names) == 1:
        return matching_names[0]
    if not graph.models:
        raise StoreError(
            f"{graph.name} has no TRAINED edges. Run `load` with ", Parameter("vectors"), " to add a model."
        )
    problem = "has several models" if model is None else f"has no model named {model!r}"
    raise StoreError(
        f"{graph.name} {problem}. Set ", Parameter("model"), f" to one of: {', '.join(graph.models)}."
    )
