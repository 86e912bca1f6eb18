"""3CosAdd, which answers "a is to b as c is to what?" with the word nearest to b - a + c."""

import numpy as np

from dimbound.arrays import BoolArray, FloatArray, IntArray
from dimbound.evaluation.metrics import TIE_TOLERANCE
from dimbound.vectors.word_vectors import normalize_rows

CANDIDATE_BATCH_SIZE = 1024  # vocabulary words that are compared with the questions at a time
_QUESTION_BATCH_SIZE = 64  # questions that are compared with one batch of candidates at a time
_ANSWER_BATCH_SIZE = 256  # questions that are compared with their own answers at a time


def evaluate_3cosadd(
    word_vectors: FloatArray,
    word_rows: IntArray,
    questions: IntArray,
    item_indices: IntArray,
    matrix: FloatArray,
    representative_rows: IntArray,
) -> BoolArray:
    """Return, for each question (a, b, c, d), whether d is the nearest word to b - a + c.

    The words a, b and c are not candidates, and a tie counts as wrong. The dot product of a candidate with
    b - a + c is a sum of three entries in a table of word-candidate cosines, so the cost per question does
    not depend on the dimension. A question is dropped as soon as one candidate beats its answer.

    Args:
        word_vectors: The unit vector of each distinct word in the questions.
        word_rows: The row of `matrix` for each of these words, or -1 if it is unknown.
        questions: An (n, 4) array of indices into `word_vectors` and `word_rows`.
        item_indices: The item of each question, in ascending order. The questions of one item differ only in
            their answer, and only the one with the nearest answer can be correct.
        matrix: The vectors of the whole vocabulary, which are the candidates.
        representative_rows: For each row of `matrix`, the row that represents all case variants of its word.
    """
    question_rows = word_rows[questions]
    answer_rows = question_rows[:, 3]
    is_correct: BoolArray = (answer_rows >= 0) & (question_rows[:, :3] != answer_rows[:, None]).all(axis=1)
    answer_similarities = _compute_answer_similarities(
        word_vectors, questions, answer_rows, matrix, representative_rows
    )
    # Within each item, keep only the eligible answer with the highest similarity.
    order = np.lexsort((-answer_similarities, ~is_correct, item_indices))
    is_correct[order[np.diff(item_indices, prepend=-1) == 0]] = False

    for candidate_start in range(0, len(matrix), CANDIDATE_BATCH_SIZE):
        remaining = np.flatnonzero(is_correct)
        if not len(remaining):
            break
        candidates = slice(candidate_start, candidate_start + CANDIDATE_BATCH_SIZE)
        word_ids, cosine_rows = np.unique(questions[remaining, :3], return_inverse=True)
        cosines = word_vectors[word_ids] @ normalize_rows(matrix[candidates]).T
        candidate_rows = representative_rows[candidates]
        # A question's own four words must not count against its answer. Only these columns can hold one.
        question_word_columns = np.flatnonzero(np.isin(candidate_rows, question_rows[remaining]))
        for start in range(0, len(remaining), _QUESTION_BATCH_SIZE):
            batch = remaining[start : start + _QUESTION_BATCH_SIZE]
            a, b, c = cosine_rows[start : start + _QUESTION_BATCH_SIZE].T
            similarities = cosines[b]
            similarities -= cosines[a]
            similarities += cosines[c]
            beats_answer = similarities > (answer_similarities[batch] - TIE_TOLERANCE)[:, None]
            beats_answer[:, question_word_columns] &= (
                candidate_rows[question_word_columns] != question_rows[batch].T[:, :, None]
            ).all(axis=0)
            is_correct[batch[beats_answer.any(axis=1)]] = False
    return is_correct


def _compute_answer_similarities(
    word_vectors: FloatArray,
    questions: IntArray,
    answer_rows: IntArray,
    matrix: FloatArray,
    representative_rows: IntArray,
) -> FloatArray:
    """Return the dot product of b - a + c with d for each question, maximised over the case variants of d."""
    similarities = np.full(len(questions), -np.inf)
    for start in range(0, len(questions), _ANSWER_BATCH_SIZE):
        a, b, c, d = word_vectors[questions[start : start + _ANSWER_BATCH_SIZE].T]
        similarities[start : start + _ANSWER_BATCH_SIZE] = np.einsum("ij,ij->i", b - a + c, d)

    is_variant = np.isin(representative_rows, answer_rows) & (representative_rows != np.arange(len(matrix)))
    variant_rows: dict[int, list[int]] = {}
    for row in np.flatnonzero(is_variant).tolist():
        variant_rows.setdefault(int(representative_rows[row]), []).append(row)
    for index in np.flatnonzero(np.isin(answer_rows, list(variant_rows))):
        a, b, c, _ = word_vectors[questions[index]]
        variant_similarities = normalize_rows(matrix[variant_rows[answer_rows[index]]]) @ (b - a + c)
        similarities[index] = max(similarities[index], variant_similarities.max())
    return similarities
