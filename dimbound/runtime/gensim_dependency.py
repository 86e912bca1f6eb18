"""The check for gensim, which is optional because pip has no wheel of it for the latest Pythons."""

from importlib.util import find_spec
from pathlib import Path

from dimbound.errors import DimboundError

INSTALL_HINT = (
    "To get it, install dimbound with pip under Python 3.13, or in an environment from "
    "`conda create -n dimbound -c conda-forge python=3.14 pip gensim`."
)


def has_gensim() -> bool:
    """Return whether gensim is installed, without importing it, which takes a second."""
    return find_spec("gensim") is not None


def require_gensim(feature: str, alternative: str = "") -> None:
    """Raise DimboundError unless gensim is installed.

    Args:
        feature: What needs gensim, as the subject of the error's first sentence.
        alternative: A sentence that says how to proceed without gensim.
    """
    if not has_gensim():
        separator = " " if alternative else ""
        raise DimboundError(
            feature, f" needs gensim, which is not installed. {INSTALL_HINT}{separator}", alternative
        )


def get_gensim_data_directory() -> Path:
    """Return the directory of the data files that gensim installs. The caller checks `has_gensim` first."""
    spec = find_spec("gensim")
    assert spec and spec.origin
    return Path(spec.origin).parent / "test" / "test_data"
