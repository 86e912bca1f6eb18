"""`evaluate`: scoring word vectors on benchmark datasets."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dimbound.config import RESTRICT_VOCAB, CorpusConfig
from dimbound.errors import UsageError
from dimbound.evaluation.comparison import compare_models
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.evaluation.evaluator import EvaluationConfig
from dimbound.evaluation.holdout import HOLDOUT_DATASET_NAME
from dimbound.evaluation.result import EvaluationResult as EvaluationResult
from dimbound.evaluation.scores import Score as Score
from dimbound.evaluation.task_kind import TaskKind
from dimbound.messages import Parameter
from dimbound.options import Columns, CorpusOptions, DatasetOptions, EvaluationOptions, Files, Scoring
from dimbound.runtime.progress import log_info
from dimbound.vectors.formats.reader import check_reader_dependencies, read_vectors, resolve_vectors_encoding

if TYPE_CHECKING:
    import pandas

_BALANCED_ACCURACY_NOTE = "balanced accuracy is the mean of the labels' recalls"


def evaluate(
    vectors: Any,
    datasets: Files = None,
    *,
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
    tokenizer: str | None = None,
    encoding: str | None = None,
    vectors_encoding: str | None = None,
    words: str | os.PathLike[str] | None = None,
) -> "pandas.DataFrame":
    """Score word vectors on benchmark datasets.

    If no argument selects a dataset, the paper's 14 are used. Each parameter that takes a dataset also takes
    a list of them.

    Args:
        vectors: A vector file or a gensim model, or a list or dictionary of them to compare. With
            `unknown="skip"`, several models are scored only on the items that all of them cover.
        datasets: The names of standard datasets, such as "WS353,MEN", or "all" for the paper's. Default:
            "all", unless another argument selects a dataset.
        similarity: A file or DataFrame with two words and a rating in each row. Default: None.
        analogy: A file, directory or DataFrame with four words in each row, or with the word pairs of one
            relation. Default: None.
        categories: A file or DataFrame with a word and its category in each row. Default: None.
        documents: A file or DataFrame with a text and its label in each row. Default: None.
        completion: Text that the vectors were not trained on, for the completion task. Default: None.
        columns: The columns to read, by name or 1-based number, such as "review,stars". A selection applies
            to each of your datasets that needs that many columns. Any other, or one with a range such as
            "word,2-301", selects the words and the vectors of a table. Default: they are detected.
        scoring: A function from gensim's KeyedVectors to a number, where higher is better, or a list or
            dictionary of such functions. Default: None.
        unknown: How to score an item with an unknown word. "skip" excludes the item, "wrong" counts it as
            wrong, "mean" uses the mean vector, and "subwords" uses a fastText model's. Default: "skip".
        case_sensitive: Whether letter case must match. Default: False.
        restrict_vocab: The number of words to use from the start of the vocabulary, or 0 for all.
            Default: 300,000.
        tokenizer: The tokenizer for `documents` and `completion`: "words", "whitespace" or "nltk".
            Default: "words".
        encoding: The encoding of `documents` and `completion` or, without them, of the vectors.
            Default: "utf-8".
        vectors_encoding: The encoding of the vector files and their word list. Default: "utf-8".
        words: The word list for a .npy file or a file that contains only numbers. Default: the list in the
            same directory as the file.

    Returns:
        One row per model and dataset, with the columns `dataset`, `task`, `measure`, `score`, `low`, `high`,
        `covered`, `total`, `note` and `chance`. `low` and `high` are the 95% confidence interval. If `score`
        is missing, `note` gives the reason. If `vectors` is a list or a dictionary, a first column `vectors`
        names the model.

    Raises:
        UsageError: An argument is invalid.
        VectorsError: A vector file is unreadable.
        DatasetError: A dataset is unreadable, or the vectors cover too little of its text.
        CorpusError: The text in `completion` is unreadable.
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
    result = score_vectors(
        vectors,
        dataset_options,
        EvaluationOptions(unknown=unknown, case_sensitive=case_sensitive, restrict_vocab=restrict_vocab),
        CorpusOptions(tokenizer=tokenizer, encoding=encoding),
        vectors_encoding=vectors_encoding,
        words=words,
    )
    rows = result.to_rows(include_model_name=isinstance(vectors, list | tuple | Mapping))
    return create_score_dataframe(rows)


def score_vectors(
    vectors: Any,
    dataset_options: DatasetOptions,
    evaluation_options: EvaluationOptions,
    corpus_options: CorpusOptions,
    *,
    vectors_encoding: str | None,
    words: str | os.PathLike[str] | None,
) -> EvaluationResult:
    """Return the scores that both `evaluate` and its command report.

    Args:
        vectors: A path or a gensim model, or a list or dictionary of them.
        dataset_options: The datasets to score on.
        evaluation_options: How the words of the datasets are matched to each vocabulary.
        corpus_options: How datasets of running text are decoded and tokenised.
        vectors_encoding: The encoding of the vector files and their word list.
        words: The word list of a file that contains only numbers.
    """
    selection = DatasetSelection.from_options(dataset_options, reads_vectors=True)
    corpus_config = CorpusConfig.from_options(corpus_options)
    if selection.uses_holdout:
        raise UsageError(
            Parameter("datasets", HOLDOUT_DATASET_NAME),
            " holds out part of a training corpus, but evaluate has none. Pass a held-out text in ",
            Parameter("completion"),
            ".",
        )
    sources = _assign_model_names(vectors)
    for source in sources.values():
        check_reader_dependencies(source)
    encoding = resolve_vectors_encoding(vectors_encoding, corpus_config.encoding, selection.has_text)
    config = EvaluationConfig.from_options(evaluation_options)

    models = {}
    for name, source in sources.items():
        models[name] = read_vectors(
            source, config.max_words, encoding, word_list=words, columns=selection.vector_columns
        )
        if len(models[name].words) == config.max_words:
            use_all = Parameter("restrict_vocab", 0)
            log_info(f"Using the first {config.max_words:,} words of {name}. ", use_all, " uses all.")
    return compare_models(models, selection.load_for_vectors(corpus_config), config)


def group_datasets_by_note(scores: Iterable[Score]) -> dict[str, list[str]]:
    """Return the footnotes for a table of `scores`, each with the names of the datasets that it concerns.

    A footnote gives the reason that a dataset has no score, or defines the metric for classification.
    """
    names_by_note: dict[str, list[str]] = {}
    for score in scores:
        if score["note"]:
            names_by_note.setdefault(score["note"], []).append(score["dataset"])
        elif score["task"] == TaskKind.CLASSIFICATION:
            names_by_note.setdefault(_BALANCED_ACCURACY_NOTE, []).append(score["dataset"])
    return {note: list(dict.fromkeys(names)) for note, names in names_by_note.items()}


def create_score_dataframe(rows: Sequence[Mapping[str, Any]]) -> "pandas.DataFrame":
    """Return `rows` as a DataFrame. The score columns have the type float, even if they are all None."""
    import pandas

    return pandas.DataFrame(rows).astype(dict.fromkeys(("score", "low", "high", "chance"), float))


def _assign_model_names(vectors: Any) -> dict[str, Any]:
    """Return the paths and models in `vectors` by name: a dictionary key, a path, or "model 1" and so on."""
    if isinstance(vectors, Mapping):
        sources = {str(name): source for name, source in vectors.items()}
    else:
        items = vectors if isinstance(vectors, list | tuple) else [vectors]
        sources = {
            str(item) if isinstance(item, str | os.PathLike) else f"model {number}": item
            for number, item in enumerate(items, 1)
        }
    if not sources:
        raise UsageError(Parameter("vectors"), " is empty. Pass a vector file or a gensim model.")
    return sources
