"""The arguments and options that commands share."""

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

from typer import Argument, Option

import dimbound
from dimbound.errors import UsageError
from dimbound.options import (
    CorpusOptions,
    ExecutionOptions,
)

_CORPUS_HELP = "Files, directories or patterns, - for standard input, nltk:NAME, or sample."

Corpus = Annotated[list[str], Argument(metavar="CORPUS", help=_CORPUS_HELP)]
OptionalCorpus = Annotated[list[str] | None, Argument(metavar="CORPUS", help=_CORPUS_HELP)]

_WORDS_HELP = "The word list of a file that has only numbers.  [default: the one beside the file]"
_DATASET_ENCODING_HELP = (
    "The encoding of --documents and --completion or, without them, of the vectors.  [default: utf-8]"
)
_VECTORS_ENCODING_HELP = "The encoding of the vectors and their word list.  [default: utf-8]"
_DATASET_TOKENIZER_HELP = "For --documents and --completion: words, whitespace or nltk.  [default: words]"

Words = Annotated[str | None, Option(metavar="FILE", help=_WORDS_HELP)]
DatasetEncoding = Annotated[str | None, Option(metavar="NAME", help=_DATASET_ENCODING_HELP)]
VectorsEncoding = Annotated[str | None, Option(metavar="NAME", help=_VECTORS_ENCODING_HELP)]
DatasetTokenizer = Annotated[str | None, Option(metavar="NAME", help=_DATASET_TOKENIZER_HELP)]


def add_option_groups(
    **groups: Callable[..., object],
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Return a decorator that adds shared options to a Typer command, after the command's own.

    Args:
        groups: For each keyword-only parameter of the command, the function that builds its value. That
            function's parameters become options of the command.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        group_parameters = {name: inspect.signature(build).parameters for name, build in groups.items()}

        @functools.wraps(command)
        def run_command(**arguments: object) -> None:
            for name, build in groups.items():
                arguments[name] = build(
                    **{option: arguments.pop(option) for option in group_parameters[name]}
                )
            command(**arguments)

        command_parameters = inspect.signature(command).parameters.values()
        parameters = [parameter for parameter in command_parameters if parameter.name not in groups]
        parameters += [parameter for group in group_parameters.values() for parameter in group.values()]
        run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run_command

    return decorate


def build_corpus_options(
    min_count: Annotated[
        int | None, Option(metavar="N", help="Keep the words seen at least N times.  [default: 5]")
    ] = None,
    window: Annotated[
        int | None,
        Option(metavar="N", help="Count contexts up to N tokens away.  [default: 1, or the preset's]"),
    ] = None,
    tokenizer: Annotated[
        str | None, Option(metavar="NAME", help="words, whitespace or nltk.  [default: words]")
    ] = None,
    lowercase: Annotated[
        bool | None, Option("--lowercase/--no-lowercase", help="Fold letter case.  [default: lowercase]")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The files' encoding.  [default: utf-8]")
    ] = None,
    field: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A field of a table or of JSON; repeatable.  [default: text, or the only one with prose]",
        ),
    ] = None,
    input_format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="text, csv, tsv, jsonl, json, parquet, arrow, conll, conllu or baskets.  "
            "[default: by name or content]",
        ),
    ] = None,
    split_sentences: Annotated[
        bool | None,
        Option(
            "--split-sentences/--no-split-sentences",
            help="Split wrapped prose into sentences.  [default: a line is a sentence]",
        ),
    ] = None,
) -> CorpusOptions:
    """Declare the options that say how a corpus is read, and return their values."""
    return CorpusOptions(
        min_count=min_count,
        window=window,
        tokenizer=tokenizer,
        lowercase=lowercase,
        encoding=encoding,
        field=field or None,
        input_format=input_format,
        split_sentences=split_sentences,
    )


def build_execution_options(
    cache: Annotated[bool, Option("--cache/--no-cache", help="Cache the corpus's counts.")] = True,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Count, search and sweep on this Dask cluster.")
    ] = None,
) -> ExecutionOptions:
    """Declare `--cache` and `--scheduler`, and return their values."""
    return ExecutionOptions(cache=cache, scheduler=scheduler)


Graph = Annotated[str | None, Option(metavar="NAME", help="Use this stored graph, with its settings.")]
DefaultGraph = Annotated[
    str | None, Option(metavar="NAME", help="The stored graph.  [default: the only one]")
]
InMemory = Annotated[bool, Option("--in-memory", help="Use no server, and store nothing.")]
Uri = Annotated[
    str | None,
    Option("--uri", metavar="URI", help="Use this Neo4j instead of the private one. Also DIMBOUND_URI."),
]
MaxEdges = Annotated[int, Option(metavar="N", help="Store at most N SIMILAR edges in a graph.")]
TimeLimit = Annotated[
    float, Option(metavar="SECONDS", help="Stop searching after this long, with the best clique so far.")
]
Jobs = Annotated[int | None, Option(metavar="N", help="Threads to use.  [default: one a core, up to 8]")]
AllCoreJobs = Annotated[int | None, Option(metavar="N", help="Cores to use.  [default: all]")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def open_optional_store(
    in_memory: bool, uri: str | None, graph: str | None
) -> AbstractContextManager["dimbound.Store | None"]:
    """Return a context manager for the Store at `uri`, or for None if `in_memory`, which excludes `graph`."""
    if in_memory and (uri is not None or graph is not None):
        raise UsageError("--in-memory uses no server, so it cannot be combined with --graph or --uri.")
    if in_memory:
        return nullcontext()
    return dimbound.Store(uri)
