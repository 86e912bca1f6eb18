"""Selection of one codec for a collection: by a fixed dimension, a size limit, or the recall."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from dimbound.formatting import format_size
from dimbound.messages import Message, Parameter
from dimbound.retrieval.codec import Codec
from dimbound.retrieval.experiment import Experiment
from dimbound.retrieval.recall import Recall
from dimbound.retrieval.search import Candidate, CodecSearch
from dimbound.runtime.progress import log_progress
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats.output_target import OutputTarget
from dimbound.vectors.quantization import Precision, QuantizedMatrix, Setting, check_dimension

MIN_GROWTH_RATIO = 1.02  # between the sizes of successive attempts on the whole collection


@dataclass(frozen=True)
class CodecSelection:
    """The result of `select_codec`.

    Attributes:
        candidate: The selected method and setting.
        codec: Its fitted codec.
        matrix: The encoded collection.
        recall: The recall in the whole collection.
        quality: The target recall, or None if the dimension or the size was fixed.
    """

    candidate: Candidate
    codec: Codec
    matrix: QuantizedMatrix
    recall: Recall
    quality: float | None


def select_codec(
    embeddings: Embeddings,
    experiment: Experiment,
    search: CodecSearch,
    dimension: int | None,
    quality: float,
    output: OutputTarget,
) -> CodecSelection:
    """Return the codec in `dimension`, or the best within `output.max_size`, or the smallest with `quality`.

    Args:
        embeddings: The collection.
        experiment: Its queries.
        search: The candidates, as they are measured on `experiment.pool_task`.
        dimension: The dimension that the user fixed, if any.
        quality: The target recall. If no candidate assures it, the result has the full dimension.
        output: The precisions and the size that are allowed.
    """

    @lru_cache(maxsize=1)
    def encode_collection(candidate: Candidate) -> QuantizedMatrix:
        log_progress(f"Encoding {len(embeddings.matrix):,} rows as {candidate.setting}")
        return search.fit_codec(candidate).encode_matrix(embeddings.matrix, experiment.full_task.worker_count)

    def measure_collection(candidate: Candidate) -> CodecSelection:
        codec, matrix = search.fit_codec(candidate), encode_collection(candidate)
        log_progress("Measuring the recall in the whole collection")
        recall = experiment.full_task.compute_recall(codec, matrix.codes)
        has_target = dimension is None and output.max_size is None
        return CodecSelection(candidate, codec, matrix, recall, quality if has_target else None)

    precisions = output.writable_precisions
    if dimension is not None:
        check_dimension(dimension, search.full_dimension)
        return measure_collection(
            search.select_with_tuning(Setting(dimension, output.precision or Precision.FLOAT32))
        )
    if output.max_size is not None:
        return measure_collection(_select_within_size(embeddings, search, output, encode_collection))
    min_pool_recall, min_byte_count = quality, 0
    while candidate := search.find_smallest(precisions, min_pool_recall, min_byte_count):
        selection = measure_collection(candidate)
        if selection.recall.assured >= quality:
            return selection
        # The pool is easier than the collection, so its misses must fall by the ratio that is required there.
        miss_ratio = (1 - quality) / (1 - selection.recall.assured)
        min_pool_recall = 1 - miss_ratio * (1 - search.measure_recall(candidate).assured)
        min_byte_count = math.ceil(MIN_GROWTH_RATIO * candidate.setting.byte_count)
        del selection  # free the codes before the next ones are allocated
        encode_collection.cache_clear()
    return measure_collection(search.select_method(Setting(search.full_dimension, precisions[-1])))


def iter_selection_notes(
    embeddings: Embeddings, selection: CodecSelection, output: OutputTarget
) -> Iterator[str]:
    """Yield a warning if `selection`, for `output`, misses its target or is no smaller than `embeddings`."""
    if (quality := selection.quality) is None:
        return
    setting = selection.codec.setting
    scope = f" in {output.precision}" if output.precision else ""
    if selection.recall.assured < quality:
        yield Message(
            f"Nothing{scope} reaches a recall of {quality:g}, so this is the setting with the highest "
            "recall. Decrease ",
            Parameter("quality"),
            Message(", or omit ", Parameter("precision")) if scope else "",
            ".",
        )
    elif setting.byte_count >= min(embeddings.bytes_per_vector, 4 * embeddings.matrix.shape[1]):
        yield Message(
            f"Nothing smaller{scope} has a recall of {quality:g}, so the vectors still take "
            f"{format_size(setting.byte_count)} each. Keep the original, or decrease ",
            Parameter("quality"),
            ".",
        )


def _select_within_size(
    embeddings: Embeddings,
    search: CodecSearch,
    output: OutputTarget,
    encode_collection: Callable[[Candidate], QuantizedMatrix],
) -> Candidate:
    """Return the candidate with the highest recall whose file is within `output.max_size`."""

    def select_setting(byte_limit: int) -> Setting:
        candidate = search.find_best(output.writable_precisions, byte_limit)
        assert candidate  # the limit is at least the size of the smallest setting
        return candidate.setting

    def build_source(setting: Setting) -> Embeddings:
        return replace(embeddings, matrix=encode_collection(search.select_with_tuning(setting)))

    return search.select_with_tuning(
        output.select_within_size(embeddings.matrix.shape, select_setting, build_source)
    )
