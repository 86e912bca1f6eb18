"""Selection of one dimension that satisfies every requested use case, with an explanation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dimbound.advice.required_dimension import LABELLED_RANGE, RequiredDimension, compute_required_dimension
from dimbound.advice.score_curves import ScoreCurve, smooth_scores
from dimbound.advice.summary import UseCaseSummary, describe_inconclusive_labels, summarize_use_case
from dimbound.advice.truncation import TruncationScorer
from dimbound.advice.use_cases import USE_CASE_TASKS, UseCase
from dimbound.config import QUALITY
from dimbound.errors import DimboundError
from dimbound.evaluation.scores import Score
from dimbound.evaluation.task_kind import TaskKind
from dimbound.messages import Message, Parameter, join_parts
from dimbound.validation import validate_float

SATURATION_QUALITY = 0.99  # beyond this quality, more dimensions add little
# A curve is still rising if it reaches the quality only after this fraction of the model's dimensions.
MAX_PLATEAU_FRACTION = 2 / 3
MAX_PLATEAU_GAIN = 0.02  # it is also rising if it gains more quality than this after that fraction


@dataclass(frozen=True)
class QualityTarget:
    """The constraints that the selected dimension must satisfy.

    Attributes:
        quality: The required value of (score - chance) / (best score - chance).
        use_case: The only use case to satisfy, or None for all of them.
        requires_retraining: Whether the user will train a new model in the selected dimension.
        min_dimension: A lower bound on the selected dimension.
    """

    quality: float = QUALITY
    use_case: UseCase | None = None
    requires_retraining: bool = False
    min_dimension: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "quality", validate_float("quality", self.quality, 0.5, 1))

    def requires_use_case(self, use_case: UseCase) -> bool:
        """Return whether the selected dimension must satisfy `use_case`."""
        return self.use_case in (None, use_case)


@dataclass(frozen=True)
class DimensionSelection:
    """The result of `select_dimension`.

    Attributes:
        dimension: The selected dimension.
        low: The dimension that would be selected without safety margins.
        high: The dimension that `SATURATION_QUALITY` would require.
        quality: The target quality.
        deciding_use_case: The use case that requires the most dimensions.
        reason: An explanation of the selection.
        summaries: The summary of each use case, by name.
        notes: Warnings about the curves.
        curves: The curve of each use case that has one.
        requirements: What each use case of the target requires, if that was determined.
    """

    dimension: int
    low: int
    high: int
    quality: float
    deciding_use_case: UseCase
    reason: str
    summaries: dict[str, UseCaseSummary]
    notes: list[str]
    curves: dict[UseCase, ScoreCurve]
    requirements: dict[UseCase, RequiredDimension]


def select_dimension(
    scorer: TruncationScorer,
    target: QualityTarget,
    word_count: int,
    baseline_scores: list[Score] | None = None,
) -> DimensionSelection:
    """Return the largest dimension that any use case of `target` requires.

    Args:
        scorer: The scorer of the model's truncations.
        target: The quality, and the use cases that must reach it.
        word_count: The vocabulary size, for reporting memory sizes.
        baseline_scores: The scores of the original vectors, if existing vectors are being shrunk.

    Raises:
        DimboundError: If no use case of `target` has a conclusive curve.
    """
    task_curves = scorer.build_curves(baseline_scores)
    curves = _select_use_case_curves(task_curves)
    all_requirements = {
        use_case: requirement
        for use_case, curve in curves.items()
        if (requirement := compute_required_dimension(curve, target.quality, target.requires_retraining))
    }
    requirements = {
        use_case: requirement
        for use_case, requirement in all_requirements.items()
        if target.requires_use_case(use_case)
    }
    min_dimension = min(target.min_dimension, scorer.full_dimension)
    dimension = max([min_dimension, *(requirement.dimension for requirement in requirements.values())])

    scores = scorer.score_dimension(dimension)
    has_custom_scoring = any(score["task"] == TaskKind.CUSTOM for score in scores)
    summaries = {
        use_case.value: summarize_use_case(
            use_case, curves.get(use_case), all_requirements.get(use_case), dimension, scores, word_count
        )
        for use_case in UseCase
        if use_case is not UseCase.CUSTOM or has_custom_scoring
    }
    if not requirements:
        raise _create_inconclusive_error(target, summaries, accepts_dim=baseline_scores is not None)

    deciding_use_case = max(requirements, key=lambda use_case: requirements[use_case].dimension)
    saturation_requirements = (
        compute_required_dimension(curves[use_case], SATURATION_QUALITY, target.requires_retraining)
        for use_case in requirements
    )
    notes = list(_iter_curve_notes(target, scorer.full_dimension, requirements, curves, summaries))
    label_curve = task_curves.get(TaskKind.CLASSIFICATION)
    if label_curve and not label_curve.is_conclusive:
        notes.append(
            "The labelled documents do not affect the dimension, because their score is "
            f"{describe_inconclusive_labels(label_curve)}."
        )
    return DimensionSelection(
        dimension=dimension,
        low=max(min_dimension, *(requirement.threshold_dimension for requirement in requirements.values())),
        high=max(
            dimension, *(requirement.dimension for requirement in saturation_requirements if requirement)
        ),
        quality=target.quality,
        deciding_use_case=deciding_use_case,
        reason=_describe_selection(target, scorer.full_dimension, dimension, requirements, deciding_use_case),
        summaries=summaries,
        notes=notes,
        curves=curves,
        requirements=requirements,
    )


def _select_use_case_curves(task_curves: dict[TaskKind, ScoreCurve]) -> dict[UseCase, ScoreCurve]:
    """Return, for each use case, the first conclusive curve among its tasks, or else the last curve."""
    curves = {}
    for use_case, tasks in USE_CASE_TASKS.items():
        if candidates := [task_curves[task] for task in tasks if task in task_curves]:
            curves[use_case] = next((curve for curve in candidates if curve.is_conclusive), candidates[-1])
    return curves


def _create_inconclusive_error(
    target: QualityTarget, summaries: dict[str, UseCaseSummary], accepts_dim: bool
) -> DimboundError:
    causes = "; ".join(
        f"{name}: {summary['note']}"
        for name, summary in summaries.items()
        if target.requires_use_case(UseCase(name))
    )
    return DimboundError(
        f"Cannot select a dimension, because no requested use case has conclusive scores ({causes}). "
        "Choose another use case with ",
        Parameter("use"),
        ", or pass a dataset that this vocabulary covers, for example with ",
        Parameter("documents"),
        ".",
        Message(
            " Or set the dimension with ", Parameter("dim"), ", or pass ", Parameter("use", "retrieval"), "."
        )
        if accepts_dim
        else "",
    )


def _describe_selection(
    target: QualityTarget,
    full_dimension: int,
    dimension: int,
    requirements: dict[UseCase, RequiredDimension],
    deciding_use_case: UseCase,
) -> Message:
    """Return a paragraph that explains why `dimension` was selected."""
    sentences = []
    labels = [use_case.label for use_case, requirement in requirements.items() if not requirement.is_fallback]
    if labels:
        label_list = labels[0] if len(labels) == 1 else f"{', '.join(labels[:-1])} and {labels[-1]}"
        sentences.append(
            f"The target is {target.quality * 100:g}% of the best score above chance for {label_list}, "
            f"measured on truncations of one model of {full_dimension} dimensions."
        )
    deciding_requirement = requirements[deciding_use_case]
    if (documents := requirements.get(UseCase.DOCUMENTS)) and documents.is_fallback:
        sentences.append(
            Message(
                f"For documents, {documents.dimension} is a default, not a measurement: the need depends on "
                f"the labels, and five labelled sets needed from {LABELLED_RANGE[0]} to {LABELLED_RANGE[1]} "
                "dimensions. To measure yours, pass it with ",
                Parameter("documents"),
                ".",
            )
        )
    if dimension > deciding_requirement.dimension:
        sentences.append("The clique bound exceeds the dimension that any use case requires.")
    if target.requires_retraining:
        sentences.append("This includes a margin for retraining a plain gensim model in fewer dimensions.")
    return join_parts(" ", sentences)


def _iter_curve_notes(
    target: QualityTarget,
    full_dimension: int,
    requirements: dict[UseCase, RequiredDimension],
    curves: dict[UseCase, ScoreCurve],
    summaries: dict[str, UseCaseSummary],
) -> Iterator[str]:
    """Yield a warning for each curve that never reaches the quality, is still rising, or has declined."""
    for use_case, requirement in requirements.items():
        curve, selected_point = curves[use_case], summaries[use_case]["advised"]
        if not curve.is_conclusive or not selected_point:
            continue
        qualities = curve.normalize(smooth_scores(curve.scores))
        plateau_start = MAX_PLATEAU_FRACTION * full_dimension
        is_rising = qualities[-1] - np.interp(plateau_start, curve.dimensions, qualities) > MAX_PLATEAU_GAIN
        if qualities.max() < target.quality:
            yield (
                f"No truncation reaches the target quality for {use_case.label}, because mean-centring "
                "these vectors lowers that score."
            )
        elif is_rising or (requirement.threshold_dimension > plateau_start and not requirement.is_fallback):
            yield (
                f"The score for {use_case.label} still rises near {full_dimension} dimensions. "
                "A larger model may score higher."
            )
        elif curve.normalize(selected_point["high"]) < target.quality:
            yield Message(
                f"The score for {use_case.label} declines after its peak, to {selected_point['share']:.0%} "
                "of its best. If that use case matters most, pass ",
                Parameter("use", use_case.value),
                ".",
            )
