"""Scores compared with gensim's and SciPy's, and the matching of dataset words to a vocabulary."""

import itertools

import numpy as np
import pandas
import pytest
from scipy.stats import binomtest, spearmanr

import dimbound
from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks import analogy_solver
from tests.evaluation.support import (
    FIRST_MODEL,
    GOOGLE_PATH,
    RATED_PAIRS,
    WS353_PATH,
    load_datasets,
    score_dataset,
)
from tests.support import build_keyed_vectors, expect_error

with_equivalent_gensim_options = pytest.mark.parametrize(
    ("options", "gensim_options"),
    [
        ({}, {}),
        ({"unknown": "wrong"}, {"dummy4unknown": True}),
        ({"case_sensitive": True}, {"case_insensitive": False}),
        ({"restrict_vocab": 700}, {"restrict_vocab": 700}),
    ],
)

# One dataset of each word-level task, for which `build_perfect_vectors` predicts every item correctly.
RATINGS = [100, 25.5, 9, 8, 3, 0, -1, -2, -10, -11, -30]  # as strings, they would sort differently
PAIRS = [("t0", f"t{i}") for i in range(1, 12)]
QUESTIONS = [(f"a{i}", f"b{i}", f"a{j}", f"b{j}") for i, j in itertools.permutations(range(4, 12), 2)]
WORD_DATASETS = [
    Dataset("", TaskKind.SIMILARITY, PAIRS, RATINGS),
    Dataset("", TaskKind.ANALOGY, QUESTIONS),
    Dataset("", TaskKind.RELATIONS, [PAIRS[0], *PAIRS], [("1a", rating) for rating in [None, *RATINGS]]),
    Dataset("", TaskKind.CATEGORIZATION, [(f"c{i}",) for i in range(20)], [i % 4 for i in range(20)]),
]


def build_perfect_vectors():
    basis, angles = np.eye(30), np.linspace(0.1, 1.5, 12)
    return (
        {f"a{i}": basis[i] for i in range(12)}
        | {f"b{i}": basis[i] + basis[29] for i in range(12)}
        | {f"t{i}": np.cos(angle) * basis[20] + np.sin(angle) * basis[21] for i, angle in enumerate(angles)}
        | {f"c{i}": basis[i % 4] + basis[12 + i % 7] / 9 for i in range(20)}
    )


@pytest.fixture(scope="module")
def fasttext_model():
    return dimbound.train("sample", 5, preset="paper", model="fasttext", buckets=999, epochs=1).wv


@with_equivalent_gensim_options
def test_evaluate_similarity_matches_gensim(english_model, options, gensim_options):
    (row,) = dimbound.evaluate(english_model, "ws-353", **options).to_dict("records")

    _, spearman, unknown_percent = english_model.evaluate_word_pairs(WS353_PATH, **gensim_options)
    assert row["score"] == pytest.approx(spearman[0], abs=1e-4)
    assert 1 - row["covered"] / row["total"] == pytest.approx(unknown_percent / 100)


@pytest.mark.slow
@with_equivalent_gensim_options
def test_evaluate_analogy_matches_gensim(english_model, options, gensim_options, monkeypatch):
    monkeypatch.setattr(analogy_solver, "CANDIDATE_BATCH_SIZE", 300)
    (row,) = dimbound.evaluate(english_model, "google", **options).to_dict("records")

    accuracy, sections = english_model.evaluate_word_analogies(GOOGLE_PATH, **gensim_options)
    correct_count = len(sections[-1]["correct"])
    question_count = correct_count + len(sections[-1]["incorrect"])
    wilson_interval = binomtest(correct_count, question_count).proportion_ci(method="wilson")
    assert 0.02 < accuracy < 0.9
    assert row["score"] == accuracy
    assert row["total" if "unknown" in options else "covered"] == question_count
    assert (row["low"], row["high"]) == pytest.approx(wilson_interval)


@pytest.mark.parametrize("dataset", WORD_DATASETS, ids=lambda dataset: dataset.kind)
def test_compute_scores_gives_perfect_vectors_1(dataset):
    assert score_dataset(dataset, build_perfect_vectors())["score"] == pytest.approx(1)


@pytest.mark.parametrize("dataset", WORD_DATASETS, ids=lambda dataset: dataset.kind)
def test_compute_scores_gives_identical_vectors_at_most_chance(dataset):
    identical_vectors = dict.fromkeys(build_perfect_vectors(), np.eye(30)[0])
    assert score_dataset(dataset, identical_vectors)["score"] <= 0.25


@pytest.fixture
def turkish_vectors():
    """Vectors for lower-case words, two of which differ only in the dot on the i."""
    words = ["sir", "sır", "ırmak", "istanbul", "çiçek"]
    return dict(zip(words, np.random.default_rng(0).normal(size=(5, 4)), strict=True))


@pytest.fixture
def turkish_dataset(turkish_vectors):
    """All pairs of the Turkish words, rated by their cosines, with three of the words capitalised."""
    model = build_keyed_vectors(turkish_vectors, list(turkish_vectors.values()))
    pairs = list(itertools.combinations(turkish_vectors, 2))
    spellings = {"ırmak": "Irmak", "istanbul": "İstanbul", "çiçek": "C\u0327İÇEK"}
    items = [tuple(spellings.get(word, word) for word in pair) for pair in pairs]
    return Dataset("", TaskKind.SIMILARITY, items, [model.similarity(*pair) for pair in pairs])


def test_compute_scores_folds_turkish_case_without_merging_words(turkish_dataset, turkish_vectors):
    row = score_dataset(turkish_dataset, turkish_vectors)
    assert (row["score"], row["covered"]) == (1, 10)


def test_compute_scores_does_not_fold_case_if_case_sensitive(turkish_dataset, turkish_vectors):
    assert score_dataset(turkish_dataset, turkish_vectors, case_sensitive=True)["score"] is None


def test_evaluate_strips_part_of_speech_tags():
    tagged_pairs = pandas.DataFrame(
        {"a": RATED_PAIRS[0] + "-n", "b": RATED_PAIRS[1] + "-v", "score": RATED_PAIRS[2]}
    )
    expected = dimbound.evaluate(FIRST_MODEL, similarity=RATED_PAIRS)
    assert dimbound.evaluate(FIRST_MODEL, similarity=tagged_pairs).equals(expected)


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["mean", "subwords"])
def test_evaluate_substitutes_vectors_for_unknown_words(fasttext_model, policy):
    def get_expected_vector(word):
        if policy == "mean" and word not in fasttext_model.key_to_index:
            return fasttext_model.vectors.mean(axis=0)
        return fasttext_model.get_vector(word)

    (dataset,) = load_datasets(datasets="WS353")
    pair_vectors = [[get_expected_vector(word.lower()) for word in pair] for pair in dataset.items]
    cosines = [a @ b / np.sqrt((a @ a) * (b @ b)) for a, b in np.array(pair_vectors, float)]
    expected = spearmanr(np.round(cosines, 12), dataset.gold)[0]

    table = dimbound.evaluate(fasttext_model, "WS353", unknown=policy)

    assert table.score[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("policy", ["ignore", "subwords"], ids=["invalid", "model has no subwords"])
def test_evaluate_rejects_inapplicable_unknown_policy(policy):
    with expect_error(dimbound.UsageError, "unknown", match=policy):
        dimbound.evaluate(FIRST_MODEL, similarity=RATED_PAIRS, unknown=policy)
