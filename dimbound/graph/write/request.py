"""The description of the graph that a command needs, built from a corpus or from a stored graph."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache

from dimbound.bounds.computation import BoundComputation, ExecutionConfig
from dimbound.config import NEAR_WORDS, CorpusConfig
from dimbound.counts.counting import count_corpus
from dimbound.errors import NotStoredError
from dimbound.graph.metadata import GRAPH_FORMAT, StoredGraph, compute_graph_fingerprint, list_stored_graphs
from dimbound.graph.readers import read_count_matrix
from dimbound.graph.store import Store
from dimbound.options import CorpusOptions
from dimbound.text.corpus import Corpus
from dimbound.text.token_stream import TokenStream, spool_tokens


@dataclass(frozen=True)
class GraphRequest:
    """The graph that a command needs.

    Attributes:
        computation: The counts and levels from which the graph is written.
        fingerprint: Identifies the counts and the config, and therefore the graph's content.
        get_token_stream: Returns the corpus's tokens, reading them on the first call. None if the counts
            come from a stored graph.
        name: The name that the graph must have, or None to accept any.
        near_words: How many words must have NEAR edges, or None to accept any number.
        max_extra_edges: How many SIMILAR edges to store in addition to the required ones.
    """

    computation: BoundComputation
    fingerprint: str
    get_token_stream: Callable[[], TokenStream] | None = None
    name: str | None = None
    near_words: int | None = None
    max_extra_edges: int = 0

    @property
    def has_corpus(self) -> bool:
        """Whether the counts come from a corpus, and not from a stored graph."""
        return self.get_token_stream is not None

    @property
    def near_word_count(self) -> int:
        """The number of words that a write gives NEAR edges, limited by the vocabulary size."""
        near_words = NEAR_WORDS if self.near_words is None else self.near_words
        return min(near_words, self.computation.counts.vocabulary_size)

    def needs_near_edges(self, graph: StoredGraph | None) -> bool:
        """Return whether a write to `graph`, or to a new graph if it is None, must write NEAR edges."""
        if graph is None:
            return True
        if self.near_words is None:
            return False
        return graph.format < GRAPH_FORMAT or graph.near_word_count != self.near_word_count


def create_stored_graph_request(
    store: Store, graph: StoredGraph, options: CorpusOptions, execution: ExecutionConfig
) -> GraphRequest:
    """Return a request for `graph` itself. Its counts are read from `store` only if they are needed.

    `options` may raise the graph's `min_count`, and `execution` configures the computation.
    """
    config = graph.resolve_config(options)
    computation = BoundComputation(
        graph.name, lambda: read_count_matrix(store, graph, config.min_count), config, execution
    )
    return GraphRequest(computation, graph.fingerprint)


@contextmanager
def open_corpus_request(
    store: Store, corpus: Corpus, config: CorpusConfig, execution: ExecutionConfig
) -> Iterator[GraphRequest]:
    """Count `corpus` with `config` and `execution`, and yield the request for its graph.

    The server of `store` starts meanwhile. The token stream is a temporary file until the block ends.
    """
    with suppress(NotStoredError):  # raised again when the write is planned
        store.prepare(download=False)  # Neo4j is downloaded only after the corpus has proved readable
    with ExitStack() as stack:

        @cache
        def get_token_stream() -> TokenStream:
            return stack.enter_context(spool_tokens(corpus, config, execution.worker_count))

        counts = count_corpus(
            corpus, config, execution.worker_count, execution.use_cache, execution.scheduler, get_token_stream
        )
        computation = BoundComputation(corpus.name, lambda: counts, config, execution)
        fingerprint = compute_graph_fingerprint(counts.compute_fingerprint(), config)
        yield GraphRequest(computation, fingerprint, get_token_stream)


@contextmanager
def open_load_request(
    store: Store, corpus: Corpus, name: str | None, config: CorpusConfig, execution: ExecutionConfig
) -> Iterator[GraphRequest]:
    """Call `open_corpus_request`, but with the earlier tokenizer version that stored `corpus`, if any.

    The current tokenizer could give another fingerprint, and the load would then replace that graph instead
    of extending it. The graph is looked up in `store` by `name` or, if that is None, by the corpus's name.
    `config` and `execution` are as for `open_corpus_request`.
    """
    for graph in list_stored_graphs(store):
        is_target = graph.name == name if name else graph.corpus_name == corpus.name and corpus.is_rereadable
        has_other_tokenizer = graph.config != config and graph.config.to_options() == config.to_options()
        if is_target and has_other_tokenizer:
            with open_corpus_request(store, corpus, graph.config, execution) as request:
                if request.fingerprint == graph.fingerprint or not corpus.is_rereadable:
                    yield request
                    return
    with open_corpus_request(store, corpus, config, execution) as request:
        yield request
