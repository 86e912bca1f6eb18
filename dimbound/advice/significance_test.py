"""A test of whether a corpus has structure to embed: its words must co-occur more often than by chance."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from dimbound.arrays import TokenIdArray
from dimbound.errors import CorpusError
from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.evaluator import EvaluationConfig, Evaluator
from dimbound.evaluation.holdout import split_holdout
from dimbound.evaluation.metrics import Z_95
from dimbound.evaluation.tasks.completion import CompletionTask
from dimbound.messages import Message, Parameter
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.training.config import TrainingConfig
from dimbound.vectors.training.pipeline import train_model
from dimbound.vectors.training.streams import align_chunks_to_sentences
from dimbound.vectors.word_vectors import WordVectors

TEST_DIMENSION = 32  # testing the best of several dimensions would raise the false-positive rate
MIN_Z_SCORE = 3.5  # a false-positive rate of about 1 in 4,000
MIN_AUC_GAIN = 0.02  # the minimum effect size, however small the standard error is
RETEST_HOLDOUT_FRACTION = 0.25
RETEST_RECORD_LENGTH = 20  # tokens


class NoStructureError(CorpusError):
    """The words of a corpus co-occur no more often than by chance."""


def check_corpus_structure(
    rotated_vectors: WordVectors,
    holdout: Dataset,
    stream: TokenStream,
    config: TrainingConfig,
    worker_count: int,
) -> list[str]:
    """Check that completion of held-out records is better than chance, and return any notes for the user.

    A model can fail this test only because it is poorly trained, or because a small corpus has too few
    held-out records. A failure is therefore retested with a count model, on a larger holdout that is split
    into shorter records.

    Args:
        rotated_vectors: The PCA-rotated vectors of the trained model.
        holdout: The records that the model was not trained on.
        stream: The full corpus.
        config: The model's training configuration.
        worker_count: The number of threads for training the count model.

    Raises:
        NoStructureError: If the count model fails too.
    """
    if _get_auc_failure_reason(rotated_vectors, holdout) is None:
        return []
    min_count = config.corpus_config.min_count
    split_stream = replace(stream, chunks=_SplitRecords(stream.chunks))
    training_stream, retest_holdout = split_holdout(split_stream, min_count, RETEST_HOLDOUT_FRACTION)
    count_config = TrainingConfig.from_preset(model="counts", min_count=min_count, unordered=config.unordered)
    count_model = train_model(training_stream, count_config, TEST_DIMENSION, None, worker_count)
    if reason := _get_auc_failure_reason(count_model.vectors, retest_holdout):
        raise NoStructureError(
            f"The corpus has no structure to embed, so no dimension can be recommended: {reason}. "
            "Check that each record contains related words (see ",
            Parameter("field"),
            " and ",
            Parameter("tokenizer"),
            "), or use more records.",
        )
    note = Message(
        "The corpus has structure, but the model scores no better than chance on the held-out records. "
        "Use more text, or try ",
        Parameter("preset", "auto"),
        " or more ",
        Parameter("epochs"),
        ".",
    )
    return [note]


@dataclass(frozen=True)
class _SplitRecords:
    """A re-iterable view of `chunks` with a boundary (id 0) after every `RETEST_RECORD_LENGTH` tokens."""

    chunks: Iterable[TokenIdArray]

    def __iter__(self) -> Iterator[TokenIdArray]:
        for chunk in align_chunks_to_sentences(self.chunks):
            indices = np.arange(len(chunk))
            record_starts = np.maximum.accumulate(np.where(chunk == 0, indices + 1, 0))
            offsets = indices - record_starts
            yield np.insert(chunk, np.flatnonzero((offsets > 0) & (offsets % RETEST_RECORD_LENGTH == 0)), 0)


def _get_auc_failure_reason(rotated_vectors: WordVectors, holdout: Dataset) -> str | None:
    """Return why the completion AUC on `holdout` is not significantly above chance, or None if it is."""
    evaluator = Evaluator([holdout], rotated_vectors.words, EvaluationConfig())
    (task,) = evaluator.tasks
    assert isinstance(task, CompletionTask)
    covered_count, _ = task.get_coverage()
    if covered_count < task.min_covered_items:
        return "too few of its records are distinct and contain at least two words"
    auc = task.compute_auc(evaluator.create_embedding(rotated_vectors.matrix[:, :TEST_DIMENSION]))
    standard_error = (auc.high - auc.low) / (2 * Z_95)
    if auc.score - auc.chance > max(MIN_Z_SCORE * standard_error, MIN_AUC_GAIN):
        return None
    return (
        "one half of a held-out record predicts the other half no better than chance "
        f"(AUC {auc.score:.3f} ± {Z_95 * standard_error:.3f}, chance {auc.chance:g})"
    )
