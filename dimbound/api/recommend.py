"""`recommend`: the dimension and precision to use, determined from a single training."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from dimbound.advice.pipeline import RecommendationRequest, train_and_select_dimension
from dimbound.advice.recommendation import build_recommendation
from dimbound.advice.selection import QualityTarget
from dimbound.advice.use_cases import parse_use_case, select_datasets
from dimbound.api.advice_results import Recommendation
from dimbound.bounds.computation import ExecutionConfig
from dimbound.config import MAX_DIM, PIP_WORDS, QUALITY, TIME_LIMIT
from dimbound.options import Columns, CorpusOptions, DatasetOptions, Fields, Files, Scoring, TrainingOptions
from dimbound.runtime.threads import MAX_JOBS, resolve_worker_count
from dimbound.text.corpus import CorpusLike, StrPath, open_corpus
from dimbound.text.token_stream import spool_tokens
from dimbound.vectors.formats.output_target import OutputTarget
from dimbound.vectors.formats.writer import resolve_output_paths
from dimbound.vectors.training.config import TrainingConfig


def recommend(
    corpus: CorpusLike,
    *,
    quality: float = QUALITY,
    use: str | None = None,
    output: StrPath | Iterable[StrPath] | None = None,
    precision: str | None = None,
    max_size: int | str | None = None,
    benchmarks: bool = True,
    report: StrPath | None = None,
    datasets: Files = None,
    similarity: Files = None,
    analogy: Files = None,
    categories: Files = None,
    documents: Files = None,
    completion: Files = None,
    columns: Columns = None,
    scoring: Scoring = None,
    max_dim: int = MAX_DIM,
    pip_words: int = PIP_WORDS,
    seed: int | None = None,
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
    time_limit: float | None = TIME_LIMIT,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> Recommendation:
    """Train one model, and return the dimension and precision that every use case requires, with the vectors.

    The model is truncated to each smaller dimension and scored. The result is valid for the training options
    that are passed.

    Args:
        corpus: A path, glob pattern, "nltk:NAME" or "sample", or a list of those; a pandas Series or
            DataFrame; or an iterable of token lists.
        quality: The required (score - chance) / (best score - chance), from 0.5 to 1. Default: 0.95.
        use: The only use case to satisfy: "similarity", "analogies", "categories", "documents", or "own" for
            `scoring`. Default: all.
        output: A file or several files to write the vectors to. The suffix sets the format. Default: none.
        precision: "float32", "float16", "int8", "int4" or "binary". Default: the one that reaches `quality`
            in the fewest bytes among those that every `output` holds, or "float32" without an output.
        max_size: The maximum size of each output, in bytes or as in "2MB". The best setting within it is
            selected. Default: none.
        benchmarks: Whether to score the standard word-level datasets. Default: True.
        report: An HTML file to write the report to. Default: none.
        datasets: Names of standard datasets, or "all". Default: all, unless other datasets or `scoring` are
            passed.
        similarity: Files or DataFrames with two words and a rating in each row. Default: none.
        analogy: Files or DataFrames with four words in each row, or with pairs of one relation. Default:
            none.
        categories: Files or DataFrames with a word and its category in each row. Default: none.
        documents: Files or DataFrames with a text and its label in each row. Default: none.
        completion: Files of text that the vectors were not trained on. Default: none.
        columns: The columns to read from those tables, by name or number. Default: detected.
        scoring: A function from `KeyedVectors` to a score, or a list or dict of such functions. Default:
            none.
        max_dim: The dimension in which the model is trained. Default: 300.
        pip_words: The number of most frequent words in the PMI matrix of the PIP loss. Default: 4,000.
        seed: A random seed, which makes the result reproducible by training on one core. Default: None.
        preset: The source of the defaults below: "auto", "paper" or "gensim". Default: "auto".
        model: "skipgram", "cbow", "fasttext", "fasttext-cbow" or "counts". Default: from `preset`.
        hs: Whether to use hierarchical softmax. Default: from `preset`.
        negative: The number of negative samples. Default: from `preset`.
        sample: The frequency threshold for subsampling, or 0 for none. Default: from `preset`.
        epochs: The number of passes over the corpus. Default: from `preset`.
        alpha: The initial learning rate. Default: from `preset`.
        buckets: The number of fastText's subword vectors. Default: 2,000,000.
        unordered: Whether each record is a set, such as a basket, that forms one window. Default: False.
        min_count: The minimum frequency of a word in the vocabulary. Default: 5.
        window: The maximum distance between a word and its context. Default: from `preset`.
        tokenizer: "words", "whitespace" or "nltk". Default: "words".
        lowercase: Whether to convert tokens to lower case. Default: True.
        encoding: The encoding of text files. Default: "utf-8".
        field: The column or key with the text, or several. Default: "text", or the only one with prose.
        input_format: The corpus's file format, such as "csv" or "jsonl". Default: detected from name or
            content.
        split_sentences: Whether to split wrapped prose into sentences. Default: False, so a line is a
            sentence.
        time_limit: The time limit of the clique search in seconds, or None for no limit. Default: 300.
        jobs: The number of cores to use. Default: all.
        cache: Whether to load and save the corpus's counts in the disk cache. Default: True.
        scheduler: The address of a Dask scheduler that runs the work. Default: None, which runs locally.

    Returns:
        The recommended dimension and precision, the truncated vectors, and the evidence for each use case.

    Raises:
        UsageError: If an argument is invalid, or an output would overwrite an input.
        CorpusError: If the corpus is unreadable, too small, or has no structure to embed.
        DatasetError: If a dataset is unreadable.
        ClusterError: If the cluster at `scheduler` fails.
        DimboundError: If no requested use case has conclusive scores, or `model` requires gensim and it is
            not installed.
    """
    target = QualityTarget(quality, parse_use_case(use))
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
    dataset_options = DatasetOptions(
        datasets=datasets,
        similarity=similarity,
        analogy=analogy,
        categories=categories,
        documents=documents,
        completion=completion,
        columns=columns,
        scoring=scoring,
    )
    training_config = TrainingConfig.from_options(training_options, corpus_options)
    dataset_selection = select_datasets(target.use_case, dataset_options, benchmarks)
    request = RecommendationRequest(training_config, dataset_selection, target, max_dim, seed, pip_words)
    training_config.check_dependencies()
    execution_config = ExecutionConfig(time_limit, jobs, cache=cache, scheduler=scheduler)

    source = open_corpus(corpus)
    input_paths: list[Path | str] = [*source.files, *source.locations, *dataset_selection.paths]
    output_paths = resolve_output_paths(output, input_paths)
    output_target = OutputTarget.from_options(output_paths, precision, max_size)
    report_path = None
    if report is not None:
        from dimbound.reports.report import validate_report_path, write_report  # matplotlib is slow to import

        report_path = validate_report_path(report, input_paths, output_paths)

    corpus_config = training_config.corpus_config
    with spool_tokens(source, corpus_config, execution_config.worker_count) as stream:
        output_target = output_target.bind_corpus(stream, corpus_config, training_config.has_subwords)
        request = replace(request, output=output_target)
        worker_count = resolve_worker_count(jobs, MAX_JOBS)
        selected = train_and_select_dimension(request, stream, execution_config, worker_count)
        files = output_target.write_files(selected.source)
        result = build_recommendation(selected, stream, request.pip_words, files)
        if report_path is not None:
            write_report(report_path, result, selected, request, stream, source.locations)
    return Recommendation(**vars(result))
