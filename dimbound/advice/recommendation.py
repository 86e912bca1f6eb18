"""Assembly of the result of `recommend`, including the dimensions that other methods give."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from dimbound.advice.neighbour_overlap import compute_neighbour_overlap, iter_overlap_notes
from dimbound.advice.pip_loss import compute_pip_dimension
from dimbound.advice.pipeline import SelectedModel
from dimbound.advice.result import RecommendationResult
from dimbound.advice.spectral_bound import compute_spectral_bound
from dimbound.advice.summary import UseCaseSummary, compute_megabytes
from dimbound.config import TOLERANCE
from dimbound.evaluation.scores import compute_word_score, filter_reportable_scores
from dimbound.evaluation.task_kind import TaskKind
from dimbound.runtime.progress import log_progress
from dimbound.runtime.threads import call_in_daemon_thread, map_in_threads, use_single_blas_thread
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.examples import find_example_neighbours
from dimbound.vectors.formats.output_target import WrittenFile
from dimbound.vectors.model import convert_to_keyed_vectors
from dimbound.vectors.word_vectors import WordVectors


@use_single_blas_thread()
def build_recommendation(
    selected: SelectedModel, stream: TokenStream, pip_words: int, files: list[WrittenFile]
) -> RecommendationResult:
    """Compute the spectral bound and the PIP loss, and return them with the selection as one result.

    Args:
        selected: The model in the selected dimension.
        stream: The corpus.
        pip_words: The maximum number of words in the PMI matrix of the PIP loss.
        files: The files to which the vectors were written.
    """
    selection, bound, counts = selected.selection, selected.bound, selected.computation.counts
    setting_selection, scorer = selected.setting_selection, selected.scorer
    dimension, precision = setting_selection.setting
    vectors = convert_to_keyed_vectors(selected.source)
    truncations = [scorer.rotated_matrix[:, :cut] for cut in scorer.dimensions]
    worker_count, window = selected.computation.execution.worker_count, selected.computation.config.window

    def compare_neighbours() -> list[float]:
        return compute_neighbour_overlap(scorer.rotated_matrix, [vectors.vectors, *truncations], 1)

    log_progress("Computing the neighbours, the spectral bound and the PIP loss")
    # Each uses one core. Daemon threads let Ctrl-C abandon them.
    tasks: list[Callable[[], Any]] = [
        partial(compute_pip_dimension, stream, min(pip_words, counts.vocabulary_size), window),
        partial(compute_spectral_bound, counts.rows, TOLERANCE),
        compare_neighbours,
    ]
    pip_dimension, spectral_bound, (overlap, *cut_overlaps) = map_in_threads(
        call_in_daemon_thread, tasks, worker_count
    )
    benchmark_summaries = [
        summary
        for summary in selection.summaries.values()
        if summary["judged"] and summary["basis"] != TaskKind.COMPLETION
    ]
    methods = {
        "clique": {
            "dimension": bound.bound,
            "clique_size": bound.clique_size,
            "similarity": bound.similarity,
            "proven": bound.proven,
            "window": window,
        },
        "floor": asdict(spectral_bound),
        "pip": asdict(pip_dimension),
        "curve": _summarize_truncations(selected, benchmark_summaries, cut_overlaps),
    }
    return RecommendationResult(
        vectors=vectors,
        recommended=dimension,
        precision=precision.value,
        sizes=setting_selection.sizes,
        neighbours_kept=overlap,
        coverage=stream.compute_coverage(selected.computation.config.min_count),
        range=[selection.low, max(selection.high, dimension)],
        megabytes=compute_megabytes(counts.vocabulary_size, dimension),
        deciding=selection.deciding_use_case.value,
        reason=setting_selection.reason,
        uses=setting_selection.summaries,
        scores=filter_reportable_scores(scorer.score_setting(setting_selection.setting)),
        bound=bound.bound,
        methods=methods,
        criterion="benchmarks" if benchmark_summaries else "completion",
        quality=selection.quality,
        notes=[*selected.notes, *iter_overlap_notes(overlap)],
        neighbours=find_example_neighbours(stream, WordVectors(vectors.index_to_key, vectors.vectors)),
        vocabulary=counts.vocabulary_size,
        tokens=stream.token_count,
        tokenized=stream.is_pretokenized,
        settings=selected.training_config.to_dict(),
        call=selected.training_config.format_python_call(dimension),
        files=files,
    )


def _summarize_truncations(
    selected: SelectedModel, benchmark_summaries: list[UseCaseSummary], overlaps: list[float]
) -> dict[str, Any]:
    """Return the value of `methods["curve"]`: each truncation's word score, and its share in `overlaps`."""
    scorer = selected.scorer
    return {
        "dimension": selected.selection.low,
        "trained": scorer.full_dimension,
        "datasets": [name for summary in benchmark_summaries for name in summary["sets"]],
        "cuts": [
            {
                "dimension": dimension,
                "score": compute_word_score(scorer.score_dimension(dimension)),
                "kept": overlap,
            }
            for dimension, overlap in zip(scorer.dimensions, overlaps, strict=True)
        ],
    }
