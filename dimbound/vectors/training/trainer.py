"""The interface from tokens to vectors.

To add a model, implement `Trainer`, register it in `pipeline.TRAINERS`, and add a row to `MODEL_SPECS`.
"""

from typing import Protocol

from dimbound.text.token_stream import TokenStream
from dimbound.vectors.model import Model
from dimbound.vectors.training.config import TrainingConfig


class Trainer(Protocol):
    """A training backend."""

    def estimate_peak_rows(self, vocabulary_size: int, config: TrainingConfig) -> int:
        """Return how many vectors are in memory at once while `config` trains `vocabulary_size` words."""

    def fit(
        self,
        stream: TokenStream,
        config: TrainingConfig,
        dimension: int,
        seed: int,
        workers: int,
        label: str | None,
    ) -> Model:
        """Train a model.

        Args:
            stream: The tokens of the corpus.
            config: The training config, already resolved for `stream`.
            dimension: The dimension of the vectors.
            seed: The random seed. With one worker, it determines the model.
            workers: The number of threads.
            label: The prefix of the progress line, or None to show no progress.
        """
