"""The plots of the report and of notebooks. They are small, so their text is legible on narrow screens."""

from fractions import Fraction

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from dimbound.advice.result import RecommendationResult
from dimbound.advice.summary import UseCaseSummary, compute_megabytes
from dimbound.bounds.result import LevelRow, ProfileRow
from dimbound.errors import UsageError
from dimbound.messages import Parameter
from dimbound.reports.plotting import (
    BAND_ALPHA,
    COLOURS,
    GREY,
    MARKER_SIZE,
    add_legend,
    configure_integer_x_axis,
    create_figure,
    draw_vertical_line,
    plot_mean_and_range,
)

# In inches.
FIGURE_WIDTH = 5
FIGURE_HEIGHT = 3.3
PANEL_HEIGHT = 1.9


def plot_quality_by_size(recommendation: RecommendationResult) -> Figure | None:
    """Plot each use case's quality against the size of the vectors, or return None if none was measured."""
    rows = recommendation.sizes
    if not rows[0]["shares"]:
        return None
    figure, (panel,) = create_figure(1, 1, (FIGURE_WIDTH, FIGURE_HEIGHT))
    megabytes = [row["megabytes"] for row in rows]
    for name, colour in zip(rows[0]["shares"], (COLOURS[0], *COLOURS[2:]), strict=False):
        shares, points = [row["shares"][name] for row in rows], recommendation.uses[name]["curve"]
        panel.plot(
            megabytes,
            shares,
            "o-",
            markersize=MARKER_SIZE + 1,
            color=colour,
            label=recommendation.get_score_label(name),
        )
        float_megabytes = [
            compute_megabytes(recommendation.vocabulary, point["dimension"]) for point in points
        ]
        panel.plot(float_megabytes, [point["share"] or 0 for point in points], ":", linewidth=1, color=colour)
    _draw_reference_lines(panel, 1, recommendation.quality, f"aim: {100 * recommendation.quality:g}%")
    (selected_megabytes,) = (row["megabytes"] for row in rows if row["selected"])
    draw_vertical_line(
        panel, selected_megabytes, f"selected: {recommendation.format_stored_size()}", COLOURS[1], "-"
    )
    panel.set(
        xscale="log", xlabel="Size in MB (log scale)", ylabel="Quality", xlim=(0.8 * min(megabytes), None)
    )
    min_share = min(recommendation.quality, *(share for row in rows for share in row["shares"].values()))
    panel.set_ylim(min(min_share - 0.1, 0.6), 1.04)
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    panel.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    panel.xaxis.set_minor_formatter(NullFormatter())
    panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    add_legend(panel, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return figure


def _draw_reference_lines(panel: Axes, best_value: float, aim_value: float | None, aim_label: str) -> None:
    """Draw horizontal lines on `panel` at `best_value` and at any `aim_value`, labelled `aim_label`."""
    panel.axhline(best_value, color=GREY, linewidth=0.8, label="best score")
    if aim_value is not None:
        panel.axhline(aim_value, color="black", linestyle="-.", linewidth=0.8, label=aim_label)


def plot_use_case_curves(
    summaries: dict[str, UseCaseSummary], selected_dimension: int, quality: float | None
) -> Figure:
    """Plot score against dimension for each of `summaries` that requires a dimension, largest first.

    Each panel marks the required dimension, `selected_dimension`, the best score and that for `quality`.
    """
    requirements = {name: summary["dimension"] for name, summary in summaries.items() if summary["dimension"]}
    if not requirements:
        raise UsageError("There are no curves to plot, because ", Parameter("dim"), " was set. Omit it.")
    names = sorted(requirements, key=requirements.__getitem__, reverse=True)
    figure, panels = create_figure(len(names), 1, (FIGURE_WIDTH, PANEL_HEIGHT * len(names) + 0.6))
    for name, panel in zip(names, panels, strict=True):
        summary = summaries[name]
        _plot_score_curve(panel, summary)
        if (best := summary["best"]) is not None and (chance := summary["chance"]) is not None:
            _draw_reference_lines(panel, best, quality and chance + quality * (best - chance), "aim")
        draw_vertical_line(panel, requirements[name], "required")
        draw_vertical_line(panel, selected_dimension, f"selected: {selected_dimension}", COLOURS[1], "-")
        dimensions = [point["dimension"] for point in summary["curve"]]
        configure_integer_x_axis(panel, [*dimensions, selected_dimension], "Dimension")
        panel.set_title(f"{name}: {requirements[name]} ({summary['note']})", loc="left", fontsize=9)
        panel.set_ylabel("Score")
    for panel in panels[:-1]:
        panel.set_xlabel("")
    add_legend(panels[0], loc="lower center", bbox_to_anchor=(0.5, 1.15), ncols=5, columnspacing=1)
    return figure


def _plot_score_curve(panel: Axes, summary: UseCaseSummary) -> None:
    """Plot the scores of `summary`, with their confidence band and the chance level."""
    points = summary["curve"]
    dimensions, scores = [point["dimension"] for point in points], [point["score"] for point in points]
    lows, highs = [point["low"] for point in points], [point["high"] for point in points]
    panel.plot(dimensions, scores, "o-", markersize=MARKER_SIZE, color=COLOURS[0])
    panel.fill_between(dimensions, lows, highs, color=COLOURS[0], alpha=BAND_ALPHA, linewidth=0)
    panel.axhline(summary["chance"] or 0, color=GREY, linestyle=":", linewidth=1, label="chance")


def plot_bound_by_min_count(profiles: dict[str, list[ProfileRow]]) -> Figure:
    """Plot the bound against the min count, with one line for each of `profiles`, labelled by its key."""
    figure, (panel,) = create_figure(1, 1, (FIGURE_WIDTH, FIGURE_HEIGHT))
    for index, (label, profile) in enumerate(profiles.items()):
        plot_mean_and_range(panel, [(row["min_count"], row["bound"]) for row in profile], label, index)
        panel.lines[-1].set_linestyle("--" if index else "-")  # the lines often coincide
    rows = [row for profile in profiles.values() for row in profile]
    if unproven_points := [(row["min_count"], row["bound"]) for row in rows if not row["proven"]]:
        min_counts, bounds = zip(*unproven_points, strict=True)
        panel.plot(min_counts, bounds, "^", color="black", fillstyle="none", label="unproven")
    configure_integer_x_axis(panel, [row["min_count"] for row in rows], "Min count")
    panel.yaxis.set_major_locator(MaxNLocator(integer=True))
    panel.set(ylabel="Bound", ylim=(0, None))
    add_legend(panel, fontsize=9)
    return figure


def plot_clique_sizes(levels: list[LevelRow]) -> Figure:
    """Plot the clique size of each of `levels` against its cosine."""
    figure, (panel,) = create_figure(1, 1, (FIGURE_WIDTH, FIGURE_HEIGHT))
    proven_levels = [level for level in levels if level["proven"]]
    unproven_levels = [level for level in levels if not level["proven"]]
    if proven_levels:
        _plot_levels(panel, proven_levels, "proven", "o", COLOURS[0])
    if unproven_levels:
        _plot_levels(panel, unproven_levels, "unproven", "^", COLOURS[1])
        add_legend(panel, fontsize=9)
    panel.yaxis.set_major_locator(MaxNLocator(integer=True))
    panel.set(xlabel="Cosine", ylabel="Words in the clique", xlim=(0, 1), ylim=(0, None))
    return figure


def _plot_levels(panel: Axes, levels: list[LevelRow], label: str, marker: str, colour: str) -> None:
    cosines = [float(Fraction(level["similarity"])) for level in levels]
    clique_sizes = [level["clique_size"] for level in levels]
    panel.plot(cosines, clique_sizes, marker, color=colour, markersize=3.5, alpha=0.6, label=label)
