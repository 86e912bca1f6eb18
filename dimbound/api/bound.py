"""`bound` and `levels`: the largest clique of a corpus or a stored graph, overall and for each level."""

from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING

from dimbound.api.bound_input import BoundInput
from dimbound.api.bound_result import Bound
from dimbound.bounds.computation import ExecutionConfig
from dimbound.bounds.pipeline import compute_bound, compute_levels
from dimbound.bounds.result import LevelRow as LevelRow
from dimbound.config import MAX_EDGES, TIME_LIMIT, TOLERANCE
from dimbound.errors import UsageError
from dimbound.graph.store import Store
from dimbound.messages import Parameter
from dimbound.options import CorpusOptions, Fields
from dimbound.text.corpus import CorpusLike
from dimbound.validation import validate_choice, validate_int

if TYPE_CHECKING:
    import pandas

METRICS = ("cosine", "euclidean")


def bound(
    corpus: CorpusLike | None = None,
    min_count: int | None = None,
    *,
    graph: str | None = None,
    store: Store | None = None,
    metric: str = "cosine",
    tolerance: float = TOLERANCE,
    time_limit: float | None = TIME_LIMIT,
    jobs: int | None = None,
    max_edges: int = MAX_EDGES,
    cache: bool = True,
    scheduler: str | None = None,
    window: int | None = None,
    tokenizer: str | None = None,
    lowercase: bool | None = None,
    encoding: str | None = None,
    field: Fields = None,
    input_format: str | None = None,
    split_sentences: bool | None = None,
) -> Bound:
    """Compute a lower bound on the embedding dimension for a corpus or a stored graph.

    The bound comes from the largest set of words whose count rows have equal pairwise cosines. An
    embedding that keeps them equally similar needs enough dimensions for that many equiangular lines.

    Args:
        corpus: A path, directory or glob pattern, a list of those, "nltk:NAME", "sample", or an iterable
            of token lists. Default: None, which requires `graph`.
        min_count: The minimum frequency of a word. Default: 5.
        graph: The name of a stored graph to use instead of `corpus`. The corpus options then default to
            the graph's, and only `min_count` may differ, by being higher. Default: None.
        store: The Neo4j store that holds the graph and the results. Default: None, which searches `corpus`
            in memory, and looks for `graph` in the default store.
        metric: "cosine", or "euclidean" for words at equal distances. Default: "cosine".
        tolerance: The RMS error of the cosine for `tolerance_dimensions`, in [0, 1). Default: 0.05.
        time_limit: The seconds for building and searching levels, or None for no limit. Default: 300.
        jobs: The number of threads. Default: None, for one per core, up to 8.
        max_edges: The maximum number of SIMILAR edges to store. If the search needs more, it runs in
            memory. Default: 10,000,000.
        cache: Whether the counts are read from and written to the disk cache. Default: True.
        scheduler: The address of a Dask scheduler. Default: None, which runs locally.
        window: The number of context tokens on each side of a word. Default: 1.
        tokenizer: "words", "whitespace" or "nltk". Default: "words".
        lowercase: Whether tokens are lower-cased. Default: True.
        encoding: The text encoding of the corpus files. Default: "utf-8".
        field: The column or key with the text, or several. Default: "text", or the only one with prose.
        input_format: The format of the corpus files, such as "csv". Default: detected for each file.
        split_sentences: Whether to detect sentence boundaries. Default: False, so a line is a sentence.

    Returns:
        The bound and its evidence. If the time limit is reached, `proven` is False: the bound still holds,
        but a larger clique may exist.

    Raises:
        UsageError: If an argument is invalid, or unless exactly one of `corpus` and `graph` is given.
        CorpusError: If the corpus cannot be read, or exceeds a size limit.
        StoreError: If Neo4j fails, or `graph` does not exist.
        ClusterError: If the Dask cluster is unreachable, or cannot run the tasks.
    """
    corpus_options = CorpusOptions(
        min_count=min_count,
        window=window,
        tokenizer=tokenizer,
        lowercase=lowercase,
        encoding=encoding,
        field=field,
        input_format=input_format,
        split_sentences=split_sentences,
    )
    execution = ExecutionConfig(time_limit, jobs, max_edges, cache, scheduler)
    bound_input = BoundInput(corpus, graph, store, corpus_options, execution)
    tolerance = _validate_tolerance(tolerance)
    if validate_choice("metric", metric, METRICS) == "cosine":
        with bound_input.open_engine() as engine:
            result = compute_bound(engine.computation, tolerance, engine)
    else:
        from dimbound.bounds.euclidean import compute_euclidean_bound  # imports Numba

        if corpus is not None:  # stored edges are cosines, so there is nothing to store
            bound_input = replace(bound_input, store=None)
        with bound_input.open_engine() as engine:
            result = compute_euclidean_bound(engine.computation, tolerance, engine.graph_name)
    return Bound(**vars(result))


def _validate_tolerance(tolerance: float) -> float:
    if not isinstance(tolerance, Real) or not 0 <= tolerance < 1:
        raise UsageError(
            Parameter("tolerance"), f" must be a number of at least 0 and less than 1; got {tolerance!r}."
        )
    return float(tolerance)


def levels(
    corpus: CorpusLike | None = None,
    min_count: int | None = None,
    *,
    graph: str | None = None,
    store: Store | None = None,
    min_size: int = 3,
    time_limit: float | None = TIME_LIMIT,
    jobs: int | None = None,
    max_edges: int = MAX_EDGES,
    cache: bool = True,
    scheduler: str | None = None,
    window: int | None = None,
    tokenizer: str | None = None,
    lowercase: bool | None = None,
    encoding: str | None = None,
    field: Fields = None,
    input_format: str | None = None,
    split_sentences: bool | None = None,
) -> "pandas.DataFrame":
    """Find the largest clique at each cosine, for a corpus or a stored graph.

    Args:
        corpus: A path, directory or glob pattern, a list of those, "nltk:NAME", "sample", or an iterable
            of token lists. Default: None, which requires `graph`.
        min_count: The minimum frequency of a word. Default: 5.
        graph: The name of a stored graph to use instead of `corpus`. The corpus options then default to
            the graph's, and only `min_count` may differ, by being higher. Default: None.
        store: The Neo4j store that holds the graph and the results. Default: None, which searches `corpus`
            in memory, and looks for `graph` in the default store.
        min_size: The size of the smallest clique to list, at least 3. Default: 3.
        time_limit: The seconds for building and searching levels, or None for no limit. Default: 300.
        jobs: The number of threads. Default: None, for one per core, up to 8.
        max_edges: The maximum number of SIMILAR edges to store. If the search needs more, it runs in
            memory. Default: 10,000,000.
        cache: Whether the counts are read from and written to the disk cache. Default: True.
        scheduler: The address of a Dask scheduler. Default: None, which runs locally.
        window: The number of context tokens on each side of a word. Default: 1.
        tokenizer: "words", "whitespace" or "nltk". Default: "words".
        lowercase: Whether tokens are lower-cased. Default: True.
        encoding: The text encoding of the corpus files. Default: "utf-8".
        field: The column or key with the text, or several. Default: "text", or the only one with prose.
        input_format: The format of the corpus files, such as "csv". Default: detected for each file.
        split_sentences: Whether to detect sentence boundaries. Default: False, so a line is a sentence.

    Returns:
        A row for each cosine, largest clique first, with the columns `similarity`, `clique_size`, `bound`,
        `proven`, `words` and `floating_point`. A last row with similarity "0" is a greedy set of words
        that share no context, if it has `min_size` words.

    Raises:
        UsageError: If an argument is invalid, or unless exactly one of `corpus` and `graph` is given.
        CorpusError: If the corpus cannot be read, or exceeds a size limit.
        StoreError: If Neo4j fails, or `graph` does not exist.
        ClusterError: If the Dask cluster is unreachable, or cannot run the tasks.
    """
    corpus_options = CorpusOptions(
        min_count=min_count,
        window=window,
        tokenizer=tokenizer,
        lowercase=lowercase,
        encoding=encoding,
        field=field,
        input_format=input_format,
        split_sentences=split_sentences,
    )
    rows = compute_level_rows(
        corpus,
        corpus_options,
        graph=graph,
        store=store,
        min_size=min_size,
        time_limit=time_limit,
        jobs=jobs,
        max_edges=max_edges,
        cache=cache,
        scheduler=scheduler,
    )
    import pandas

    return pandas.DataFrame(rows, columns=list(LevelRow.__annotations__))


def compute_level_rows(
    corpus: CorpusLike | None,
    corpus_options: CorpusOptions,
    *,
    graph: str | None,
    store: Store | None,
    min_size: int,
    time_limit: float | None,
    jobs: int | None,
    max_edges: int,
    cache: bool,
    scheduler: str | None,
) -> list[LevelRow]:
    """Return the rows of `levels` as dictionaries, without importing pandas.

    `corpus_options` says how `corpus` is read. `graph`, `store`, `min_size`, `time_limit`, `jobs`,
    `max_edges`, `cache` and `scheduler` are as for `levels`.
    """
    execution = ExecutionConfig(time_limit, jobs, max_edges, cache, scheduler)
    bound_input = BoundInput(corpus, graph, store, corpus_options, execution)
    min_size = validate_int("min_size", min_size, 3)  # every pair of words is a clique of two
    with bound_input.open_engine() as engine:
        return compute_levels(engine.computation, min_size, engine)
