"""The completion task's scores, chance levels and confidence intervals."""

import numpy as np
import pytest

import dimbound
from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.evaluator import EvaluationConfig, Evaluator
from dimbound.evaluation.scores import compute_standard_error
from dimbound.evaluation.task_kind import TaskKind
from tests.support import build_keyed_vectors, write_corpus

WORDS = [f"w{index}" for index in range(400)]

# Word i belongs to topic i // 10, and TOPIC_MATRIX is the one-hot encoding of each word's topic.
TOPIC_MATRIX = np.repeat(np.eye(40), 10, axis=0)

# Each record pairs word i with word i + 200, so its halves have the same row of HALF_MATRIX.
PAIRED_RECORDS = [(WORDS[index], WORDS[index + 200]) for index in range(150)]
HALF_MATRIX = np.random.default_rng(0).normal(size=(200, 3))


def generate_topic_records(record_count):
    """Return `record_count` records, each with four words of one topic."""
    generator = np.random.default_rng(0)
    topics = generator.integers(40, size=record_count)
    return [tuple(WORDS[10 * topic + offset] for offset in generator.permutation(10)[:4]) for topic in topics]


def score_completion(records, matrix):
    """Return the score row and the AUC estimate of `matrix` on `records`."""
    evaluator = Evaluator([Dataset("", TaskKind.COMPLETION, records)], WORDS, EvaluationConfig())
    (row,) = evaluator.compute_scores(matrix)
    return row, evaluator.tasks[0].compute_auc(evaluator.create_embedding(matrix))


def test_score_is_1_if_halves_have_equal_vectors():
    row, auc = score_completion(PAIRED_RECORDS, np.vstack([HALF_MATRIX, HALF_MATRIX]))
    assert row["score"] == 1
    assert auc.score == 1


def test_score_is_minimal_if_halves_have_opposite_vectors():
    row, auc = score_completion(PAIRED_RECORDS, np.vstack([HALF_MATRIX, -HALF_MATRIX]))
    assert row["score"] < 0.05 < 1 - row["chance"]
    assert auc.score == 0


def test_score_equals_chance_if_all_vectors_are_tied():
    row, auc = score_completion(PAIRED_RECORDS, np.ones((400, 3)))
    assert row["score"] == pytest.approx(row["chance"])
    assert auc.score == pytest.approx(0.5)


def test_score_exceeds_chance_for_topic_vectors():
    row, auc = score_completion(generate_topic_records(1500), TOPIC_MATRIX)
    assert row["low"] > 5 * row["chance"]
    assert auc.low > 0.98


def test_score_is_near_chance_for_random_vectors():
    row, auc = score_completion(generate_topic_records(1500), np.random.default_rng(0).normal(size=(400, 40)))
    assert row["score"] == pytest.approx(row["chance"], abs=0.02)
    assert 0.46 < auc.score < 0.54


@pytest.mark.slow
@pytest.mark.parametrize(("record_count", "max_length"), [(600, 10), (20, 300)])
def test_score_interval_is_calibrated_on_independent_words(record_count, max_length):
    zipf_weights = 1 / np.arange(1, 401)
    z_scores = []
    for generator in map(np.random.default_rng, range(40)):
        texts = generator.choice(WORDS, (record_count, max_length), p=zipf_weights / zipf_weights.sum())
        # The vectors encode frequency, which alone must not raise the score above chance.
        matrix = np.column_stack([np.log(zipf_weights) + 5, generator.normal(size=(400, 8))])
        records = [tuple(text[: generator.integers(2, max_length)]) for text in texts.tolist()]
        row, auc = score_completion(records, matrix)
        auc_standard_error = (auc.high - auc.low) / (2 * 1.96)
        z_scores.append(
            [
                (row["score"] - row["chance"]) / compute_standard_error(row),
                (auc.score - 0.5) / auc_standard_error,
            ]
        )

    assert np.abs(np.mean(z_scores, axis=0)).max() < 0.5
    assert 0.5 < np.std(z_scores, axis=0).min() <= np.std(z_scores, axis=0).max() < 1.3


def test_evaluate_scores_distinct_records_of_held_out_file(tmp_path):
    records = generate_topic_records(300)
    path = write_corpus(tmp_path / "holdout.txt", records * 2)

    (row,) = dimbound.evaluate(build_keyed_vectors(WORDS, TOPIC_MATRIX), completion=path).to_dict("records")

    assert (row["dataset"], row["task"]) == ("holdout", "completion")
    assert row["low"] > 3 * row["chance"]
    assert row["total"] == len(set(map(frozenset, records)))
