"""A test of the paper's explanation: that a clique's trained cosines vary less than those of other words."""

from dataclasses import dataclass
from typing import Self, TypedDict

import numpy as np

from dimbound.arrays import FloatArray
from dimbound.counts.matrix import CountMatrix
from dimbound.vectors.word_vectors import WordVectors, normalize_rows

CONTROL_SAMPLE_COUNT = 20


class SpreadStatistics(TypedDict):
    """The mean and standard deviation (spread) of pairwise cosines. The keys are columns of spread.csv."""

    clique_mean: float
    clique_spread: float
    random_mean: float
    random_spread: float


@dataclass(frozen=True)
class CliqueControlSamples:
    """A clique, and equally large random samples of other words with the same or the nearest frequencies."""

    clique: list[str]
    control_samples: list[list[str]]

    @classmethod
    def from_counts(cls, clique: list[str], counts: CountMatrix) -> Self | None:
        """Return `clique` with control samples from the vocabulary of `counts`.

        Return None if the clique has fewer than 3 words, so that its cosines cannot vary, or if it has more
        than half of the vocabulary, so that too few other words remain.
        """
        if not 3 <= len(clique) <= counts.vocabulary_size / 2:
            return None
        members = set(clique)
        is_member = np.array([word in members for word in counts.id_to_token[: counts.vocabulary_size]])
        frequencies, member_counts = np.unique(counts.frequencies[is_member], return_counts=True)
        generator = np.random.default_rng(0)
        control_samples = []
        for _ in range(CONTROL_SAMPLE_COUNT):
            candidate_ids = generator.permutation(np.flatnonzero(~is_member))
            sample = []
            for frequency, member_count in zip(frequencies, member_counts, strict=True):
                differences = abs(counts.frequencies[candidate_ids] - frequency)
                nearest = np.argsort(differences, kind="stable")[:member_count]
                sample += [counts.id_to_token[word_id] for word_id in candidate_ids[nearest]]
                candidate_ids = np.delete(candidate_ids, nearest)
            control_samples.append(sample)
        return cls(clique, control_samples)

    def measure_spread(self, vectors: WordVectors) -> SpreadStatistics:
        """Return the cosine statistics in `vectors` of the clique, and their means over the controls."""
        word_to_row = {word: row for row, word in enumerate(vectors.words)}
        (clique_mean, clique_spread), *control_moments = (
            _compute_cosine_moments(vectors.matrix[[word_to_row[word] for word in words]])
            for words in (self.clique, *self.control_samples)
        )
        random_mean, random_spread = np.mean(control_moments, axis=0).tolist()
        return SpreadStatistics(
            clique_mean=clique_mean,
            clique_spread=clique_spread,
            random_mean=random_mean,
            random_spread=random_spread,
        )


def _compute_cosine_moments(vectors: FloatArray) -> tuple[float, float]:
    """Return the mean and the standard deviation of the pairwise cosines of `vectors`.

    For unit rows U, the entries of U @ U.T sum to |sum of the rows|**2, and their squares sum to those of
    U.T @ U. So a large clique needs no n-by-n matrix. The n diagonal entries, each 1, are subtracted.
    """
    unit_vectors, n = normalize_rows(vectors), len(vectors)
    mean = (np.square(unit_vectors.sum(axis=0)).sum() - n) / (n * (n - 1))
    mean_square = (np.square(unit_vectors.T @ unit_vectors).sum() - n) / (n * (n - 1))
    return float(mean), float(np.sqrt(max(mean_square - mean * mean, 0)))
