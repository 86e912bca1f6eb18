"""The count matrix, whose entry (i, j) is how often context j occurs within the window of word i."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import IntArray, TokenIdArray
from dimbound.counts.pairs import PairCounter
from dimbound.runtime.threads import open_thread_pool


@dataclass(frozen=True)
class WordCounts:
    """One row of the matrix: a word, its frequency in the corpus, and the count of each of its contexts."""

    text: str
    count: int
    contexts: dict[str, int]


@dataclass(frozen=True)
class CountMatrix:
    """The context counts of a corpus.

    Token ids are assigned by descending frequency, with ties in code point order, and the sentence boundary
    has the last id. Word `i` is both row `i` and column `i`, so a higher min count keeps the first rows.

    Attributes:
        id_to_token: The token of each column. The sentence boundary is the empty string.
        frequencies: The corpus frequency of each row's word.
        rows: One row per word that reaches the min count, and one column per token.
        token_count: The length of the corpus.
        is_pretokenized: Whether the corpus was given as tokens, so that no tokenizer was applied.
        notices: The messages that were logged while the corpus was read.
    """

    id_to_token: list[str]
    frequencies: IntArray
    rows: csr_array
    token_count: int
    is_pretokenized: bool = False
    notices: tuple[str, ...] = ()

    @property
    def vocabulary_size(self) -> int:
        """The number of rows."""
        return len(self.frequencies)

    def get_vocabulary_size(self, min_count: int) -> int:
        """Return the number of words that occur at least `min_count` times."""
        return int(np.count_nonzero(self.frequencies >= min_count))

    def filter_by_min_count(self, min_count: int) -> Self:
        """Return the matrix with only the rows of words that occur at least `min_count` times."""
        row_count = self.get_vocabulary_size(min_count)
        indptr = self.rows.indptr[: row_count + 1]
        cells = slice(indptr[-1])
        rows = csr_array(
            (self.rows.data[cells], self.rows.indices[cells], indptr),
            shape=(row_count, len(self.id_to_token)),
        )
        return replace(self, frequencies=self.frequencies[:row_count], rows=rows)

    def get_word(self, word_id: int) -> WordCounts:
        """Return row `word_id`, with its contexts as strings."""
        cells = slice(*self.rows.indptr[word_id : word_id + 2])
        contexts = map(self.id_to_token.__getitem__, self.rows.indices[cells].tolist())
        context_counts = dict(zip(contexts, self.rows.data[cells].tolist(), strict=True))
        return WordCounts(self.id_to_token[word_id], int(self.frequencies[word_id]), context_counts)

    def compute_fingerprint(self) -> str:
        """Return a SHA-256 hex digest of the tokens and counts, independent of the corpus's file format."""
        header = json.dumps([self.token_count, self.vocabulary_size, self.id_to_token])
        digest = hashlib.sha256(header.encode())
        for array in (self.frequencies, self.rows.indptr, self.rows.indices, self.rows.data):
            digest.update(array.astype("<i8").data)
        return digest.hexdigest()


def build_count_matrix(id_to_token: list[str], frequencies: IntArray, counter: PairCounter) -> CountMatrix:
    """Return the count matrix with a row for every token.

    Args:
        id_to_token: The tokens, indexed by the ids that `counter` was given. Id 0 is the sentence boundary.
        frequencies: The corpus frequency of each of those ids.
        counter: The pair counts. It is empty afterwards.
    """
    size = len(id_to_token)
    with open_thread_pool(1) as pool:  # merge the counter's runs while this thread sorts the tokens
        futures = [pool.submit(counter.pop_counts, size)]
        order, new_ids = sort_by_frequency(id_to_token, frequencies)
        futures[0].result()
    # Popping the future drops the last other reference, so the triangle is freed once it has been permuted.
    rows = symmetrize_and_renumber(futures.pop().result(), new_ids, size)
    sorted_tokens = np.array(id_to_token, object)[order].tolist()
    counts = CountMatrix(sorted_tokens, frequencies[order], rows, int(frequencies.sum()))
    return counts.filter_by_min_count(1)  # removes the row of the boundary, whose frequency is 0


def sort_by_frequency(id_to_token: list[str], frequencies: IntArray) -> tuple[TokenIdArray, TokenIdArray]:
    """Sort token ids by descending `frequencies`, with ties in the code point order of `id_to_token`.

    Returns:
        The ids in sorted order, and the inverse permutation, which maps each id to its new id.
    """
    size = len(id_to_token)
    order = np.fromiter(sorted(range(size), key=id_to_token.__getitem__), np.int32, size)
    order = order[np.argsort(-frequencies[order], kind="stable")]
    new_ids = np.empty_like(order)
    new_ids[order] = np.arange(len(order))
    return order, new_ids


def symmetrize_and_renumber(triangle: csr_array, new_ids: TokenIdArray, size: int) -> csr_array:
    """Return the `size` by `size` matrix `M + M.T`, where `M[new_ids[i], new_ids[j]] = triangle[i, j]`."""
    row_lengths = np.zeros(size + 1, triangle.indptr.dtype)  # with a leading 0, so its cumsum is an indptr
    row_lengths[new_ids + 1] = np.diff(triangle.indptr)
    matrix = triangle[np.argsort(new_ids)]
    del triangle  # this and the next `del` lower the peak memory
    columns = new_ids.astype(matrix.indices.dtype)[matrix.indices]
    matrix = csr_array(
        (matrix.data, columns, row_lengths.cumsum(dtype=row_lengths.dtype)), shape=(size, size)
    )
    del columns
    matrix = matrix.T.tocsr()  # transposing sorts the column indices
    return matrix + matrix.T.tocsr()
