"""Document classification, compared with scikit-learn's own pipeline."""

import numpy as np
import pandas
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import scale

import dimbound
from dimbound.evaluation.evaluator import EvaluationConfig, Evaluator
from tests.evaluation.support import DOCUMENT_MODEL, DOCUMENT_WORDS, load_datasets, score_documents
from tests.support import build_keyed_vectors, run_cli

# Ways to vary the `index`-th copy of a text without changing its mean vector.
TEXT_VARIATIONS = {
    "identical": lambda text, index: text,
    "unknown word": lambda text, index: f"{text} ticket{index}",
    "shuffled": lambda text, index: " ".join(np.random.default_rng(index).permutation(text.split())),
    "repeated": lambda text, index: " ".join([text.lower() if index % 2 else text] * (1 + index % 3)),
}


@pytest.fixture(scope="module")
def task(documents):
    (task,) = Evaluator(load_datasets(documents=documents), DOCUMENT_WORDS, EvaluationConfig()).tasks
    return task


@pytest.fixture(scope="module")
def spam_documents():
    """2,000 documents, of which 5% are spam. Spam has more of the last 30 words."""
    generator = np.random.default_rng(0)
    is_spam = np.arange(2000) < 100
    shape = (2000, 8)
    is_spam_word = is_spam[:, None] & (generator.random(shape) < 0.3)
    word_ids = generator.integers(30, size=shape)
    word_ids += np.where(is_spam_word, 60, generator.choice([0, 30], shape))
    word_ids[:, 0] = generator.integers(90, size=2000)
    texts = [[DOCUMENT_WORDS[word_id] for word_id in row] for row in word_ids]
    return pandas.DataFrame({"text": texts, "label": is_spam})


@pytest.fixture(scope="module")
def spam_model():
    """Vectors whose first coordinate separates the last 30 words from the others."""
    matrix = DOCUMENT_MODEL.vectors + 4 * np.outer(np.arange(90) >= 60, np.eye(20)[0])
    return build_keyed_vectors(DOCUMENT_WORDS, matrix)


def test_score_matches_scikit_learn_ridge_classifier(documents, task):
    labels = np.array(task.dataset.gold)
    known_words = [[word for word in words if word in DOCUMENT_MODEL] for words in task.dataset.items]
    features = scale([DOCUMENT_MODEL[words].mean(axis=0) for words in known_words])
    classifier = RidgeClassifier(alpha=20, class_weight="balanced")
    predictions = cross_val_predict(classifier, features, labels, cv=PredefinedSplit(task._folds))

    assert score_documents(documents)["score"] == pytest.approx(balanced_accuracy_score(labels, predictions))


def test_score_reports_measure_coverage_and_chance(documents):
    row = score_documents(documents)
    assert (row["measure"], row["covered"], row["total"]) == ("balanced accuracy", 300, 300)
    assert row["chance"] == pytest.approx(1 / 3)
    assert row["low"] > row["chance"]


def test_classification_task_stratifies_folds(task):
    fold_sizes_by_label = pandas.crosstab(np.array(task.dataset.gold), task._folds)
    assert fold_sizes_by_label.std(axis=1).max() == 0


@pytest.mark.parametrize("unknown", ["skip", "mean"])
@pytest.mark.parametrize("variation", TEXT_VARIATIONS)
def test_classification_task_counts_duplicates_once(documents, info_log, variation, unknown):
    randomly_labelled = documents.iloc[:60].assign(label=np.random.default_rng(0).permutation(60) % 2)
    copies = pandas.concat([randomly_labelled] * 10)
    copies["text"] = [TEXT_VARIATIONS[variation](text, index) for index, text in enumerate(copies.text)]

    row = score_documents(copies, build_keyed_vectors(DOCUMENT_WORDS, np.eye(90)), unknown=unknown)

    assert row["low"] < 0.5  # a duplicate in another fold would reveal its label
    assert row["total"] == 60
    assert "removed 540 duplicate rows" in info_log.text


def test_classification_task_gives_duplicates_their_most_frequent_label(documents, info_log):
    mislabelled = documents.assign(label=(documents.label + 1) % 3)
    assert score_documents(pandas.concat([mislabelled, documents, documents])) == score_documents(documents)
    assert "300 of them had a different label" in info_log.text


def test_classification_task_removes_rare_labels(documents, info_log):
    rare_documents = pandas.DataFrame({"text": DOCUMENT_WORDS[:6], "label": ["a", "a", "b", "c", "d", "e"]})
    assert score_documents(pandas.concat([documents, rare_documents])) == score_documents(documents)
    assert "removed 5 labels, such as 'a'" in info_log.text


def test_classification_task_keeps_labels_that_are_all_small(documents):
    assert score_documents(documents.assign(label=np.arange(300) // 3))["total"] == 300


@pytest.fixture
def partly_covered_documents(documents):
    """`documents`, and 100 more of the first label that have no known word."""
    uncovered = pandas.DataFrame({"text": [f"x{index}" for index in range(100)], "label": 0})
    return pandas.concat([documents, uncovered])


def test_get_coverage_excludes_documents_without_known_word(partly_covered_documents):
    row = score_documents(partly_covered_documents)
    assert (row["covered"], row["total"]) == (300, 400)


def test_score_lowers_chance_if_unknown_documents_are_wrong(partly_covered_documents):
    row = score_documents(partly_covered_documents, unknown="wrong")
    assert row["chance"] == pytest.approx((150 / 250 + 1 + 1) / 3 / 3)


def test_score_halves_if_half_of_documents_are_wrong(documents, partly_covered_documents):
    half_covered = pandas.concat([documents, documents.assign(text=[f"x{index}" for index in range(300)])])
    expected = score_documents(partly_covered_documents, unknown="skip")["score"] / 2
    assert score_documents(half_covered, unknown="wrong")["score"] == pytest.approx(expected)


def test_shrink_gives_advice_for_imbalanced_labels(spam_model, spam_documents):
    use = dimbound.shrink(spam_model, documents=spam_documents).uses["documents"]
    assert use["judged"]
    assert use["advised"]["low"] > 0.7
    assert "balanced accuracy" in use["note"]


def test_shrink_rejects_random_imbalanced_labels(spam_model, spam_documents):
    random_labels = np.random.default_rng(0).permutation(spam_documents.label)
    with pytest.raises(dimbound.DimboundError, match="chance"):
        dimbound.shrink(spam_model, documents=spam_documents.assign(label=random_labels))


@pytest.mark.slow
def test_evaluate_command_explains_balanced_accuracy(documents, tmp_path):
    documents.to_csv(tmp_path / "reviews.csv")
    DOCUMENT_MODEL.save_word2vec_format(str(tmp_path / "vectors.txt"))

    screen = run_cli("evaluate", tmp_path / "vectors.txt", "--documents", tmp_path / "reviews.csv").stdout

    assert "reviews: balanced accuracy is" in screen
    assert f"{score_documents(documents)['score']:.3f}" in screen
