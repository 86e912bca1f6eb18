"""Initialisation of a gensim model from the count model, and the sum of word and context vectors."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import FloatArray

# The scale of the initial vectors. The larger it is, the more of the count model survives the training.
INITIAL_NORM = 2.5


def initialize_weights(model: Any, unit_vectors: FloatArray) -> None:
    """Add `unit_vectors`, centred and scaled, to the word and context vectors of the untrained `model`."""
    initial_vectors = INITIAL_NORM * (unit_vectors - unit_vectors.mean(axis=0))
    if model.negative:
        model.syn1neg += initial_vectors
    if hasattr(model.wv, "bucket"):
        _initialize_subword_vectors(model.wv, initial_vectors)
    _add_to_word_vectors(model.wv, initial_vectors)


def add_context_vectors(model: Any) -> None:
    """Add each word's context vector to its word vector, if `model` uses negative sampling.

    The two are separate estimates of the word's meaning, so their sum is less noisy.
    """
    if model.negative:
        _add_to_word_vectors(model.wv, model.syn1neg)


def _initialize_subword_vectors(keyed_vectors: Any, initial_vectors: FloatArray) -> None:
    """Add to each n-gram the mean of its words' `initial_vectors`, leaving the word vectors unchanged.

    This puts out-of-vocabulary words in the same space as the others.
    """
    word_buckets = keyed_vectors.buckets_word
    used_buckets, indices = np.unique(np.concatenate(word_buckets), return_inverse=True)
    indptr = np.append(0, np.cumsum([len(buckets) for buckets in word_buckets]))
    incidence = csr_array(
        (np.ones(len(indices), np.float32), indices, indptr), shape=(len(initial_vectors), len(used_buckets))
    )
    bucket_means = (incidence.T @ initial_vectors) / incidence.sum(axis=0)[:, None]
    keyed_vectors.vectors_ngrams[used_buckets] += bucket_means
    keyed_vectors.vectors_vocab -= incidence @ bucket_means


def _add_to_word_vectors(keyed_vectors: Any, delta: FloatArray) -> None:
    if hasattr(keyed_vectors, "bucket"):
        # A fastText word vector is the mean of its vocabulary vector and its n-gram vectors.
        term_counts = np.array([[len(buckets) + 1] for buckets in keyed_vectors.buckets_word], np.float32)
        keyed_vectors.vectors_vocab += delta * term_counts
    keyed_vectors.vectors += delta
