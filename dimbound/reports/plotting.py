"""Helpers that all plots share. They avoid pyplot's global state, and never parse user text as math."""

import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator, ScalarFormatter

from dimbound.files.atomic_write import write_atomically
from dimbound.formatting import escape_control_characters

# The Okabe-Ito palette, which is distinguishable with colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#555555"
BAND_ALPHA = 0.18
MARKER_SIZE = 2.5
LEGEND_OUTSIDE = {"loc": "upper left", "bbox_to_anchor": (1, 1)}

CAPTION_CHARACTERS_PER_INCH = 15
MAX_LABEL_LENGTH = 60
LOG_SCALE_TICKS = [step * 10**power for power in range(5) for step in (1, 2, 5)]


def create_figure(
    row_count: int, column_count: int, size: tuple[float, float], caption: str = ""
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its `row_count` by `column_count` panels, in row-major order.

    `size` is the width and height in inches. `caption` is printed below the panels.
    """
    figure = Figure(figsize=size, layout="constrained")
    panels = list(figure.subplots(row_count, column_count, squeeze=False).flat)
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(color="#e8e8e8", linewidth=0.6)
        panel.set_axisbelow(True)
    if caption:
        text = textwrap.fill(escape_control_characters(caption), int(size[0] * CAPTION_CHARACTERS_PER_INCH))
        figure.supxlabel(text, x=0.01, ha="left", fontsize=8, color=GREY, parse_math=False)
    return figure, panels


def plot_mean_and_range(
    panel: Axes, points: Iterable[tuple[float, float]], label: str, series_index: int
) -> None:
    """Plot the mean y of `points` at each x on `panel`, with a band from the minimum to the maximum.

    `label` is the legend entry. `series_index` selects the colour, with a dashed line once colours repeat.
    """
    y_values_by_x: defaultdict[float, list[float]] = defaultdict(list)
    for x, y in sorted(points):
        y_values_by_x[x].append(y)
    x_values, y_groups = list(y_values_by_x), list(y_values_by_x.values())
    colour = COLOURS[series_index % len(COLOURS)]
    panel.plot(
        x_values,
        [np.mean(group) for group in y_groups],
        linestyle="-" if series_index < len(COLOURS) else "--",
        marker="o",
        markersize=MARKER_SIZE,
        color=colour,
        label=escape_control_characters(label)[-MAX_LABEL_LENGTH:],
    )
    minima, maxima = [min(group) for group in y_groups], [max(group) for group in y_groups]
    panel.fill_between(x_values, minima, maxima, color=colour, alpha=BAND_ALPHA, linewidth=0)


def draw_vertical_line(panel: Axes, x: float, label: str, colour: str = GREY, style: str = "--") -> None:
    """Draw a vertical line at `x` on `panel`, with the given legend `label`, `colour` and line `style`."""
    panel.axvline(x, color=colour, linestyle=style, linewidth=1.2, label=label)


def configure_integer_x_axis(panel: Axes, values: Iterable[int], label: str) -> None:
    """Give the x axis of `panel` integer ticks and a `label`, and a log scale if `values` range widely."""
    values = list(values)
    if max(values) > 8 * min(values) and max(values) > 40:
        panel.set_xscale("log")
        panel.xaxis.set_major_locator(FixedLocator(LOG_SCALE_TICKS))
        panel.xaxis.set_minor_locator(NullLocator())
        panel.xaxis.set_major_formatter(ScalarFormatter())
        label += " (log scale)"
    else:
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.set_xlabel(label)


def add_legend(panel: Axes, **options: Any) -> None:
    """Add a legend of the labelled lines of `panel`. `options` are passed to `Axes.legend`."""
    lines = [line for line in panel.lines if not str(line.get_label()).startswith("_child")]
    # Matplotlib omits a label that starts with an underscore, so the labels are set afterwards.
    placeholders = ["."] * len(lines)
    legend = panel.legend(lines, placeholders, **{"fontsize": 8, "frameon": False} | options)
    for text, line in zip(legend.get_texts(), lines, strict=True):
        text.set(text=line.get_label(), parse_math=False)


def render_figure(figure: Figure, destination: Path | IO[str], **options: Any) -> None:
    """Save `figure` to `destination` with the `options` of `savefig`, ignoring missing-glyph warnings."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(destination, **options)


def save_figure(path: Path, figure: Figure) -> None:
    """Write `figure` to `path` atomically, as a PNG image."""
    with write_atomically(path) as temporary_path:
        render_figure(figure, temporary_path, format="png", dpi=130)
