"""The trainer for `model="counts"`."""

from dimbound.runtime.progress import log_progress
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.model import MatrixModel, Model
from dimbound.vectors.training.config import TrainingConfig
from dimbound.vectors.training.count_model import compute_count_vectors
from dimbound.vectors.training.streams import restrict_to_vocabulary


class CountTrainer:
    """A `Trainer` for the count model. Its vectors depend on neither the seed nor the worker count."""

    def estimate_peak_rows(self, vocabulary_size: int, config: TrainingConfig) -> int:
        """Return the rows of the SVD's work arrays for `vocabulary_size` words. `config` has no effect."""
        return 6 * vocabulary_size

    def fit(
        self,
        stream: TokenStream,
        config: TrainingConfig,
        dimension: int,
        seed: int,
        workers: int,
        label: str | None,
    ) -> Model:
        """Return the post-processed count model of `stream`. See `Trainer.fit` for the parameters."""
        min_count, window = config.corpus_config.min_count, config.corpus_config.window
        vocabulary_stream = restrict_to_vocabulary(stream, min_count)
        if label:
            log_progress(f"{label}: the count model")
        matrix = compute_count_vectors(
            vocabulary_stream, dimension, window, config.sample or 0, config.unordered, workers
        )
        model = MatrixModel(vocabulary_stream.get_word_counts(min_count=1), matrix, min_count, window)
        return model.postprocess_vectors(stream.token_count)
