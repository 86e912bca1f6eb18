"""Training of one large model, and its reduction to the selected dimension and precision."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from dimbound.advice.pip_loss import MAX_PIP_WORDS
from dimbound.advice.selection import DimensionSelection, QualityTarget, select_dimension
from dimbound.advice.setting_selection import SettingSelection, select_setting
from dimbound.advice.significance_test import TEST_DIMENSION, check_corpus_structure
from dimbound.advice.truncation import TruncationScorer
from dimbound.bounds.computation import BoundComputation, ExecutionConfig
from dimbound.bounds.pipeline import compute_bound
from dimbound.bounds.result import BoundResult
from dimbound.config import MAX_DIM, PIP_WORDS
from dimbound.errors import CorpusError
from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.dataset_registry import UNPUBLISHED_DATASET
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.evaluation.evaluator import EvaluationConfig, Evaluator, validate_text_datasets
from dimbound.evaluation.holdout import split_holdout
from dimbound.messages import Message, Parameter
from dimbound.runtime.threads import use_single_blas_thread
from dimbound.text.token_stream import TokenStream
from dimbound.validation import validate_int
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats.output_target import OutputTarget
from dimbound.vectors.model import Model, quantize_model
from dimbound.vectors.quantization import Setting
from dimbound.vectors.training.config import MAX_DIMENSION, TrainingConfig, validate_seed
from dimbound.vectors.training.pipeline import check_trainable, train_model

MIN_TOKEN_COUNT = 20_000
MIN_VOCABULARY_SIZE = 200
MIN_RELIABLE_TOKEN_COUNT = 500_000  # a smaller corpus gets a warning
MIN_TOKEN_COVERAGE = 0.9  # below it, a model with subwords is suggested


@dataclass(frozen=True)
class RecommendationRequest:
    """The validated options of `recommend`.

    Attributes:
        training_config: How the model is trained.
        dataset_selection: The datasets on which its truncations are scored.
        target: The quality, and the use cases that must reach it.
        max_dim: The dimension in which the model is trained.
        seed: The random seed, or None for a faster, nondeterministic training.
        output: The files, and the precisions and size that they allow.
        pip_words: The number of words in the PMI matrix of the PIP loss.
    """

    training_config: TrainingConfig
    dataset_selection: DatasetSelection
    target: QualityTarget = field(default_factory=QualityTarget)
    max_dim: int = MAX_DIM
    seed: int | None = None
    pip_words: int = PIP_WORDS
    output: OutputTarget = field(default_factory=OutputTarget)

    def __post_init__(self) -> None:
        validate_int("max_dim", self.max_dim, TEST_DIMENSION, MAX_DIMENSION)
        object.__setattr__(self, "seed", validate_seed(self.seed))
        object.__setattr__(self, "pip_words", validate_int("pip_words", self.pip_words, 100, MAX_PIP_WORDS))


@dataclass(frozen=True)
class SelectedModel:
    """A model in the selected dimension, with the intermediate results that led to it.

    Attributes:
        model: The trained model, truncated to the selected dimension.
        source: What to write: `model`, or its vectors in the selected precision.
        training_config: Its configuration, with the corpus-dependent defaults resolved.
        selection: The dimension that float32 requires.
        setting_selection: The selected dimension and precision, and their explanation.
        scorer: The scorer of the full model's truncations.
        computation: The counts and configuration from which `bound` was computed.
        bound: The clique bound.
        notes: All warnings for the user, including those of `setting_selection`.
    """

    model: Model
    source: Model | Embeddings
    training_config: TrainingConfig
    selection: DimensionSelection
    setting_selection: SettingSelection
    scorer: TruncationScorer
    computation: BoundComputation
    bound: BoundResult
    notes: list[str]


def train_and_select_dimension(
    request: RecommendationRequest, stream: TokenStream, execution_config: ExecutionConfig, worker_count: int
) -> SelectedModel:
    """Train one model in `request.max_dim` dimensions, and truncate it to the dimension that is required.

    Args:
        request: The training configuration, datasets and quality target.
        stream: The corpus. Some of its records are held out of the training, to score completion.
        execution_config: The limits for computing the clique bound.
        worker_count: The number of threads for training and scoring.

    Raises:
        CorpusError: If the corpus is too small, or has no structure to embed.
    """
    config = request.training_config.resolve_for_corpus(stream)
    min_count = config.corpus_config.min_count
    _check_corpus_size(stream, min_count)
    check_trainable(stream, config, request.max_dim)
    datasets = request.dataset_selection.load(config.corpus_config)
    validate_text_datasets(datasets, stream, min_count, EvaluationConfig())

    training_stream, holdout = split_holdout(stream, min_count)
    holdout = replace(holdout, name="held-out records")
    trainer_count = config.resolve_worker_count(request.seed, worker_count)
    progress_label = f"Training in {request.max_dim} dimensions"
    model = train_model(training_stream, config, request.max_dim, request.seed, trainer_count, progress_label)

    rotated_vectors = model.reduce_dimension(request.max_dim).vectors
    word_count = len(rotated_vectors.words)

    def build_source(setting: Setting) -> Model | Embeddings:
        return quantize_model(model.reduce_dimension(setting.dimension), setting.precision)

    with use_single_blas_thread():
        notes = check_corpus_structure(rotated_vectors, holdout, stream, config, worker_count)
        computation = BoundComputation.from_stream(stream, config.corpus_config, execution_config)
        bound = compute_bound(computation)
        evaluator = Evaluator([*datasets, holdout], rotated_vectors.words, EvaluationConfig())
        scorer = TruncationScorer(evaluator, rotated_vectors.matrix, worker_count)
        target = replace(
            request.target, requires_retraining=config.is_plain_gensim, min_dimension=bound.bound
        )
        selection = select_dimension(scorer, target, word_count)
        setting_selection = select_setting(scorer, selection, request.output, word_count, build_source)
    setting = setting_selection.setting
    truncated_model = model.reduce_dimension(setting.dimension)
    notes += _iter_input_notes(stream, datasets, bound, scorer.full_dimension)
    notes += _iter_coverage_notes(stream, config)
    return SelectedModel(
        model=truncated_model,
        source=quantize_model(truncated_model, setting.precision),
        training_config=config,
        selection=selection,
        setting_selection=setting_selection,
        scorer=scorer,
        computation=computation,
        bound=bound,
        notes=notes + setting_selection.notes,
    )


def _check_corpus_size(stream: TokenStream, min_count: int) -> None:
    vocabulary_size = stream.get_vocabulary_size(min_count)
    if stream.token_count < MIN_TOKEN_COUNT or vocabulary_size < MIN_VOCABULARY_SIZE:
        raise CorpusError(
            f"The corpus is too small for a recommendation: it has {stream.token_count:,} tokens and "
            f"{vocabulary_size:,} words at min count {min_count}, but at least {MIN_TOKEN_COUNT:,} tokens "
            f"and {MIN_VOCABULARY_SIZE} words are required. Use more text. `dimbound bound` still gives the "
            "lower bound."
        )


def _iter_input_notes(
    stream: TokenStream, datasets: list[Dataset], bound: BoundResult, full_dimension: int
) -> Iterator[str]:
    """Yield warnings about a small corpus, unavailable datasets, and a `bound` above `full_dimension`."""
    if stream.token_count < MIN_RELIABLE_TOKEN_COUNT:
        yield (
            f"The corpus is too small for a reliable recommendation: it has {stream.token_count:,} tokens, "
            f"fewer than {MIN_RELIABLE_TOKEN_COUNT:,}. Treat the result as approximate. More text will help "
            "far more than tuning the dimension."
        )
    unavailable_names = [
        dataset.name
        for dataset in datasets
        if dataset.unavailable_reason and dataset.name != UNPUBLISHED_DATASET
    ]
    if unavailable_names:
        yield f"These datasets are unavailable, and were skipped: {', '.join(unavailable_names)}."
    if bound.bound > full_dimension:
        yield Message(
            f"The clique bound of {bound.bound} exceeds the model's dimension. Increase ",
            Parameter("max_dim"),
            ".",
        )


def _iter_coverage_notes(stream: TokenStream, config: TrainingConfig) -> Iterator[str]:
    """Yield a suggestion of fastText if many tokens of `stream` are words that `config` gives no vector."""
    coverage = stream.compute_coverage(config.corpus_config.min_count)
    if coverage < MIN_TOKEN_COVERAGE and not config.has_subwords and not config.unordered:
        yield Message(
            f"{1 - coverage:.0%} of the tokens have no vector, because their words are below the min count. ",
            Parameter("model", "fasttext"),
            " builds vectors for such words from their subwords, which a .kv, .model or .bin output keeps.",
        )
