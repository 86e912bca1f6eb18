"""The parts of `reproduce`. Each runs one of the paper's experiments, and gives a table of its results."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dimbound.errors import UsageError
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.files.csv_writer import save_csv
from dimbound.messages import Message, Parameter
from dimbound.options import Columns, Files
from dimbound.paper import brown_experiments as brown
from dimbound.paper import synthetic_experiments as synthetic
from dimbound.paper.figures import plot_distance_deviations, plot_tetrahedra
from dimbound.reports.plotting import save_figure
from dimbound.reports.sweep_output import SWEEP_FILE_NAMES, prepare_output_directory, run_and_save_sweep
from dimbound.reports.sweep_plots import plot_relative_scores
from dimbound.runtime.gensim_dependency import require_gensim
from dimbound.sweeps.runner import run_sweep
from dimbound.text.corpus import open_corpus
from dimbound.vectors.training.model_specs import ModelName

PARTS_WITHOUT_TRAINING = ("table1", "cliques")
FUTURE_WORK_MODELS = (ModelName.SKIPGRAM, ModelName.CBOW, ModelName.FASTTEXT, ModelName.COUNTS)


@dataclass(frozen=True)
class ReproductionConfig:
    """The options that all parts share.

    Attributes:
        output_directory: The directory for the tables and figures, or None to write no files.
        quick: Whether to use fewer dimensions, and one seed on Brown.
        jobs: The number of cores to use, or None for all.
        documents: Labelled documents for the part `future` to classify, in addition to Brown's genres.
        columns: Their text column and label column.
        encoding: The encoding of their files.
    """

    output_directory: Path | None
    quick: bool
    jobs: int | None
    documents: Files
    columns: Columns
    encoding: str | None


@dataclass(frozen=True)
class ExperimentResult:
    """One part's table of `rows`, with its title and a summary of its settings. The fields are JSON keys."""

    part: str
    title: str
    settings: str
    rows: list[dict[str, Any]]


def run_parts(only: str | Iterable[str] | None, config: ReproductionConfig) -> Iterator[ExperimentResult]:
    """Run the parts named in `only`, or else all, with `config`. Yield each result when it is complete."""
    parts = _parse_parts(only)
    if config.documents is not None and "future" not in parts:
        raise UsageError(
            Parameter("documents"), " applies only to the part 'future'. Add that to ", Parameter("only"), "."
        )
    if training_parts := sorted(set(parts).difference(PARTS_WITHOUT_TRAINING)):
        alternative = Message("Or use ", Parameter("only", ",".join(PARTS_WITHOUT_TRAINING)), ".")
        require_gensim(f"Reproducing {', '.join(training_parts)}", alternative)
    if config.output_directory:
        file_names = [f"{part}.{suffix}" for part in parts for suffix in ("csv", "png")]
        input_paths = DatasetSelection.from_options({"datasets": "all", "documents": config.documents}).paths
        prepare_output_directory(config.output_directory, [*file_names, *SWEEP_FILE_NAMES], [*input_paths])
    for part in parts:
        result = PARTS[part](config)
        if config.output_directory:
            save_csv(config.output_directory / f"{part}.csv", result.rows)
        yield result


def _parse_parts(only: str | Iterable[str] | None) -> list[str]:
    """Return the keys of PARTS in `only`, which is a comma-separated string or a collection of them."""
    values = [only] if isinstance(only, str) else only or PARTS
    requested_parts = set(",".join(values).lower().split(","))
    if unknown_parts := requested_parts - PARTS.keys():
        raise UsageError(Parameter("only"), f" must be among {', '.join(PARTS)}; got {min(unknown_parts)!r}.")
    return [part for part in PARTS if part in requested_parts]


def _run_table_1(_config: ReproductionConfig) -> ExperimentResult:
    settings = f"{synthetic.TRAINING_CONFIG.corpus_config}."
    return ExperimentResult("table1", "Table 1: four rows of counts", settings, synthetic.compute_table_1())


def _run_figure_1(config: ReproductionConfig) -> ExperimentResult:
    trials = synthetic.train_verb_vectors(synthetic.FOUR_VERB_CORPUS, list(synthetic.PAPER_SECTION_3))
    if config.output_directory:
        save_figure(config.output_directory / "figure1.png", plot_tetrahedra(trials))
    title = "Figure 1 and section 3: the distances between four equidistant words"
    return ExperimentResult("figure1", title, synthetic.CAPTION, synthetic.compute_section_3(trials))


def _run_table_2(config: ReproductionConfig) -> ExperimentResult:
    dimensions = [13, 14, 15] if config.quick else list(synthetic.PAPER_TABLE_2)
    rows = synthetic.compute_table_2(synthetic.train_verb_vectors(synthetic.FIFTEEN_VERB_CORPUS, dimensions))
    if config.output_directory:
        save_figure(config.output_directory / "table2.png", plot_distance_deviations(rows))
    title = "Table 2: 15 equidistant words, with Welch's test against one dimension fewer"
    return ExperimentResult("table2", title, synthetic.CAPTION, rows)


def _run_cliques(config: ReproductionConfig) -> ExperimentResult:
    title = "Section 4: Brown's clique. The paper reports 62 words and 19 dimensions, and states no min count"
    settings = f"{brown.BROWN_CORPUS}, NLTK's tokens, window 1, lower-cased."
    return ExperimentResult("cliques", title, settings, brown.compute_clique_table(config.jobs))


def _run_figure_2(config: ReproductionConfig) -> ExperimentResult:
    dimensions = [4, 10, 19, 100] if config.quick else [*range(1, 36), 50, 100, 200, 300]
    seeds = [1] if config.quick else [1, 2, 3]
    selection = DatasetSelection.from_options({"datasets": "all"})
    plan = brown.create_sweep_plan(
        ModelName.SKIPGRAM, dimensions, seeds, selection, config.encoding, config.jobs
    )
    corpus = open_corpus(brown.BROWN_CORPUS)
    if config.output_directory:
        sweep = run_and_save_sweep(plan, corpus, config.output_directory)
    else:
        sweep = run_sweep(plan, corpus)
    title = "Figure 2: scores against dimension. The paper finds them stable from 19 dimensions"
    return ExperimentResult("figure2", title, sweep.caption, brown.summarize_by_dimension(sweep))


def _run_future_work(config: ReproductionConfig) -> ExperimentResult:
    """Test whether the bound also holds for other models, and for a downstream task."""
    dimensions = [19, 100] if config.quick else [10, 19, 50, 100, 300]
    user_selection = DatasetSelection.from_options({"documents": config.documents, "columns": config.columns})
    genres = brown.load_brown_genres()
    if user_selection.column_lists:  # the selection of columns applies to every dataset of documents
        genres.columns = user_selection.column_lists[0]
    documents = [genres, *(origin for _, origin in user_selection.user_sources)]
    selection = DatasetSelection.from_options(
        {"datasets": "all", "documents": documents, "columns": config.columns}
    )
    rows, relative_scores = [], {}
    for model in FUTURE_WORK_MODELS:
        plan = brown.create_sweep_plan(model, dimensions, [1], selection, config.encoding, config.jobs)
        sweep = run_sweep(plan, open_corpus(brown.BROWN_CORPUS))
        for task, curve in brown.compute_task_curves(sweep).items():
            rows.append({"model": model.value, "task": task, **curve.summarize_at_bound()})
            relative_scores[task, model.value] = curve.compute_relative_scores()
    settings = (
        f"{brown.BROWN_CORPUS} at min count {brown.MIN_COUNT}, with the paper's settings except for the "
        f"model, at {', '.join(map(str, dimensions))} dimensions. Seed 1."
    )
    if config.output_directory:
        figure = plot_relative_scores(relative_scores, brown.PAPER_BOUND, settings)
        save_figure(config.output_directory / "future.png", figure)
    title = f"The paper's future work: the share of the best score at the bound of {brown.PAPER_BOUND}"
    return ExperimentResult("future", title, settings, rows)


PARTS: dict[str, Callable[[ReproductionConfig], ExperimentResult]] = {
    "table1": _run_table_1,
    "figure1": _run_figure_1,
    "table2": _run_table_2,
    "cliques": _run_cliques,
    "figure2": _run_figure_2,
    "future": _run_future_work,
}
