"""Display of results in a notebook."""

import pytest

import dimbound
from benchmarks.baskets import generate_baskets
from tests.support import build_sunflower_corpus

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def bound():
    return dimbound.bound(build_sunflower_corpus(["<b>x", "a&b", "c", "d"]), min_count=1)


@pytest.fixture(scope="module")
def recommendation():
    baskets = generate_baskets(dimension=8, basket_count=6_000, item_count=250)
    return dimbound.recommend(baskets, benchmarks=False, max_dim=32, pip_words=100)


def get_plotted_values(figure):
    return list(figure.axes[0].lines[0].get_ydata())


def test_bound_repr_is_short_summary(bound):
    assert len(repr(bound)) < 100
    assert f"at least {bound.bound} dimensions" in repr(bound)


def test_bound_html_escapes_words(bound):
    assert "&lt;b&gt;x" in bound._repr_html_()
    assert "<b>" not in bound._repr_html_()


def test_bound_to_frame_prepends_result_to_profile(bound):
    first_row = {"min_count": 1, "clique_size": bound.clique_size, "bound": bound.bound, "proven": True}
    assert bound.to_frame().to_dict("records") == [first_row, *bound.profile]


def test_bound_plot_matches_frame(bound):
    assert get_plotted_values(bound.plot()) == list(bound.to_frame().bound)


def test_bound_plot_displays_as_svg(bound):
    assert "<svg" in bound.plot()._repr_svg_()


def test_bound_plot_starts_at_requested_min_count():
    bound = dimbound.bound("sample", min_count=3)
    first_point, *higher_points = bound.plot().axes[0].lines[0].get_xydata().tolist()
    assert first_point == [3, bound.bound]
    assert len(higher_points) == len(bound.profile) > 0


def test_recommendation_repr_is_short_summary(recommendation):
    assert len(repr(recommendation)) < 100
    assert f"{recommendation.recommended} dimensions" in repr(recommendation)


def test_recommendation_html_states_dimension(recommendation):
    assert f"Use {recommendation.recommended} dimensions" in recommendation._repr_html_()


def test_recommendation_to_frame_returns_curves(recommendation):
    frame = recommendation.to_frame()
    assert set(frame["use"]) == {"documents"}
    assert (frame["low"] < frame["score"]).all()


def test_recommendation_plot_matches_frame(recommendation):
    assert get_plotted_values(recommendation.plot()) == list(recommendation.to_frame()["score"])
