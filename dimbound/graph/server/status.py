"""The status of a server, as `dimbound db status` reports it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any


@dataclass(frozen=True, kw_only=True)
class ServerStatus:
    """A snapshot of a server's status. The attributes after `uri` apply only to the private server.

    Attributes:
        is_private: Whether this is the private server.
        is_running: Whether the server is running.
        uri: The Bolt URI, or None if the server is stopped.
        is_persistent: Whether the server is running with its idle timeout disabled.
        is_in_use: Whether the server is running and a command or `Store` holds a lease on it.
        idle_seconds: The idle timeout.
        stops_at: The time at which the idle timeout expires, or None if it is not counting down.
        pid: The id of the Java process, or None if the server is stopped.
        username: The user name for logging in.
        password_file: The file that contains the password.
        directory: The directory that contains the server's data and logs.
    """

    is_private: bool
    is_running: bool
    uri: str | None
    is_persistent: bool = False
    is_in_use: bool = False
    idle_seconds: float = 0
    stops_at: datetime | None = None
    pid: int | None = None
    username: str | None = None
    password_file: Path | None = None
    directory: Path | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the status in the format of the command's JSON output."""
        if not self.is_private:
            return {"running": self.is_running, "private": False, "uri": self.uri}
        return {
            "running": self.is_running,
            "private": True,
            "kept": self.is_persistent,
            "in_use": self.is_in_use,
            "stops_at": self.stops_at.isoformat(timespec="seconds") if self.stops_at else None,
            "pid": self.pid,
            "uri": self.uri,
            "username": self.username,
            "password_file": str(self.password_file),
            "folder": str(self.directory),
        }
