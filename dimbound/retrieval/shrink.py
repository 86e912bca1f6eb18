"""`shrink` for retrieval: compression of a collection, its files, and the explanation of the result."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from dimbound.errors import VectorsError
from dimbound.formatting import format_count
from dimbound.messages import Message, Parameter
from dimbound.retrieval.codec import Codec, Method
from dimbound.retrieval.codec_file import replace_codec
from dimbound.retrieval.experiment import Experiment, ExperimentConfig, check_input_dimension
from dimbound.retrieval.recall import RERANK_FACTOR, Recall
from dimbound.retrieval.result import RecallRow, RetrievalResult
from dimbound.retrieval.row_index import validate_rows
from dimbound.retrieval.search import Candidate, CodecSearch
from dimbound.retrieval.selection import iter_selection_notes, select_codec
from dimbound.runtime.threads import use_single_blas_thread
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats.output_format import VectorFormat, check_precision_writable, get_output_format
from dimbound.vectors.formats.output_target import OutputTarget, describe_saving
from dimbound.vectors.quantization import QuantizedMatrix

SIZE_RATIOS = (0.25, 0.5, 2, 4)  # the other rows of the table, relative to the selected size
MAX_NORM_RATIO = 1.1  # between the 95th and 5th percentiles; above it, the vectors are not normalized
MIN_ROWS_PER_DIMENSION = 2  # with fewer training rows, the SVD fits them much better than later rows


@use_single_blas_thread()
def shrink_embeddings(
    embeddings: Embeddings,
    queries: Embeddings | None,
    dimension: int | None,
    quality: float,
    output: OutputTarget,
    config: ExperimentConfig,
) -> RetrievalResult:
    """Select a codec for `embeddings`, write the codes and the codec, and compare other sizes.

    Args:
        embeddings: The collection.
        queries: The queries, or None to hold out rows of the collection.
        dimension: The dimension that the user fixed, if any.
        quality: The target recall.
        output: The file, if any, and the precisions and size that it allows.
        config: How recall is measured.
    """
    experiment = Experiment.prepare(embeddings, queries, config)
    search = CodecSearch(experiment.pool_task, experiment.training_rows)
    selection = select_codec(embeddings, experiment, search, dimension, quality, output)
    byte_count = selection.codec.setting.byte_count

    def build_row(candidate: Candidate) -> RecallRow:
        is_selected = candidate == selection.candidate
        recall = selection.recall if is_selected else search.measure_recall(candidate)
        is_estimated = not is_selected and experiment.pool_task is not experiment.full_task
        return _build_row(candidate, recall, len(embeddings.matrix), is_selected, is_estimated)

    smallest = search.find_smallest(output.compared_precisions, quality) if selection.quality else None
    if not smallest or smallest.setting.precision in output.writable_precisions:
        smallest = selection.candidate
    byte_limits = [round(ratio * smallest.setting.byte_count) for ratio in SIZE_RATIOS]
    method = Method.WEIGHTED_SVD if smallest.method is Method.TUNED_SVD else smallest.method
    candidates = [
        search.find_best(output.compared_precisions, byte_limit, [method]) for byte_limit in byte_limits
    ]
    candidates = [item for item in candidates if item and item.setting.byte_count != byte_count]
    other_methods = [Method.SVD if selection.codec.method is Method.TRUNCATION else Method.TRUNCATION]
    alternative = search.find_best(output.writable_precisions, byte_count, other_methods)
    sample = None
    if sample_task := experiment.sample_task:
        sample_recall = sample_task.compute_recall(selection.codec, selection.matrix.codes)
        sample = {"rows": len(sample_task.rows), "recall": sample_recall.score}

    notes = list(iter_selection_notes(embeddings, selection, output))
    if smallest.setting.byte_count < byte_count:
        notes.append(describe_saving(smallest.setting, smallest.setting.byte_count, byte_count))
    notes += _iter_input_notes(embeddings, experiment, selection.codec)
    table = dict.fromkeys([selection.candidate, smallest, *filter(None, candidates)])
    return replace(
        _write_result(embeddings, selection.codec, selection.matrix, output, notes, writes_codec=True),
        quality=selection.quality,
        top_k=config.top_k,
        queries=len(experiment.full_task.queries),
        recall=selection.recall.score,
        sizes=[build_row(candidate) for candidate in sorted(table, key=lambda candidate: candidate.cost)],
        alternative=build_row(alternative) if alternative else None,
        sample=sample,
        reason=_describe_measurement(experiment, queries is None, selection.quality),
    )


@use_single_blas_thread()
def apply_codec(
    embeddings: Embeddings, codec: Codec, output: OutputTarget, worker_count: int
) -> RetrievalResult:
    """Encode `embeddings` with the saved `codec` on `worker_count` threads, and write them to `output`."""
    for path in output.paths:
        check_precision_writable(path, codec.precision)
    check_input_dimension(embeddings, len(codec.components), "the compressor's input")
    if not len(embeddings.matrix):
        raise VectorsError(f"{embeddings.name} contains no vectors.")
    validate_rows(embeddings)
    matrix = codec.encode_matrix(embeddings.matrix, worker_count)
    return _write_result(embeddings, codec, matrix, output, [], writes_codec=False)


def _write_result(
    embeddings: Embeddings,
    codec: Codec,
    matrix: QuantizedMatrix,
    output: OutputTarget,
    notes: list[str],
    writes_codec: bool,
) -> RetrievalResult:
    """Write `matrix` and, if `writes_codec`, `codec`. Return them and `notes` as a result with no recall."""
    file: dict[str, Any] | None = None
    for path in output.paths:
        with replace_codec(codec, path) if writes_codec else nullcontext() as codec_path:
            (written_file,) = output.write_files(replace(embeddings, matrix=matrix))
        file = {
            **written_file,
            "bytes_before": embeddings.file_size,
            "compressor": codec_path and str(codec_path),
        }
        if embeddings.columns and get_output_format(path) is not VectorFormat.PARQUET:
            notes = [*notes, *embeddings.columns.describe_omitted_columns()]
    return RetrievalResult(
        codec,
        codes=matrix.codes,
        keys=embeddings.keys,
        rows=len(matrix),
        dimension=codec.setting.dimension,
        dimension_before=len(codec.components),
        precision=codec.precision.value,
        method=codec.method.value,
        bytes_per_vector=codec.setting.byte_count,
        megabytes=matrix.codes.nbytes / 1e6,
        megabytes_before=len(matrix) * embeddings.bytes_per_vector / 1e6,
        file=file,
        notes=notes,
        sizes=[],
    )


def _build_row(
    candidate: Candidate, recall: Recall, row_count: int, is_selected: bool, is_estimated: bool
) -> RecallRow:
    setting = candidate.setting
    return RecallRow(
        dimension=setting.dimension,
        precision=setting.precision.value,
        method=candidate.method.value,
        bytes_per_vector=setting.byte_count,
        megabytes=row_count * setting.byte_count / 1e6,
        recall=recall.score,
        low=recall.low,
        high=recall.high,
        reranked=recall.reranked,
        selected=is_selected,
        estimated=is_estimated,
    )


def _describe_measurement(experiment: Experiment, has_holdout: bool, quality: float | None) -> Message:
    """Return a paragraph on what the recall of `experiment` measures, and on the target `quality`."""
    task = experiment.full_task
    queries = f"{len(task.queries):,} {'held-out rows' if has_holdout else 'queries'}"
    measure = (
        f"Recall@{task.top_k} is the share of the original's {task.top_k} nearest neighbours by cosine that "
        f"is found, for {queries} among {len(task.rows):,} distinct rows. Reranking sorts "
        f"{RERANK_FACTOR * task.top_k} candidates by their original vectors."
    )
    target = f" The target is {quality:g}." if quality else ""
    hint = Message(" If real queries differ from these rows, pass some with ", Parameter("queries"), ".")
    return Message(measure, target, hint if has_holdout else "")


def _iter_input_notes(embeddings: Embeddings, experiment: Experiment, codec: Codec) -> Iterator[str]:
    """Yield notes on zero rows, duplicates, unnormalized vectors, and a small training set for `codec`."""
    norms = experiment.index.norms[experiment.index.norms > 0]
    zero_count, duplicate_count = (
        len(embeddings.matrix) - len(norms),
        len(norms) - len(experiment.full_task.rows),
    )
    counts = {"duplicate row": duplicate_count, "zero row": zero_count}
    if phrases := [format_count(count, noun) for noun, count in counts.items() if count]:
        yield f"The output keeps {' and '.join(phrases)}, which recall does not count."
    shortest, longest = np.percentile(norms, [5, 95])
    if longest > MAX_NORM_RATIO * shortest:
        yield (
            f"The original vectors have lengths from {shortest:.3g} to {longest:.3g}, which the output does "
            "not keep. It serves a search by cosine, but not one by dot product or distance."
        )
    training_count = len(experiment.training_rows)
    if codec.method is not Method.TRUNCATION and training_count < MIN_ROWS_PER_DIMENSION * len(
        codec.components
    ):
        yield (
            f"The SVD was fitted on only {training_count:,} rows of {len(codec.components):,} dimensions, "
            "so rows that you add later may have a lower recall. Run `shrink` again when you have more."
        )
