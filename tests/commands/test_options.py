"""Each option's value and default reach the layer below the API, through both the CLI and Python.

Each test replaces the functions that would start a command's work, and reads the options back from the
configs and arguments that those functions receive.
"""

import inspect
import json
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

import dimbound
from dimbound.commands.app import app
from dimbound.evaluation.tasks.registry import FILE_OPTIONS
from dimbound.flags import format_flag
from dimbound.graph.write.request import GraphRequest
from dimbound.messages import Parameter
from dimbound.runtime.threads import MAX_JOBS, resolve_worker_count
from dimbound.vectors.embeddings import Embeddings
from tests.support import TOY_CORPUS, write_corpus

# Each option's documented default, and another valid value.
CORPUS_OPTIONS = {
    "min_count": (5, 2),
    "window": (1, 3),
    "tokenizer": ("words", "whitespace"),
    "lowercase": (True, False),
    "encoding": ("utf-8", "cp1252"),
    "field": (None, "body"),
    "input_format": (None, "tsv"),
    "split_sentences": (False, True),
}
TRAINING_OPTIONS = CORPUS_OPTIONS | {
    "window": (5, 3),
    "preset": ("auto", "paper"),
    "model": ("cbow", "skipgram"),
    "hs": (False, True),
    "negative": (3, 7),
    "sample": (None, 0.01),  # None is resolved for the corpus
    "epochs": (None, 4),
    "alpha": (0.05, 0.01),
    "buckets": (2_000_000, 1_000),
    "unordered": (False, True),
}
DATASET_OPTIONS = {
    "datasets": ("all", "MEN"),
    **dict.fromkeys(FILE_OPTIONS.values(), (None, "dataset.csv")),
    "columns": (None, "1,2,4"),
}
EVALUATION_OPTIONS = {
    "unknown": ("skip", "mean"),
    "case_sensitive": (False, True),
    "restrict_vocab": (300_000, 9),
}
VECTOR_FILE_OPTIONS = {"vectors_encoding": ("utf-8", "latin-1"), "words": (None, "words.txt")}
TEXT_OPTIONS = {name: CORPUS_OPTIONS[name] for name in ("tokenizer", "encoding")}
EXECUTION_OPTIONS = {
    "jobs": (resolve_worker_count(None), 3),
    "cache": (True, False),
    "scheduler": (None, "tcp://127.0.0.1:8786"),
}
TIME_LIMIT_OPTION = {"time_limit": (300, 7.5)}
MAX_EDGES_OPTION = {"max_edges": (10_000_000, 1_234)}
SEARCH_OPTIONS = CORPUS_OPTIONS | EXECUTION_OPTIONS | TIME_LIMIT_OPTION | MAX_EDGES_OPTION
PRECISION_OPTION = {"precision": (None, "float32")}
TARGET_OPTIONS = PRECISION_OPTION | {
    "quality": (0.95, 0.8),
    "use": (None, "documents"),
    "benchmarks": (True, False),
    "max_size": (None, 9_000),
}
RETRIEVAL_OPTIONS = {"top_k": (10, 3), "seed": (0, 11)}
ALL_CORES_OPTION = {"jobs": (resolve_worker_count(None, MAX_JOBS), 3)}

OPTIONS = {
    "bound": SEARCH_OPTIONS | {"metric": ("cosine", "euclidean"), "tolerance": (0.05, 0.2)},
    "levels": SEARCH_OPTIONS | {"min_size": (3, 4)},
    "verify": CORPUS_OPTIONS,
    "load": CORPUS_OPTIONS
    | EXECUTION_OPTIONS
    | MAX_EDGES_OPTION
    | VECTOR_FILE_OPTIONS
    | {
        "columns": (None, "word,2-9"),
        "name": (None, "news"),
        "near_words": (10_000, 50),
        "level": (None, "1/12"),
        "model": (None, "mine"),
    },
    "train": TRAINING_OPTIONS | PRECISION_OPTION | EXECUTION_OPTIONS | {"dim": (8, 16), "seed": (None, 11)},
    "recommend": TRAINING_OPTIONS
    | DATASET_OPTIONS
    | EXECUTION_OPTIONS
    | TIME_LIMIT_OPTION
    | TARGET_OPTIONS
    | ALL_CORES_OPTION
    | {"max_dim": (300, 64), "pip_words": (4_000, 500), "seed": (None, 11)},
    "sweep": TRAINING_OPTIONS
    | DATASET_OPTIONS
    | EVALUATION_OPTIONS
    | EXECUTION_OPTIONS
    | TIME_LIMIT_OPTION
    | ALL_CORES_OPTION
    | {"dims": ("8", "4,16"), "seeds": ("1", "2,3")},
    "evaluate": DATASET_OPTIONS | EVALUATION_OPTIONS | TEXT_OPTIONS | VECTOR_FILE_OPTIONS,
    "shrink": DATASET_OPTIONS
    | TARGET_OPTIONS
    | TEXT_OPTIONS
    | VECTOR_FILE_OPTIONS
    | RETRIEVAL_OPTIONS
    | {"dim": (None, 2), "jobs": EXECUTION_OPTIONS["jobs"]},
    "reproduce": {
        "quick": (False, True),
        "only": (None, "table1"),
        "documents": (None, "dataset.csv"),
        "columns": (None, "review,stars"),
        "encoding": (None, "cp1252"),
        "jobs": (None, 3),
    },
    "query": {"graph": (None, "news"), "write": (False, True), "time_limit": (60, 7.5)},
}

# The positional arguments and required options that every call needs.
REQUIRED_ARGUMENTS = {
    "verify": (["result.json", "corpus.txt"], {}),
    "load": (["corpus.txt"], {"vectors": "vectors.vec"}),
    "train": (["corpus.txt"], {"dim": 8, "output": "output.vec"}),
    "sweep": (["corpus.txt"], {"dims": "8"}),
    "evaluate": (["vectors.vec"], {}),
    "shrink": (["vectors.vec"], {"output": "output.vec"}),
    "reproduce": ([], {}),
    "query": (["RETURN 1"], {}),
}

# Parameters that are not settings: a command's inputs and outputs, which the command's own tests cover.
INPUTS_AND_OUTPUTS = {
    *("corpus", "vectors", "result", "text_or_name", "parameters", "graph", "store", "scoring"),
    *("output", "report", "queries", "compressor"),
}


class InterceptedError(Exception):
    """Ends a command once its options have been recorded."""


def read_execution_config(config):
    return {
        "time_limit": config.remaining_seconds,
        "jobs": config.worker_count,
        "max_edges": config.max_edges,
        "cache": config.use_cache,
        "scheduler": config.scheduler,
    }


def read_training_config(config):
    return vars(config) | vars(config.corpus_config)


def read_dataset_selection(selection):
    names = selection.standard_names
    return (
        dict.fromkeys(DATASET_OPTIONS)
        | {FILE_OPTIONS[kind]: str(source) for kind, source in selection.user_sources}
        | {"datasets": "all" if len(names) > 10 else ",".join(names), "benchmarks": bool(names)}
        | {"columns": ",".join(*selection.column_lists) if selection.column_lists else None}
    )


def read_quality_target(target):
    return {"quality": target.quality, "use": target.use_case}


def join_sorted(values):
    return ",".join(map(str, sorted(set(values))))


def intercept_search(intercept):
    intercept(
        "bounds.computation.BoundComputation.from_corpus",
        lambda corpus, config, execution: vars(config) | read_execution_config(execution),
        result=None,
    )
    intercept(
        "api.bound.compute_bound",
        lambda computation, tolerance, engine: {"metric": "cosine", "tolerance": tolerance},
    )
    intercept("bounds.euclidean.compute_euclidean_bound", lambda *_: {"metric": "euclidean"})
    intercept("api.bound.compute_levels", lambda computation, min_size, engine: {"min_size": min_size})
    intercept("bounds.verification.count_corpus", lambda corpus, config, worker_count: vars(config))


def intercept_load(intercept):
    intercept(
        "api.load.TrainedEdges.read",
        lambda source, words, columns, model, encoding: {
            "columns": ",".join(columns) or None,
            "words": words,
            "model": model,
            "vectors_encoding": encoding,
        },
        result=None,
    )
    intercept(
        "api.load.open_load_request",
        lambda store, corpus, name, config, execution: vars(config) | read_execution_config(execution),
        result=nullcontext(GraphRequest(computation=None, fingerprint=None)),
    )
    intercept("api.load.load_graph", lambda store, request, level: vars(request) | {"level": level})


def intercept_training(intercept):
    def read_train_options(stream, config, dimension, seed, worker_count, execution, output):
        return (
            vars(output)
            | read_training_config(config)
            | read_execution_config(execution)
            | {"dim": dimension, "seed": seed}
        )

    def read_recommend_options(request, stream, execution, worker_count):
        return (
            vars(request)
            | vars(request.output)
            | read_training_config(request.training_config)
            | read_dataset_selection(request.dataset_selection)
            | read_quality_target(request.target)
            | read_execution_config(execution)
            | {"jobs": worker_count}
        )

    def read_sweep_options(plan, *_):
        dimensions, seeds = zip(*plan.trials, strict=True)
        return (
            read_training_config(plan.training_config)
            | read_dataset_selection(plan.dataset_selection)
            | vars(plan.evaluation_config)
            | read_execution_config(plan.execution_config)
            | {"jobs": plan.worker_count, "dims": join_sorted(dimensions), "seeds": join_sorted(seeds)}
        )

    empty_stream = nullcontext(SimpleNamespace(get_word_counts=lambda min_count: {}, is_pretokenized=False))
    for module in ("train", "recommend"):
        intercept(f"api.{module}.spool_tokens", lambda *_: {}, result=empty_stream)
    intercept("api.train._train_at_dimension", read_train_options)
    intercept("api.recommend.train_and_select_dimension", read_recommend_options)
    intercept("api.sweep.run_sweep", read_sweep_options)
    intercept("reports.sweep_output.run_and_save_sweep", read_sweep_options)


def intercept_scoring(intercept):
    def read_file_options(source, limit=None, encoding=None, *, word_list, **_):
        return {"vectors_encoding": encoding, "words": word_list}

    def read_shrink_options(vectors, target, datasets, output, worker_count):
        options = {"dim": target} if isinstance(target, int) else {"dim": None} | read_quality_target(target)
        return options | vars(output) | {"jobs": worker_count}

    intercept(
        "evaluation.dataset_selection.DatasetSelection.load_for_vectors",
        lambda selection, config: vars(config) | read_dataset_selection(selection),
        result=[],
    )
    intercept("api.evaluate.read_vectors", read_file_options, result=SimpleNamespace(words=[]))
    intercept(
        "api.shrink_input.read_embeddings", read_file_options, result=Embeddings(["a"], np.ones((1, 3)))
    )
    intercept("api.shrink.has_dataset_coverage", lambda *_: {}, result=True)
    intercept("api.shrink.shrink_embeddings", lambda *arguments: vars(arguments[-1]))
    intercept("api.evaluate.compare_models", lambda models, datasets, config: vars(config))
    intercept("api.shrink.shrink_vectors", read_shrink_options)


@pytest.fixture
def received(tmp_path, monkeypatch):
    """The options that reach the layer below the API, by name, in a directory with the input files."""
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "corpus.txt", TOY_CORPUS)
    Path("vectors.vec").write_text("a 1 0 0\nb 0 1 0\n")
    Path("dataset.csv").touch()
    Path("result.json").write_text(json.dumps({"bound": 1, "words": ["a"]}))
    options = {}

    def intercept(target, read_options, result=InterceptedError):
        """Replace `target` by a function that records `read_options(*arguments)`, and returns `result`."""

        def record(*arguments, **keywords):
            options.update(read_options(*arguments, **keywords))
            if result is InterceptedError:
                raise InterceptedError
            return result

        monkeypatch.setattr(f"dimbound.{target}", record)

    intercept_search(intercept)
    intercept_load(intercept)
    intercept_training(intercept)
    intercept_scoring(intercept)
    intercept("api.reproduce.run_parts", lambda only, config: vars(config) | {"only": only})
    intercept(
        "api.query.stream_query",
        lambda store, request: vars(request) | {"graph": request.graph_name, "write": request.allow_write},
    )
    monkeypatch.setattr("dimbound.api.train.TrainingConfig.resolve_for_corpus", lambda config, stream: config)
    return options


def format_arguments(options):
    return [part for item in options.items() for part in format_flag(Parameter(*item)).split()]


def call_python(command, arguments, options):
    getattr(dimbound, command)(*arguments, **options)


def call_cli(command, arguments, options):
    if command in ("bound", "levels"):
        arguments = [*arguments, "--in-memory"]
    result = CliRunner().invoke(
        app, [command, *arguments, *format_arguments(options)], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output


def run_until_intercepted(call, command, options):
    arguments, required_options = REQUIRED_ARGUMENTS.get(command, (["corpus.txt"], {}))
    with pytest.raises(InterceptedError):
        call(command, arguments, required_options | options)


def normalize_value(value):
    """Return `value` as it was passed, undoing the conversions to a list, a Path or a Fraction."""
    if isinstance(value, list):
        (value,) = value
    return value if value is None or isinstance(value, int | float) else str(value)


@pytest.mark.parametrize("call", [call_cli, call_python])
@pytest.mark.parametrize("command", OPTIONS)
def test_default_reaches_config(received, call, command):
    run_until_intercepted(call, command, {})
    if command == "shrink":  # it passes RETRIEVAL_OPTIONS on only for retrieval
        run_until_intercepted(call, command, {"use": "retrieval"})
    expected = {name: default for name, (default, _) in OPTIONS[command].items()}
    assert {name: normalize_value(received[name]) for name in expected} == expected


@pytest.mark.parametrize("call", [call_cli, call_python])
@pytest.mark.parametrize(
    ("command", "name"), [(command, name) for command in OPTIONS for name in OPTIONS[command]]
)
def test_value_reaches_config(received, call, command, name):
    _, value = OPTIONS[command][name]
    companions = (
        {"similarity": "dataset.csv"} if name == "columns" and "similarity" in OPTIONS[command] else {}
    )
    if (command, name) == ("shrink", "seed"):
        companions = {"use": "retrieval"}
    run_until_intercepted(call, command, companions | {name: value})
    assert normalize_value(received[name]) == value


@pytest.mark.parametrize("command", OPTIONS)
def test_option_table_lists_every_parameter(command):
    _, required_options = REQUIRED_ARGUMENTS.get(command, ([], {}))
    parameters = inspect.signature(getattr(dimbound, command)).parameters.keys()
    assert parameters - OPTIONS[command].keys() - required_options.keys() <= INPUTS_AND_OUTPUTS


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("export", {}),
        ("export", {"graph": "news", "level": "1/12", "clique": True, "format": "csv"}),
        ("export", {"near": True}),
        ("export", {"trained": True, "model": "mine"}),
        ("browse", {}),
        ("browse", {"graph": "news", "word": "police", "port": 7474, "open_browser": False}),
    ],
)
def test_command_without_config_forwards_options_to_function(monkeypatch, command, options):
    signature = inspect.signature(getattr(dimbound, command))
    names = signature.parameters.keys() - {"store", "output"}
    actual = {}

    def record(*arguments, **keywords):
        bound_arguments = signature.bind(*arguments, **keywords)
        bound_arguments.apply_defaults()
        actual.update({name: bound_arguments.arguments[name] for name in names})
        raise InterceptedError

    monkeypatch.setattr(dimbound, command, record)
    with pytest.raises(InterceptedError):
        call_cli(command, [], options)
    assert actual == {name: signature.parameters[name].default for name in names} | options


def get_cli_flags(command):
    parameters = typer.main.get_command(app).commands[command].params
    return {flag for parameter in parameters for flag in (*parameter.opts, *parameter.secondary_opts)}


@pytest.mark.parametrize("command", [*OPTIONS, "export", "browse"])
def test_command_has_same_options_as_function(command):
    cli_only_flags = {"--json", "--uri", "--in-memory", "--graph", "--file", "--list", "--csv", "--verbose"}
    names = inspect.signature(getattr(dimbound, command)).parameters.keys()
    python_flags = {format_flag(Parameter(name, value)) for name in names for value in (True, False)}
    cli_flags = {flag for flag in get_cli_flags(command) if flag.startswith("--")}
    assert cli_flags <= python_flags | cli_only_flags
    for name in names - {"corpus", "vectors", "result", "text_or_name", "store", "scoring"}:
        assert cli_flags & {format_flag(Parameter(name, value)) for value in (True, False)}, name


@pytest.mark.parametrize(
    ("command", "flag"), [("evaluate", "--datasets"), ("sweep", "--seed"), ("query", "--format")]
)
def test_command_has_no_undocumented_alias(command, flag):
    assert flag not in get_cli_flags(command)
