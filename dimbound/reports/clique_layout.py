"""The layout of the report's bipartite drawing of a clique's words and their shared contexts."""

from dataclasses import dataclass

from dimbound.bounds.result import SharedContext
from dimbound.counts.matrix import WordCounts

MAX_WORDS = 30
MAX_CONTEXTS = 12
LINE_HEIGHT = 20  # SVG units
MAX_LABEL_LENGTH = 12  # characters


@dataclass(frozen=True)
class Node:
    """A word or a context, drawn at height `y` with its `label` and an optional `annotation`."""

    label: str
    y: float
    annotation: str = ""


@dataclass(frozen=True)
class CliqueLayout:
    """Two columns of nodes. Each of `edges` holds the y coordinates of a word and of one of its contexts."""

    words: list[Node]
    contexts: list[Node]
    edges: list[tuple[float, float]]
    height: int


def compute_clique_layout(clique: list[WordCounts], shared_contexts: list[SharedContext]) -> CliqueLayout:
    """Return the layout of the first words of `clique` and the first of its `shared_contexts`."""
    contexts = shared_contexts[:MAX_CONTEXTS]
    # Grouping words by the contexts that they have reduces edge crossings.
    words = sorted(
        clique[:MAX_WORDS], key=lambda word: [context["context"] not in word.contexts for context in contexts]
    )
    height = LINE_HEIGHT * max(len(words), len(contexts))
    word_nodes = [
        Node(_truncate_label(word.text), y)
        for word, y in zip(words, _compute_y_coordinates(len(words), height), strict=True)
    ]
    context_nodes = [
        Node(_format_context(context["context"]), y, annotation=f"({context['words']})")
        for context, y in zip(contexts, _compute_y_coordinates(len(contexts), height), strict=True)
    ]
    edges = [
        (word_node.y, context_node.y)
        for word, word_node in zip(words, word_nodes, strict=True)
        for context, context_node in zip(contexts, context_nodes, strict=True)
        if context["context"] in word.contexts
    ]
    return CliqueLayout(word_nodes, context_nodes, edges, height)


def _compute_y_coordinates(node_count: int, height: int) -> list[float]:
    return [(index + 0.5) * height / node_count for index in range(node_count)]


def _format_context(token: str) -> str:
    """Return the label of a context, where the empty `token` is the sentence boundary."""
    return f"“{_truncate_label(token)}”" if token else "boundary"


def _truncate_label(text: str) -> str:
    return text if len(text) <= MAX_LABEL_LENGTH else f"{text[: MAX_LABEL_LENGTH - 1]}…"
