"""`shrink`: fewer dimensions and bits for existing vectors."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dimbound.advice.selection import QualityTarget
from dimbound.advice.shrink import has_dataset_coverage, shrink_vectors
from dimbound.advice.use_cases import RETRIEVAL, parse_use_case, select_datasets
from dimbound.api.advice_results import Shrunk, ShrunkEmbeddings
from dimbound.api.shrink_input import ShrinkInput
from dimbound.config import QUALITY, TOP_K, CorpusConfig
from dimbound.errors import UsageError
from dimbound.files.output_paths import check_writable
from dimbound.messages import Parameter
from dimbound.options import Columns, CorpusOptions, DatasetOptions, Files, Scoring
from dimbound.retrieval.codec_file import get_codec_path, read_codec
from dimbound.retrieval.experiment import ExperimentConfig
from dimbound.retrieval.shrink import apply_codec, shrink_embeddings
from dimbound.runtime.progress import log_info
from dimbound.runtime.threads import resolve_worker_count
from dimbound.validation import validate_int
from dimbound.vectors.formats.model2vec_directory import is_uncased
from dimbound.vectors.formats.output_target import OutputTarget
from dimbound.vectors.formats.reader import resolve_vectors_encoding
from dimbound.vectors.formats.writer import check_keys_writable


def shrink(
    vectors: Any,
    output: str | os.PathLike[str] | None = None,
    *,
    dim: int | None = None,
    quality: float | None = None,
    use: str | None = None,
    precision: str | None = None,
    max_size: int | str | None = None,
    queries: Any = None,
    top_k: int | None = None,
    seed: int | None = None,
    compressor: str | os.PathLike[str] | None = None,
    benchmarks: bool = True,
    datasets: Files = None,
    similarity: Files = None,
    analogy: Files = None,
    categories: Files = None,
    documents: Files = None,
    completion: Files = None,
    columns: Columns = None,
    scoring: Scoring = None,
    tokenizer: str | None = None,
    encoding: str | None = None,
    vectors_encoding: str | None = None,
    words: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
) -> Shrunk | ShrunkEmbeddings:
    """Find the smallest dimension and precision in which existing vectors keep their quality.

    Word vectors are mean-centred and PCA-rotated, and judged by datasets. Other embeddings are projected
    without centring, and judged by retrieval: the recall of their exact nearest neighbours by cosine.

    Args:
        vectors: A vector file, a gensim model or `KeyedVectors`, an array or a DataFrame. It is not modified.
        output: The file to write the result to. The suffix sets the format. For retrieval, the compressor is
            written beside it. Default: none.
        dim: The dimension to keep. It excludes `quality` and `max_size`. Default: the smallest that reaches
            `quality`.
        quality: The required recall, or for datasets (score - chance) / (best score - chance), from 0.5 to 1.
            Default: 0.95.
        use: The only use case to satisfy: "retrieval", "similarity", "analogies", "categories", "documents",
            or "own" for `scoring`. Default: all that a dataset can judge, or else "retrieval".
        precision: "float32", "float16", "int8", "int4" or "binary". Default: the one that reaches `quality`
            in the fewest bytes among those that `output` holds. It is "float32" with `dim`, and for word
            vectors without an output.
        max_size: The maximum size of the output, in bytes or as in "2MB". The best setting within it is
            selected. Default: none.
        queries: Embedded queries for retrieval, in any form that `vectors` takes. Default: held-out rows.
        top_k: The number of neighbours that recall counts. Default: 10.
        seed: The seed that selects the held-out rows for retrieval. Default: 0.
        compressor: A saved compressor to apply, in place of selecting a new one. Default: none.
        benchmarks: Whether to score the standard word-level datasets. Default: True.
        datasets: Names of standard datasets, or "all". Default: all, unless other datasets or `scoring` are
            passed.
        similarity: Files or DataFrames with two words and a rating in each row. Default: none.
        analogy: Files or DataFrames with four words in each row, or with pairs of one relation. Default:
            none.
        categories: Files or DataFrames with a word and its category in each row. Default: none.
        documents: Files or DataFrames with a text and its label in each row. Default: none.
        completion: Files of text that the vectors were not trained on. Default: none.
        columns: The columns to read from those tables, by name or number. Any other selection, or one with
            a range such as "word,2-301", is the keys and the vectors of a table, or a tensor's name.
            Default: detected.
        scoring: A function from `KeyedVectors` to a score, or a list or dict of such functions. Default:
            none.
        tokenizer: The tokenizer for `documents` and `completion`: "words", "whitespace" or "nltk". Default:
            "words".
        encoding: The encoding of `documents` and `completion` or, without them, of `vectors`. Default:
            "utf-8".
        vectors_encoding: The encoding of `vectors` and `words`. Default: "utf-8".
        words: The word list for a file that contains only numbers, such as a .npy. Default: the list beside
            that file.
        jobs: The number of threads. Default: one per core, up to 8.

    Returns:
        A `Shrunk` with the word vectors and their scores or, for retrieval, a `ShrunkEmbeddings` with the
        codes, their recall and the compressor.

    Raises:
        UsageError: If an argument is invalid, or `output` would overwrite an input.
        VectorsError: If the vectors are unreadable, not finite, too few, all equal, or dominated by one
            outlier.
        DatasetError: If a dataset is unreadable.
        DimboundError: If `dim` is None and no requested use case has conclusive scores.
    """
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
    is_retrieval = str(use).lower() == RETRIEVAL
    word_use = {"use": None if is_retrieval else use}
    word_options = word_use | {name: value for name, value in dataset_options.items() if name != "columns"}
    search_options = {"queries": queries, "top_k": top_k}
    retrieval_options = search_options | {"compressor": compressor, "use": use if is_retrieval else None}
    setting_options = {"dim": dim, "quality": quality, "precision": precision, "max_size": max_size}
    _reject_combination({"dim": dim}, {"quality": quality} | word_use)
    _reject_combination(retrieval_options, word_options)
    _reject_combination({"compressor": compressor}, setting_options | search_options | {"seed": seed})
    requests_words, requests_retrieval = _list_set_options(word_options), _list_set_options(retrieval_options)

    use_case = parse_use_case(word_use["use"], other_names=[RETRIEVAL])
    quality_target = QualityTarget(QUALITY if quality is None else quality, use_case)
    dimension = None if dim is None else validate_int("dim", dim, 1)
    dataset_selection = select_datasets(use_case, dataset_options, benchmarks, reads_vectors=True)
    text_config = CorpusConfig.from_options(CorpusOptions(tokenizer=tokenizer, encoding=encoding))
    worker_count = resolve_worker_count(jobs)
    experiment_config = ExperimentConfig(TOP_K if top_k is None else top_k, seed or 0, worker_count)
    vectors_encoding = resolve_vectors_encoding(
        vectors_encoding, text_config.encoding, dataset_selection.has_text
    )
    output_paths = [] if output is None else [Path(output).expanduser()]
    output_target = OutputTarget.from_options(output_paths, precision, max_size, dimension)
    other_inputs = [*dataset_selection.paths, queries, compressor]
    source = ShrinkInput(
        vectors, words, dataset_selection.vector_columns, vectors_encoding, other_inputs, output_paths
    )
    source.validate()
    codec = None if compressor is None else read_codec(Path(compressor).expanduser())

    loaded_datasets = dataset_selection.load_for_vectors(text_config) if requests_words else None
    embeddings = source.read_rows(requires_words=bool(requests_words), seeks_words=not requests_retrieval)
    has_words = embeddings.keys is not None and not embeddings.has_ids
    exported_config = replace(text_config, lowercase=is_uncased(embeddings.keys or []))
    output_target = replace(output_target, text_config=exported_config)
    if has_words and not requests_words and not requests_retrieval:
        loaded_datasets = dataset_selection.load_for_vectors(text_config)
        if dimension is None and not has_dataset_coverage(embeddings, loaded_datasets):
            log_info("No dataset covers these words, so the vectors are judged by retrieval.")
            loaded_datasets = None
    if loaded_datasets is not None:
        target = quality_target if dimension is None else dimension
        return Shrunk(
            **vars(shrink_vectors(embeddings, target, loaded_datasets, output_target, worker_count))
        )

    for path in output_paths:
        check_keys_writable(path, embeddings, exported_config)
    if codec:
        return ShrunkEmbeddings(**vars(apply_codec(embeddings, codec, output_target, worker_count)))
    for path in output_paths:
        check_writable(get_codec_path(path), source.input_paths)
    query_rows = None if queries is None else source.read_queries(queries, embeddings)
    result = shrink_embeddings(
        embeddings, query_rows, dimension, quality_target.quality, output_target, experiment_config
    )
    return ShrunkEmbeddings(**vars(result))


def _list_set_options(options: Mapping[str, object]) -> list[Parameter]:
    """Return those of `options` that are set, each with its value if that is a number or a string."""
    return [
        Parameter(name, value) if isinstance(value, str | int | float) else Parameter(name)
        for name, value in options.items()
        if value is not None and not (isinstance(value, list) and not value)
    ]


def _reject_combination(first_options: Mapping[str, object], second_options: Mapping[str, object]) -> None:
    """Raise UsageError if one of `first_options` and one of `second_options` are both set."""
    if (first := _list_set_options(first_options)) and (second := _list_set_options(second_options)):
        raise UsageError(first[0], " cannot be combined with ", second[0], ". Omit one of them.")
