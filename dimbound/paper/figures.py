"""The figures of the paper's experiments on synthetic corpora."""

import itertools
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

from dimbound.arrays import FloatArray
from dimbound.paper.synthetic_experiments import CAPTION, SEEDS, VERBS, Method, VerbVectors
from dimbound.reports.plotting import (
    COLOURS,
    LEGEND_OUTSIDE,
    add_legend,
    configure_integer_x_axis,
    create_figure,
    draw_vertical_line,
    plot_mean_and_range,
)

_METHOD_LABELS = {
    Method.INITIAL: "before training",
    Method.GENSIM: "after gensim",
    Method.DIRECT: "fitted directly",
}
_VERB_MARKERS = "os^D"


def plot_tetrahedra(trials: dict[int, list[VerbVectors]]) -> Figure:
    """Return Figure 1: the four verbs in the first seed of `trials`, by method and dimension."""
    caption = f"{CAPTION} Seed {SEEDS[0]} is shown; three dimensions are projected onto two principal axes."
    figure, panels = create_figure(len(Method), len(trials), (10, 9), caption)
    for panel, (method, dimension) in zip(panels, itertools.product(Method, trials), strict=True):
        points = trials[dimension][0][method]
        projected_points = _project_to_plane(points)
        for edge in itertools.combinations(projected_points, 2):
            panel.plot(*np.transpose(edge), color="#bbbbbb", linewidth=1, zorder=1)
        for verb, point, colour, marker in zip(VERBS, projected_points, COLOURS, _VERB_MARKERS, strict=False):
            panel.plot(*point, marker, color=colour, label=verb)
        distances = pdist(points)
        statistics = f"distances {distances.mean():.2f} ± {distances.std():.2f}"
        panel.set_title(f"{dimension}-d, {_METHOD_LABELS[method]}\n{statistics}", fontsize=10)
        panel.set_aspect("equal", "datalim")
        panel.margins(0.15)
    add_legend(panels[0], ncols=2)
    return figure


def plot_distance_deviations(rows: list[dict[str, Any]]) -> Figure:
    """Return a plot of the standard deviations in `rows`, the result of `compute_table_2`, by dimension."""
    figure, (panel,) = create_figure(1, 1, (8, 4.5), CAPTION)
    labels = {"paper_sd": "the paper"} | {f"{method}_sd": label for method, label in _METHOD_LABELS.items()}
    for style_index, (column, label) in enumerate(labels.items()):
        if column in rows[0]:
            plot_mean_and_range(panel, ((row["dimension"], row[column]) for row in rows), label, style_index)
    draw_vertical_line(panel, 14, "15 equidistant points fit")
    configure_integer_x_axis(panel, (row["dimension"] for row in rows), "Dimension")
    panel.set(title="Distances between 15 equidistant words", ylabel="Standard deviation")
    add_legend(panel, **LEGEND_OUTSIDE)
    return figure


def _project_to_plane(points: FloatArray) -> FloatArray:
    """Return the coordinates of `points` on their first two principal axes. In 1-d, the second is zero."""
    centred_points = points - points.mean(axis=0)
    _, _, principal_axes = np.linalg.svd(centred_points)
    return np.pad(centred_points @ principal_axes.T, ((0, 0), (0, 1)))[:, :2]
