"""The commands `bound`, `levels` and `verify`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import dimbound
from dimbound.commands import options
from dimbound.commands.rendering import render_bound, render_levels
from dimbound.commands.terminal import print_result
from dimbound.config import MAX_EDGES, TIME_LIMIT, TOLERANCE
from dimbound.formatting import format_count
from dimbound.options import CorpusOptions, ExecutionOptions

if TYPE_CHECKING:
    from dimbound.api.verify import VerificationResult


@options.add_option_groups(
    corpus_options=options.build_corpus_options, execution_options=options.build_execution_options
)
def bound(
    corpus: options.OptionalCorpus = None,
    metric: Annotated[
        str, Option(metavar="NAME", help="cosine, or euclidean for words at equal distances.")
    ] = "cosine",
    tolerance: Annotated[
        float,
        Option(
            metavar="ERROR", help="Also report the dimension that preserves the cosine within this RMS error."
        ),
    ] = TOLERANCE,
    graph: options.Graph = None,
    in_memory: options.InMemory = False,
    uri: options.Uri = None,
    max_edges: options.MaxEdges = MAX_EDGES,
    time_limit: options.TimeLimit = TIME_LIMIT,
    jobs: options.Jobs = None,
    json: options.Json = False,
    *,
    corpus_options: CorpusOptions,
    execution_options: ExecutionOptions,
) -> None:
    """Compute a lower bound on the embedding dimension for a corpus.

    Stores the corpus's graph in Neo4j unless it is already stored, and finds the largest set of words
    whose pairwise cosines are all equal.
    """
    with options.open_optional_store(in_memory, uri, graph) as store:
        result = dimbound.bound(
            corpus or None,
            graph=graph,
            store=store,
            tolerance=tolerance,
            time_limit=time_limit,
            jobs=jobs,
            max_edges=max_edges,
            metric=metric,
            **corpus_options,
            **execution_options,
        )
        print_result(result.to_dict(), render_bound(result), json)


@options.add_option_groups(
    corpus_options=options.build_corpus_options, execution_options=options.build_execution_options
)
def levels(
    corpus: options.OptionalCorpus = None,
    min_size: Annotated[
        int, Option(metavar="N", help="List the levels with a clique of N words or more.")
    ] = 3,
    graph: options.Graph = None,
    in_memory: options.InMemory = False,
    uri: options.Uri = None,
    max_edges: options.MaxEdges = MAX_EDGES,
    time_limit: options.TimeLimit = TIME_LIMIT,
    jobs: options.Jobs = None,
    json: options.Json = False,
    *,
    corpus_options: CorpusOptions,
    execution_options: ExecutionOptions,
) -> None:
    """List the largest clique of each similarity value."""
    from dimbound.api.bound import compute_level_rows

    with options.open_optional_store(in_memory, uri, graph) as store:
        rows = compute_level_rows(
            corpus or None,
            corpus_options,
            graph=graph,
            store=store,
            min_size=min_size,
            time_limit=time_limit,
            jobs=jobs,
            max_edges=max_edges,
            **execution_options,
        )
        print_result(rows, render_levels(rows), json)


@options.add_option_groups(corpus_options=options.build_corpus_options)
def verify(
    result: Annotated[str, Argument(metavar="RESULT.json", help="The output of `dimbound bound --json`.")],
    corpus: options.Corpus,
    json: options.Json = False,
    *,
    corpus_options: CorpusOptions,
) -> None:
    """Recount a corpus and check a saved result.

    Uses no solver and no server. The corpus options default to those saved in the result.
    """
    verification = dimbound.verify(result, corpus, **corpus_options)
    print_result(asdict(verification), _render_verification(verification), json)


def _render_verification(verification: "VerificationResult") -> Iterator[str]:
    clique = format_count(verification.clique_size, "word")
    if verification.pairs and verification.similarity:
        clique += f", every pair at cosine {verification.similarity}"
    elif verification.pairs:
        clique += f", every pair at squared distance {verification.squared_distance}"
    yield f"Verified: {clique}, so at least {format_count(verification.bound, 'dimension')}."
    yield "This does not check that no larger clique exists."
