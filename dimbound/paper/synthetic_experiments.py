"""The experiments of the paper's section 3, on synthetic corpora whose verbs are pairwise equidistant."""

from enum import StrEnum
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform
from scipy.stats import ttest_ind_from_stats

from dimbound.arrays import FloatArray
from dimbound.config import CorpusConfig
from dimbound.counts.counting import count_corpus
from dimbound.runtime.progress import log_progress
from dimbound.text.corpus import open_corpus
from dimbound.text.token_stream import TokenStream, spool_tokens
from dimbound.vectors.training.config import TrainingConfig
from dimbound.vectors.training.gensim_trainer import create_initial_vectors
from dimbound.vectors.training.pipeline import train_model
from dimbound.vectors.word_vectors import WordVectors

# The paper's Table 1: each verb has two contexts, "i" and this noun.
PAPER_TABLE_1 = {"like": "cats", "love": "dogs", "hate": "rats", "rate": "bats"}
# The paper's section 3: the mean and the standard deviation of the distances, by dimension.
PAPER_SECTION_3 = {1: (0.94, 0.94), 2: (1.77, 0.80), 3: (2.63, 0.10)}
# The paper's Table 2: the standard deviation of the distances and its p-value, by dimension.
PAPER_TABLE_2 = {
    7: (0.358, None),
    8: (0.293, 0.002),
    9: (0.273, 0.0248),
    10: (0.238, 0.0313),
    11: (0.189, 0.0013),
    12: (0.154, 0.0058),
    13: (0.111, 0.0001),
    14: (0.044, 0.0001),
    15: (0.047, 0.3096),
    16: (0.054, 0.1659),
}

VERBS = ("like", "love", "hate", "rate")
NOUNS = ("cats", "dogs", "rats", "bats")
FOUR_VERB_CORPUS = [["i", verb, noun] for verb, noun in zip(VERBS, NOUNS, strict=True)]
FIFTEEN_VERB_CORPUS = [["i", f"verb{number}", f"noun{number}"] for number in range(1, 16)]
COUNT_VECTOR_DISTANCE = np.sqrt(2)  # between any two verbs, which differ only in their nouns

# The paper does not state the length of training. Five epochs on a few sentences barely change the vectors.
CORPUS_REPEAT_COUNT = 200
TRAINING_CONFIG = TrainingConfig(CorpusConfig(min_count=1), epochs=30)
SEEDS = range(1, 6)
CAPTION = (
    f"The corpus repeated {CORPUS_REPEAT_COUNT} times: {TRAINING_CONFIG}. Seeds {SEEDS[0]} to {SEEDS[-1]}."
)


class Method(StrEnum):
    """How the verbs' vectors were obtained. The values are the prefixes of result columns."""

    INITIAL = "initial"  # gensim's random initialisation
    GENSIM = "gensim"  # trained by gensim
    DIRECT = "direct"  # fitted to the distances by least squares


_FITTED_METHODS = (Method.GENSIM, Method.DIRECT)

type VerbVectors = dict[Method, FloatArray]  # for one dimension and seed, with one row per verb


def compute_table_1() -> list[dict[str, Any]]:
    """Return the context counts of the four verbs, and whether each row equals the paper's."""
    counts = count_corpus(open_corpus(FOUR_VERB_CORPUS), TRAINING_CONFIG.corpus_config)
    columns = ["", "i", *VERBS, "rats", "cats", "dogs", "bats"]  # the paper's order; "" is the boundary
    rows = []
    for verb in VERBS:
        contexts = counts.get_word(counts.id_to_token.index(verb)).contexts
        cells = {column or "<>": contexts.get(column, 0) for column in columns}
        rows.append({"word": verb, **cells, "as_in_paper": contexts == {"i": 1, PAPER_TABLE_1[verb]: 1}})
    return rows


def train_verb_vectors(sentences: list[list[str]], dimensions: list[int]) -> dict[int, list[VerbVectors]]:
    """Return the vectors of the verbs in `sentences` at each of `dimensions`, with one entry per seed."""
    verbs = [verb for _, verb, _ in sentences]
    with spool_tokens(open_corpus(sentences * CORPUS_REPEAT_COUNT), TRAINING_CONFIG.corpus_config) as stream:
        return {
            dimension: [_run_trial(stream, verbs, dimension, seed) for seed in SEEDS]
            for dimension in dimensions
        }


def fit_equidistant_points(initial_points: FloatArray) -> FloatArray:
    """Return points whose distances fit COUNT_VECTOR_DISTANCE by least squares, from `initial_points`."""

    def compute_stress_and_gradient(coordinates: FloatArray) -> tuple[float, FloatArray]:
        points = coordinates.reshape(initial_points.shape)
        distances = pdist(points)
        residuals = distances - COUNT_VECTOR_DISTANCE
        weights = squareform(2 * residuals / np.maximum(distances, 1e-12))
        gradient = weights.sum(axis=1)[:, None] * points - weights @ points
        return residuals @ residuals, gradient.ravel()

    solution = minimize(
        compute_stress_and_gradient,
        initial_points.ravel(),
        jac=True,
        method="L-BFGS-B",
        options={"ftol": 0, "gtol": 1e-10},
    )
    fitted_points: FloatArray = solution.x.reshape(initial_points.shape)
    return fitted_points


def compute_section_3(trials: dict[int, list[VerbVectors]]) -> list[dict[str, Any]]:
    """Return the distances' mean and standard deviation in `trials` and in the paper, by dimension."""
    rows = []
    for dimension, (paper_mean, paper_deviation) in PAPER_SECTION_3.items():
        row = {"dimension": dimension, "paper_mean": paper_mean, "paper_sd": paper_deviation}
        for method in _FITTED_METHODS:
            means, deviations = _compute_distance_moments(trials[dimension], method)
            row[f"{method}_mean"] = float(means.mean())
            row[f"{method}_sd"] = float(deviations.mean())
        rows.append(row)
    return rows


def compute_table_2(trials: dict[int, list[VerbVectors]]) -> list[dict[str, Any]]:
    """Return the distances' standard deviation in `trials` and in the paper, by dimension.

    Each p-value compares the seeds' standard deviations at this dimension with those at one dimension fewer.
    """
    rows = []
    for dimension in trials:
        paper_deviation, paper_p_value = PAPER_TABLE_2[dimension]
        row = {"dimension": dimension, "paper_sd": paper_deviation, "paper_p": paper_p_value}
        for method in _FITTED_METHODS:
            _, deviations = _compute_distance_moments(trials[dimension], method)
            row[f"{method}_sd"] = float(deviations.mean())
            row[f"{method}_p"] = None
            if dimension - 1 in trials:
                _, previous_deviations = _compute_distance_moments(trials[dimension - 1], method)
                row[f"{method}_p"] = compute_welch_p_value(previous_deviations, deviations)
        rows.append(row)
    return rows


def compute_welch_p_value(first: FloatArray, second: FloatArray) -> float | None:
    """Return the two-tailed p-value of Welch's t-test, or None if `first` and `second` are both constant."""
    if not np.ptp(first) and not np.ptp(second):
        return None
    first_statistics = (first.mean(), first.std(ddof=1), len(first))
    second_statistics = (second.mean(), second.std(ddof=1), len(second))
    return float(ttest_ind_from_stats(*first_statistics, *second_statistics, equal_var=False).pvalue)


def _run_trial(stream: TokenStream, verbs: list[str], dimension: int, seed: int) -> VerbVectors:
    """Return the vectors of `verbs` by each method. Both fitted methods start from the initial vectors."""
    log_progress(f"Training {len(verbs)} verbs in {dimension} dimensions")
    initial = _select_rows(create_initial_vectors(stream, TRAINING_CONFIG, dimension, seed), verbs)
    trained = _select_rows(train_model(stream, TRAINING_CONFIG, dimension, seed).vectors, verbs)
    return {Method.INITIAL: initial, Method.GENSIM: trained, Method.DIRECT: fit_equidistant_points(initial)}


def _select_rows(vectors: WordVectors, words: list[str]) -> FloatArray:
    return vectors.matrix[[vectors.words.index(word) for word in words]].astype(float)


def _compute_distance_moments(trials: list[VerbVectors], method: Method) -> tuple[FloatArray, FloatArray]:
    """Return the mean and the standard deviation of the pairwise distances in each of `trials`.

    The standard deviations are rounded to six decimals, since anything smaller is the optimiser's noise.
    """
    distances = np.array([pdist(trial[method]) for trial in trials])
    return distances.mean(axis=1), distances.std(axis=1).round(6)
