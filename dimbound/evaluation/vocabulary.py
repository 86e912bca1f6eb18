"""The model under evaluation, as a task sees it: a vocabulary, and a matrix of vectors for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from dimbound.arrays import FloatArray
from dimbound.vectors.word_vectors import WordIndex


class Vocabulary:
    """Maps the words of a dataset to the rows of a model's matrix.

    Args:
        words: The model's words, in row order.
        fold_case: Whether lookups ignore letter case.
        other_vocabularies: The words of the models to compare with. A word that any of them lacks is unknown.
    """

    def __init__(
        self, words: list[str], fold_case: bool, other_vocabularies: Sequence[list[str]] = ()
    ) -> None:
        self.words = words
        self.word_index = WordIndex(words, fold_case)
        self._other_indexes = [WordIndex(other_words, fold_case) for other_words in other_vocabularies]

    def find_row(self, word: str) -> int:
        """Return the row of `word`, or -1 if it is unknown."""
        if any(index.find_row(word) < 0 for index in self._other_indexes):
            return -1
        return self.word_index.find_row(word)

    def find_token_row(self, token: str) -> int:
        """Return the row of a `token` of running text, preferring its exact letter case, or -1 if unknown."""
        row = self.find_row(token)
        return row if row < 0 else self._case_sensitive_rows.get(token, row)

    @cached_property
    def _case_sensitive_rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}


@dataclass(frozen=True)
class Embedding:
    """The vectors of a `Vocabulary`, and the handling of out-of-vocabulary (OOV) words.

    Attributes:
        matrix: One row per word.
        get_oov_vector: Returns a substitute vector for an unknown word, if substitutes are used.
        unknown_is_wrong: Whether an item with an unknown word counts as wrong, instead of being skipped.
    """

    matrix: FloatArray
    get_oov_vector: Callable[[str], FloatArray] | None = None
    unknown_is_wrong: bool = False
