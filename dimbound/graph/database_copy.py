"""Copying a database between two private servers, and verifying the copy.

The driver's Python types cannot represent every Cypher value: they convert the offset `Z` to the zone `UTC`,
drop the seconds of an offset, and have no year before 1. So values are copied as raw Bolt structures.
"""

import json
import time
from collections.abc import Iterator, Sized
from typing import TYPE_CHECKING, Any

from dimbound.errors import StoreError
from dimbound.graph.statements import load_statement
from dimbound.graph.store import Store
from dimbound.runtime.progress import log_progress
from dimbound.runtime.threads import batch_by_size

if TYPE_CHECKING:
    import neo4j

MAX_VALUES_PER_BATCH = 100_000

type Row = list[Any]  # [labels, properties] of a node, or [start, end, type, properties] of an edge


def copy_database(source: Store, target: Store) -> None:
    """Copy the data and schema of `source` into the empty `target`. Raise StoreError at any difference."""
    node_count, edge_count = source.run_statement("server/count_elements")[0]
    for index in target.run_statement(
        "server/list_indexes"
    ):  # the default lookup indexes, which `source` may lack
        target.run_statement("server/drop_index", name=index["name"])

    target_ids: dict[str, str] = {}  # by element id in `source`
    for batch in batch_by_size(
        _iter_raw_records(source, "server/read_nodes"), _count_values, MAX_VALUES_PER_BATCH
    ):
        log_progress(f"Copying nodes: {len(target_ids):,} of {node_count:,}")
        created_ids = _create_verified(target, "nodes", [row[1:] for row in batch])
        target_ids.update(zip((row[0] for row in batch), created_ids, strict=True))

    edges = (
        [target_ids[start], target_ids[end], edge_type, properties]
        for start, outgoing_edges in _iter_raw_records(source, "server/read_edges")
        for end, edge_type, properties in outgoing_edges
    )
    copied_count = 0
    for batch in batch_by_size(edges, _count_values, MAX_VALUES_PER_BATCH):
        log_progress(f"Copying edges: {copied_count:,} of {edge_count:,}")
        copied_count += len(_create_verified(target, "edges", batch))

    if source.run_statement("server/count_elements") != target.run_statement("server/count_elements"):
        raise StoreError("The copy has a different number of nodes or relationships.")
    _copy_schema(source, target)


def _iter_raw_records(store: Store, name: str, **parameters: Any) -> Iterator[Row]:
    """Yield the records of the statement `name`, with temporal and spatial values as Bolt structures."""
    with store.session() as session:
        result = session.run(load_statement(name), parameters)
        result._hydration_scope.hydration_hooks.clear()  # the driver has no public switch for this
        yield from map(list, result)


def _count_values(row: Row) -> int:
    """Return the approximate size of `row`, in scalar values."""
    return 3 + sum(len(value) if isinstance(value, Sized) else 1 for value in row[-1].values())


def _create_verified(target: Store, kind: str, rows: list[Row]) -> list[str]:
    """Create `rows` of `kind` "nodes" or "edges" in `target`, read them back, and return their ids."""
    element_ids: list[str] = target.fetch_scalar(f"server/create_{kind}", **{kind: rows})
    ((stored_rows,),) = _iter_raw_records(target, f"server/read_{kind}_by_id", element_ids=element_ids)
    if _serialize(rows) != _serialize(stored_rows):
        raise StoreError(_describe_difference(kind, rows, stored_rows))
    return element_ids


def _serialize(value: Any) -> str:
    """Return `value` as JSON, which unlike `==` distinguishes 1 from 1.0 and 0.0 from -0.0, but not NaNs."""
    return json.dumps(value, sort_keys=True, check_circular=False, default=_serialize_binary)


def _serialize_binary(value: Any) -> dict[str, Any]:
    """Return a JSON-compatible form of `value`, which must be a byte string or a Bolt structure."""
    if isinstance(value, bytes | bytearray):
        return {"bytes": value.hex()}
    if not hasattr(value, "tag"):
        raise StoreError(f"A value of type {type(value).__name__} cannot be copied exactly.")
    return {value.tag.decode(): value.fields}


def _describe_difference(kind: str, rows: list[Row], stored_rows: list[Row]) -> str:
    for (*_, labels_or_type, properties), (*_, stored_properties) in zip(rows, stored_rows, strict=False):
        for key in sorted(properties.keys() | stored_properties.keys()):
            if _serialize(properties.get(key)) != _serialize(stored_properties.get(key)):
                return (
                    f"The property {key!r} on {kind} of {labels_or_type!r} cannot be copied exactly. "
                    "Store it as a string, or remove it, and run `dimbound db compact` again."
                )
    return f"The copied {kind} differ from the originals in their labels, types or number."


def _copy_schema(source: Store, target: Store) -> None:
    """Create the constraints and indexes of `source` in `target`, wait for them, and verify them."""
    log_progress("Building the indexes")
    constraints, indexes = (
        source.run_statement("server/list_constraints"),
        source.run_statement("server/list_indexes"),
    )
    with target.session() as session:
        for constraint in constraints:
            session.run(f"CYPHER 25 {constraint['createStatement']}").consume()
        for index in indexes:
            text = index["createStatement"]
            if index["type"] == "VECTOR":
                text = f"{text.rpartition(' OPTIONS ')[0]} OPTIONS $options"
            session.run(f"CYPHER 25 {text}", options={"indexConfig": _upgrade_index_config(index)}).consume()
    while target.fetch_scalar("server/has_populating_indexes"):
        time.sleep(0.1)
    if constraints != target.run_statement("server/list_constraints"):
        raise StoreError("The copied constraints differ from the originals.")
    copied_indexes = {index["name"]: index for index in target.run_statement("server/list_indexes")}
    for index in indexes:
        if not (copy := copied_indexes.get(index["name"])) or not _is_equivalent_index(index, copy):
            raise StoreError(
                f"The index {index['name']!r} cannot be rebuilt with the same definition. Drop it, run "
                "`dimbound db compact` again, and then create it."
            )


def _upgrade_index_config(index: "neo4j.Record") -> dict[str, Any]:
    """Return the config of `index` for the latest index provider, which Neo4j uses for every new index.

    In the provider vector-2.0, quantisation means SCALAR. The latest defaults to the less accurate BINARY.
    """
    config = dict(index["config"])
    if index["type"] == "VECTOR":
        is_quantized = config.pop("vector.quantization.enabled", False)
        config.setdefault("vector.quantization.type", "SCALAR" if is_quantized else "NONE")
    return config


def _is_equivalent_index(index: "neo4j.Record", copy: "neo4j.Record") -> bool:
    return (
        (index["type"], index["schema"]) == (copy["type"], copy["schema"])
        and copy["state"] in ("ONLINE", index["state"])
        and _upgrade_index_config(index).items() <= copy["config"].items()
    )
