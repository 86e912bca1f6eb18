"""The summary of one use case, as it appears under `uses` in results."""

from typing import TypedDict

from dimbound.advice.required_dimension import RequiredDimension
from dimbound.advice.score_curves import ScoreCurve, pool_scores
from dimbound.advice.use_cases import USE_CASE_TASKS, UseCase
from dimbound.evaluation.metrics import Z_95
from dimbound.evaluation.scores import Score
from dimbound.evaluation.task_kind import TaskKind
from dimbound.formatting import format_count


class CurvePoint(TypedDict):
    """A pooled score with its 95% confidence interval. The keys are public JSON."""

    dimension: int
    score: float
    low: float
    high: float
    share: float | None  # the score's quality, or None if the curve is inconclusive


class UseCaseSummary(TypedDict):
    """What a use case requires, and the evidence for it. The keys are public JSON."""

    dimension: int | None  # the required dimension, if one was determined
    megabytes: float | None  # the size of the vectors in that dimension
    default: bool  # whether `dimension` is a default, which nothing measured
    judged: bool  # whether the curve is conclusive
    basis: str | None  # the curve's task
    note: str  # a description of the basis, or the reason that there is no dimension
    chance: float | None
    best: float | None  # the score that has a quality of 1
    sets: dict[str, float]  # the weight of each dataset
    covered: int  # the number of dataset items that the vocabulary covers
    total: int
    advised: CurvePoint | None  # the score at the selected dimension
    curve: list[CurvePoint]


def compute_megabytes(word_count: int, dimension: int) -> float:
    """Return the size of a float32 matrix with `word_count` rows and `dimension` columns."""
    return round(4 * word_count * dimension / 1e6, 3)


def summarize_use_case(
    use_case: UseCase,
    curve: ScoreCurve | None,
    requirement: RequiredDimension | None,
    selected_dimension: int,
    scores: list[Score],
    word_count: int,
) -> UseCaseSummary:
    """Return the summary of `use_case`.

    Args:
        use_case: The use case to summarize.
        curve: The curve that measures it, if any.
        requirement: The dimension that it requires, if one was determined.
        selected_dimension: The dimension that was selected across all use cases.
        scores: The scores on all datasets at `selected_dimension`.
        word_count: The vocabulary size.
    """
    tasks = (curve.task,) if curve else USE_CASE_TASKS[use_case]
    task_scores = [score for score in scores if score["task"] in tasks]
    has_labels = any(score["task"] == TaskKind.CLASSIFICATION for score in scores)
    chance, best_score, points = None, None, []
    if curve and curve.weights:
        chance, best_score = curve.chance, curve.best_score
        points = [
            _build_curve_point(curve, *values)
            for values in zip(curve.dimensions, curve.scores, curve.standard_errors, strict=True)
        ]
    is_default = bool(requirement and requirement.is_fallback)
    summary = UseCaseSummary(
        dimension=requirement.dimension if requirement else None,
        megabytes=compute_megabytes(word_count, requirement.dimension) if requirement else None,
        default=is_default,
        judged=bool(curve and curve.is_conclusive),
        basis=curve.task.value if curve else None,
        note=_describe_basis(use_case, curve, task_scores, has_labels, is_default),
        chance=chance,
        best=best_score,
        sets=curve.weights if curve else {},
        covered=sum(score["covered"] for score in task_scores),
        total=sum(score["total"] for score in task_scores),
        advised=None,
        curve=points,
    )
    return replace_selected_point(summary, curve, selected_dimension, scores)


def replace_selected_point(
    summary: UseCaseSummary, curve: ScoreCurve | None, dimension: int, scores: list[Score]
) -> UseCaseSummary:
    """Return `summary`, of `curve`, with the `scores` of the selected vectors, which have `dimension`."""
    if not curve or not curve.weights:
        return summary
    return summary | {"advised": _build_curve_point(curve, dimension, *pool_scores(curve.weights, scores))}


def _build_curve_point(curve: ScoreCurve, dimension: int, score: float, standard_error: float) -> CurvePoint:
    return CurvePoint(
        dimension=dimension,
        score=float(score),
        low=float(score - Z_95 * standard_error),
        high=float(score + Z_95 * standard_error),
        share=float(curve.normalize(score)) if curve.is_conclusive else None,
    )


def _describe_basis(
    use_case: UseCase, curve: ScoreCurve | None, task_scores: list[Score], has_labels: bool, is_default: bool
) -> str:
    """Return what the dimension of `use_case` is based on, or why it has none."""
    if use_case is UseCase.CUSTOM:
        if curve and curve.is_conclusive:
            return "custom scoring"
        return "custom scoring is no better than chance, or returns no number"
    if not curve:
        return _describe_missing_curve(task_scores)
    match curve.task, curve.is_conclusive:
        case TaskKind.COMPLETION, is_conclusive:
            basis = "a default" if is_default else "completion"
            basis += ", labels inconclusive" if has_labels else ", without labels"
            return basis if is_conclusive else f"{basis}; too few records"
        case TaskKind.CLASSIFICATION, True:
            return f"balanced accuracy, {_format_covered_items(task_scores)}"
        case TaskKind.CLASSIFICATION, False:
            return describe_inconclusive_labels(curve)
        case _, True:
            return f"{format_count(len(curve.weights), 'dataset')}, {_format_covered_items(task_scores)}"
        case _:
            return _describe_insufficient_coverage(task_scores)


def _describe_missing_curve(task_scores: list[Score]) -> str:
    """Return why none of `task_scores` gave a curve."""
    if not task_scores:
        return "not scored"
    if not any(score["total"] for score in task_scores):
        return "no dataset is available"
    classification_notes = (
        score["note"] for score in task_scores if score["task"] == TaskKind.CLASSIFICATION
    )
    return next(classification_notes, None) or _describe_insufficient_coverage(task_scores)


def _describe_insufficient_coverage(task_scores: list[Score]) -> str:
    return f"inconclusive: {_format_covered_items(task_scores)} covered"


def _format_covered_items(task_scores: list[Score]) -> str:
    return format_count(sum(score["covered"] for score in task_scores), "item")


def describe_inconclusive_labels(curve: ScoreCurve) -> str:
    """Return why the classification `curve` cannot determine a dimension."""
    margin = Z_95 * curve.peak_standard_error
    reason = "too imprecise" if curve.best_score - curve.chance > margin else "no better than chance"
    return f"{reason}: balanced accuracy {curve.best_score:.2f} ±{margin:.2f}, chance {curve.chance:.2f}"
