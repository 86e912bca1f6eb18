"""The search over method, dimension and precision."""

import bisect
import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dimbound.arrays import FloatArray, IntArray
from dimbound.retrieval.codec import Codec, Method, SingularAxes
from dimbound.retrieval.recall import Recall, SearchTask
from dimbound.retrieval.tuning import MAX_TUNED_DIMENSION, MIN_TRAINING_ROWS, ProjectionTuner
from dimbound.runtime.progress import log_progress
from dimbound.vectors.embeddings import read_rows
from dimbound.vectors.quantization import MIN_DIMENSION, Precision, Setting, list_largest_settings

MAX_CALIBRATION_ROWS = 4_000  # for the scale and the offset of each axis
# Tuning is tried at these fractions of the dimension that is required without it. Bisection takes three.
TUNED_RATIOS = (0.7, 0.76, 0.8, 0.84, 0.88, 0.92, 0.96)

# Tuning is slower than the other methods, so it is applied only to the precision that they select.
FAST_METHODS = (Method.WEIGHTED_SVD, Method.SVD, Method.TRUNCATION)

# The precision that is usually smallest comes first, so that most others are rejected by one measurement.
_SEARCH_ORDER = (Precision.INT4, Precision.INT8, Precision.BINARY, Precision.FLOAT16, Precision.FLOAT32)


class Candidate(NamedTuple):
    """A method with a setting."""

    method: Method
    setting: Setting

    @property
    def cost(self) -> tuple[int, int]:
        """A key that orders candidates by size, and then prefers the simpler method."""
        return self.setting.byte_count, -list(Method).index(self.method)


class CodecSearch:
    """Fits candidates on the shuffled `training_rows` of `task.matrix`, and caches their recall on `task`."""

    def __init__(self, task: SearchTask, training_rows: IntArray) -> None:
        self.full_dimension: int = task.matrix.shape[1]
        self._task, self._training_rows = task, training_rows
        self._axes = SingularAxes.fit(task.matrix, training_rows)
        self._calibration_sample = read_rows(task.matrix, training_rows[:MAX_CALIBRATION_ROWS])
        self._recalls: dict[Candidate, Recall] = {}
        self._tuned_components: dict[int, FloatArray] = {}

    def fit_codec(self, candidate: Candidate) -> Codec:
        """Return the codec for `candidate`. The same candidate always gives the same codec."""
        method, (dimension, precision) = candidate
        return Codec.fit(
            method, precision, self._compute_components(method, dimension), self._calibration_sample
        )

    def measure_recall(self, candidate: Candidate) -> Recall:
        """Return the recall of `candidate`."""
        if candidate not in self._recalls:
            log_progress(f"Measuring the recall of {candidate.setting}")
            self._recalls[candidate] = self._task.compute_recall(self.fit_codec(candidate))
        return self._recalls[candidate]

    def select_method(self, setting: Setting, methods: Iterable[Method] = FAST_METHODS) -> Candidate:
        """Return `setting` with the one of `methods` that has the highest recall."""
        candidates = sorted((Candidate(method, setting) for method in methods), key=lambda item: item.cost)
        return max(candidates, key=lambda candidate: self.measure_recall(candidate).score)

    def select_with_tuning(self, setting: Setting) -> Candidate:
        """Return `setting` with the method that has the highest recall, including tuning if it applies."""
        return self.select_method(setting, Method if self._can_tune(setting) else FAST_METHODS)

    def find_best(
        self, precisions: Iterable[Precision], byte_limit: int, methods: Iterable[Method] = FAST_METHODS
    ) -> Candidate | None:
        """Return the best candidate of `precisions` and `methods` within `byte_limit`, if there is one."""
        best = None
        for setting in list_largest_settings(precisions, byte_limit, self.full_dimension):
            candidate = self.select_method(setting, methods)
            # At one size, recall rises with the precision, and then falls as too few dimensions remain.
            if best and self.measure_recall(candidate).score <= self.measure_recall(best).score:
                break
            best = candidate
        return best

    def find_smallest(
        self, precisions: Iterable[Precision], min_recall: float, min_byte_count: int = 0
    ) -> Candidate | None:
        """Return the smallest candidate of `precisions`, from `min_byte_count`, that assures `min_recall`."""

        def is_sufficient(candidate: Candidate) -> bool:
            return self.measure_recall(candidate).assured >= min_recall

        best = None
        for precision in sorted(precisions, key=_SEARCH_ORDER.index):
            if best and precision.bit_count >= 4 * max(best.setting.precision.bit_count, 4):
                break  # the previous precision already has too few dimensions at that size
            settings = [item for item in self._list_settings(precision) if item.byte_count >= min_byte_count]
            for method in dict.fromkeys([best.method, Method.TRUNCATION] if best else FAST_METHODS):
                candidates = [Candidate(method, setting) for setting in settings]
                candidates = [candidate for candidate in candidates if not best or candidate.cost < best.cost]
                if candidates and is_sufficient(candidates[-1]):
                    best = candidates[bisect.bisect_left(candidates[:-1], True, key=is_sufficient)]
        if best is None:
            return None
        dimension, precision = best.setting
        step = max(8 // precision.bit_count, 1)  # the dimensions that fill a byte
        dimensions = {step * math.ceil(ratio * dimension / step) for ratio in TUNED_RATIOS}
        candidates = [
            Candidate(Method.TUNED_SVD, setting)
            for setting in sorted(Setting(item, precision) for item in dimensions)
            if min_byte_count <= setting.byte_count < best.setting.byte_count and self._can_tune(setting)
        ]
        return [*candidates, best][bisect.bisect_left(candidates, True, key=is_sufficient)]

    @cached_property
    def _tuner(self) -> ProjectionTuner:
        return ProjectionTuner(
            self._task.matrix, self._training_rows, self._axes.columns, self._task.worker_count
        )

    def _can_tune(self, setting: Setting) -> bool:
        max_dimension = min(MAX_TUNED_DIMENSION, self.full_dimension - 1)
        return setting.dimension <= max_dimension and len(self._training_rows) >= MIN_TRAINING_ROWS

    def _compute_components(self, method: Method, dimension: int) -> FloatArray:
        if method is Method.TRUNCATION:
            return np.eye(self.full_dimension, dimension, dtype=np.float32)
        components = self._axes.compute_components(dimension, is_weighted=method is not Method.SVD)
        if method is not Method.TUNED_SVD:
            return components
        if dimension not in self._tuned_components:
            log_progress(f"Tuning the projection to {dimension} dimensions")
            self._tuned_components[dimension] = self._tuner.tune_projection(components)
        return self._tuned_components[dimension]

    def _list_settings(self, precision: Precision) -> list[Setting]:
        """Return the settings of `precision` in ascending order. From 32, dimensions are multiples of 4."""
        dimensions = (
            dimension
            for dimension in range(MIN_DIMENSION, self.full_dimension)
            if dimension * precision.bit_count % 8 == 0 and (dimension < 32 or dimension % 4 == 0)
        )
        return [Setting(dimension, precision) for dimension in (*dimensions, self.full_dimension)]
