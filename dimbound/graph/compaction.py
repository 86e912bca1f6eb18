"""Compaction: rewriting the private server's files without deleted data.

Neo4j Community never shrinks its files, and has no command that does. So the database is copied to a second
server, and the copy replaces the original only after it has been verified. During the copy, the original is
served on another port, so that no other client can write to it.
"""

import shutil

from dimbound.errors import StoreError
from dimbound.graph.database_copy import copy_database
from dimbound.graph.disk_usage import BYTES_PER_EDGE, add_log_overhead
from dimbound.graph.server.directory import ServerDirectory, get_directory_size
from dimbound.graph.server.errors import ServerFailureError
from dimbound.graph.server.local import LocalServer
from dimbound.graph.server.manager import ServerManager
from dimbound.graph.store import Store
from dimbound.graph.write.write_lock import clean_up_incomplete_writes

BYTES_PER_NODE = 2_000  # a word with its contexts

# The subdirectories of `data/` that contain the Neo4j users and their passwords.
_SYSTEM_SUBDIRECTORIES = ("dbms", "databases/system", "transactions/system")


def compact_store(store: Store) -> int:
    """Compact the private server of `store`, and return the number of bytes freed.

    Raises:
        UsageError: If `store` is on a remote server.
        StoreError: If another client is using the server, or the copy fails.
    """
    manager = store.server.require_manager()
    if store.is_empty:
        return 0
    store.connect()
    directory = manager.directory
    original_bytes = get_directory_size(directory.path)
    if not store.erase_if_unused():
        clean_up_incomplete_writes(store)
        with manager.lock():
            if manager.has_other_leases() or store.fetch_scalar("server/has_other_transactions"):
                raise StoreError(
                    "Another command or Store is using the private server. Try again when it has finished."
                )
            directory.check_free_space(_estimate_copy_size(store, directory))
            store.disconnect()
            with manager.stop_temporarily():
                _replace_with_copy(manager)
    return max(original_bytes - get_directory_size(directory.path), 0)


def _estimate_copy_size(store: Store, directory: ServerDirectory) -> int:
    """Return the bytes that the copy needs: at most the current size, and far less after a large drop."""
    node_count, edge_count = store.run_statement("server/count_elements")[0]
    current_bytes = get_directory_size(directory.data_directory / "databases")
    return add_log_overhead(min(current_bytes, node_count * BYTES_PER_NODE + edge_count * BYTES_PER_EDGE))


def _replace_with_copy(manager: ServerManager) -> None:
    """Replace the data of the stopped server of `manager` with a verified copy, or leave it unchanged."""
    directory = manager.directory
    source, target = map(LocalServer, manager.create_compaction_managers())
    try:
        for server in (source, target):
            server.directory.path.mkdir(0o700, parents=True, exist_ok=True)
            shutil.copy(directory.password_file, server.password_file)
        for name in _SYSTEM_SUBDIRECTORIES:
            shutil.copytree(directory.data_directory / name, target.directory.data_directory / name)
        directory.data_directory.rename(source.directory.data_directory)
        with Store.from_server(source) as source_store, Store.from_server(target) as target_store:
            source_store.prepare()
            target_store.prepare()
            copy_database(source_store, target_store)
        # This rename is the commit. Before it, `finish_maintenance` restores the original data.
        target.directory.data_directory.rename(directory.data_directory)
        directory.delete_logs()
    except StoreError as error:
        # The logs of `source` and `target` are about to be deleted, so do not refer to them.
        reason = error.reason if isinstance(error, ServerFailureError) else error.message
        raise StoreError(
            "The database could not be copied, and is unchanged. ",
            directory.describe_disk_problem() or reason,
        ) from error
    finally:
        manager.finish_maintenance()
