"""The report of `recommend`: one self-contained HTML page, without scripts or network requests."""

import os
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import dimbound
from dimbound.advice.pipeline import RecommendationRequest, SelectedModel
from dimbound.advice.result import RecommendationResult
from dimbound.bounds.computation import BoundComputation
from dimbound.bounds.pipeline import compute_bound, compute_levels
from dimbound.bounds.result import BoundResult, LevelRow, ProfileRow
from dimbound.errors import CorpusError, UsageError
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks.registry import FILE_OPTIONS
from dimbound.files.atomic_write import write_atomically
from dimbound.files.output_paths import check_writable
from dimbound.flags import format_flag, render_flags
from dimbound.messages import Parameter
from dimbound.reports.advice_plots import (
    plot_bound_by_min_count,
    plot_clique_sizes,
    plot_quality_by_size,
    plot_use_case_curves,
)
from dimbound.reports.clique_layout import CliqueLayout, compute_clique_layout
from dimbound.reports.templates import render_template
from dimbound.runtime.progress import log_progress
from dimbound.text.shuffling import shuffle_tokens
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.training.config import TrainingConfig

SEARCH_TIME_LIMIT = 30  # seconds, for each clique search that only the report needs
LOWEST_MIN_COUNT = 3
MIN_PLOTTED_CLIQUE_SIZE = 3
MAX_LISTED_WORDS = 300

MEASURE_DESCRIPTIONS = {
    TaskKind.SIMILARITY: "The rank correlation between word pairs' cosines and people's ratings.",
    TaskKind.ANALOGY: "The share of questions such as “man is to king as woman is to what?” that vector "
    "arithmetic answers.",
    TaskKind.CATEGORIZATION: "The share of words that clustering puts with the majority of their category.",
    TaskKind.CLASSIFICATION: "The accuracy of a linear classifier on each document's mean word vector, "
    "averaged over the labels.",
    TaskKind.COMPLETION: "Completion: how well half of a held-out passage finds its other half. It needs no "
    "labels, and does not show what a classifier needs.",
    TaskKind.CUSTOM: "The value that your scoring function returns.",
}


def validate_report_path(
    report: str | os.PathLike[str], input_paths: list[Path | str], vector_paths: list[Path]
) -> Path:
    """Return `report` as a path, or raise UsageError if it is not a suitable name for an HTML file.

    It must not overwrite any of `input_paths`, or equal any of `vector_paths`.
    """
    path = Path(report).expanduser()
    if path.suffix.lower() not in ("", ".html", ".htm"):
        raise UsageError(Parameter("report"), f" is an HTML page, so its name must end in .html; got {path}.")
    if path.resolve() in map(Path.resolve, vector_paths):
        raise UsageError(
            Parameter("report"), " and ", Parameter("output"), f" must be different files; both are {path}."
        )
    check_writable(path, input_paths)
    return path


def write_report(
    path: Path,
    recommendation: RecommendationResult,
    selected: SelectedModel,
    request: RecommendationRequest,
    stream: TokenStream,
    corpus_locations: tuple[str, ...],
) -> None:
    """Run the additional clique searches that the report shows, and write the report.

    Args:
        path: The HTML file to write.
        recommendation: The result to report.
        selected: The model, counts and bound behind `recommendation`.
        request: The options of `recommend`, from which the command line is rebuilt.
        stream: The corpus.
        corpus_locations: The corpus arguments as the user passed them, or () for an in-memory corpus.
    """
    computation, bound = selected.computation, selected.bound
    log_progress("Searching the shuffled corpus for the report")
    profile = _compute_profile(stream, computation, known_bound=bound)
    shuffled_profile = _compute_profile(shuffle_tokens(stream), computation, known_bound=None)
    levels = _compute_nonzero_levels(computation)

    log_progress("Rendering the report")
    profiles = {"this corpus": list(profile.values()), "tokens shuffled": list(shuffled_profile.values())}
    page = render_template(
        "report.html",
        recommendation=recommendation,
        bound=bound,
        corpus_name=stream.name[:200],
        min_count=computation.config.min_count,
        profile=profile,
        shuffled_profile=shuffled_profile,
        levels=levels,
        words=bound.words[:MAX_LISTED_WORDS],
        layout=_compute_layout(computation, bound),
        size_figure=plot_quality_by_size(recommendation),
        measure_descriptions=MEASURE_DESCRIPTIONS,
        use_case_figure=plot_use_case_curves(
            recommendation.uses, recommendation.recommended, recommendation.quality
        ),
        profile_figure=plot_bound_by_min_count(profiles),
        level_figure=plot_clique_sizes(levels),
        command=_build_command_line(corpus_locations, request, selected.training_config),
        is_seeded=request.seed is not None,
        version=dimbound.__version__,
        format_message=render_flags,
    )
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(page, encoding="utf-8")


def _compute_profile(
    stream: TokenStream, computation: BoundComputation, known_bound: BoundResult | None
) -> dict[int, ProfileRow]:
    """Return the bound of `stream` by min count, in ascending order.

    The min counts are that of `computation`, `LOWEST_MIN_COUNT`, and the standard ones above them. A min
    count at which the corpus exceeds a limit is omitted. `known_bound` is the result at the min count of
    `computation`, if it is already known.
    """
    execution_config = computation.execution.with_time_limit(SEARCH_TIME_LIMIT)
    rows: dict[int, ProfileRow] = {}
    for min_count, bound in ((computation.config.min_count, known_bound), (LOWEST_MIN_COUNT, None)):
        if min_count in rows:
            continue
        corpus_config = replace(computation.config, min_count=min_count)
        with suppress(CorpusError):
            bound = bound or compute_bound(
                BoundComputation.from_stream(stream, corpus_config, execution_config)
            )
            new_rows = {row["min_count"]: row for row in bound.profile}
            new_rows[min_count] = ProfileRow(
                min_count=min_count, clique_size=bound.clique_size, bound=bound.bound, proven=bound.proven
            )
            rows = new_rows | rows
    return dict(sorted(rows.items()))


def _compute_nonzero_levels(computation: BoundComputation) -> list[LevelRow]:
    execution_config = computation.execution.with_time_limit(SEARCH_TIME_LIMIT)
    levels = compute_levels(replace(computation, execution=execution_config), MIN_PLOTTED_CLIQUE_SIZE)
    return [level for level in levels if level["similarity"] != "0"]


def _compute_layout(computation: BoundComputation, bound: BoundResult) -> CliqueLayout:
    counts = computation.counts
    word_ids = {word: word_id for word_id, word in enumerate(counts.id_to_token[: counts.vocabulary_size])}
    clique = [counts.get_word(word_ids[word]) for word in bound.words]
    return compute_clique_layout(clique, bound.shared_contexts)


def _build_command_line(
    corpus_locations: tuple[str, ...], request: RecommendationRequest, training_config: TrainingConfig
) -> str:
    """Return the shell command that repeats `request`, with every option of `training_config` explicit."""
    options = training_config.to_dict() | {
        "quality": request.target.quality,
        "use": request.target.use_case,
        "precision": request.output.precision,
        "max_size": request.output.max_size,
        "max_dim": request.max_dim,
        "seed": request.seed,
        "pip_words": request.pip_words,
    }
    parameters = [Parameter(name, value) for name, value in options.items() if value is not None]
    parameters += _list_dataset_parameters(request.dataset_selection)
    parameters += [Parameter("output", path) for path in request.output.paths]  # they limit the precision
    command = shlex.join(["dimbound", "recommend", *(corpus_locations or ["CORPUS"])])
    return " ".join([command, *map(format_flag, parameters)])


def _list_dataset_parameters(selection: DatasetSelection) -> list[Parameter]:
    """Return the arguments that produce `selection`, with the placeholder FILE for a DataFrame."""
    parameters = []
    if not selection.standard_names and not selection.user_sources:
        parameters.append(Parameter("benchmarks", False))
    elif selection.standard_names and selection != DatasetSelection.from_options({}):
        parameters.append(Parameter("datasets", ",".join(selection.standard_names)))
    for task, source in selection.user_sources:
        parameters.append(Parameter(FILE_OPTIONS[task], source if isinstance(source, Path) else "FILE"))
    parameters += [Parameter("columns", ",".join(columns)) for columns in selection.column_lists]
    return parameters
