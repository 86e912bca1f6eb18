"""A reference PIP loss, from dense matrices, full SVDs and a simulation. It shares no code with dimbound."""

from collections import Counter

import numpy as np


def compute_pmi(tokens: list[str | None], word_to_id: dict[str, int], window: int) -> np.ndarray:
    """Return the PMI of the words in `word_to_id`, within `window`. None in `tokens` ends a sentence."""
    counts = np.zeros((len(word_to_id), len(word_to_id)))
    previous_ids: list[int | None] = []
    for token in tokens:
        word_id = word_to_id.get(token)
        for context_id in previous_ids if word_id is not None else ():
            if context_id is not None:
                counts[word_id, context_id] += 1
                counts[context_id, word_id] += 1
        previous_ids = [] if token is None else [*previous_ids, word_id][-window:]
    row_sums = counts.sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(counts > 0, np.log(counts * row_sums.sum() / np.outer(row_sums, row_sums)), 0)


def compute_losses(sentences: list[list[str]], word_count: int, window: int) -> np.ndarray:
    """Return the loss by dimension from 0, for the top `word_count` words of `sentences` at `window`."""
    tokens = [token for sentence in sentences for token in (*sentence, None)]
    word_indices = [index for index, token in enumerate(tokens) if token is not None]
    middle = word_indices[len(word_indices) // 2]
    most_common = Counter(tokens[index] for index in word_indices).most_common(word_count)
    word_to_id = {word: word_id for word_id, (word, _) in enumerate(most_common)}
    first_pmi, second_pmi = (
        compute_pmi(half, word_to_id, window) for half in (tokens[:middle], tokens[middle:])
    )
    noise = np.std(first_pmi - second_pmi) / 2
    singular_values = np.linalg.svd(compute_pmi(tokens, word_to_id, window), compute_uv=False)
    signal = singular_values - 2 * noise * np.sqrt(word_count)
    signal = signal[signal > 0]

    generator = np.random.default_rng(0)
    left, right = (np.linalg.qr(generator.normal(size=(word_count, len(signal))))[0] for _ in range(2))
    noisy_matrix = (left * signal) @ right.T + generator.normal(0, noise, (word_count, word_count))
    noisy_left, noisy_values, _ = np.linalg.svd(noisy_matrix)
    # Each further component changes the squared distance between the two Gram matrices by its increment.
    increments = noisy_values**2 - 2 * noisy_values * (np.square(noisy_left.T @ left) @ signal)
    return np.sqrt(np.cumsum([signal @ signal, *increments]))
