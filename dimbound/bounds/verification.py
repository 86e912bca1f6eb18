"""Verification of a saved result against a recount of its corpus, without the solver or Numba."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimbound.bounds.dimensions import compute_dimension_within_tolerance, compute_min_dimension
from dimbound.config import CorpusConfig
from dimbound.counts.counting import count_corpus
from dimbound.counts.matrix import CountMatrix
from dimbound.errors import DimboundError, VerificationError
from dimbound.options import CorpusOptions
from dimbound.runtime.threads import resolve_worker_count
from dimbound.similarity.cosine import Cosine
from dimbound.text.corpus import Corpus, CorpusLike, open_corpus

_MISMATCH_HINT = "Check that this is the corpus that it came from, or run `dimbound bound` again."


@dataclass(frozen=True)
class VerificationResult:
    """What `verify` confirmed. The bound holds, but a larger clique may exist.

    Attributes:
        bound: The lower bound on the dimension.
        clique_size: The number of words.
        pairs: The number of word pairs that were checked.
        similarity: The cosine of every pair, or None.
        squared_distance: The squared distance of every pair, for the Euclidean metric, or None.
        verified: Always true, since a failure raises VerificationError.
    """

    bound: int
    clique_size: int
    pairs: int
    similarity: str | None
    squared_distance: int | None
    verified: bool = True


def verify_result(saved: Mapping[str, Any], corpus: CorpusLike, options: CorpusOptions) -> VerificationResult:
    """Recount `corpus`, and raise VerificationError unless it confirms the result `saved`.

    `saved` must have a non-empty list of words. `options` override the settings saved with it.
    """
    try:
        saved_config = CorpusConfig.from_properties({**saved, **saved.get("settings", {})})
        cosine = None if saved.get("similarity") is None else Cosine.parse(saved["similarity"])
    except (ValueError, TypeError, AttributeError) as error:
        reason = error.message if isinstance(error, DimboundError) else str(error)
        raise VerificationError("The result has been altered: ", reason) from None
    config, opened_corpus = CorpusConfig.from_options(options, saved_config), open_corpus(corpus)
    if config.tokenizer_version > 1:
        return _check_result(saved, cosine, opened_corpus, config)
    try:
        return _check_result(saved, cosine, opened_corpus, replace(config, tokenizer_version=2))
    except VerificationError as error:
        mismatch = error.message

    # The result is from the first tokenizer, so find out whether that explains the mismatch.
    if opened_corpus.is_rereadable and _is_confirmed(saved, cosine, opened_corpus, config):
        raise VerificationError(
            "The counts differ because this result came from dimbound's earlier tokenizer, which split words "
            "such as new_york and <unk>. It is valid for those tokens. Run `dimbound bound` again to use the "
            "current tokenizer."
        )
    raise VerificationError(
        mismatch, " It is also from an earlier dimbound, which tokenised and read some files differently."
    )


def _is_confirmed(
    saved: Mapping[str, Any], cosine: Cosine | None, corpus: Corpus, config: CorpusConfig
) -> bool:
    with suppress(VerificationError):
        _check_result(saved, cosine, corpus, config)
        return True
    return False


def _check_result(
    saved: Mapping[str, Any], cosine: Cosine | None, corpus: Corpus, config: CorpusConfig
) -> VerificationResult:
    """Count `corpus` with `config`, and check the words and every figure of `saved` against the counts."""
    counts = count_corpus(corpus, config, resolve_worker_count(None))
    words, clique_size = saved["words"], len(saved["words"])
    is_euclidean = saved.get("metric") == "euclidean"
    if clique_size > 1 and not is_euclidean and (cosine is None or not 0 < cosine.squared < 1):
        raise VerificationError(f"The result's similarity must be between 0 and 1; got {cosine}.")
    word_ids = _find_word_ids(counts, words, config.min_count)
    _check_pairs(counts, word_ids, saved.get("squared_distance") if is_euclidean else cosine, is_euclidean)

    expected_values = {
        "clique_size": clique_size,
        "vocabulary": counts.vocabulary_size,
        "tokens": counts.token_count,
        **_compute_dimensions(clique_size, cosine, saved.get("tolerance"), is_euclidean),
    }
    for key, expected in expected_values.items():
        if saved.get(key, expected) != expected:
            raise VerificationError(
                f"The result gives {key} as {saved[key]!r}, but it is {expected}. {_MISMATCH_HINT}"
            )
    upper_bound = saved.get("clique_size_upper", clique_size)
    if (
        not isinstance(upper_bound, int)
        or upper_bound < clique_size
        or (saved.get("proven") and upper_bound > clique_size)
    ):
        raise VerificationError(
            f"The result's clique_size_upper, {upper_bound!r}, contradicts its other values."
        )
    return VerificationResult(
        bound=expected_values["bound"],
        clique_size=clique_size,
        pairs=clique_size * (clique_size - 1) // 2,
        similarity=saved.get("similarity"),
        squared_distance=saved.get("squared_distance"),
    )


def _compute_dimensions(
    clique_size: int, cosine: Cosine | None, tolerance: object, is_euclidean: bool
) -> dict[str, int]:
    """Return the dimensions that a clique implies, by their keys in a result."""
    if is_euclidean:
        return dict.fromkeys(("bound", "paper_table_bound", "exact_dimensions"), clique_size - 1)
    dimensions = {
        "bound": compute_min_dimension(clique_size),
        "paper_table_bound": compute_min_dimension(clique_size, use_paper_table=True),
        "exact_dimensions": clique_size,
    }
    if isinstance(tolerance, int | float) and 0 <= tolerance < 1:
        dimensions["tolerance_dimensions"] = compute_dimension_within_tolerance(
            clique_size, cosine, tolerance
        )
    return dimensions


def _find_word_ids(counts: CountMatrix, words: list[str], min_count: int) -> list[int]:
    """Return the ids of `words`, or raise VerificationError if one is repeated or not in the vocabulary."""
    word_to_id = {word: word_id for word_id, word in enumerate(counts.id_to_token[: counts.vocabulary_size])}
    if len(set(words)) < len(words):
        raise VerificationError("The result lists a word twice.")
    for word in words:
        if word not in word_to_id:
            raise VerificationError(f"{word!r} does not occur {min_count} times or more. {_MISMATCH_HINT}")
    return [word_to_id[word] for word in words]


def _check_pairs(counts: CountMatrix, word_ids: list[int], expected: object, is_euclidean: bool) -> None:
    """Raise VerificationError unless every pair of `word_ids` has the `expected` cosine or distance."""
    rows = counts.rows[word_ids]
    # Python integers cannot overflow, and no dot product exceeds the largest squared norm.
    squared_norms = [
        sum(count * count for count in counts.get_word(word_id).contexts.values()) for word_id in word_ids
    ]
    if max(squared_norms) >= 2**63:
        raise VerificationError("The counts of these words are too large to check in 64-bit arithmetic.")
    transposed_rows = rows.T.tocsr()
    _, norm_ids = np.unique(squared_norms, return_inverse=True)
    for i in range(1, len(word_ids)):
        dot_products = (rows[[i]] @ transposed_rows).toarray()[0, :i]
        # Pairs with equal dot products and norms have equal values, so only the first of each is checked.
        _, dot_product_ids = np.unique(dot_products, return_inverse=True)
        _, distinct_indices = np.unique(dot_product_ids * len(word_ids) + norm_ids[:i], return_index=True)
        for j in distinct_indices:
            dot_product = int(dot_products[j])
            value = (
                squared_norms[i] + squared_norms[j] - 2 * dot_product
                if is_euclidean
                else Cosine.from_dot_product(dot_product, squared_norms[i], squared_norms[j])
            )
            if value != expected or value == 0:
                measure = "squared distance" if is_euclidean else "cosine"
                first_word, second_word = counts.id_to_token[word_ids[j]], counts.id_to_token[word_ids[i]]
                raise VerificationError(
                    f"{first_word!r} and {second_word!r} have {measure} {value}, not {expected}. "
                    f"{_MISMATCH_HINT}"
                )
