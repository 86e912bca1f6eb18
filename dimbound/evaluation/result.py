"""The scores of one or more models on the same datasets."""

from dataclasses import dataclass
from typing import Any

from dimbound.evaluation.scores import Score, compute_word_score, filter_reportable_scores
from dimbound.evaluation.task_kind import WORD_TASKS


@dataclass(frozen=True)
class EvaluationResult:
    """The result of `evaluate`.

    Attributes:
        scores: For each model's name, one score per dataset. The datasets have the same order in each list.
        uses_common_items: Whether only the items that every model covers were scored.
    """

    scores: dict[str, list[Score]]
    uses_common_items: bool

    def to_rows(self, include_model_name: bool) -> list[dict[str, Any]]:
        """Return one row per model and dataset. With `include_model_name`, its first key is `vectors`."""
        return [
            {"vectors": model_name, **score} if include_model_name else dict(score)
            for model_name, model_scores in self.scores.items()
            for score in model_scores
        ]

    def group_by_dataset(self) -> list[tuple[Score, ...]]:
        """Return, for each dataset that a screen reports, the score of each model."""
        return list(zip(*map(filter_reportable_scores, self.scores.values()), strict=True))

    def get_common_word_scores(self) -> list[tuple[Score, ...]]:
        """Return the groups of `group_by_dataset` that are word-level and have a score for every model."""
        return [
            group
            for group in self.group_by_dataset()
            if group[0]["task"] in WORD_TASKS and all(score["score"] is not None for score in group)
        ]

    def compute_word_score_means(self) -> list[float | None]:
        """Return each model's mean over `get_common_word_scores`, or an empty list if there are none."""
        return [
            compute_word_score(model_scores)
            for model_scores in zip(*self.get_common_word_scores(), strict=True)
        ]
