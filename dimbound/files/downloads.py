"""Downloads that are cached on disk and verified against a pinned SHA-256 checksum."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from dimbound.errors import DimboundError
from dimbound.files.atomic_write import create_directory, write_atomically
from dimbound.runtime.progress import log_info, log_progress
from dimbound.runtime.threads import call_in_daemon_thread, map_in_threads

if TYPE_CHECKING:
    from dimbound.files.http_client import HttpClient

MAX_CONNECTIONS = 8


@dataclass(frozen=True)
class RemoteFile:
    """A file on a server, and its local copy.

    Attributes:
        relative_url: The file's URL, relative to the server's base URL.
        sha256: The expected checksum, in hexadecimal.
        path: The path of the local copy.
    """

    relative_url: str
    sha256: str
    path: Path

    def has_valid_checksum(self) -> bool:
        """Return whether the local copy exists and matches `sha256`."""
        if not self.path.is_file():
            return False
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256

    def download(self, client: "HttpClient") -> None:
        """Fetch the file with `client`, and write `path` atomically.

        Raise FileNotFoundError if the server lacks the file, or if its content does not match `sha256`.
        """
        log_progress(f"Downloading {self.path.name}")
        content = call_in_daemon_thread(lambda: client.fetch_bytes(self.relative_url))
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise FileNotFoundError(f"{self.path.name} does not have its pinned checksum")
        create_directory(self.path.parent)
        with write_atomically(self.path) as temporary_path:
            temporary_path.write_bytes(content)


def download_missing_files(
    files: Sequence[RemoteFile],
    base_url: str,
    directory: Path,
    description: str,
    skip_unavailable: bool = False,
) -> str | None:
    """Download the files whose local copies are missing or corrupt.

    Args:
        files: The required files.
        base_url: The URL that each file's `relative_url` is appended to.
        directory: The cache directory. A lock file in it serialises concurrent downloads.
        description: A noun phrase for the files, to show in the log.
        skip_unavailable: Continue after a file that the server lacks, or serves with another checksum.

    Returns:
        The reason for the first failure, or None if every file is now valid.
    """
    failures: list[Exception] = []

    def download_file(file: RemoteFile) -> None:
        try:
            file.download(client)
        except FileNotFoundError as error:
            if not skip_unavailable:
                raise
            failures.append(error)

    try:
        if missing_files := [file for file in files if not file.has_valid_checksum()]:
            from dimbound.files.http_client import HttpClient

            directory.mkdir(parents=True, exist_ok=True)
            with FileLock(directory / "download.lock"), HttpClient(base_url, MAX_CONNECTIONS) as client:
                # Download one file first, so that an offline machine fails after a single request.
                download_file(missing_files[0])
                log_info(f"Downloading {description}, once.")
                map_in_threads(download_file, missing_files[1:], MAX_CONNECTIONS)
    except (OSError, ValueError, DimboundError) as error:
        failures.append(error)
    return str(failures[0]) if failures else None
