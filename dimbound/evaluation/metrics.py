"""Evaluation metrics and their 95% confidence intervals."""

import math
from typing import NamedTuple

import numpy as np

from dimbound.arrays import FloatArray, IntArray

Z_95 = 1.959964  # the 0.975 quantile of the standard normal distribution
TIE_TOLERANCE = 1e-12  # cosines that differ by less are equal up to rounding error


class Estimate(NamedTuple):
    """A score, the limits of its 95% confidence interval, and the expected score of uninformative vectors."""

    score: float
    low: float
    high: float
    chance: float = 0.0


def compute_spearman(cosines: FloatArray, ratings: FloatArray) -> float:
    """Return Spearman's rank correlation between `cosines` and `ratings`, or 0 if either is constant."""
    cosine_ranks = _compute_centred_ranks(np.round(cosines / TIE_TOLERANCE))
    rating_ranks = _compute_centred_ranks(ratings)
    norm_product = math.sqrt((cosine_ranks @ cosine_ranks) * (rating_ranks @ rating_ranks))
    if not norm_product:
        return 0.0
    return min(max(float(cosine_ranks @ rating_ranks) / norm_product, -1), 1)


def estimate_correlation(rho: float, item_count: int) -> Estimate:
    """Return the rank correlation `rho` of `item_count` items, with an interval by Fisher's transformation.

    The variance is Bonett and Wright's for ranks: (1 + rho**2 / 2) / (item_count - 3).
    """
    if abs(rho) == 1:
        return Estimate(rho, rho, rho)
    margin = Z_95 * math.sqrt((1 + rho * rho / 2) / (item_count - 3))
    return Estimate(rho, math.tanh(math.atanh(rho) - margin), math.tanh(math.atanh(rho) + margin))


def estimate_proportion(correct_count: int, item_count: int) -> Estimate:
    """Return `correct_count / item_count`, with Wilson's score interval."""
    z_squared = Z_95 * Z_95
    count_variance = correct_count * (item_count - correct_count) / item_count
    centre = (correct_count + z_squared / 2) / (item_count + z_squared)
    margin = Z_95 * math.sqrt(count_variance + z_squared / 4) / (item_count + z_squared)
    return Estimate(
        score=correct_count / item_count,
        low=centre - margin if correct_count else 0.0,
        high=centre + margin if correct_count < item_count else 1.0,
    )


def estimate_balanced_accuracy(correct_counts: FloatArray, label_sizes: IntArray) -> Estimate:
    """Return the mean recall over the labels, with Price and Bonett's adjusted Wald interval.

    The labels' recalls are `correct_counts / label_sizes`.
    """
    pseudocount = 2 / len(label_sizes)
    adjusted_sizes = label_sizes + 2 * pseudocount
    adjusted_recalls = (correct_counts + pseudocount) / adjusted_sizes
    score = float(np.mean(correct_counts / label_sizes))
    centre = float(adjusted_recalls.mean())
    variance_sum = np.sum(adjusted_recalls * (1 - adjusted_recalls) / adjusted_sizes)
    margin = Z_95 * math.sqrt(variance_sum) / len(label_sizes)
    return Estimate(score, min(max(centre - margin, 0), score), max(min(centre + margin, 1), score))


def estimate_mean_correlation(correlations: list[float]) -> Estimate:
    """Return the mean of `correlations`, with Student's t interval. A single value gives [-1, 1]."""
    from scipy.special import stdtrit

    mean, count = float(np.mean(correlations)), len(correlations)
    if count == 1:
        return Estimate(mean, -1, 1)
    margin = float(stdtrit(count - 1, 0.975) * np.std(correlations, ddof=1)) / math.sqrt(count)
    return Estimate(mean, max(mean - margin, -1), min(mean + margin, 1))


def estimate_clustered_mean(values: FloatArray, chances: FloatArray, cluster_ids: IntArray) -> Estimate:
    """Return the mean of `values`, with Student's t interval from a cluster-robust standard error.

    Args:
        values: The items' scores, from 0 to 1.
        chances: Each item's expected score by chance.
        cluster_ids: Each item's cluster. Only items of different clusters are assumed to be independent.
    """
    from scipy.special import stdtrit

    mean, cluster_count = float(values.mean()), len(np.unique(cluster_ids))
    residual_sums = np.bincount(cluster_ids, values - mean)
    sum_variance = residual_sums @ residual_sums * cluster_count / (cluster_count - 1)
    margin = float(stdtrit(cluster_count - 1, 0.975)) * math.sqrt(sum_variance) / len(values)
    return Estimate(mean, max(mean - margin, 0), min(mean + margin, 1), float(chances.mean()))


def _compute_centred_ranks(values: FloatArray) -> FloatArray:
    """Return the ranks of `values` minus their mean. Tied values share their average rank."""
    _, inverse, tie_counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: FloatArray = (tie_counts.cumsum() - (tie_counts + len(values)) / 2)[inverse]
    return ranks
