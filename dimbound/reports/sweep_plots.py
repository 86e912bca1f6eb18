"""The plots of a sweep."""

import math
from collections import defaultdict
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dimbound.evaluation.scores import compute_word_score
from dimbound.evaluation.task_kind import WORD_TASKS, TaskKind
from dimbound.evaluation.tasks.registry import TASKS
from dimbound.formatting import escape_control_characters
from dimbound.reports.plotting import (
    COLOURS,
    GREY,
    LEGEND_OUTSIDE,
    add_legend,
    configure_integer_x_axis,
    create_figure,
    draw_vertical_line,
    plot_mean_and_range,
)
from dimbound.sweeps.result import SweepResult

BLACK_SERIES_INDEX = COLOURS.index("#000000")


def plot_sweep_scores(result: SweepResult) -> Figure:
    """Plot the scores of `result` against dimension, as in the paper's Figure 2.

    There is one panel for each task, and one for the word-level mean if it covers several datasets.
    """
    rows_by_task: defaultdict[TaskKind, list[dict[str, Any]]] = defaultdict(list)
    for row in result.score_rows:
        if row["score"] is not None:
            rows_by_task[TaskKind(row["task"])].append(row)
    word_datasets = {row["dataset"] for task in WORD_TASKS for row in rows_by_task.get(task, [])}
    has_mean_panel = len(word_datasets) > 1

    caption = result.caption
    if unscored_names := [score["dataset"] for score in result.first_trial_scores if score["score"] is None]:
        caption += f" Unavailable or insufficiently covered: {', '.join(unscored_names)}."
    panel_count = len(rows_by_task) + has_mean_panel
    row_count, column_count = math.ceil(panel_count / 2), min(panel_count, 2)
    size = (max(7 * column_count, 8), 3.6 * row_count + 0.5)
    figure, panels = create_figure(row_count, column_count, size, caption)
    while len(panels) > panel_count:
        panels.pop().remove()

    for panel, (task, rows) in zip(panels, rows_by_task.items(), strict=False):
        _plot_task_scores(panel, task, rows)
    if has_mean_panel:
        _plot_word_scores(panels[-1], result)
    for panel in panels:
        _add_bound_and_legend(panel, result)
    return figure


def _plot_task_scores(panel: Axes, task: TaskKind, rows: list[dict[str, Any]]) -> None:
    """Plot one line for each dataset in `rows`, and the chance levels if `task` is not word-level."""
    spec = TASKS[task]
    points_by_label: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    for row in rows:
        points_by_label[_format_dataset_label(row, spec.measure)].append((row["dimension"], row["score"]))
    for index, (label, points) in enumerate(points_by_label.items()):
        plot_mean_and_range(panel, points, label, index)
    if task not in WORD_TASKS:
        chance_by_dataset = {row["dataset"]: row["chance"] for row in rows}
        for chance in filter(None, chance_by_dataset.values()):
            panel.axhline(chance, color=GREY, linestyle=":", label=f"chance: {chance:.3f}")
    panel.set(title=spec.label, ylabel=spec.measure.capitalize())


def _format_dataset_label(row: dict[str, Any], axis_measure: str) -> str:
    """Return the dataset's name, with its measure if it is not `axis_measure`, and a coverage below 50%."""
    qualifiers = [] if row["measure"] == axis_measure else [row["measure"].capitalize()]
    if 2 * row["covered"] < row["total"]:
        qualifiers.append(f"{row['covered'] / row['total']:.0%} covered")
    return f"{row['dataset']} ({', '.join(qualifiers)})" if qualifiers else str(row["dataset"])


def _plot_word_scores(panel: Axes, result: SweepResult) -> None:
    points = [
        (dimension, word_score)
        for (dimension, _), trial_result in result.trial_results.items()
        if (word_score := compute_word_score(trial_result["scores"])) is not None
    ]
    plot_mean_and_range(panel, points, "mean", BLACK_SERIES_INDEX)
    panel.set(title="All word-level datasets", ylabel="Mean score")


def plot_cosine_spread(result: SweepResult) -> Figure:
    """Plot the standard deviation and mean of the trained cosines in `result`, for clique and controls."""
    figure, panels = create_figure(2, 1, (8, 6.5), result.caption)
    statistic_titles = {"spread": "Standard deviation", "mean": "Mean"}
    group_labels = {
        "clique": f"the clique: {result.bound.clique_size:,} words",
        "random": "random words of equal frequency",
    }
    for panel, (statistic, title) in zip(panels, statistic_titles.items(), strict=True):
        for index, (group, label) in enumerate(group_labels.items()):
            points = [(row["dimension"], row[f"{group}_{statistic}"]) for row in result.spread_rows]
            plot_mean_and_range(panel, points, label, index)
        panel.set(title=f"{title} of the trained cosines", ylabel=title)
        _add_bound_and_legend(panel, result)
    panels[0].set_ylim(bottom=0)
    return figure


def _add_bound_and_legend(panel: Axes, result: SweepResult) -> None:
    """Mark the clique bound on `panel`, and add the dimension axis and the legend."""
    bound = result.bound.bound
    draw_vertical_line(panel, bound, f"bound: {bound}{'' if result.bound.proven else ' (unproven)'}")
    dimensions = [dimension for dimension, _ in result.trial_results]
    configure_integer_x_axis(panel, [bound, *dimensions], "Dimension")
    add_legend(panel, **LEGEND_OUTSIDE)


def plot_relative_scores(curves: dict[tuple[str, str], dict[int, float]], bound: int, caption: str) -> Figure:
    """Plot relative scores against dimension, with one panel for each task and one line for each model.

    Args:
        curves: For each (task, model), the score at each dimension as a fraction of the best.
        bound: The dimension to mark.
        caption: The text below the panels.
    """
    curves_by_task: defaultdict[str, dict[str, dict[int, float]]] = defaultdict(dict)
    for (task, model), curve in curves.items():
        curves_by_task[task][model] = curve
    figure, panels = create_figure(1, len(curves_by_task), (4 * len(curves_by_task) + 1, 4), caption)
    for panel, (task, curves_by_model) in zip(panels, curves_by_task.items(), strict=True):
        for index, (model, curve) in enumerate(curves_by_model.items()):
            plot_mean_and_range(panel, curve.items(), model, index)
        draw_vertical_line(panel, bound, f"bound: {bound}")
        dimensions = [dimension for curve in curves_by_model.values() for dimension in curve]
        configure_integer_x_axis(panel, dimensions, "Dimension")
        panel.set_title(escape_control_characters(task), parse_math=False)
    panels[0].set_ylabel("Fraction of the best score")
    add_legend(panels[-1], **LEGEND_OUTSIDE)
    return figure
