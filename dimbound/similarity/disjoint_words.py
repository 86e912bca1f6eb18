"""A set of words with pairwise disjoint contexts, which is a clique at cosine 0."""

import numpy as np

from dimbound.arrays import BoolArray, IntArray
from dimbound.runtime.jit import compile_kernel
from dimbound.similarity.classes import WordClasses


def find_disjoint_words(classes: WordClasses, vocabulary_size: int) -> IntArray:
    """Return the ids of words that share no context, among the first `vocabulary_size` of `classes`.

    Words are chosen greedily, in ascending order of overlap with other words, so a larger set may exist.
    """
    row_starts = classes.rows.indptr[: vocabulary_size + 1].astype(np.int64)
    contexts = classes.rows.indices[: row_starts[-1]]
    context_count = classes.rows.shape[1]
    overlaps = np.zeros(vocabulary_size, np.int64)
    _count_context_overlaps(row_starts, contexts, np.zeros(context_count, np.int64), overlaps)
    order = np.argsort(overlaps, kind="stable")
    is_selected = np.zeros(vocabulary_size, bool)
    _select_disjoint_words(row_starts, contexts, order, np.zeros(context_count, bool), is_selected)
    return np.flatnonzero(is_selected)


@compile_kernel
def _count_context_overlaps(
    row_starts: IntArray, contexts: IntArray, words_per_context: IntArray, overlaps: IntArray
) -> None:
    """Set each word's entry of `overlaps` to the sum, over its contexts, of the other words that have it."""
    for context in contexts:
        words_per_context[context] += 1
    for word in range(len(overlaps)):
        for context in contexts[row_starts[word] : row_starts[word + 1]]:
            overlaps[word] += words_per_context[context] - 1


@compile_kernel
def _select_disjoint_words(
    row_starts: IntArray,
    contexts: IntArray,
    order: IntArray,
    is_context_used: BoolArray,
    is_selected: BoolArray,
) -> None:
    """Select each word of `order` that shares no context with a word selected before it."""
    for word in order:
        position = row_starts[word]
        while position < row_starts[word + 1] and not is_context_used[contexts[position]]:
            position += 1
        if position == row_starts[word + 1]:
            is_selected[word] = True
            for position in range(row_starts[word], row_starts[word + 1]):
                is_context_used[contexts[position]] = True
