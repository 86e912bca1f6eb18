"""Completion: matching one half of a held-out text segment to its other half. It needs no labels.

Frequent words are subsampled, and each record is then split into segments. A segment's distinct words are
divided at random into two halves. The mean vector of the first half ranks the second half among distractors:
the second halves of other records' segments that have the same length and share no word with the first half.
So neither length nor a shared word reveals the answer, and if words co-occur only by chance, the true half is
distributed like a distractor.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dimbound.arrays import BoolArray, IntArray
from dimbound.evaluation.dataset import Dataset, DatasetSource
from dimbound.evaluation.holdout import sample_completion_dataset
from dimbound.evaluation.metrics import Estimate, estimate_clustered_mean
from dimbound.evaluation.tasks.base import TextTask
from dimbound.evaluation.vocabulary import Embedding, Vocabulary
from dimbound.text.corpus import open_corpus
from dimbound.text.token_stream import spool_tokens

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SUBSAMPLING_THRESHOLD = 1e-3  # words with a higher relative frequency are subsampled, as in word2vec
SEGMENT_LENGTH = 10  # in tokens
BLOCK_SIZE = 200  # the maximum number of segments that serve as each other's distractors
TARGET_SEGMENT_COUNT = 12_000
MAX_SAMPLING_ROUNDS = 4  # a text with fewer segments is sampled repeatedly, which smooths its score curve

_RELATIVE_TIE_TOLERANCE = 1e-6  # for similarities in single precision


@dataclass(frozen=True)
class SegmentBlock:
    """Segments of equal length, which are ranked against each other.

    Attributes:
        record_indices: The record that each segment comes from.
        first_halves: A binary matrix with one row per segment and one column per word.
        second_halves: The same for the segments' second halves.
        is_distractor: Whether second half j is a distractor for first half i, at [i, j].
    """

    record_indices: IntArray
    first_halves: "csr_array"
    second_halves: "csr_array"
    is_distractor: BoolArray


class CompletionTask(TextTask):
    """Each item is a record's words. Unknown words are always ignored, whatever the `unknown` policy is."""

    def __init__(self, dataset: Dataset, vocabulary: Vocabulary) -> None:
        super().__init__(dataset, vocabulary)
        # Case variants may share a vector, so they count as one word. This maps each word to its folded ID.
        folded_words = np.array([word.lower() for word in self.words], object)
        self._folded_ids = np.unique(folded_words, return_inverse=True)[1]
        generator = np.random.default_rng(0)
        self._blocks: list[SegmentBlock] = []
        for _ in range(MAX_SAMPLING_ROUNDS):
            if sum(len(block.record_indices) for block in self._blocks) < TARGET_SEGMENT_COUNT:
                self._blocks += self._sample_blocks(generator)
        # Only the segments that have a distractor are scored.
        scored_records = (block.record_indices[block.is_distractor.any(axis=1)] for block in self._blocks)
        self._record_indices = np.concatenate([np.zeros(0, np.int64), *scored_records])

    def get_covered_mask(self) -> BoolArray:
        """Return a mask of the records that have at least one scored segment."""
        return np.bincount(self._record_indices, minlength=len(self.dataset.items)) > 0

    def score(self, embedding: Embedding) -> Estimate:
        """Return the mean reciprocal rank of the true halves under `embedding`.

        A tie scores the mean over the tied ranks. Chance is the expected value under a random ranking.
        """
        closer_counts, tied_counts, distractor_counts = self._compute_ranks(embedding)
        harmonic_numbers = np.append(0, np.cumsum(1 / np.arange(1, BLOCK_SIZE + 1)))
        reciprocal_sums = harmonic_numbers[closer_counts + tied_counts + 1] - harmonic_numbers[closer_counts]
        chances = harmonic_numbers[distractor_counts + 1] / (distractor_counts + 1)
        return estimate_clustered_mean(reciprocal_sums / (tied_counts + 1), chances, self._record_indices)

    def compute_auc(self, embedding: Embedding) -> Estimate:
        """Return the mean fraction of its distractors that a true half outranks under `embedding`.

        As a test of whether a corpus has any structure, this is more reliable than the reciprocal rank.
        """
        closer_counts, tied_counts, distractor_counts = self._compute_ranks(embedding)
        aucs = 1 - (closer_counts + tied_counts / 2) / distractor_counts
        return estimate_clustered_mean(aucs, np.full(len(aucs), 0.5), self._record_indices)

    @staticmethod
    def read_dataset(name: str, source: DatasetSource) -> Dataset:
        """Return a sample of the text in `source`, as a dataset named `name`."""
        with spool_tokens(open_corpus(source.origin), source.corpus_config) as stream:
            return sample_completion_dataset(name, stream)

    def _compute_ranks(self, embedding: Embedding) -> IntArray:
        """Return a (3, n) array that counts the distractors of each of the n scored segments.

        The rows count those that are closer than the true half, those that are tied with it, and all.
        """
        vectors = embedding.matrix[self.rows].astype(np.float32)
        block_counts = []
        for block in self._blocks:
            second_vectors = block.second_halves @ vectors
            second_vectors /= np.maximum(np.linalg.norm(second_vectors, axis=1, keepdims=True), 1e-30)
            similarities = (block.first_halves @ vectors) @ second_vectors.T
            true_similarities = similarities.diagonal()[:, None]
            tolerances = _RELATIVE_TIE_TOLERANCE * np.abs(true_similarities)
            is_tied = np.abs(similarities - true_similarities) <= tolerances
            is_closer = (similarities > true_similarities) & ~is_tied
            masks = (block.is_distractor & is_closer, block.is_distractor & is_tied, block.is_distractor)
            block_counts.append([np.count_nonzero(mask, axis=1) for mask in masks])
        counts = np.concatenate(block_counts, axis=1)
        return counts[:, counts[2] > 0]

    def _sample_blocks(self, generator: np.random.Generator) -> Iterator[SegmentBlock]:
        """Yield the blocks of one sampling round, which has at most TARGET_SEGMENT_COUNT segments."""
        record_indices, word_ids, segment_ids = self._sample_segments(generator)

        # Deduplicate the words of each segment, and shuffle them.
        token_keys = segment_ids * len(self.words) + self._folded_ids[word_ids]
        _, distinct_tokens = np.unique(token_keys, return_index=True)
        random_keys = generator.random(len(distinct_tokens))
        order = distinct_tokens[np.lexsort((random_keys, segment_ids[distinct_tokens]))]
        record_indices, word_ids = record_indices[order], word_ids[order]
        folded_ids = self._folded_ids[word_ids]
        lengths = np.bincount(segment_ids[order])
        starts = np.cumsum(lengths) - lengths

        # A segment that lost a repeated word has more frequent words than others of its length. So segments
        # are grouped by their lengths both before and after deduplication.
        group_keys = np.bincount(segment_ids) * SEGMENT_LENGTH + lengths
        sampled_segments = generator.permutation(np.flatnonzero(lengths > 1))[:TARGET_SEGMENT_COUNT]
        for group_key in np.unique(group_keys[sampled_segments]):
            group = sampled_segments[group_keys[sampled_segments] == group_key]
            for segments in np.array_split(group, math.ceil(len(group) / BLOCK_SIZE)):
                records = record_indices[starts[segments]]
                block = self._build_block(word_ids, folded_ids, records, starts[segments], lengths[segments])
                if block.is_distractor.any():
                    yield block

    def _sample_segments(self, generator: np.random.Generator) -> tuple[IntArray, IntArray, IntArray]:
        """Return the record index, word ID and segment ID of each known token that survives subsampling."""
        is_known = self.rows[self.token_ids] >= 0
        word_ids, record_indices = self.token_ids[is_known], self.item_indices[is_known]
        folded_ids = self._folded_ids[word_ids]
        frequencies = np.bincount(folded_ids)[folded_ids]
        keep_probabilities = np.sqrt(SUBSAMPLING_THRESHOLD * len(word_ids) / frequencies)
        keep_mask = generator.random(len(word_ids)) < keep_probabilities
        word_ids, record_indices = word_ids[keep_mask], record_indices[keep_mask]
        offsets_in_record = np.arange(len(record_indices)) - np.searchsorted(record_indices, record_indices)
        return record_indices, word_ids, np.cumsum(offsets_in_record % SEGMENT_LENGTH == 0)

    def _build_block(
        self, word_ids: IntArray, folded_ids: IntArray, records: IntArray, starts: IntArray, lengths: IntArray
    ) -> SegmentBlock:
        """Return a block of segments.

        `word_ids` and `folded_ids` have one entry per token. `records`, `starts` and `lengths` have one per
        segment of the block.
        """
        middles, ends = starts + lengths // 2, starts + lengths
        shared_word_counts = (
            self._build_bags_of_words(folded_ids, starts, middles)
            @ self._build_bags_of_words(folded_ids, middles, ends).T
        )
        return SegmentBlock(
            record_indices=records,
            first_halves=self._build_bags_of_words(word_ids, starts, middles),
            second_halves=self._build_bags_of_words(word_ids, middles, ends),
            is_distractor=(shared_word_counts.toarray() == 0) & (records[:, None] != records),
        )

    def _build_bags_of_words(self, word_ids: IntArray, starts: IntArray, ends: IntArray) -> "csr_array":
        """Return a binary matrix whose row i marks the words in `word_ids[starts[i] : ends[i]]`."""
        from scipy.sparse import csr_array  # slow to import, and unused by the word-level tasks

        offsets = starts[:, None] + np.arange(SEGMENT_LENGTH)
        rows, positions = np.nonzero(offsets < ends[:, None])
        columns = word_ids[offsets[rows, positions]]
        return csr_array((np.ones(len(rows), np.float32), (rows, columns)), (len(starts), len(self.words)))
