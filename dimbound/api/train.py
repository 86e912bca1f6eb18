"""`train`: word vectors from the same tokens as the bound."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from dimbound.advice.pipeline import RecommendationRequest, train_and_select_dimension
from dimbound.bounds.computation import ExecutionConfig
from dimbound.config import TIME_LIMIT
from dimbound.errors import UsageError
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.messages import Parameter
from dimbound.options import CorpusOptions, ExecutionOptions, Fields, TrainingOptions
from dimbound.runtime.progress import log_info, log_warning
from dimbound.runtime.threads import MAX_JOBS, resolve_worker_count
from dimbound.text.corpus import CorpusLike, StrPath, open_corpus
from dimbound.text.token_stream import TokenStream, spool_tokens
from dimbound.validation import validate_int
from dimbound.vectors.examples import find_example_neighbours
from dimbound.vectors.formats.output_target import OutputTarget, WrittenFile
from dimbound.vectors.formats.writer import convert_to_embeddings, resolve_output_paths
from dimbound.vectors.model import Model, quantize_model
from dimbound.vectors.quantization import Precision
from dimbound.vectors.training.bound_check import compute_bound_dimension, warn_if_below_bound
from dimbound.vectors.training.config import MAX_DIMENSION, TrainingConfig, validate_seed
from dimbound.vectors.training.pipeline import check_trainable, train_model
from dimbound.vectors.word_vectors import WordVectors


class DimensionMode(StrEnum):
    """A value of `dim` that derives the dimension from the corpus."""

    BOUND = "bound"
    AUTO = "auto"


@dataclass(frozen=True)
class TrainingResult:
    """A trained model, and the details that the command reports.

    Attributes:
        model: The trained model.
        config: The training config, resolved for the corpus.
        token_count: The number of tokens in the corpus.
        is_pretokenized: Whether the corpus consisted of tokens, so that no tokenizer was used.
        workers: The number of training threads.
        neighbours: A few content words, each with its nearest neighbours.
        precision: The precision of the files.
        files: The output files, in order.
    """

    model: Model
    config: TrainingConfig
    token_count: int
    is_pretokenized: bool
    workers: int
    neighbours: dict[str, list[str]]
    precision: Precision
    files: list[WrittenFile]


def train(
    corpus: CorpusLike,
    dim: int | str,
    output: StrPath | Iterable[StrPath] | None = None,
    *,
    precision: str | None = None,
    preset: str | None = None,
    model: str | None = None,
    hs: bool | None = None,
    negative: int | None = None,
    sample: float | None = None,
    epochs: int | None = None,
    alpha: float | None = None,
    buckets: int | None = None,
    unordered: bool | None = None,
    min_count: int | None = None,
    window: int | None = None,
    tokenizer: str | None = None,
    lowercase: bool | None = None,
    encoding: str | None = None,
    field: Fields = None,
    input_format: str | None = None,
    split_sentences: bool | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> Any:
    """Train word vectors on a corpus, and optionally write them to files.

    An option that is None takes its default. Those of the hyperparameters and of `window` depend on
    `preset`, and are given here for "auto".

    Args:
        corpus: A path, a list of paths, a DataFrame, or an iterable of strings or of token lists.
        dim: The dimension: an integer, "bound" for the lower bound, or "auto" for the recommended one.
        output: One or more files to write. The suffix selects the format: .model or .kv for gensim's,
            .bin for word2vec binary or fastText's, .txt or .vec for word2vec text, or .safetensors, .npy,
            .parquet or .model2vec, which also hold lower precisions. Default: none.
        precision: The precision of the files: "float32", "float16", "int8", "int4" or "binary". Default:
            "float32" or, with `dim` "auto", the recommended one.
        preset: "auto" (CBOW initialised from a count model), "paper" or "gensim". Default: "auto".
        model: "cbow", "skipgram", "fasttext-cbow", "fasttext" or "counts". Default: "cbow".
        hs: Whether to use hierarchical softmax. Setting only one of `hs` and `negative` toggles the
            other. Default: False.
        negative: The number of negative samples. Default: 3.
        sample: The relative frequency above which words are subsampled, or 0 for no subsampling.
            Default: 0.0003, or 0.0001 from 10 million tokens; milder for a very small vocabulary.
        epochs: The number of passes over the corpus. Default: 3, or 2 from 10 million tokens.
        alpha: The initial learning rate. Default: 0.05, or 0.025 for "skipgram" and "fasttext".
        buckets: The number of fastText's subword vectors. Default: 2,000,000.
        unordered: Whether each record is a set, such as a basket. Default: False.
        min_count: The minimum frequency of a word in the vocabulary. Default: 5.
        window: The maximum distance between a word and its context. Default: 5, or 10 for "counts", or
            100 with `unordered`.
        tokenizer: "words", "whitespace" or "nltk". Default: "words".
        lowercase: Whether to convert tokens to lower case. Default: True.
        encoding: The encoding of the corpus files. Default: "utf-8".
        field: The column or key with the text, or several. Default: "text", or the only one with prose.
        input_format: The format of the corpus files. Default: detected from the name or the content.
        split_sentences: Whether to detect sentences in wrapped prose. Default: False, so that each line
            is a sentence.
        seed: The random seed. It makes the vectors reproducible, by restricting gensim to one thread.
            Default: none.
        jobs: The number of threads. Default: all cores.
        cache: Whether to cache the counts that the bound needs. Default: True.
        scheduler: The address of a Dask scheduler that computes the bound. Default: none.

    Returns:
        A gensim `Word2Vec` or `FastText`. Without gensim, an object with the basic methods of
        `KeyedVectors`. In both cases, its `wv` attribute has the vectors, before any quantization.

    Raises:
        UsageError: If an option or an output path is invalid.
        CorpusError: If the corpus is unreadable, or has too few co-occurring words.
        DimboundError: If gensim is required but missing, memory is insufficient, or training diverges.
    """
    training_options = TrainingOptions(
        preset=preset,
        model=model,
        hs=hs,
        negative=negative,
        sample=sample,
        epochs=epochs,
        alpha=alpha,
        buckets=buckets,
        unordered=unordered,
    )
    corpus_options = CorpusOptions(
        min_count=min_count,
        window=window,
        tokenizer=tokenizer,
        lowercase=lowercase,
        encoding=encoding,
        field=field,
        input_format=input_format,
        split_sentences=split_sentences,
    )
    execution_options = ExecutionOptions(cache=cache, scheduler=scheduler)
    result = run_training(
        corpus, dim, output, precision, seed, jobs, training_options, corpus_options, execution_options
    )
    return result.model.to_gensim()


def run_training(
    corpus: CorpusLike,
    dim: int | str,
    output: StrPath | Iterable[StrPath] | None,
    precision: str | None,
    seed: int | None,
    jobs: int | None,
    training_options: TrainingOptions,
    corpus_options: CorpusOptions,
    execution_options: ExecutionOptions,
) -> TrainingResult:
    """Train a model and write it. Both `train` and the command call this.

    `corpus`, `dim`, `output`, `precision`, `seed` and `jobs` are as in `train`. `training_options`,
    `corpus_options` and `execution_options` group its other keywords.
    """
    config = TrainingConfig.from_options(training_options, corpus_options)
    requested_dimension = _parse_dimension(dim)
    config.check_dependencies()
    execution_config = ExecutionConfig(TIME_LIMIT, jobs, **execution_options)
    seed = validate_seed(seed)
    workers = config.resolve_worker_count(seed, resolve_worker_count(jobs, MAX_JOBS))
    opened_corpus = open_corpus(corpus)
    output_paths = resolve_output_paths(output, [*opened_corpus.files, *opened_corpus.locations])
    target = OutputTarget.from_options(output_paths, precision)

    with spool_tokens(opened_corpus, config.corpus_config, execution_config.worker_count) as stream:
        target = target.bind_corpus(stream, config.corpus_config, config.has_subwords)
        config = config.resolve_for_corpus(stream)
        model, file_precision = _train_at_dimension(
            stream, config, requested_dimension, seed, workers, execution_config, target
        )
        source = quantize_model(model, file_precision)
        vectors = convert_to_embeddings(source)
        neighbours = find_example_neighbours(stream, WordVectors(model.vectors.words, vectors.matrix[:]))

    files = target.write_files(source)
    return TrainingResult(
        model, config, stream.token_count, stream.is_pretokenized, workers, neighbours, file_precision, files
    )


def _parse_dimension(dim: int | str) -> int | DimensionMode:
    """Return `dim` as an integer or a mode, or raise UsageError."""
    if not isinstance(dim, str) or dim.isdecimal():
        return validate_int("dim", int(dim) if isinstance(dim, str) else dim, 1, MAX_DIMENSION)
    if dim.lower() not in DimensionMode:
        raise UsageError(Parameter("dim"), f" must be an integer, 'bound' or 'auto'; got {dim!r}.")
    return DimensionMode(dim.lower())


def _train_at_dimension(
    stream: TokenStream,
    config: TrainingConfig,
    dimension: int | DimensionMode,
    seed: int | None,
    workers: int,
    execution_config: ExecutionConfig,
    output: OutputTarget,
) -> tuple[Model, Precision]:
    """Return a trained model and the precision for `output`. If `dimension` is a mode, `stream` sets it."""
    if dimension is DimensionMode.AUTO:
        request = RecommendationRequest(config, DatasetSelection.from_options({}), seed=seed, output=output)
        selected = train_and_select_dimension(request, stream, execution_config, workers)
        for note in selected.notes:
            log_warning(note)
        setting = selected.setting_selection.setting
        log_info(f"Using {setting}. ", selected.setting_selection.reason)
        return selected.model, setting.precision
    if dimension is DimensionMode.BOUND:
        check_trainable(stream, config, dimension=1)
        dimension = compute_bound_dimension(stream, config.corpus_config, execution_config)
    else:
        check_trainable(stream, config, dimension)
        warn_if_below_bound(stream, config, dimension, execution_config)
    return train_model(
        stream, config, dimension, seed, workers, "Training"
    ), output.precision or Precision.FLOAT32
