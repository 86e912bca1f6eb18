"""Properties of this machine: dimbound's data and cache directories, and the amount of memory."""

import os
from pathlib import Path

import platformdirs


def get_data_directory() -> Path:
    """Return the directory for persistent data, such as the private server's databases and password.

    It is DIMBOUND_HOME if that is set, and otherwise the platform's user data directory.
    """
    home = os.environ.get("DIMBOUND_HOME")
    return Path(home).expanduser().resolve() if home else platformdirs.user_data_path("dimbound")


def get_cache_directory() -> Path:
    """Return the directory for files that can be downloaded or computed again.

    It is DIMBOUND_HOME/cache if that variable is set, and otherwise the platform's user cache directory.
    """
    if os.environ.get("DIMBOUND_HOME"):
        return get_data_directory() / "cache"
    return platformdirs.user_cache_path("dimbound")


def get_total_memory_bytes() -> int:
    """Return the size of this machine's physical memory."""
    import psutil

    return int(psutil.virtual_memory().total)
