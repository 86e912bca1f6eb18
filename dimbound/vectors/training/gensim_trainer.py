"""The trainer for gensim's models: word2vec and fastText, each as skip-gram or CBOW."""

import sys
import threading
from contextlib import redirect_stderr
from typing import Any, TextIO, cast

from dimbound.errors import DimboundError
from dimbound.messages import Parameter
from dimbound.runtime.progress import log_progress
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.model import GensimModel, Model
from dimbound.vectors.training.config import TrainingConfig
from dimbound.vectors.training.count_model import compute_count_vectors
from dimbound.vectors.training.sentences import SentenceIterable
from dimbound.vectors.training.streams import (
    convert_to_shuffled_sets,
    restrict_to_vocabulary,
    subsample_tokens,
)
from dimbound.vectors.training.warm_start import add_context_vectors, initialize_weights
from dimbound.vectors.word_vectors import DIVERGED_VALUES, WordVectors, find_diverged_rows


class GensimTrainer:
    """A `Trainer` for gensim's `Word2Vec` and `FastText`."""

    def estimate_peak_rows(self, vocabulary_size: int, config: TrainingConfig) -> int:
        """Return the number of rows in all layers that `config` needs for `vocabulary_size` words."""
        row_count = vocabulary_size * (3 if config.hs and config.negative else 2)
        if config.has_subwords:
            row_count += config.buckets + vocabulary_size
        if config.uses_warm_start:  # post-processing copies every layer
            return 2 * row_count + 2 * vocabulary_size
        return row_count

    def fit(
        self,
        stream: TokenStream,
        config: TrainingConfig,
        dimension: int,
        seed: int,
        workers: int,
        label: str | None,
    ) -> Model:
        """Train a gensim model on `stream`. See `Trainer.fit` for the parameters.

        With one worker and no warm start, the vectors are identical to those of gensim alone.
        """
        if config.uses_warm_start:
            return _fit_with_warm_start(stream, config, dimension, seed, workers, label)
        model = _create_model(stream, config, dimension, seed=seed, workers=workers)
        _run_epochs(model, convert_to_shuffled_sets(stream, seed) if config.unordered else stream, label)
        return GensimModel(model)


def create_initial_vectors(
    stream: TokenStream, config: TrainingConfig, dimension: int, seed: int
) -> WordVectors:
    """Return gensim's random initial vectors of `dimension` for `stream`, `config` and `seed`."""
    return GensimModel(_create_model(stream, config, dimension, seed=seed)).vectors


def _fit_with_warm_start(
    stream: TokenStream, config: TrainingConfig, dimension: int, seed: int, workers: int, label: str | None
) -> Model:
    """Initialise a model from the count model, train it, and post-process its vectors."""
    vocabulary_stream = restrict_to_vocabulary(stream, config.corpus_config.min_count)
    sample = config.sample or 0
    if label:
        log_progress(f"{label}: the count model")
    count_model_vectors = compute_count_vectors(
        vocabulary_stream, dimension, config.get_warm_start_window(stream), sample, config.unordered, workers
    )
    model = _create_model(vocabulary_stream, config, dimension, seed=seed, workers=workers, sorted_vocab=0)
    initialize_weights(model, count_model_vectors)

    training_stream = (
        convert_to_shuffled_sets(vocabulary_stream, seed) if config.unordered else vocabulary_stream
    )
    # Subsample here, because gensim looks up each token before it drops it, and holds the GIL meanwhile.
    model.sample = 0
    _run_epochs(model, subsample_tokens(training_stream, sample, seed), label)
    model.sample = sample

    add_context_vectors(model)
    return GensimModel(model).postprocess_vectors(stream.token_count)


def _create_model(stream: TokenStream, config: TrainingConfig, dimension: int, **extra_arguments: int) -> Any:
    """Return an untrained gensim model with the vocabulary of `stream`."""
    from gensim.models import FastText, Word2Vec

    model_class = FastText if config.has_subwords else Word2Vec
    model = model_class(**config.get_gensim_arguments(dimension), **extra_arguments)
    model.build_vocab_from_freq(stream.get_word_counts(model.min_count))
    model.corpus_total_words = stream.token_count
    return model


def _run_epochs(model: Any, stream: TokenStream, label: str | None) -> None:
    """Train `model` in place, and raise DimboundError if it diverges."""
    sentences = SentenceIterable(stream, model.epochs, label)
    model.corpus_count = sentences.sentence_count
    with redirect_stderr(cast(TextIO, _GensimStderrFilter(sys.stderr))):
        model.train(sentences, total_examples=sentences.sentence_count, epochs=model.epochs)
    if sentences.error:
        raise sentences.error
    if find_diverged_rows(model.wv.vectors).any():
        raise DimboundError(
            f"Training diverged: the vectors contain {DIVERGED_VALUES}. Lower ", Parameter("alpha"), "."
        )


class _GensimStderrFilter:
    """A stderr wrapper that drops the spurious line which gensim 4.4.0 prints for a dot product of -1.

    No exception is raised, so `sys.unraisablehook` cannot intercept it. Python writes the line in several
    calls, so each thread buffers it until the newline.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._thread_state = threading.local()

    def write(self, text: str) -> int:
        """Forward `text`, unless it is part of the spurious line."""
        line = getattr(self._thread_state, "buffer", "") + text
        is_incomplete = line.startswith("Exception ignored in") and not line.endswith("\n")
        self._thread_state.buffer = line if is_incomplete else ""
        if not is_incomplete and "word2vec_inner.our_dot_" not in line:
            self._stream.write(line)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
