"""Updates of a stored graph's properties, part bounds and cliques."""

from collections.abc import Container, Iterable
from typing import Any

from dimbound.graph.metadata import StoredGraph, to_indexed_text
from dimbound.graph.store import Store
from dimbound.graph.write.write_lock import WriteTransaction
from dimbound.similarity.cosine import Cosine
from dimbound.similarity.parts import Part


def update_graph(target: Store | WriteTransaction, graph: StoredGraph, /, **properties: Any) -> StoredGraph:
    """Set `properties` on the node of `graph` in `target`, removing those that are None.

    Return the updated graph.
    """
    (record,) = target.run_statement(
        "write/update_graph", graph=graph.name, build=graph.build_id, properties=properties
    )
    return StoredGraph.from_properties(record["graph"])


def serialize_part(part: Part, upper_bound: int, is_stored: bool) -> dict[str, Any]:
    """Return the node properties of `part`, with its `upper_bound` and whether it `is_stored`."""
    return {
        "name": f"{part.level}, class {part.square_free}",
        "class": part.square_free,
        "edges": part.edge_count,
        "colours": part.colour_count,
        "upper_bound": upper_bound,
        "stored": is_stored,
    }


def write_parts(
    transaction: WriteTransaction,
    graph_name: str,
    upper_bounds: dict[Part, int],
    *,
    stored_parts: Container[Part] = (),
    floating_point_parts: Container[Part] = (),
) -> None:
    """Create or update Part nodes, and recompute the totals of their levels.

    Args:
        transaction: The transaction to write in.
        graph_name: The graph that the parts belong to.
        upper_bounds: The parts to write, with their bounds. A stored bound is never increased.
        stored_parts: The parts whose edges have just been stored.
        floating_point_parts: The parts whose bound relies on floating point.
    """
    rows = [
        [str(part.level), serialize_part(part, bound, part in stored_parts), part in floating_point_parts]
        for part, bound in upper_bounds.items()
    ]
    transaction.run_statement("write/update_parts", graph=graph_name, parts=rows)


def write_cliques(
    transaction: WriteTransaction, graph_name: str, cliques: Iterable[tuple[Cosine | None, list[str]]]
) -> None:
    """Write `cliques`, each a cosine and its words, to the levels of `graph_name` in `transaction`.

    A clique is skipped if it has no cosine, or if its level already has a larger one.
    """
    rows = [
        {"exact": str(cosine), "words": list(map(to_indexed_text, words))}
        for cosine, words in cliques
        if cosine
    ]
    transaction.run_statement("write/set_cliques", graph=graph_name, cliques=rows)
