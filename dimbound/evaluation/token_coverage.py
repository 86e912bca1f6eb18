"""The check that a vocabulary covers enough of a text's tokens for a score on that text to be meaningful."""

import numpy as np

from dimbound.errors import DatasetError
from dimbound.evaluation.tasks.base import TextTask
from dimbound.messages import Parameter
from dimbound.vectors.word_vectors import describe_vocabulary_mismatch

# Vectors of another language can cover a third of a text's tokens, through quoted function words. So do
# vectors of the text's own language that lack stop words. The coverage of the tail distinguishes the two.
MIN_COVERAGE = 0.5
MIN_TAIL_COVERAGE = 0.2


def check_token_coverage(task: TextTask, vectors_name: str) -> None:
    """Raise DatasetError, naming `vectors_name`, if the vocabulary of `task` covers too little of its text.

    The text passes with MIN_COVERAGE of all its tokens, or with MIN_TAIL_COVERAGE of its tail: the tokens
    that remain without the most frequent words that make up half of the text.
    """
    words, word_counts, word_index = task.words, task.word_counts, task.vocabulary.word_index
    is_counted = np.array(list(map(_is_ordinary_word, words, word_counts.tolist())), bool)
    order = np.argsort(-word_counts, kind="stable")
    if is_counted.any():  # a text of only punctuation and identifiers is counted in full
        order = order[is_counted[order]]
    sorted_words = [words[index] for index in order]
    sorted_counts = word_counts[order]
    known_counts = sorted_counts * np.array([word_index.find_row(word) >= 0 for word in sorted_words], bool)
    token_count = sorted_counts.sum()
    if known_counts.sum() >= MIN_COVERAGE * token_count:
        return
    is_tail = np.cumsum(sorted_counts) > token_count / 2
    if known_counts[is_tail].sum() < MIN_TAIL_COVERAGE * sorted_counts[is_tail].sum():
        raise DatasetError(
            f"{vectors_name} covers only {known_counts.sum() / token_count:.0%} of the word tokens in the "
            f"dataset {task.dataset.name!r}, too few to score it. ",
            describe_vocabulary_mismatch(task.vocabulary.words, sorted_words),
            " Use text in the vectors' language, and the ",
            Parameter("tokenizer"),
            " that they were trained with.",
        )


def _is_ordinary_word(word: str, count: int) -> bool:
    """Return False for punctuation, and for a word with a digit that occurs once, such as a ticket number."""
    return any(map(str.isalnum, word)) and (count > 1 or not any(map(str.isdigit, word)))
