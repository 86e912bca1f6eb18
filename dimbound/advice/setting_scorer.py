"""The quality of a model at each dimension and precision."""

from collections.abc import Iterable
from typing import TypedDict

from dimbound.advice.score_curves import pool_scores
from dimbound.advice.selection import DimensionSelection
from dimbound.advice.truncation import TruncationScorer
from dimbound.advice.use_cases import UseCase
from dimbound.vectors.quantization import Precision, Setting

# If float32 itself misses the target quality, a lower precision may lose this much more.
MAX_EXTRA_LOSS = 0.01


class SizeRow(TypedDict):
    """One scored setting, as it appears under `sizes` in results. The keys are public JSON."""

    dimension: int
    precision: str
    bytes_per_vector: int
    megabytes: float
    scores: dict[str, float]  # the pooled score of each conclusive use case that the setting must satisfy
    shares: dict[str, float]  # the quality of each of `scores`
    selected: bool


class SettingScorer:
    """Scores the settings of `truncations` on the use cases that `selection` had to satisfy."""

    def __init__(self, truncations: TruncationScorer, selection: DimensionSelection) -> None:
        self.truncations = truncations
        self._curves = {
            use_case: curve
            for use_case in selection.requirements
            if (curve := selection.curves[use_case]).is_conclusive
        }
        float_shares = self.compute_shares(Setting(selection.dimension, Precision.FLOAT32))
        self._min_shares = {
            use_case: selection.quality if share >= selection.quality else share - MAX_EXTRA_LOSS
            for use_case, share in float_shares.items()
        }

    def compute_shares(self, setting: Setting) -> dict[UseCase, float]:
        """Return the quality of `setting` for each use case."""
        scores = self._pool_scores(setting)
        return {use_case: float(self._curves[use_case].normalize(scores[use_case])) for use_case in scores}

    def is_sufficient(self, setting: Setting) -> bool:
        """Return whether `setting` has the target quality for every use case."""
        shares = self.compute_shares(setting)
        return all(shares[use_case] >= min_share for use_case, min_share in self._min_shares.items())

    def find_best(self, settings: Iterable[Setting]) -> Setting:
        """Return the one of `settings` whose worst use case has the highest quality."""

        def compute_rank(setting: Setting) -> tuple[float, bool, int, int]:
            # Beyond a quality of 1, differences are noise.
            min_share = min([1, *self.compute_shares(setting).values()])
            return min_share, setting.precision is not Precision.BINARY, setting.dimension, setting.byte_count

        settings = list(settings)
        self.truncations.score_settings(settings)
        return max(settings, key=compute_rank)

    def build_row(self, setting: Setting, word_count: int, is_selected: bool) -> SizeRow:
        """Return the row for `word_count` vectors in `setting`, which may be the selected (`is_selected`)."""
        return SizeRow(
            dimension=setting.dimension,
            precision=setting.precision.value,
            bytes_per_vector=setting.word_byte_count,
            megabytes=word_count * setting.word_byte_count / 1e6,
            scores={use_case.value: score for use_case, score in self._pool_scores(setting).items()},
            shares={use_case.value: share for use_case, share in self.compute_shares(setting).items()},
            selected=is_selected,
        )

    def _pool_scores(self, setting: Setting) -> dict[UseCase, float]:
        scores = self.truncations.score_setting(setting)
        return {
            use_case: float(pool_scores(curve.weights, scores)[0]) for use_case, curve in self._curves.items()
        }
