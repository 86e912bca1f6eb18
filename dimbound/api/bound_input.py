"""The input of `bound` and `levels`: a corpus or a stored graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from dimbound.bounds.computation import BoundComputation, ExecutionConfig
from dimbound.bounds.engine import Engine, MemoryEngine
from dimbound.config import CorpusConfig
from dimbound.errors import UsageError
from dimbound.graph.engine import Neo4jEngine
from dimbound.graph.metadata import get_graph
from dimbound.graph.store import Store, open_store
from dimbound.graph.write.request import create_stored_graph_request, open_corpus_request
from dimbound.graph.write.write_lock import clean_up_incomplete_writes
from dimbound.messages import Parameter
from dimbound.options import CorpusOptions
from dimbound.runtime.threads import open_thread_pool
from dimbound.text.corpus import CorpusLike, open_corpus


@dataclass(frozen=True)
class BoundInput:
    """What to compute a bound from, and where. Exactly one of `corpus` and `graph` must be given.

    Attributes:
        corpus: The corpus to count.
        graph: The name of a stored graph.
        store: The database. None means no database for a corpus, and the default one for a graph.
        options: The corpus options. One that is None takes the graph's value, or else the default.
        execution: The limits and the parallelism of the computation.
    """

    corpus: CorpusLike | None
    graph: str | None
    store: Store | None
    options: CorpusOptions
    execution: ExecutionConfig

    def __post_init__(self) -> None:
        if (self.corpus is None) == (self.graph is None):
            raise UsageError(
                "Give either a corpus or ", Parameter("graph"), ". To try it out, the corpus can be `sample`."
            )

    @contextmanager
    def open_engine(self) -> Iterator[Engine]:
        """Yield the engine for this input. A corpus is counted first."""
        config = CorpusConfig.from_options(self.options)  # validates the options before a server starts
        if self.corpus is None:
            with open_store(self.store) as store, open_thread_pool(1) as executor:
                clean_up_incomplete_writes(store)
                graph = get_graph(store, self.graph)
                request = create_stored_graph_request(store, graph, self.options, self.execution)
                yield Neo4jEngine(store, request, executor, graph)
            return
        corpus = open_corpus(self.corpus)
        if self.store is None:
            yield MemoryEngine(BoundComputation.from_corpus(corpus, config, self.execution))
            return
        with (
            open_corpus_request(self.store, corpus, config, self.execution) as request,
            open_thread_pool(1) as executor,
        ):
            yield Neo4jEngine(self.store, request, executor)
