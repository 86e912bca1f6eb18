"""The `load` command."""

from typing import Annotated

from typer import Option

import dimbound
from dimbound.commands import options
from dimbound.commands.rendering import render_graphs
from dimbound.commands.terminal import print_result
from dimbound.config import NEAR_WORDS
from dimbound.options import CorpusOptions, ExecutionOptions


@options.add_option_groups(
    corpus_options=options.build_corpus_options, execution_options=options.build_execution_options
)
def load(
    corpus: options.OptionalCorpus = None,
    name: Annotated[
        str | None,
        Option(
            "--name",
            "--graph",
            metavar="NAME",
            help="The graph's name. A corpus replaces any other graph of that name.",
        ),
    ] = None,
    vectors: Annotated[
        str | None,
        Option(metavar="FILE", help="Also store each word's neighbours in these vectors, as TRAINED edges."),
    ] = None,
    words: options.Words = None,
    columns: Annotated[
        str | None, Option(metavar="LIST", help="The columns of --vectors, such as word,2-301.")
    ] = None,
    vectors_encoding: options.VectorsEncoding = None,
    model: Annotated[
        str | None,
        Option(metavar="NAME", help="The model's name on the TRAINED edges.  [default: the file name]"),
    ] = None,
    near_words: Annotated[
        int, Option(metavar="N", help="Store nearest neighbours among the N most frequent words.")
    ] = NEAR_WORDS,
    level: Annotated[
        str | None, Option(metavar="FRACTION", help="Also store all edges of this level, such as 1/12.")
    ] = None,
    max_edges: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Store up to N SIMILAR edges.  [default: those that the bound needs, and 500,000 more]",
        ),
    ] = None,
    uri: options.Uri = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
    *,
    corpus_options: CorpusOptions,
    execution_options: ExecutionOptions,
) -> None:
    """Store a corpus's graph in Neo4j, for exploring.

    With --vectors or --level and no corpus, adds to a stored graph.
    """
    with dimbound.Store(uri) as store:
        summary = dimbound.load(
            corpus or None,
            name,
            vectors=vectors,
            words=words,
            columns=columns,
            model=model,
            store=store,
            level=level,
            vectors_encoding=vectors_encoding,
            max_edges=max_edges,
            near_words=near_words,
            jobs=jobs,
            **corpus_options,
            **execution_options,
        )
        print_result(summary, render_graphs([summary]), json)
