"""The entry point of training, and the checks that precede it."""

import numpy as np

from dimbound.errors import CorpusError, DimboundError
from dimbound.messages import Message, Parameter
from dimbound.runtime.progress import log_warning
from dimbound.runtime.system import get_total_memory_bytes
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.model import Model
from dimbound.vectors.training.config import TrainingConfig
from dimbound.vectors.training.count_trainer import CountTrainer
from dimbound.vectors.training.gensim_trainer import GensimTrainer
from dimbound.vectors.training.model_specs import Backend
from dimbound.vectors.training.streams import align_chunks_to_sentences
from dimbound.vectors.training.trainer import Trainer

TRAINERS: dict[Backend, Trainer] = {Backend.GENSIM: GensimTrainer(), Backend.COUNT_MODEL: CountTrainer()}

DEFAULT_SEED = 1
FLOAT32_BYTES = 4
OVERHEAD_BYTES_PER_WORD = 700


def train_model(
    stream: TokenStream,
    config: TrainingConfig,
    dimension: int,
    seed: int | None = None,
    workers: int = 1,
    label: str | None = None,
) -> Model:
    """Train a model with the backend that `config` selects.

    Args:
        stream: The tokens of the corpus.
        config: The training config. Its unset values are chosen for `stream`.
        dimension: The dimension of the result. A larger model may be trained, and then truncated.
        seed: The random seed, or None for DEFAULT_SEED.
        workers: The number of threads.
        label: The prefix of the progress line, or None to show no progress.
    """
    config.check_dependencies()  # a Dask worker may lack a library that the client has
    config = config.resolve_for_corpus(stream)
    training_dimension = config.get_training_dimension(dimension)
    seed = DEFAULT_SEED if seed is None else seed
    model = TRAINERS[config.spec.backend].fit(stream, config, training_dimension, seed, workers, label)
    return model.reduce_dimension(dimension) if training_dimension > dimension else model


def estimate_memory_bytes(stream: TokenStream, config: TrainingConfig, dimension: int) -> int:
    """Return the approximate peak memory of training `stream` with `config` at `dimension`."""
    vocabulary_size = stream.get_vocabulary_size(config.corpus_config.min_count)
    row_count = TRAINERS[config.spec.backend].estimate_peak_rows(vocabulary_size, config)
    row_bytes = FLOAT32_BYTES * config.get_training_dimension(dimension)
    return row_count * row_bytes + OVERHEAD_BYTES_PER_WORD * vocabulary_size


def check_trainable(stream: TokenStream, config: TrainingConfig, dimension: int) -> None:
    """Check that `stream` can be trained with `config` at `dimension`.

    Raises:
        CorpusError: If the vocabulary has fewer than two words, or no two words co-occur.
        DimboundError: If the model would exceed this machine's memory.
    """
    min_count = config.corpus_config.min_count
    if stream.get_vocabulary_size(min_count) < 2:
        raise CorpusError(
            f"Only one word occurs at least {min_count} times, and training needs two. Lower ",
            Parameter("min_count"),
            ", or use a larger corpus.",
        )
    _check_cooccurrence(stream, min_count)
    required_bytes, total_bytes = estimate_memory_bytes(stream, config, dimension), get_total_memory_bytes()
    if required_bytes > total_bytes:
        raise DimboundError(
            f"Training {dimension:,} dimensions needs {required_bytes / 1e9:.0f} GB of memory, but this "
            f"machine has {total_bytes / 1e9:.0f} GB. Lower the dimension",
            Message(" or ", Parameter("buckets")) if config.has_subwords else "",
            ", or raise ",
            Parameter("min_count"),
            ".",
        )


def _check_cooccurrence(stream: TokenStream, min_count: int) -> None:
    """Raise CorpusError if no two different words of `min_count` share a record. Warn if most share none.

    The scan ends as soon as half of the vocabulary has a context.
    """
    in_vocabulary = stream.frequencies >= min_count
    vocabulary_size = np.count_nonzero(in_vocabulary)
    in_vocabulary[0] = True  # the record separator
    has_context = np.zeros(len(in_vocabulary), bool)
    for chunk in align_chunks_to_sentences(stream.chunks):
        token_ids = chunk[in_vocabulary[chunk]]
        left, right = token_ids[:-1], token_ids[1:]
        is_pair = (left != right) & (left > 0) & (right > 0)
        has_context[left[is_pair]] = has_context[right[is_pair]] = True
        if 2 * np.count_nonzero(has_context) >= vocabulary_size:
            return
    example = stream.id_to_token[int(np.argmax(stream.frequencies * ~has_context))][:60]
    hint = Message(
        "Put related tokens in one record: separated by spaces in text, or in separate cells with ",
        Parameter("input_format", "baskets"),
        ".",
    )
    if not has_context.any():
        raise CorpusError(
            "With ",
            Parameter("min_count", min_count),
            ", no two different words occur in one record, so nothing can be trained. "
            f"The most frequent token is {example!r}. ",
            hint,
        )
    log_warning(
        f"{vocabulary_size - np.count_nonzero(has_context):,} of {vocabulary_size:,} words, such as "
        f"{example!r}, share no record with another word, so their vectors are random. ",
        hint,
    )
