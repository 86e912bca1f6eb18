"""Checks on the summary of a stored graph, as `load` and `graphs` return it."""

from collections.abc import Mapping
from typing import Any

from dimbound.bounds.search import PROOF_VERSION
from dimbound.graph.metadata import GRAPH_FORMAT


def has_newer_format(summary: Mapping[str, Any]) -> bool:
    """Return whether the graph of `summary` was stored in a format that this version cannot read."""
    return bool(summary["format"] > GRAPH_FORMAT)


def has_stale_proof(summary: Mapping[str, Any]) -> bool:
    """Return whether the bounds in `summary` were computed by another version of the solver."""
    return bool(summary["proof_version"] != PROOF_VERSION)
