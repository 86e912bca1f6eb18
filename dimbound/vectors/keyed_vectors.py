"""The vectors that Python callers receive: gensim's KeyedVectors, or a subset of its interface without it."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from dimbound.arrays import FloatArray
from dimbound.runtime.gensim_dependency import INSTALL_HINT, has_gensim
from dimbound.vectors.word_vectors import WordVectors, normalize_rows


def to_keyed_vectors(vectors: WordVectors) -> Any:
    """Return `vectors` as KeyedVectors. The result shares its word list and, if float32, its matrix."""
    if has_gensim():
        from gensim.models import KeyedVectors

        keyed_vectors = KeyedVectors(vectors.matrix.shape[1])
    else:
        keyed_vectors = BasicKeyedVectors()
    keyed_vectors.index_to_key = vectors.words
    keyed_vectors.key_to_index = {word: row for row, word in enumerate(vectors.words)}
    keyed_vectors.vectors = np.ascontiguousarray(vectors.matrix, np.float32)
    return keyed_vectors


class BasicKeyedVectors:
    """Lookup and cosine similarity, with the attribute and method names of gensim's KeyedVectors."""

    index_to_key: list[str]
    key_to_index: dict[str, int]
    vectors: FloatArray

    @property
    def wv(self) -> Self:
        """The object itself, so that `train(...).wv` works with and without gensim."""
        return self

    @property
    def vector_size(self) -> int:
        """The dimension of the vectors."""
        return int(self.vectors.shape[1])

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __contains__(self, word: object) -> bool:
        return word in self.key_to_index

    def __getitem__(self, words: str | Iterable[str]) -> FloatArray:
        if isinstance(words, str):
            return np.asarray(self.vectors[self.key_to_index[words]])
        return self.vectors[[self.key_to_index[word] for word in words]]

    def similarity(self, first_word: str, second_word: str) -> float:
        """Return the cosine of the vectors of `first_word` and `second_word`."""
        first, second = normalize_rows(self[first_word, second_word])
        return float(first @ second)

    def most_similar(self, word: str, topn: int = 10) -> list[tuple[str, float]]:
        """Return the `topn` other words with the highest cosine to `word`, and their cosines."""
        index, normalized = self.key_to_index[word], normalize_rows(self.vectors)
        cosines = normalized @ normalized[index]
        order = np.argsort(-cosines, kind="stable")
        return [(self.index_to_key[row], float(cosines[row])) for row in order[order != index][:topn]]

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"Without gensim, the vectors have no attribute {name!r}. {INSTALL_HINT}")
