"""The nearest neighbours of a few frequent content words, as a quick check of a trained model."""

import itertools

import numpy as np

from dimbound.text.token_stream import TokenStream
from dimbound.vectors.word_vectors import WordVectors, normalize_rows

EXAMPLE_COUNT = 5
NEIGHBOUR_COUNT = 6
CANDIDATE_COUNT = 400  # examples are chosen among this many of the most frequent words
SEARCH_VOCABULARY_SIZE = 10_000  # neighbours are searched among this many of the most frequent words
PASSAGE_LENGTH = 500  # in tokens
MAX_CHUNKS = 8  # only this many chunks of the stream are scanned


def find_example_neighbours(stream: TokenStream, vectors: WordVectors) -> dict[str, list[str]]:
    """Return a mapping from a few content words of `stream` to their nearest neighbours in `vectors`."""
    words = vectors.words[:SEARCH_VOCABULARY_SIZE]
    normalized = normalize_rows(vectors.matrix[:SEARCH_VOCABULARY_SIZE])
    examples = {}
    for row in _select_content_words(stream, words[:CANDIDATE_COUNT]):
        order = np.argsort(-(normalized @ normalized[row]), kind="stable")
        examples[words[row]] = [words[neighbour] for neighbour in order[order != row][:NEIGHBOUR_COUNT]]
    return examples


def _select_content_words(stream: TokenStream, words: list[str]) -> list[int]:
    """Return the indices of up to EXAMPLE_COUNT content words in `words`, spread over their frequencies.

    In any language, content words are bursty: they cluster in few passages, whereas function words do not.
    """
    candidates = {word: index for index, word in enumerate(words) if word.isalpha() and len(word) > 4}
    if len(candidates) < 4 * EXAMPLE_COUNT:
        candidates = {word: index for index, word in enumerate(words)}

    id_to_index = np.array([candidates.get(token, -1) for token in stream.id_to_token])
    word_indices = id_to_index[np.concatenate(list(itertools.islice(stream.chunks, MAX_CHUNKS)))]
    positions = np.flatnonzero(word_indices >= 0)
    passage_counts = np.zeros((len(word_indices) // PASSAGE_LENGTH + 1, len(words)))
    np.add.at(passage_counts, (positions // PASSAGE_LENGTH, word_indices[positions]), 1)

    # The fraction of passages that contain a word, relative to that under a Poisson distribution.
    expected_fractions = np.maximum(-np.expm1(-passage_counts.mean(axis=0)), 1e-9)
    dispersions = (passage_counts > 0).mean(axis=0) / expected_fractions
    bursty_count = max(len(candidates) // 5, EXAMPLE_COUNT)
    burstiest = sorted(candidates.values(), key=dispersions.__getitem__)[:bursty_count]
    stride = len(burstiest) // EXAMPLE_COUNT or 1
    return sorted(burstiest)[::stride][:EXAMPLE_COUNT]
