"""The write lock, and the clean-up of writes that were interrupted.

The lock admits one writer to a database at a time, across processes and machines. Its holder therefore knows
that every hidden node belongs to an interrupted write or a dropped graph, and may delete it.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dimbound.errors import NotStoredError, StoreError
from dimbound.formatting import format_count
from dimbound.graph.statements import list_statement_names, load_statement
from dimbound.graph.store import Store
from dimbound.runtime.progress import log_info, log_progress

if TYPE_CHECKING:
    import neo4j

DELETE_BATCH_SIZE = 50_000
INDEX_POLL_SECONDS = 0.02

# Nodes come last: an edge that a hidden node still has by then belongs to the user.
_DELETE_STATEMENTS = (
    "write/delete_incomplete_similar_edges",
    "write/delete_obsolete_trained_edges",
    "write/delete_hidden_edges",
    "write/delete_hidden_nodes",
)


@dataclass(frozen=True)
class WriteTransaction:
    """An open transaction, with the same `run_statement` method as `Store`."""

    driver_transaction: "neo4j.Transaction"

    def run_statement(self, name: str, /, **parameters: Any) -> list["neo4j.Record"]:
        """Run the statement `name` with `parameters`, and return its records."""
        return list(self.driver_transaction.run(load_statement(name), parameters))


@dataclass(frozen=True)
class WriteLock:
    """The write lock of `store`, which is held for as long as `lock_transaction` is open."""

    store: Store
    lock_transaction: "neo4j.Transaction"

    @contextmanager
    def open_transaction(self) -> Iterator[WriteTransaction]:
        """Yield a transaction that commits at the end of the block, provided that the lock is still held."""
        with self.store.session() as session:
            transaction = session.begin_transaction()
            yield WriteTransaction(transaction)
            self.lock_transaction.run(load_statement("write/acquire_lock")).consume()  # fails if it was lost
            transaction.commit()

    def delete_incomplete_writes(self) -> None:
        """Delete, in batches, all hidden nodes and the edges of interrupted writes."""
        if not self.store.fetch_scalar("read/has_incomplete_writes"):
            return
        processed_count = retained_count = 0
        for statement_name in _DELETE_STATEMENTS:
            while True:
                (record,) = self.store.run_statement(statement_name, batch_size=DELETE_BATCH_SIZE)
                if not record["processed_count"]:
                    break
                processed_count += record["processed_count"]
                retained_count += record.get("retained_count", 0)
                log_progress(f"Deleting: {processed_count:,} edges and nodes")
        if retained_count:
            log_info(
                f"Kept {format_count(retained_count, 'node')} of the removed graph, for your own "
                "relationships. They now have a `formerGraph` property, and none of dimbound's labels."
            )
        self.store.run_statement("write/clear_write_markers")


@contextmanager
def acquire_write_lock(store: Store) -> Iterator[WriteLock]:
    """Wait for the write lock of `store`, and hold it until the block ends.

    This also creates any missing index, and deletes incomplete writes.

    Raises:
        NotStoredError: The database rejects writes.
    """
    from dimbound.graph.server import driver_errors  # imports the driver

    with store.session() as session:
        try:
            if not store.has_schema:
                _create_schema(store, session)
            log_progress("Waiting for the lock on the database")
            # `read/writer_count` finds the transaction by its metadata. A timeout of 0 means no timeout.
            transaction = session.begin_transaction(metadata={"dimbound": "writer"}, timeout=0)
            transaction.run(load_statement("write/acquire_lock")).consume()
        except driver_errors.DRIVER_ERRORS as error:
            if driver_errors.is_write_rejected(error):
                raise driver_errors.create_read_only_error(error) from None
            raise
        lock = WriteLock(store, transaction)
        lock.delete_incomplete_writes()
        yield lock  # closing the session rolls the transaction back, which releases the lock


def clean_up_incomplete_writes(store: Store) -> None:
    """Delete the incomplete writes in `store`, unless a writer is active or the database is read-only."""
    if store.is_empty or not store.fetch_scalar("read/has_incomplete_writes"):
        return
    if not store.fetch_scalar("read/writer_count"):
        with suppress(NotStoredError), acquire_write_lock(store):
            pass  # acquiring the lock deletes them


def _create_schema(store: Store, session: "neo4j.Session") -> None:
    """Create the indexes of `cypher/schema` that `store` lacks, and wait until all are online."""
    states = _read_index_states(store)
    if missing_names := [name for name in list_statement_names("schema") if f"dimbound_{name}" not in states]:
        log_progress("Creating indexes")
        for name in missing_names:
            _create_index(session, name)
        states = _read_index_states(store)
    while "POPULATING" in states.values():
        log_progress("Waiting for dimbound's indexes")
        time.sleep(INDEX_POLL_SECONDS)
        states = _read_index_states(store)
    for name, state in states.items():
        if state != "ONLINE":
            raise StoreError(
                f"Neo4j could not build the index {name}. `SHOW INDEXES YIELD name, failureMessage` shows "
                f"the cause. Fix it, run `DROP INDEX {name}`, and then run this command again."
            )
    store.has_schema = True


def _create_index(session: "neo4j.Session", name: str) -> None:
    from neo4j.exceptions import Neo4jError

    statement = load_statement(f"schema/{name}")
    try:
        # Two commands that create the schema concurrently can deadlock, and `execute_write` then retries.
        session.execute_write(lambda transaction: transaction.run(statement).consume())
    except Neo4jError as error:
        # Neo4j checks IF NOT EXISTS before it takes the schema lock, so another command can win the race.
        if not str(error.code).endswith("AlreadyExists"):
            raise


def _read_index_states(store: Store) -> dict[str, str]:
    return {index["name"]: index["state"] for index in store.run_statement("read/indexes")}
