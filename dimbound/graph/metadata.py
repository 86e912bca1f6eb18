"""The metadata of stored graphs: the properties of a Graph node, and the lookup of graphs by name.

The property names in this module are part of the stored format, which docs/graph.md describes.
"""

import hashlib
from collections.abc import Container
from dataclasses import dataclass
from typing import Any, Self

from dimbound.bounds.cliques import Clique, CliqueResult
from dimbound.bounds.search import PROOF_VERSION, FirstPass
from dimbound.config import CorpusConfig
from dimbound.errors import StoreError, UsageError
from dimbound.graph.store import Store
from dimbound.messages import Message, Parameter
from dimbound.options import CorpusOptions
from dimbound.similarity.cosine import Cosine
from dimbound.text.tokenizers import normalise_text

GRAPH_FORMAT = 2
MAX_NAME_LENGTH = 200
MAX_INDEXED_TEXT_LENGTH = 1_000  # in characters; a Neo4j index rejects values above about 8,000 bytes

SUMMARY_COLUMNS = (
    "name", "corpus", "tokens", "vocabulary", "min_count", "window", "tokenizer", "lowercase", "encoding",
    "field", "input_format", "split_sentences", "tokenizer_version", "edges", "stored_edges", "near_words",
    "clique_size", "proven", "fingerprint", "format", "models", "proof_version", "neighbours", "communities",
    "tokenized",
)  # fmt: skip

_FIRST_PASS_PREFIX = "greedy_"  # distinguishes the first pass's result from the last search's

type GraphProperties = dict[str, Any]


@dataclass(frozen=True)
class StoredGraph:
    """A snapshot of a Graph node.

    Attributes:
        name: The graph's name.
        build_id: A random id that distinguishes the graph from any other that had, or takes, its name.
        fingerprint: The result of `compute_graph_fingerprint`.
        format: The version of the stored format.
        corpus_name: The name of the corpus that was counted.
        config: How the corpus was read and counted.
        token_count: The number of tokens in the corpus.
        vocabulary_size: The number of Word nodes.
        edge_count: The number of SIMILAR edges in all levels, whether stored or not.
        stored_edge_count: The number of SIMILAR edges that are stored.
        near_word_count: The NEAR edges connect this many of the most frequent words.
        first_pass: The first pass, without its search state.
        best_result: The result of the last search or, if there has been none, of the first pass.
        is_search_finished: Whether the last search ran to completion.
        has_stale_proofs: Whether the bounds come from another version of the solver.
        models: The names of the models that have TRAINED edges.
        is_replacing_model: Whether a write of TRAINED edges is in progress, or was interrupted.
        summary: The result of `summarize_graph`.
    """

    name: str
    build_id: str
    fingerprint: str
    format: int
    corpus_name: str
    config: CorpusConfig
    token_count: int
    vocabulary_size: int
    edge_count: int
    stored_edge_count: int
    near_word_count: int
    first_pass: FirstPass
    best_result: CliqueResult
    is_search_finished: bool
    has_stale_proofs: bool
    models: list[str]
    is_replacing_model: bool
    summary: GraphProperties

    @classmethod
    def from_properties(cls, node: GraphProperties) -> Self:
        """Parse the properties `node`, or raise StoreError if their format is newer than GRAPH_FORMAT."""
        if node["format"] > GRAPH_FORMAT:
            raise StoreError(
                f"The graph {node['name']!r} has format {node['format']}, and this dimbound reads format "
                f"{GRAPH_FORMAT}. Upgrade dimbound."
            )
        first_pass = _parse_first_pass(node)
        return cls(
            name=node["name"],
            build_id=node["build"],
            fingerprint=node["fingerprint"],
            format=node["format"],
            corpus_name=node["corpus"],
            config=_parse_config(node),
            token_count=node["tokens"],
            vocabulary_size=node["vocabulary"],
            edge_count=node["edges"],
            stored_edge_count=node["stored_edges"],
            near_word_count=node["near_words"],
            first_pass=first_pass,
            best_result=_parse_clique_result(node) if "clique" in node else first_pass.result,
            is_search_finished=node.get("finished", False),
            has_stale_proofs=_get_proof_version(node) != PROOF_VERSION,
            models=node.get("models", []),
            is_replacing_model="replacing" in node,
            summary=summarize_graph(node),
        )

    @property
    def upgrade_hint(self) -> Message:
        """A sentence that tells the user how to upgrade the graph to the current format."""
        return Message(
            "Load the same corpus again, with the same options and ",
            Parameter("name", self.name),
            ", to upgrade the graph and keep its TRAINED edges.",
        )

    def normalize_word(self, word: str) -> str:
        """Return the `text` property of the Word node for `word`, as a user typed it."""
        return to_indexed_text(normalise_text(word, self.config.lowercase, self.config.tokenizer_version))

    def resolve_config(self, options: CorpusOptions) -> CorpusConfig:
        """Return the graph's config, overridden by `options`.

        Raises:
            UsageError: `options` lowers `min_count`, or changes any other value.
        """
        config = CorpusConfig.from_options(options, self.config)
        if config.min_count < self.config.min_count:
            raise UsageError(
                f"The graph {self.name!r} contains only words of count {self.config.min_count} or more. For ",
                Parameter("min_count", config.min_count),
                ", give the corpus instead.",
            )
        stored_options = self.config.to_options()
        for option_name, value in config.to_options().items():
            if option_name != "min_count" and value != stored_options[option_name]:
                raise UsageError(
                    f"The graph {self.name!r} was counted with another ",
                    Parameter(option_name),
                    f" ({stored_options[option_name]!r}). For ",
                    Parameter(option_name, value),
                    ", give the corpus instead.",
                )
        return config

    def check_models_complete(self) -> None:
        """Raise StoreError if the graph has a mixture of old and new TRAINED edges."""
        if self.is_replacing_model:
            raise StoreError(
                f"A model is being loaded into {self.name!r}, so its TRAINED edges are mixed. Wait for that "
                "load to finish. If it was interrupted, run `dimbound db list` to clean up."
            )

    def create_corruption_error(self, elements: str) -> StoreError:
        """Return the error for a graph whose `elements`, such as "words", were modified externally."""
        return StoreError(
            f"The {elements} in the graph {self.name!r} have changed since it was stored. "
            "Remove it with `dimbound db drop`, and load it again."
        )


def read_graph_properties(store: Store) -> list[GraphProperties]:
    """Return the properties of each Graph node in `store`, by name. An empty store is not started."""
    return [] if store.is_empty else [record["graph"] for record in store.run_statement("read/graphs")]


def list_stored_graphs(store: Store) -> list[StoredGraph]:
    """Return the graphs in `store`, except those of a format newer than GRAPH_FORMAT."""
    nodes = read_graph_properties(store)
    return [StoredGraph.from_properties(node) for node in nodes if node["format"] <= GRAPH_FORMAT]


def get_graph(store: Store, name: str | None, parameter_name: str = "graph") -> StoredGraph:
    """Return the graph in `store` called `name` or, if `name` is None, the only graph.

    Raises:
        StoreError: No graph matches, or several do. The message then asks for `parameter_name`.
    """
    nodes = read_graph_properties(store)
    matching_nodes = [node for node in nodes if name in (None, node["name"])]
    if len(matching_nodes) == 1:
        return StoredGraph.from_properties(matching_nodes[0])
    cause = "" if name is None else f"No graph is called {name!r}. "
    if not nodes:
        raise StoreError(f"{cause}No graph is stored yet: run `dimbound load CORPUS` first.")
    stored_names = ", ".join(node["name"] for node in nodes)
    if name is None:
        raise StoreError("Choose a graph with ", Parameter(parameter_name), f". Stored: {stored_names}.")
    raise StoreError(f"{cause}Stored: {stored_names}.")


def reload_graph(store: Store, graph: StoredGraph, nodes: list[GraphProperties] | None = None) -> StoredGraph:
    """Return the current state of `graph`, from `nodes` if they have just been read, or else from `store`.

    Readers take no lock, so they call this after a read, to check that the graph still exists.

    Raises:
        StoreError: The graph has been replaced or dropped.
    """
    for node in read_graph_properties(store) if nodes is None else nodes:
        if node.get("build") == graph.build_id:
            return StoredGraph.from_properties(node)
    raise StoreError(f"Another command replaced or dropped {graph.name!r} meanwhile. Run this one again.")


def summarize_graph(node: GraphProperties) -> GraphProperties:
    """Return the SUMMARY_COLUMNS of `node`. Only `format` is required, so a newer graph is listed too."""
    summary = {column: node.get(column) for column in SUMMARY_COLUMNS}
    summary["models"] = node.get("models", [])
    summary["proof_version"] = _get_proof_version(node)
    summary["neighbours"] = "raw counts" if node["format"] == 1 else "count model"
    summary["tokenized"] = node.get("tokenized", False)
    if summary["proven"] and summary["proof_version"] != PROOF_VERSION:
        summary["proven"] = False
    return summary


def compute_graph_fingerprint(counts_fingerprint: str, config: CorpusConfig) -> str:
    """Return the hash that identifies a graph's content, from `counts_fingerprint` and `config`.

    It omits options such as `encoding`, which describe only how the text was saved.
    """
    key = (counts_fingerprint, config.min_count, config.window, config.tokenizer, config.lowercase)
    return hashlib.sha256(repr(key).encode()).hexdigest()


def to_indexed_text(word: str) -> str:
    """Return the `text` property for `word`.

    A word that is too long to index is truncated and suffixed with its hash. Its node also has `full_text`.
    """
    if len(word) <= MAX_INDEXED_TEXT_LENGTH:
        return word
    return f"{word[:MAX_INDEXED_TEXT_LENGTH]}…{hashlib.sha256(word.encode()).hexdigest()[:16]}"


def validate_name(name: str, parameter_name: str) -> str:
    """Return `name`, or raise UsageError for `parameter_name` if it cannot name a graph or a model."""
    if not isinstance(name, str) or not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise UsageError(
            Parameter(parameter_name),
            f" must be 1 to {MAX_NAME_LENGTH} printable characters, and not blank; got {name!r}.",
        )
    return name


def make_unique_name(name: str, existing_names: Container[str]) -> str:
    """Return `name`, with `+` appended until it is not in `existing_names`.

    Generated names pass through this, because only a name that the user passes may replace anything.
    """
    while name in existing_names:
        name += "+"
    return name


def serialize_config(config: CorpusConfig) -> GraphProperties:
    """Return the Graph node's properties for `config`."""
    return {
        "min_count": config.min_count,
        "window": config.window,
        "tokenizer": config.tokenizer,
        "lowercase": config.lowercase,
        "encoding": config.encoding,
        "field": config.to_options()["field"],
        "input_format": config.input_format,
        "split_sentences": config.split_sentences,
        "tokenizer_version": config.tokenizer_version,
    }


def _parse_config(node: GraphProperties) -> CorpusConfig:
    return CorpusConfig(
        min_count=node["min_count"],
        window=node["window"],
        tokenizer=node["tokenizer"],
        lowercase=node["lowercase"],
        encoding=node.get("encoding", "utf-8"),
        field=node.get("field"),
        input_format=node.get("input_format"),
        split_sentences=node.get("split_sentences", False),
        tokenizer_version=node.get("tokenizer_version", 1),  # the first release did not store it
    )


def serialize_first_pass(first_pass: FirstPass) -> GraphProperties:
    """Return the Graph node's properties for `first_pass`."""
    return _serialize_clique_result(first_pass.result, _FIRST_PASS_PREFIX) | {
        "proof_version": PROOF_VERSION,
        "tokens": first_pass.token_count,
        "vocabulary": first_pass.vocabulary_size,
        "profile_min_counts": list(first_pass.profile),
        "profile_clique_sizes": [clique_size for clique_size, _ in first_pass.profile.values()],
        "profile_proven": [is_proven for _, is_proven in first_pass.profile.values()],
        "disjoint": first_pass.disjoint_words,
    }


def _parse_first_pass(node: GraphProperties) -> FirstPass:
    profile_entries = zip(node["profile_clique_sizes"], node["profile_proven"], strict=True)
    return FirstPass(
        result=_parse_clique_result(node, _FIRST_PASS_PREFIX),
        vocabulary_size=node["vocabulary"],
        token_count=node["tokens"],
        profile=dict(zip(node["profile_min_counts"], profile_entries, strict=True)),
        disjoint_words=node["disjoint"],
        is_pretokenized=node.get("tokenized", False),
    )


def serialize_search_result(result: CliqueResult, is_finished: bool) -> GraphProperties:
    """Return the Graph node's properties for a search's `result`, and for whether it `is_finished`."""
    return _serialize_clique_result(result) | {
        "clique_size": result.clique.size,
        "proven": result.is_proven,
        "finished": is_finished,
    }


def _serialize_clique_result(result: CliqueResult, prefix: str = "") -> GraphProperties:
    clique = result.clique
    return {
        f"{prefix}clique": list(clique.words),
        f"{prefix}exact": clique.cosine and str(clique.cosine),
        f"{prefix}class": clique.square_free,
        f"{prefix}upper_bound": result.upper_bound,
        f"{prefix}floating_point": result.uses_floating_point or None,
    }


def _parse_clique_result(node: GraphProperties, prefix: str = "") -> CliqueResult:
    exact_cosine = node.get(f"{prefix}exact")
    cosine = Cosine.parse(exact_cosine) if exact_cosine else None
    clique = Clique(tuple(node[f"{prefix}clique"]), cosine, node.get(f"{prefix}class"))
    return CliqueResult(clique, node[f"{prefix}upper_bound"], bool(node.get(f"{prefix}floating_point")))


def _get_proof_version(node: GraphProperties) -> int:
    return int(node.get("proof_version", 1))
