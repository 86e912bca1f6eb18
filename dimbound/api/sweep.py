"""`sweep`: training and scoring at each of several dimensions."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from dimbound.api.evaluate import create_score_dataframe
from dimbound.bounds.computation import ExecutionConfig
from dimbound.config import RESTRICT_VOCAB, TIME_LIMIT
from dimbound.options import (
    Columns,
    CorpusOptions,
    DatasetOptions,
    EvaluationOptions,
    ExecutionOptions,
    Fields,
    Files,
    Scoring,
    TrainingOptions,
)
from dimbound.sweeps.plan import IntegerRanges, SweepPlan
from dimbound.sweeps.result import SweepResult as SweepResult
from dimbound.sweeps.runner import run_sweep
from dimbound.text.corpus import CorpusLike, open_corpus

if TYPE_CHECKING:
    import pandas


def sweep(
    corpus: CorpusLike,
    dims: IntegerRanges,
    seeds: IntegerRanges = 1,
    output: str | os.PathLike[str] | None = None,
    *,
    datasets: Files = None,
    similarity: Files = None,
    analogy: Files = None,
    categories: Files = None,
    documents: Files = None,
    completion: Files = None,
    columns: Columns = None,
    scoring: Scoring = None,
    unknown: str = "skip",
    case_sensitive: bool = False,
    restrict_vocab: int = RESTRICT_VOCAB,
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
) -> "pandas.DataFrame":
    """Train and score a model for each combination of dimension and seed.

    Scores are cached, so repeating a call resumes it.

    Args:
        corpus: A path, glob pattern, "nltk:NAME" or "sample", or a list of those; a pandas Series or
            DataFrame; or an iterable of token lists.
        dims: The dimensions: an integer, several integers, or text such as "1-35,50,100".
        seeds: The seed values, in the same formats. Default: 1.
        output: A directory to write the tables and figures to. Default: none.
        datasets: Names of standard datasets, "all", or "completion" for held-out records. Default: all,
            unless other datasets or `scoring` are passed.
        similarity: Files or DataFrames with two words and a rating in each row. Default: none.
        analogy: Files or DataFrames with four words in each row, or with pairs of one relation. Default:
            none.
        categories: Files or DataFrames with a word and its category in each row. Default: none.
        documents: Files or DataFrames with a text and its label in each row. Default: none.
        completion: Files of text that the vectors were not trained on. Default: none.
        columns: The columns to read from those tables, by name or number. Default: detected.
        scoring: A function from `KeyedVectors` to a score, or a list or dict of such functions. Default:
            none.
        unknown: How items with unknown words are scored: "skip", "wrong", "mean" or "subwords". Default:
            "skip".
        case_sensitive: Whether dataset words must match in letter case. Default: False.
        restrict_vocab: Score with only this many of the most frequent words, or all if 0. Default: 300,000.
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
        A DataFrame with one row for each dimension, seed and dataset. Its `attrs` hold the clique "bound",
        and the "spread" of the clique's trained cosines.

    Raises:
        UsageError: If an argument is invalid, or an output would overwrite an input.
        CorpusError: If the corpus is unreadable, or a model cannot be trained on it.
        DatasetError: If a dataset is unreadable.
        ClusterError: If the cluster at `scheduler` fails.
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
    evaluation_options = EvaluationOptions(
        unknown=unknown, case_sensitive=case_sensitive, restrict_vocab=restrict_vocab
    )
    result = execute_sweep(
        corpus,
        dims,
        seeds,
        None if output is None else Path(output).expanduser(),
        save_files=output is not None,
        time_limit=time_limit,
        jobs=jobs,
        training_options=training_options,
        corpus_options=corpus_options,
        dataset_options=dataset_options,
        evaluation_options=evaluation_options,
        execution_options=ExecutionOptions(cache=cache, scheduler=scheduler),
    )
    table = create_score_dataframe(result.score_rows)
    table.attrs = {"bound": result.bound.bound, "spread": result.spread_rows}
    return table


def execute_sweep(
    corpus: CorpusLike,
    dims: IntegerRanges,
    seeds: IntegerRanges,
    output_directory: Path | None,
    *,
    save_files: bool,
    time_limit: float | None,
    jobs: int | None,
    training_options: TrainingOptions,
    corpus_options: CorpusOptions,
    dataset_options: DatasetOptions,
    evaluation_options: EvaluationOptions,
    execution_options: ExecutionOptions,
) -> SweepResult:
    """Run a sweep and return its full result. Both `sweep` and the command wrap this function.

    Args:
        corpus: The training corpus.
        dims: The dimensions to train.
        seeds: The seeds to train each dimension with.
        output_directory: Where the files are saved. None selects `sweep-CORPUS-HASH`.
        save_files: Whether to save the tables and plots.
        time_limit: The time limit of the clique search, in seconds.
        jobs: The number of cores.
        training_options: The preset and hyperparameters.
        corpus_options: How `corpus` is read and counted.
        dataset_options: The datasets to score on.
        evaluation_options: How dataset words are matched to the vocabulary.
        execution_options: The count cache and the Dask scheduler.
    """
    execution_config = ExecutionConfig(time_limit, jobs, **execution_options)
    plan = SweepPlan.from_options(
        dims,
        seeds,
        training_options,
        corpus_options,
        dataset_options,
        evaluation_options,
        execution_config,
        jobs,
    )
    if not save_files:
        return run_sweep(plan, open_corpus(corpus))
    from dimbound.reports.sweep_output import run_and_save_sweep  # matplotlib is slow to import

    return run_and_save_sweep(plan, open_corpus(corpus), output_directory)
