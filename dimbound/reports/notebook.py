"""Display of results in a Jupyter notebook."""

from functools import partial

from matplotlib.figure import Figure

from dimbound.advice.result import RecommendationResult
from dimbound.advice.summary import UseCaseSummary
from dimbound.bounds.result import BoundResult
from dimbound.reports.advice_plots import plot_bound_by_min_count, plot_use_case_curves
from dimbound.reports.templates import render_svg, render_template

MAX_LISTED_WORDS = 30


def render_recommendation_html(recommendation: RecommendationResult) -> str:
    """Return an HTML fragment with the table of use cases and the score curves of `recommendation`."""
    figure = plot_use_case_curves(recommendation.uses, recommendation.recommended, recommendation.quality)
    return render_template(
        "recommendation.html", recommendation=recommendation, figure=figure, format_message=str
    )


def render_bound_html(result: BoundResult) -> str:
    """Return an HTML fragment with the bound and the clique of `result`."""
    return render_template("bound.html", result=result, words=result.words[:MAX_LISTED_WORDS])


def plot_use_cases(
    summaries: dict[str, UseCaseSummary], selected_dimension: int, quality: float | None
) -> Figure:
    """Return a figure of the curves of `summaries`, marking `selected_dimension` and `quality`."""
    return _enable_svg_display(plot_use_case_curves(summaries, selected_dimension, quality))


def plot_bound(result: BoundResult) -> Figure:
    """Return a displayable figure of the bound of `result` against the min count."""
    profile = result.to_frame().to_dict("records")
    return _enable_svg_display(plot_bound_by_min_count({"this corpus": profile}))


def _enable_svg_display(figure: Figure) -> Figure:
    """Give `figure` a `_repr_svg_` method, since a notebook cannot display it until pyplot has been used."""
    vars(figure)["_repr_svg_"] = partial(render_svg, figure)
    return figure
