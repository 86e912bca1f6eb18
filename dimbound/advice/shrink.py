"""PCA truncation and quantization of existing word vectors, to a fixed setting or for a quality target."""

from dataclasses import replace
from typing import Any

import numpy as np

from dimbound.advice.neighbour_overlap import compute_neighbour_overlap, iter_overlap_notes
from dimbound.advice.result import ShrinkResult
from dimbound.advice.selection import QualityTarget, select_dimension
from dimbound.advice.setting_selection import SettingSelection, select_setting
from dimbound.advice.summary import compute_megabytes
from dimbound.advice.truncation import TruncationScorer
from dimbound.advice.use_cases import UseCase
from dimbound.arrays import BoolArray
from dimbound.config import RESTRICT_VOCAB
from dimbound.errors import VectorsError
from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.evaluator import MIN_COVERED_ITEMS, EvaluationConfig, Evaluator
from dimbound.evaluation.scores import filter_reportable_scores
from dimbound.messages import Message, Parameter
from dimbound.runtime.progress import log_progress
from dimbound.runtime.threads import use_single_blas_thread
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats.output_format import VectorFormat
from dimbound.vectors.formats.output_target import OutputTarget
from dimbound.vectors.formats.writer import check_words_writable
from dimbound.vectors.model import convert_to_keyed_vectors
from dimbound.vectors.pca import fit_pca
from dimbound.vectors.quantization import Precision, Setting, check_dimension, quantize_word_matrix
from dimbound.vectors.word_vectors import WordVectors

MIN_RELATIVE_RANGE = 1e-6  # a smaller range of a coordinate is float32's rounding error
MIN_RANGE = 1e-15  # the square of a smaller range underflows float32
MIN_OUTLIER_RATIO = 1_000


def shrink_vectors(
    embeddings: Embeddings,
    target: int | QualityTarget,
    datasets: list[Dataset],
    output: OutputTarget,
    worker_count: int,
) -> ShrinkResult:
    """Mean-centre, PCA-rotate, truncate and quantize `embeddings`, and score them before and after.

    Apart from the result, only the rows that are scored are copied, which bounds the peak memory.

    Args:
        embeddings: The word vectors, which are not modified.
        target: The dimension to keep, or the quality that determines it.
        datasets: The datasets to score on.
        output: The file, if any, and the precisions and size that it allows.
        worker_count: The number of threads for scoring.
    """
    original = embeddings.to_word_vectors(keep_zero_vectors=True)
    word_count, full_dimension = original.matrix.shape
    if isinstance(target, int):
        check_dimension(target, full_dimension)
    for path in output.paths:
        check_words_writable(path, original.words, text_config=output.text_config)
    # A zero vector, such as that of a padding token, represents no word. It is not scored, and stays zero.
    is_nonzero = np.asarray(original.matrix.any(axis=1))
    _check_variance(original, is_nonzero, embeddings.name)

    scored_rows = is_nonzero[:RESTRICT_VOCAB].nonzero()[0]
    # A slice is a view, whereas indexing with `scored_rows` makes a copy.
    scored_matrix = original.matrix[:RESTRICT_VOCAB] if is_nonzero.all() else original.matrix[scored_rows]
    evaluator = Evaluator(datasets, [original.words[row] for row in scored_rows], EvaluationConfig())
    evaluator.validate(embeddings.name)
    log_progress("Computing the principal components")
    projection = fit_pca(original.matrix)
    log_progress("Scoring the original vectors")
    scores_before = evaluator.compute_scores(scored_matrix)

    # The other columns of a table no longer match its words if invalid rows were dropped.
    columns = embeddings.columns if word_count == len(embeddings.matrix) else None
    template = replace(embeddings, keys=original.words, columns=columns, has_ids=False)

    def build_source(setting: Setting) -> Embeddings:
        matrix = projection.transform(original.matrix, setting.dimension)
        matrix[~is_nonzero] = 0
        if setting.precision is Precision.FLOAT32:
            return replace(template, matrix=matrix)
        return replace(template, matrix=quantize_word_matrix(matrix, setting.precision))

    max_dimension = target if isinstance(target, int) else full_dimension
    scorer = TruncationScorer(evaluator, projection.transform(scored_matrix, max_dimension), worker_count)
    selection: SettingSelection | None = None
    if isinstance(target, QualityTarget):
        with use_single_blas_thread():
            dimension_selection = select_dimension(scorer, target, word_count, scores_before)
            selection = select_setting(scorer, dimension_selection, output, word_count, build_source)
    setting = (
        selection.setting if selection else Setting(max_dimension, output.precision or Precision.FLOAT32)
    )
    dimension, scores_after = setting.dimension, scorer.score_setting(setting)
    del scorer, scored_matrix  # free them before the full result is allocated

    source = build_source(setting)
    vectors = convert_to_keyed_vectors(source)
    log_progress("Comparing the nearest neighbours")
    with use_single_blas_thread():
        (neighbour_overlap,) = compute_neighbour_overlap(original.matrix, [vectors.vectors], worker_count)
    notes = [*_collect_notes(original, selection), *iter_overlap_notes(neighbour_overlap)]
    file_summary: dict[str, Any] | None = None
    for file in output.write_files(source):
        file_summary = {**file, "bytes_before": embeddings.file_size}
        if embeddings.columns and not (columns and file["format"] == VectorFormat.PARQUET):
            notes += embeddings.columns.describe_omitted_columns()
    return ShrinkResult(
        vectors=vectors,
        precision=setting.precision.value,
        sizes=selection.sizes if selection else [],
        dimension=dimension,
        dimension_before=full_dimension,
        words=word_count,
        megabytes=compute_megabytes(word_count, dimension),
        megabytes_before=compute_megabytes(word_count, full_dimension),
        scores=filter_reportable_scores(scores_after),
        scores_before=filter_reportable_scores(scores_before),
        neighbours_kept=neighbour_overlap,
        quality=target.quality if isinstance(target, QualityTarget) else None,
        reason=selection.reason if selection else None,
        uses=selection.summaries if selection else {},
        notes=notes,
        file=file_summary,
    )


def has_dataset_coverage(embeddings: Embeddings, datasets: list[Dataset]) -> bool:
    """Return whether the keys of `embeddings` cover enough items of any of `datasets` to score it."""
    words = [str(key) for key in (embeddings.keys or [])[:RESTRICT_VOCAB]]
    coverage = Evaluator(datasets, words, EvaluationConfig()).get_coverage()
    return any(covered_count >= MIN_COVERED_ITEMS for covered_count, _ in coverage)


def _check_variance(vectors: WordVectors, is_nonzero: BoolArray, source_name: str) -> None:
    """Raise VectorsError if centring would make the rows in `is_nonzero` all zero, or all parallel."""
    matrix, mask = vectors.matrix, is_nonzero[:, None]
    maxima = matrix.max(axis=0, where=mask, initial=-np.inf)
    minima = matrix.min(axis=0, where=mask, initial=np.inf)
    if (maxima - minima <= np.maximum(MIN_RELATIVE_RANGE * abs(maxima), MIN_RANGE)).all():
        raise VectorsError(
            f"{source_name}: all non-zero vectors are equal to within rounding error, so they have no "
            "principal components. Train or export them again."
        )
    norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    longest_row, median_norm = int(norms.argmax()), np.median(norms[is_nonzero])
    # Beyond this ratio, one row shifts the mean by more than the norm of a typical vector.
    if norms[longest_row] > median_norm * max(len(matrix), MIN_OUTLIER_RATIO):
        raise VectorsError(
            f"{source_name}: the vector of {vectors.words[longest_row][:60]!r} has norm "
            f"{norms[longest_row]:.3g}, but the median is {median_norm:.3g}, so mean-centring would make the "
            "other vectors parallel. Train again with a lower learning rate, or normalize the vectors."
        )


def _collect_notes(original: WordVectors, selection: SettingSelection | None) -> list[str]:
    notes: list[str] = []
    if selection and selection.summaries[UseCase.DOCUMENTS]["dimension"] is None:
        notes.append(
            Message(
                "This result does not cover documents, which often require more dimensions. To score them "
                "too, pass ",
                Parameter("datasets", "all"),
                " and either labelled documents with ",
                Parameter("documents"),
                " or plain text with ",
                Parameter("completion"),
                ".",
            )
        )
    if original.get_subword_vector:
        notes.append(
            "Only the word vectors were truncated. The result has no subword vectors for unknown words."
        )
    return notes + (selection.notes if selection else [])
