"""`load`: store a corpus's graph in Neo4j, or add to a stored graph."""

import os
from dataclasses import replace
from fractions import Fraction
from typing import Any

from dimbound.bounds.computation import ExecutionConfig
from dimbound.config import MAX_EDGES, MAX_NEAR_WORDS, NEAR_WORDS, CorpusConfig
from dimbound.errors import UsageError
from dimbound.evaluation.dataset_selection import parse_column_lists
from dimbound.graph.levels import parse_level_fraction
from dimbound.graph.metadata import get_graph, validate_name
from dimbound.graph.store import Store, open_store
from dimbound.graph.write.load import add_level, load_graph
from dimbound.graph.write.request import open_load_request
from dimbound.graph.write.trained import TrainedEdges
from dimbound.messages import Parameter
from dimbound.options import Columns, CorpusOptions, Fields
from dimbound.text.corpus import CorpusLike, open_corpus
from dimbound.validation import validate_int
from dimbound.vectors.formats.reader import resolve_vectors_encoding

DEFAULT_EXTRA_EDGES = 500_000  # SIMILAR edges stored in addition to those that the bound requires


def load(
    corpus: CorpusLike | None = None,
    name: str | None = None,
    *,
    vectors: Any = None,
    words: str | os.PathLike[str] | None = None,
    columns: Columns = None,
    vectors_encoding: str | None = None,
    model: str | None = None,
    store: Store | None = None,
    level: str | Fraction | None = None,
    max_edges: int | None = None,
    near_words: int = NEAR_WORDS,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    min_count: int | None = None,
    window: int | None = None,
    tokenizer: str | None = None,
    lowercase: bool | None = None,
    encoding: str | None = None,
    field: Fields = None,
    input_format: str | None = None,
    split_sentences: bool | None = None,
) -> dict[str, Any]:
    """Store a corpus's graph in Neo4j or, without a corpus, add `level` or `vectors` to a stored graph.

    Args:
        corpus: A path, a list of paths, or an iterable of token lists. Default: None, to add to a stored
            graph.
        name: The graph's name. Another graph of this name is replaced once the new one is complete.
            Default: None, which derives an unused name from the corpus or, without a corpus, selects the
            only stored graph.
        vectors: A vector file or a gensim model. Each word's nearest neighbours in it are stored as TRAINED
            edges. Default: None.
        words: The word list of `vectors`, if that file contains only numbers. Default: the list beside it.
        columns: The column of words and those of the vectors in a table, such as "word,2-301", or the column
            of words in a word list. Default: detected.
        vectors_encoding: The text encoding of `vectors` and `words`. Default: `encoding` if there is no
            corpus, and otherwise utf-8.
        model: The name on the TRAINED edges. Edges of the same name are replaced. Default: the file name of
            `vectors`, or an unused name for a model in memory.
        store: The database. Default: the server in DIMBOUND_URI, or else the private server.
        level: A cosine, such as "1/12", all of whose SIMILAR edges are stored. Default: None.
        max_edges: Store as many SIMILAR edges as fit in this number. It also limits the TRAINED edges.
            Default: the edges that the bound needs and up to 500,000 more, within a limit of 10,000,000.
        near_words: Store NEAR edges among this many of the most frequent words. Default: 10,000.
        jobs: The number of threads. Default: one for each core, up to 8.
        cache: Whether to read and write the cache of counts. Default: True.
        scheduler: The address of a Dask scheduler that runs the work. Default: None, to work locally.
        min_count: The minimum count of a word in the vocabulary. Default: 5.
        window: The number of context tokens on each side of a word. Default: 1.
        tokenizer: "words", "whitespace" or "nltk". Default: "words".
        lowercase: Whether to lower-case the text. Default: True.
        encoding: The text encoding of the corpus or, without one, of `vectors`. Default: utf-8.
        field: The column or key with the text, or several. Default: "text", or the only one with prose.
        input_format: The corpus's format, such as "text", "csv" or "jsonl". Default: detected.
        split_sentences: Whether to split each line or record into sentences. Default: False.

    Returns:
        The graph's summary, with the keys of a row of `graphs`.

    Raises:
        UsageError: An argument is invalid, or conflicts with another or with the stored graph's config.
        CorpusError: The corpus is unreadable or empty.
        VectorsError: `vectors` is unreadable, or contains fewer than two of the graph's words.
        StoreError: Neo4j fails, the graph or `level` does not exist, or the graph exceeds `max_edges` or the
            free disk space.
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
    config = CorpusConfig.from_options(corpus_options)
    execution = ExecutionConfig(None, jobs, MAX_EDGES if max_edges is None else max_edges, cache, scheduler)
    near_words = validate_int("near_words", near_words, 0, MAX_NEAR_WORDS)
    name = None if name is None else validate_name(name, "name")
    level_fraction = None if level is None else parse_level_fraction(level)
    if vectors is None:
        _check_arguments_without_vectors(corpus, level, model=model, words=words, columns=columns)

    opened_corpus = None if corpus is None else open_corpus(corpus)
    trained_edges = None
    if vectors is not None:
        vectors_encoding = resolve_vectors_encoding(vectors_encoding, config.encoding, corpus is not None)
        vector_columns = [column for selection in parse_column_lists(columns) for column in selection]
        trained_edges = TrainedEdges.read(vectors, words, vector_columns, model, vectors_encoding)

    with open_store(store) as store:
        if opened_corpus is None:
            graph = get_graph(store, name, parameter_name="name")
            # Reject options that conflict with the graph's. Here `encoding` applies only to the vectors.
            graph.resolve_config(corpus_options | {"encoding": None})
            if level_fraction:
                graph = add_level(store, graph, level_fraction, execution)
        else:
            with open_load_request(store, opened_corpus, name, config, execution) as request:
                if trained_edges:  # reject vectors of another language before any graph is replaced
                    counts = request.computation.counts
                    vocabulary = counts.id_to_token[: counts.vocabulary_size]
                    trained_edges.match_words(vocabulary, config.lowercase, execution.max_edges)
                max_extra_edges = DEFAULT_EXTRA_EDGES if max_edges is None else max_edges
                request = replace(request, name=name, near_words=near_words, max_extra_edges=max_extra_edges)
                graph = load_graph(store, request, level_fraction)
        if trained_edges:
            graph = trained_edges.add_to_graph(store, graph, execution.max_edges, execution.worker_count)
    return graph.summary


def _check_arguments_without_vectors(corpus: object, level: object, **vector_arguments: object) -> None:
    """Raise UsageError if there is nothing to load, or if any of `vector_arguments` is given."""
    if corpus is None and level is None:
        raise UsageError(
            "Give a corpus, or ", Parameter("vectors"), " or ", Parameter("level"), " for a stored graph."
        )
    for name, value in vector_arguments.items():
        if value is not None:
            raise UsageError(Parameter(name), " requires ", Parameter("vectors"), f"; got {value!r} alone.")
