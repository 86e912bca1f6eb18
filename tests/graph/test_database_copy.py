"""The database copy that compaction makes must preserve every value and index exactly."""

import shutil
from pathlib import Path

import pytest

import dimbound
from dimbound.graph import database_copy
from tests.support import run_cypher

# Cypher expressions whose values a round trip through Python's types could change.
EXACT_VALUES = [
    "datetime('2020-01-01T00:00Z')",
    "datetime('2020-01-01T00:00Z[UTC]')",
    "datetime('2020-01-01T00:00:00.123456789+01:02:03')",
    "datetime('2020-10-25T02:30+01:00[Europe/Berlin]')",
    "datetime('2020-10-25T02:30+02:00[Europe/Berlin]')",
    "datetime('1850-01-01T00:00[Europe/Amsterdam]')",
    "[datetime('2020-01-01T00:00Z'), datetime('+12020-01-01T00:00-00:00:01')]",
    "time('12:00+01:02:03')",
    "localtime('23:59:59.999999999')",
    "date('-0044-03-15')",
    "localdatetime('-999999999-01-01T00:00')",
    "duration({months: -14, days: 3, nanoseconds: -1})",
    "[point({latitude: 1, longitude: 2, height: 3})]",
    "[-0.0, 1.0, 1.0 / 0]",
    "9223372036854775807",
    "$bytes",
]
NEW_INDEXES = [
    "VECTOR INDEX filtered FOR (n:Item) ON n.a WITH [n.name] OPTIONS {indexConfig: {`vector.dimensions`: 3}}",
    "VECTOR INDEX two_labels FOR (n:Item|Other) ON n.b",
]


def read_indexes(store):
    """Return each index's (definition, config), by name."""
    text = "CYPHER 25 SHOW INDEXES YIELD name, type, labelsOrTypes, properties, state, options"
    return {
        name: (definition, options["indexConfig"]) for name, *definition, options in run_cypher(store, text)
    }


@pytest.mark.slow
def test_compact_preserves_values_and_indexes_exactly(server_manager):
    """Neo4j 5.26 wrote the archive, with the vector-2.0 indexes `quantized` and `exact` on two items."""
    archive_path = Path(__file__).parents[1] / "support" / "neo4j-5.26-indexes.tar.xz"
    shutil.unpack_archive(archive_path, server_manager.directory.path, filter="data")
    properties = ", ".join(f"p{index}: {value}" for index, value in enumerate(EXACT_VALUES))
    pattern = f"(node:Custom {{{properties}}})-[edge:CUSTOM {{{properties}}}]->(node)"
    find_nearest = "CALL db.index.vector.queryNodes('quantized', 1, [2.0, 0, 0]) YIELD node RETURN node.name"
    with dimbound.Store() as store:
        run_cypher(store, f"CREATE {pattern} SET node.nan = 0.0 / 0", bytes=b"\0\xff")
        for definition in NEW_INDEXES:
            run_cypher(store, f"CYPHER 25 CREATE {definition}")
        run_cypher(store, "CALL db.awaitIndexes()")
        original_indexes = read_indexes(store)

        dimbound.compact(store)

        assert run_cypher(store, f"MATCH {pattern} RETURN isNaN(node.nan)", bytes=b"\0\xff") == [(True,)]
        copied_indexes = read_indexes(store)
        assert run_cypher(store, find_nearest) == [("near",)]

    # The two old indexes are rebuilt by a newer provider, whose config has other keys.
    for name, quantization, degree in (("quantized", "SCALAR", 16), ("exact", "NONE", 24)):
        original_definition, _ = original_indexes.pop(name)
        definition, config = copied_indexes.pop(name)
        assert definition == original_definition
        assert config["vector.similarity_function"] == "EUCLIDEAN"
        assert (config["vector.quantization.type"], config["vector.hnsw.m"]) == (quantization, degree)
    assert copied_indexes == original_indexes


@pytest.mark.parametrize(
    ("sent_value", "stored_value"), [(1, 1.0), (0.0, -0.0), ([1, 2], [2, 1]), (b"a", "61")]
)
def test_create_verified_rejects_value_that_is_stored_differently(
    store, monkeypatch, sent_value, stored_value
):
    fetch_scalar = store.fetch_scalar

    def create_altered_nodes(name, nodes):
        return fetch_scalar(name, nodes=[[["A"], {"x": stored_value}]])

    monkeypatch.setattr(store, "fetch_scalar", create_altered_nodes)
    with pytest.raises(dimbound.StoreError, match=r"'x' on nodes .*\['A'\]"):
        database_copy._create_verified(store, "nodes", [[["A"], {"x": sent_value}]])
