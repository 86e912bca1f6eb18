"""`verify`: check a saved result of `bound` against its corpus."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dimbound.bounds.result import BoundResult
from dimbound.bounds.verification import VerificationResult as VerificationResult
from dimbound.bounds.verification import verify_result
from dimbound.errors import DimboundError
from dimbound.options import CorpusOptions, Fields
from dimbound.text.corpus import CorpusLike

type SavedResult = BoundResult | Mapping[str, Any] | str | os.PathLike[str]

_SAVE_HINT = "Save a result with `dimbound bound CORPUS --json > result.json`."


def verify(
    result: SavedResult,
    corpus: CorpusLike,
    *,
    min_count: int | None = None,
    window: int | None = None,
    tokenizer: str | None = None,
    lowercase: bool | None = None,
    encoding: str | None = None,
    field: Fields = None,
    input_format: str | None = None,
    split_sentences: bool | None = None,
) -> VerificationResult:
    """Recount a corpus, and check that the words of a result form a clique that gives its bound.

    The check uses neither the solver, the cache nor a server. It does not show that no larger clique exists.

    Args:
        result: A result of `bound`, its `to_dict()`, or the path of its JSON.
        corpus: The corpus that the result came from, in any form that `bound` accepts.
        min_count: The minimum frequency of a word. Default: the value in `result`.
        window: The number of context tokens on each side of a word. Default: the value in `result`.
        tokenizer: "words", "whitespace" or "nltk". Default: the value in `result`.
        lowercase: Whether tokens are lower-cased. Default: the value in `result`.
        encoding: The text encoding of the corpus files. Default: the value in `result`.
        field: The column or key with the text, or a list of them. Default: the value in `result`.
        input_format: The format of the corpus files. Default: the value in `result`.
        split_sentences: Whether each text is split into sentences. Default: the value in `result`.

    Returns:
        What was checked: `bound`, `clique_size`, the number of `pairs`, and their `similarity` or
        `squared_distance`.

    Raises:
        VerificationError: If `result` does not match the corpus, or is inconsistent.
        CorpusError: If the corpus cannot be read.
        UsageError: If an argument is invalid.
        DimboundError: If `result` cannot be read, or is not a result of `bound`.
    """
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
    return verify_result(_load_result(result), corpus, corpus_options)


def _load_result(result: SavedResult) -> dict[str, Any]:
    """Return `result` as a dictionary that has a bound and a non-empty list of words."""
    saved: Any = result
    if isinstance(result, BoundResult):
        saved = result.to_dict()
    elif isinstance(result, str | os.PathLike):
        saved = _read_json(result)
    words = saved.get("words") if isinstance(saved, Mapping) and "bound" in saved else None
    if not isinstance(words, list) or not words or not all(isinstance(word, str) for word in words):
        raise DimboundError(
            f"This is not a result of `bound`: it lacks a bound or a list of words. {_SAVE_HINT}"
        )
    return dict(saved)


def _read_json(path: str | os.PathLike[str]) -> Any:
    try:
        return json.loads(Path(path).read_bytes())  # from bytes, so that UTF-16 is detected too
    except OSError as error:
        raise DimboundError(f"Cannot read {path}: {error.strerror}. {_SAVE_HINT}") from None
    except (ValueError, RecursionError):
        raise DimboundError(
            f"{path} is not JSON. Pass the result first, and then the corpus. {_SAVE_HINT}"
        ) from None
