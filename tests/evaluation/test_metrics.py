"""The coverage probability of the 95% confidence intervals, by simulation."""

import numpy as np
import pytest

from dimbound.evaluation.metrics import compute_spearman, estimate_balanced_accuracy, estimate_correlation


def test_estimate_correlation_interval_has_95_percent_coverage():
    pearson_correlation, item_count = 0.6, 40
    true_rho = 6 / np.pi * np.arcsin(pearson_correlation / 2)  # for a bivariate normal distribution
    covariance = [[1, pearson_correlation], [pearson_correlation, 1]]
    samples = np.random.default_rng(0).multivariate_normal([0, 0], covariance, (1000, item_count))

    estimates = [estimate_correlation(compute_spearman(*sample.T), item_count) for sample in samples]

    assert 930 < sum(estimate.low < true_rho < estimate.high for estimate in estimates) < 975


@pytest.mark.parametrize("label_sizes", [(1900, 100), (30, 30), (200, 50, 10)])
def test_estimate_balanced_accuracy_interval_has_95_percent_coverage(label_sizes):
    recalls = np.array([0.95, 0.6, 0.8][: len(label_sizes)])
    samples = np.random.default_rng(0).binomial(label_sizes, recalls, (2000, len(label_sizes)))

    estimates = [estimate_balanced_accuracy(sample, np.array(label_sizes)) for sample in samples]

    assert 0.93 < np.mean([estimate.low <= recalls.mean() <= estimate.high for estimate in estimates]) < 0.98
