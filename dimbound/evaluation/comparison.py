"""Scoring one or more models on the same datasets."""

from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.evaluator import EvaluationConfig, Evaluator, UnknownWordPolicy
from dimbound.evaluation.result import EvaluationResult
from dimbound.runtime.progress import log_progress, log_warning
from dimbound.text.notices import Notices
from dimbound.vectors.word_vectors import WordVectors, describe_vocabulary_mismatch

LOW_COVERAGE = 0.05  # a model with a smaller fraction of the datasets' words gets a warning


def compare_models(
    models: dict[str, WordVectors], datasets: list[Dataset], config: EvaluationConfig
) -> EvaluationResult:
    """Return the scores of each of the named `models` on `datasets`.

    If `config` skips unknown words, only the items that every model covers are scored, since scores at
    different coverage are not comparable.
    """
    uses_common_items = config.unknown == UnknownWordPolicy.SKIP
    notices = Notices()
    scores = {}
    for name, vectors in models.items():
        log_progress("Scoring" if len(models) == 1 else f"Scoring {name}")
        other_vocabularies = [other.words for other in models.values() if other is not vectors]
        evaluator = Evaluator(
            datasets, vectors.words, config, other_vocabularies if uses_common_items else ()
        )
        evaluator.validate(name, notices)
        _warn_if_low_coverage(name, evaluator)
        scores[name] = evaluator.compute_scores(vectors.matrix, vectors.get_subword_vector)
    return EvaluationResult(scores, uses_common_items)


def _warn_if_low_coverage(model_name: str, evaluator: Evaluator) -> None:
    """Log a warning if the model lacks nearly all of the datasets' words, as when its words have a prefix."""
    tasks = [task for task in evaluator.tasks if task.words]
    if not tasks or any((task.rows >= 0).mean() >= 2 * LOW_COVERAGE for task in tasks):
        return
    vocabulary = tasks[0].vocabulary
    dataset_words = list(dict.fromkeys(word for task in tasks for word in task.words))
    # `task.rows` also excludes the words that other models lack, so count in this model's own index.
    known_count = sum(vocabulary.word_index.find_row(word) >= 0 for word in dataset_words)
    if known_count < LOW_COVERAGE * len(dataset_words):
        log_warning(
            f"{model_name} has {known_count:,} of the datasets' {len(dataset_words):,} words. ",
            describe_vocabulary_mismatch(vocabulary.words, dataset_words),
        )
