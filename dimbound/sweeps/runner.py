"""The steps of a sweep: read the corpus, compute its bound, choose the datasets, and run the trials."""

from dataclasses import replace
from statistics import mean

from dimbound.bounds.computation import BoundComputation
from dimbound.bounds.pipeline import compute_bound
from dimbound.evaluation.clique_spread import CliqueControlSamples
from dimbound.evaluation.dataset_registry import PAPER_DATASETS
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.evaluation.evaluator import MIN_COVERED_ITEMS, Evaluator, validate_text_datasets
from dimbound.evaluation.holdout import split_holdout
from dimbound.messages import Parameter, join_parts
from dimbound.runtime.progress import log_warning
from dimbound.sweeps.execution import run_trials
from dimbound.sweeps.plan import SweepPlan
from dimbound.sweeps.result import SweepResult
from dimbound.sweeps.trials import SweepTask
from dimbound.text.corpus import Corpus
from dimbound.text.token_stream import spool_tokens
from dimbound.vectors.training.pipeline import check_trainable

MIN_MEAN_COVERAGE = 0.03  # of the default English datasets; a corpus in another language stays below this


def run_sweep(plan: SweepPlan, corpus: Corpus) -> SweepResult:
    """Train and score a model on `corpus` for each trial of `plan`."""
    corpus_config = plan.training_config.corpus_config
    datasets = plan.dataset_selection.load(corpus_config)
    with spool_tokens(corpus, corpus_config, plan.execution_config.worker_count) as stream:
        training_config = plan.training_config.resolve_for_corpus(stream)
        check_trainable(stream, training_config, plan.max_dimension)
        validate_text_datasets(datasets, stream, corpus_config.min_count, plan.evaluation_config)

        computation = BoundComputation.from_stream(stream, corpus_config, plan.execution_config)
        bound = compute_bound(computation)
        control_samples = CliqueControlSamples.from_counts(bound.words, computation.counts)
        del computation  # free the count matrix before training

        task = SweepTask(stream, training_config, datasets, plan.evaluation_config, control_samples)
        uses_holdout = plan.dataset_selection.uses_holdout
        if not uses_holdout and _needs_holdout_fallback(task, plan.dataset_selection):
            _warn_about_low_coverage()
            uses_holdout = True
        if uses_holdout:
            training_stream, holdout = split_holdout(stream, corpus_config.min_count)
            task = replace(task, stream=training_stream, datasets=[holdout, *datasets])

        description = training_config.describe(stream.is_pretokenized)
        if not training_config.is_iterative:
            task = replace(task, shared_dimension=training_config.get_training_dimension(plan.max_dimension))
            description += f", truncated from {task.shared_dimension} dimensions"
        trial_results = run_trials(task, plan.trials, plan.worker_count, plan.execution_config.scheduler)
        return SweepResult(stream.name, description, bound, trial_results, task.cache_key)


def _needs_holdout_fallback(task: SweepTask, selection: DatasetSelection) -> bool:
    """Return whether the vocabulary covers too little of the datasets for any useful score.

    The default datasets must also reach `MIN_MEAN_COVERAGE`, because a few words match by coincidence.
    """
    words = list(task.stream.get_word_counts(task.training_config.corpus_config.min_count))
    coverage = Evaluator(task.datasets, words, task.evaluation_config).get_coverage()
    is_covered = any(covered >= MIN_COVERED_ITEMS for covered, _ in coverage)
    is_default_selection = not selection.user_sources and selection.standard_names == list(PAPER_DATASETS)
    if is_covered and is_default_selection:
        is_covered = mean(covered / total for covered, total in coverage if total) >= MIN_MEAN_COVERAGE
    return not is_covered and not selection.custom_datasets


def _warn_about_low_coverage() -> None:
    log_warning(
        "The vocabulary covers too little of the datasets, so the models are scored on completion of "
        "held-out records. To score on your own datasets, pass ",
        join_parts(", ", map(Parameter, ("similarity", "analogy", "categories"))),
        " or ",
        Parameter("documents"),
        ".",
    )
