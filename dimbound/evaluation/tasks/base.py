"""The base classes of the evaluation tasks."""

import itertools
import re
from abc import ABC, abstractmethod
from collections import defaultdict

import numpy as np

from dimbound.arrays import BoolArray, FloatArray, IntArray
from dimbound.evaluation.dataset import Dataset, DatasetSource
from dimbound.evaluation.metrics import Estimate
from dimbound.evaluation.vocabulary import Embedding, Vocabulary

_POS_TAGGED_WORD = re.compile(r".+-[nvjar]")  # such as "sun-n", in the lemma form of the MEN dataset


class Task(ABC):
    """A `dataset` that is matched to a `vocabulary` once, and can then score any number of embeddings.

    Attributes:
        words: The dataset's distinct words.
        rows: The vocabulary row of each of `words`, or -1 if the word is unknown.
        token_ids: The words of all items, concatenated, as indices into `words`.
        item_indices: For each entry of `token_ids`, the index of its item.
        notices: Messages for the user, such as about items that were removed.
        min_covered_items: The number of covered items that a score requires.
    """

    min_covered_items = 10

    def __init__(self, dataset: Dataset, vocabulary: Vocabulary) -> None:
        word_ids: defaultdict[str, int] = defaultdict(itertools.count().__next__)
        token_ids = map(word_ids.__getitem__, itertools.chain.from_iterable(dataset.items))
        self.dataset = dataset
        self.vocabulary = vocabulary
        self.token_ids: IntArray = np.fromiter(token_ids, np.int64)
        self.item_indices: IntArray = np.repeat(np.arange(len(dataset.items)), list(map(len, dataset.items)))
        self.words = list(word_ids)
        self.rows: IntArray = np.array(self.find_rows(), np.int64)
        self.notices: list[str] = []

    @staticmethod
    def read_dataset(name: str, source: DatasetSource) -> Dataset:
        """Return the dataset in `source`, named `name`. Every task that takes files overrides this."""
        raise NotImplementedError

    @abstractmethod
    def score(self, embedding: Embedding) -> Estimate | float | str:
        """Return the score of `embedding`, or a string with the reason that it has none."""

    def get_coverage(self) -> tuple[int, int]:
        """Return the number of items that the vocabulary covers, and the total number of items."""
        return int(self.get_covered_mask().sum()), len(self.dataset.items)

    def find_rows(self) -> list[int]:
        """Return the vocabulary row of each of `words`, or -1.

        If every word ends in a part-of-speech tag, the tags are stripped when that matches more words.
        """
        rows = list(map(self.vocabulary.find_row, self.words))
        if not all(map(_POS_TAGGED_WORD.fullmatch, self.words)):
            return rows
        untagged_rows = [self.vocabulary.find_row(word[:-2]) for word in self.words]
        return untagged_rows if untagged_rows.count(-1) < rows.count(-1) else rows

    def count_tokens(self, token_mask: BoolArray) -> IntArray:
        """Return, for each item, the number of its tokens that `token_mask` selects."""
        return np.bincount(self.item_indices[token_mask], minlength=len(self.dataset.items))

    def get_covered_mask(self) -> BoolArray:
        """Return a mask of the items whose words are all in the vocabulary."""
        return np.asarray(self.count_tokens(self.rows[self.token_ids] < 0) == 0)

    def get_usable_mask(self, embedding: Embedding) -> BoolArray:
        """Return a mask of the items that have vectors: all, if `embedding` substitutes unknown words."""
        return self.get_covered_mask() | (embedding.get_oov_vector is not None)

    def get_scored_mask(self, embedding: Embedding) -> BoolArray:
        """Return a mask of the items in the score of `embedding`, including any that count as wrong."""
        return self.get_usable_mask(embedding) | embedding.unknown_is_wrong

    def get_word_vectors(self, embedding: Embedding) -> FloatArray:
        """Return the vector in `embedding` for each of `words`, or a zero vector if it has none."""
        vectors = embedding.matrix[self.rows]
        vectors[self.rows < 0] = 0
        if embedding.get_oov_vector:
            for word_id in np.flatnonzero(self.rows < 0):
                vectors[word_id] = embedding.get_oov_vector(self.words[word_id])
        return vectors


class TextTask(Task):
    """A task whose items are running text.

    Attributes:
        word_counts: The number of occurrences of each of `words`.
        is_covered: For each item, whether any of its words is in the vocabulary.
    """

    def __init__(self, dataset: Dataset, vocabulary: Vocabulary) -> None:
        super().__init__(dataset, vocabulary)
        self.word_counts: IntArray = np.bincount(self.token_ids, minlength=len(self.words))
        self.is_covered: BoolArray = self.count_tokens(self.rows[self.token_ids] >= 0) > 0

    def find_rows(self) -> list[int]:
        """Return the vocabulary row of each of `words`, preferring its exact letter case, or -1."""
        return list(map(self.vocabulary.find_token_row, self.words))

    def get_covered_mask(self) -> BoolArray:
        """Return a mask of the items that have at least one word in the vocabulary."""
        return self.is_covered
