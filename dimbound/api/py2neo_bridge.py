"""Stored graphs as py2neo objects. py2neo is end-of-life, so no other module imports it."""

import re
from fractions import Fraction
from typing import Any

from dimbound.errors import DimboundError
from dimbound.graph.levels import normalize_level
from dimbound.graph.metadata import get_graph
from dimbound.graph.readers import read_clique
from dimbound.graph.statements import load_statement
from dimbound.graph.store import Store


def py2neo_graph(store: Store) -> Any:
    """Connect py2neo to a database.

    Args:
        store: The database.

    Returns:
        A `py2neo.Graph`, which is valid while `store` is open.

    Raises:
        DimboundError: If py2neo is not installed.
        StoreError: If the server cannot be started or reached.
    """
    try:
        import py2neo
    except ImportError:
        raise DimboundError(
            "py2neo is not installed. In dimbound's checkout, run `pip install '.[py2neo]'`."
        ) from None
    store.connect()  # starts the private server, and reports failures more clearly than py2neo
    # py2neo's routing is incompatible with Neo4j 5, so connect directly to the server in the URI.
    return py2neo.Graph(re.sub("^neo4j", "bolt", store.uri), auth=store.auth, name=store.database)


def py2neo_clique(store: Store, graph: str | None = None, level: str | Fraction | None = None) -> Any:
    """Fetch a stored clique with py2neo.

    Args:
        store: The database.
        graph: The name of the stored graph. Default: the only stored graph.
        level: The level whose clique to fetch, such as "1/12". Default: the graph's largest clique.

    Returns:
        A `py2neo.Subgraph` of the clique's Word nodes and their SIMILAR edges.

    Raises:
        DimboundError: If py2neo is not installed.
        UsageError: If `level` is invalid.
        StoreError: If the graph or the clique does not exist.
    """
    connection = py2neo_graph(store)
    from py2neo import Subgraph

    stored_graph = get_graph(store, graph)
    exact_cosine = None if level is None else normalize_level(level)
    level_properties, word_ids = read_clique(store, stored_graph, exact_cosine)
    statement = load_statement("read/clique_subgraph")
    records = list(
        connection.run(statement, graph=stored_graph.name, ids=word_ids, level=level_properties["id"])
    )
    return Subgraph(
        [record["word"] for record in records], [edge for record in records for edge in record["edges"]]
    )
