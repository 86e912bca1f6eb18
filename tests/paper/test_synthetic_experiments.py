"""The paper's experiments on synthetic corpora."""

import numpy as np
import pytest
from scipy.stats import ttest_ind

import dimbound
from dimbound.paper import synthetic_experiments


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("reproduction")


@pytest.fixture(scope="module")
def tables(output_directory):
    """The tables of the three synthetic parts, which also write their files to `output_directory`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(synthetic_experiments, "CORPUS_REPEAT_COUNT", 2)
        return dimbound.reproduce(output_directory, only="table1,figure1,table2", quick=True)


@pytest.mark.slow
def test_compute_table_1_matches_paper(tables):
    assert tables["table1"].as_in_paper.all()


@pytest.mark.slow
def test_fit_equidistant_points_needs_one_dimension_fewer_than_points(tables):
    assert list(tables["figure1"].direct_sd == 0) == [False, False, True]  # 4 points, in 1 to 3 dimensions
    assert list(tables["table2"].direct_sd == 0) == [False, True, True]  # 15 points, in 13 to 15 dimensions


@pytest.mark.slow
def test_fit_equidistant_points_reaches_distance_of_count_vectors(tables):
    assert tables["figure1"].direct_mean.iloc[-1] == pytest.approx(2**0.5)


@pytest.mark.slow
def test_reproduce_writes_tables_and_figures(tables, output_directory):
    assert {"figure1.png", "table2.png", "table2.csv"} < {path.name for path in output_directory.iterdir()}


def test_compute_welch_p_value_matches_scipy():
    first, second = np.array([1.0, 2, 4, 4]), np.array([5.0, 9, 6])
    expected = ttest_ind(first, second, equal_var=False).pvalue
    assert synthetic_experiments.compute_welch_p_value(first, second) == pytest.approx(expected)
