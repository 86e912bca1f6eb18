"""The private server's directory: its configuration, password, data, logs and marker files."""

import hashlib
import os
import re
import secrets
import shutil
import socket
from contextlib import suppress
from pathlib import Path

from dimbound.errors import NotStoredError, StoreError
from dimbound.graph.server.log_repair import has_torn_log_error, truncate_repeated_write
from dimbound.graph.server.state import ServerState

DEFAULT_USERNAME = "neo4j"
RESERVED_BYTES = 32 * 10**6  # the free space that the server needs to start, write a checkpoint and stop
PASSWORD_HASH_ITERATIONS = 1024

_DISK_FULL_PANIC = re.compile(r"Database panic.*No space left on device")  # each log entry is one line


class ServerDirectory:
    """The files of the private server in `path`. Only the holder of the server lock may modify them.

    All releases share the directory, so the file names must not change.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data_directory = path / "data"
        self.config_directory = path / "conf"
        self.fingerprint_directory = path / "stored"
        self.lease_directory = path / "users"
        self.password_file = path / "password"
        self.console_log = path / "console.log"
        self.debug_log = path / "logs" / "debug.log"
        self.server_lock_file = path / "server.lock"
        self.watchdog_lock_file = path / "keeper.lock"
        # Neo4j's recovery moves the unreadable end of a transaction log here.
        self.discarded_transactions = path / "data/databases/neo4j/corrupted-neostore.transaction.db"
        self._port_file = path / "port"

        # A compaction runs two more servers, each in a directory with this same layout.
        self.compaction_directory = path / "compacting"
        self.compaction_source = self.compaction_directory / "from"
        self.compaction_target = self.compaction_directory / "to"
        self._compaction_source_data = self.compaction_source / "data"

        # `ServerState` describes the marker files.
        self._first_start_marker = path / "first-start"
        self._erased_marker = path / "erased"
        self._disk_filled_marker = path / "disk-filled"
        self._persistent_marker = path / "keep-running"
        self._idle_timer_file = path / "last-use"  # contains the idle timeout, which counts from its mtime

    # State

    def get_state(self) -> ServerState:
        """Return the state that the marker files record."""
        has_data = self.data_directory.exists()
        is_compacting = self._compaction_source_data.exists()
        conditions = {
            ServerState.UNINITIALIZED: not has_data and not is_compacting,
            ServerState.FIRST_START: self._first_start_marker.exists(),
            ServerState.ERASED: self._erased_marker.exists(),
            ServerState.COMPACTING: is_compacting,
            ServerState.DISK_FILLED: self._disk_filled_marker.exists(),
            ServerState.PERSISTENT: self._persistent_marker.exists(),
            ServerState.STOP_REQUESTED: not self._idle_timer_file.exists(),
        }
        return ServerState(sum(state.value for state, is_set in conditions.items() if is_set))

    def mark_started(self) -> None:
        """Clear the states FIRST_START and ERASED, so that the next launch keeps the database."""
        self._first_start_marker.unlink(missing_ok=True)
        self._erased_marker.unlink(missing_ok=True)

    def mark_erased(self) -> None:
        """Set the state ERASED."""
        self._erased_marker.touch()

    def mark_disk_filled(self) -> None:
        """Set the state DISK_FILLED, since another program may free the space before a command checks it."""
        with suppress(OSError):  # an empty file needs no block, but a file system may still reject it
            self._disk_filled_marker.touch()

    def mark_persistent(self) -> None:
        """Set the state PERSISTENT."""
        self._persistent_marker.touch()

    def mark_stop_requested(self) -> None:
        """Clear the state PERSISTENT, and set STOP_REQUESTED."""
        self._persistent_marker.unlink(missing_ok=True)
        self._idle_timer_file.unlink(missing_ok=True)

    # Idle timer

    def start_idle_timer(self, idle_seconds: int) -> None:
        """Start an idle timeout of `idle_seconds`, which clears the state STOP_REQUESTED."""
        self._idle_timer_file.write_text(str(idle_seconds))

    def reset_idle_timer(self) -> None:
        """Restart the current idle timeout, if there is one."""
        with suppress(FileNotFoundError):
            os.utime(self._idle_timer_file)

    def read_idle_period(self) -> tuple[float, float]:
        """Return the timestamps of the last use and of the timeout's expiry, or (0, 0) without a timer."""
        with suppress(OSError, ValueError):
            last_use_time = self._idle_timer_file.stat().st_mtime
            return last_use_time, last_use_time + int(self._idle_timer_file.read_text())
        return 0, 0

    # Connection details

    @property
    def port(self) -> int:
        """The Bolt port of the last launch, or 0 if there was none."""
        with suppress(OSError, ValueError):
            return int(self._port_file.read_text())
        return 0

    @property
    def uri(self) -> str:
        """The Bolt URI of the last launch."""
        return f"bolt://127.0.0.1:{self.port}"

    def read_password(self) -> str:
        """Return the generated password, or raise StoreError if its file is unreadable."""
        try:
            return self.password_file.read_text().strip()
        except OSError as error:
            raise StoreError(
                f"Cannot read the private server's password file {self.password_file}: {error.strerror}. "
                f"Restore the file, or delete {self.path} to start again without the stored graphs."
            ) from None

    # Disk space

    def get_free_bytes(self) -> int:
        """Return the free space on the directory's disk. The directory need not exist yet."""
        existing_ancestor = next(filter(Path.exists, (self.path, *self.path.parents)))
        return shutil.disk_usage(existing_ancestor).free

    def check_free_space(self, required_bytes: int) -> None:
        """Raise NotStoredError unless `required_bytes` are free in addition to RESERVED_BYTES."""
        total_bytes = required_bytes + RESERVED_BYTES
        if (free_bytes := self.get_free_bytes()) < total_bytes:
            raise NotStoredError(
                f"Neo4j needs about {total_bytes / 1e6:,.0f} MB on the disk of {self.path}, which has "
                f"{free_bytes / 1e6:,.0f} MB free. Free some space, or set DIMBOUND_HOME to another disk."
            )

    def describe_disk_problem(self) -> str | None:
        """Return an error message if the disk is full or has been since the last launch, or else None."""
        if (free_bytes := self.get_free_bytes()) < RESERVED_BYTES:
            tense, remedy = "is", "Free some space"
        elif ServerState.DISK_FILLED in self.get_state() or _DISK_FULL_PANIC.search(read_log(self.debug_log)):
            tense, remedy = "was", f"Make sure that the {free_bytes / 1e6:,.0f} MB now free remain available"
        else:
            return None
        return (
            f"The disk of {self.path} {tense} full, so Neo4j has stopped. {remedy}, and run the command "
            "again. It will recover the graphs that were stored earlier."
        )

    # Logs

    def has_started(self) -> bool:
        """Return whether the console log shows that the last launch completed its startup."""
        return " Started." in read_log(self.console_log)

    def has_port_conflict(self) -> bool:
        """Return whether the last launch failed because another process had bound its port."""
        return "already in use" in read_log(self.console_log)

    def has_torn_log(self) -> bool:
        """Return whether the last launch failed on a transaction log that ends in an incomplete entry."""
        return has_torn_log_error(read_log(self.debug_log))

    def move_discarded_transactions(self) -> Path | None:
        """Move `discarded_transactions` to the log directory. Return the new path, or None if missing."""
        with suppress(FileNotFoundError):
            return self.discarded_transactions.rename(self.debug_log.with_name(f"cut-{secrets.token_hex(4)}"))
        return None

    def delete_logs(self) -> None:
        """Delete the console and debug logs, whose error entries may quote words of a corpus."""
        _delete_directory(self.debug_log.parent)
        self.console_log.unlink(missing_ok=True)

    # Changes that require a stopped server

    def finish_maintenance(self) -> None:
        """Complete a pending erasure, and complete or roll back a compaction."""
        state = self.get_state()
        if ServerState.ERASED in state:
            _delete_directory(self.data_directory / "databases" / "neo4j")
            _delete_directory(self.data_directory / "transactions" / "neo4j")
            _delete_directory(self.fingerprint_directory)
            self.delete_logs()
        if ServerState.COMPACTING in state and not self.data_directory.exists():
            self._compaction_source_data.rename(self.data_directory)
        # The watchdogs of the compaction's servers may still be exiting, and recreating their lock files.
        shutil.rmtree(self.compaction_directory, ignore_errors=True)

    def prepare_launch(self) -> None:
        """Repair the transaction logs, write the configuration, and initialize the data if there is none."""
        self._persistent_marker.unlink(missing_ok=True)
        if ServerState.FIRST_START in self.get_state():
            shutil.rmtree(self.data_directory, ignore_errors=True)
        self.check_free_space(0)
        self._disk_filled_marker.unlink(missing_ok=True)
        for database in ("system", "neo4j"):
            truncate_repeated_write(self.data_directory / "transactions" / database)
        self._write_config()
        if self.debug_log.exists():
            self.debug_log.replace(self.debug_log.with_name("debug-before.log"))
        if not self.data_directory.exists():
            self._first_start_marker.touch()
            self._generate_password()

    def _write_config(self) -> None:
        settings = Path(__file__).with_name("neo4j.conf").read_text().splitlines()
        if self.has_torn_log():
            # This setting makes Neo4j truncate the log at any failure, so first rule out a lack of space.
            self.check_free_space(get_directory_size(self.data_directory / "transactions"))
            settings.append("internal.dbms.tx_log.fail_on_corrupted_log_files=false")
        port = _find_free_port(self.port)
        settings.append(f"server.bolt.listen_address=127.0.0.1:{port}")
        self._port_file.write_text(str(port))
        self.config_directory.mkdir(exist_ok=True)
        (self.config_directory / "neo4j.conf").write_text("\n".join(settings) + "\n")

    def _generate_password(self) -> None:
        """Write a random password, hashed as by `neo4j-admin dbms set-initial-password` but without Java."""
        password, salt = secrets.token_hex(24), secrets.token_bytes(32)
        self.password_file.touch(mode=0o600)
        self.password_file.write_text(password)
        digest = salt + password.encode()
        for _ in range(PASSWORD_HASH_ITERATIONS):
            digest = hashlib.sha256(digest).digest()
        entry = f"{DEFAULT_USERNAME}:SHA-256,{digest.hex()},{salt.hex()},{PASSWORD_HASH_ITERATIONS}:\n"
        (self.data_directory / "dbms").mkdir(parents=True)
        (self.data_directory / "dbms" / "auth.ini").write_bytes(entry.encode())


def read_log(path: Path) -> str:
    """Return the text of the log file at `path`, or an empty string if it does not exist."""
    with suppress(FileNotFoundError):
        return path.read_text(encoding="utf-8", errors="replace")
    return ""


def get_directory_size(directory: Path) -> int:
    """Return the total size in bytes of everything below `directory`."""
    total_bytes = 0
    for path in directory.rglob("*"):
        with suppress(FileNotFoundError):  # a running server prunes its transaction logs
            total_bytes += path.stat().st_size
    return total_bytes


def _delete_directory(directory: Path) -> None:
    if directory.exists():
        shutil.rmtree(directory)


def _find_free_port(preferred_port: int) -> int:
    """Return `preferred_port` if it is free, so that a saved URI stays valid, and otherwise any free port."""
    with socket.socket() as probe:
        if os.name == "posix":  # as Java does, so that connections in TIME_WAIT do not block the port
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", preferred_port))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
