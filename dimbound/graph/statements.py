"""Loading of the Cypher statements in `cypher/`."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path

CYPHER_DIRECTORY = Path(str(files("dimbound.cypher")))


@cache
def load_statement(name: str) -> str:
    """Return the statement `name`, such as "server/ping" for `cypher/server/ping.cypher`.

    Each `<<fragment>>` in it is replaced by the text of `cypher/fragments/fragment.cypher`.
    """
    text = (CYPHER_DIRECTORY / f"{name}.cypher").read_text(encoding="utf-8")
    return re.sub(r"<<(\w+)>>", lambda match: load_statement(f"fragments/{match[1]}"), text)


def list_statement_names(subdirectory: str) -> list[str]:
    """Return the sorted file stems of the statements in `subdirectory` of `cypher/`."""
    return sorted(path.stem for path in (CYPHER_DIRECTORY / subdirectory).glob("*.cypher"))
