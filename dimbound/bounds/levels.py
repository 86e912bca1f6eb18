"""The levels of a corpus, held in memory as the colourings of its classes."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from dimbound.arrays import BitsetArray, IntArray
from dimbound.bounds.cliques import Clique, CliqueResult
from dimbound.bounds.search import MAX_PAIR_WORDS, Search
from dimbound.clique.bitgraph import symmetrize_in_place
from dimbound.errors import CorpusError
from dimbound.messages import Parameter
from dimbound.runtime.budget import Budget
from dimbound.similarity.class_colouring import ClassColouring
from dimbound.similarity.classes import WordClasses
from dimbound.similarity.colouring_pass import DENOMINATOR, EDGE_COUNT, NUMERATOR
from dimbound.similarity.edges import compute_part_edges
from dimbound.similarity.min_cosine import find_least_similar_pair
from dimbound.similarity.parallel_colouring import colour_classes
from dimbound.similarity.parts import Part

MAX_CLASS_WORDS = 100_000  # the bit matrix of a part with this many words takes 1.25 GB

# Above LARGE_CORPUS_PAIRS pairs within classes, the profile would take longer than the result itself. Each
# of its vocabularies is then truncated to MAX_PROFILE_PAIRS.
LARGE_CORPUS_PAIRS = 500_000_000
MAX_PROFILE_PAIRS = 20_000_000

type MembersByClass = dict[int, IntArray]  # the word ids of each class, keyed by its square-free number


@dataclass
class Levels:
    """The levels of a vocabulary. Edges are not stored, but computed on demand for one part at a time.

    Attributes:
        classes: The rows and classes of all words.
        vocabulary_size: The number of most frequent words that the levels cover.
        colourings: The colouring of each class, keyed by its square-free number.
        unprocessed_upper_bound: An upper bound on the cliques of incompletely coloured classes, or 0.
    """

    classes: WordClasses
    vocabulary_size: int
    colourings: dict[int, ClassColouring] = field(default_factory=dict)
    unprocessed_upper_bound: int = 0
    _part_rows: dict[Part, int] = field(default_factory=dict)  # each part's row in its class's part table

    def get_parts(self, min_colour_count: int) -> list[Part]:
        """Return the parts whose colouring bound is at least `min_colour_count`."""
        part_rows = {
            Part(Fraction(numerator, denominator * square_free), square_free, edge_count, colour_count): row
            for square_free, colouring in self.colourings.items()
            for row, (numerator, denominator, edge_count, colour_count) in colouring.summarize_parts(
                min_colour_count
            )
        }
        self._part_rows |= part_rows
        return list(part_rows)

    @cached_property
    def edge_counts_by_cosine(self) -> Counter[tuple[int, int]]:
        """The number of pairs within classes at each cosine, keyed by `(numerator, denominator)`."""
        edge_counts: Counter[tuple[int, int]] = Counter()
        for square_free, colouring in self.colourings.items():
            edge_counts.update(_count_edges_by_cosine(colouring, square_free))
        return edge_counts

    def compute_edges(self, part: Part, min_degree: int) -> tuple[IntArray, BitsetArray]:
        """Return the words of `part` with at least `min_degree` edges, and their lower-triangular matrix.

        `part` must come from `get_parts`.
        """
        words = self.colourings[part.square_free].get_members(self._part_rows[part], min_degree)
        return words, compute_part_edges(self.classes, part, words)

    def get_subgraph(self, part: Part, min_degree: int) -> tuple[IntArray, BitsetArray]:
        """Return the words of `part` with at least `min_degree` edges, and their symmetric matrix."""
        words, lower_triangle = self.compute_edges(part, min_degree)
        return words, symmetrize_in_place(lower_triangle)

    def create_level_searches(self, min_size: int) -> list[Search]:
        """Return a new search for each level whose colouring bound is at least `min_size`."""
        searches: defaultdict[Fraction, Search] = defaultdict(
            lambda: Search(min_size, ties="none", unprocessed_upper_bound=self.unprocessed_upper_bound)
        )
        for part in sorted(self.get_parts(min_size), key=lambda part: part.priority_key):
            searches[part.level].add_parts([part])
        return list(searches.values())

    def get_result(self, search: Search, accept_any_pair: bool = False) -> CliqueResult:
        """Return the result of `search`. If it found no triangle, fall back to a pair or a single word.

        The pair has the smallest positive cosine, unless `accept_any_pair` is true.
        """
        if search.result:
            return search.result
        upper_bound = search.upper_bound
        is_triangle_free = upper_bound < 3  # otherwise the search timed out, so it cannot compare all pairs
        word_count = self.vocabulary_size if is_triangle_free else min(self.vocabulary_size, MAX_PAIR_WORDS)
        if pair := find_least_similar_pair(self.classes, word_count, accept_any_pair):
            clique = Clique(*pair)
        else:
            clique = Clique((0,) if self.vocabulary_size else ())
        return CliqueResult(
            clique, clique.size if is_triangle_free else upper_bound, bool(search.floating_point_parts)
        )


def build_levels(
    classes: WordClasses,
    vocabulary_sizes: list[int],
    budget: Budget,
    worker_count: int,
    scheduler: str | None = None,
    main_levels: Levels | None = None,
) -> list[Levels]:
    """Colour the classes of several vocabularies, and return the levels of each.

    Args:
        classes: The rows and classes of all words.
        vocabulary_sizes: The size of the main vocabulary, followed by the smaller ones of the profile.
        budget: The deadline.
        worker_count: The number of threads.
        scheduler: The address of a Dask scheduler to use instead of threads, or None.
        main_levels: The levels of the main vocabulary, if they have been built already.

    Raises:
        CorpusError: If a class has more than `MAX_CLASS_WORDS` words.
    """
    all_members = [classes.group_by_class(vocabulary_size) for vocabulary_size in vocabulary_sizes]
    main_members, *profile_members = all_members
    _check_class_sizes(main_members)
    if count_pairs_within_classes(main_members) > LARGE_CORPUS_PAIRS:
        profile_members = [_select_rarest_words(members, MAX_PROFILE_PAIRS) for members in profile_members]
    selected_members = [{} if main_levels else main_members, *profile_members]

    # A class of frequent words is the same in every vocabulary, so it is coloured only once.
    words_by_key = {
        _get_class_key(words): words for members in selected_members for words in members.values()
    }
    keys = sorted(words_by_key, reverse=True)  # largest class first
    colourings = colour_classes(classes, [words_by_key[key] for key in keys], budget, worker_count, scheduler)
    colourings_by_key = dict(zip(keys, colourings, strict=True))

    all_levels = [Levels(classes, vocabulary_size) for vocabulary_size in vocabulary_sizes]
    for levels, members, selected in zip(all_levels, all_members, selected_members, strict=True):
        for square_free, words in selected.items():
            if colouring := colourings_by_key[_get_class_key(words)]:
                levels.colourings[square_free] = colouring
            omitted_count = len(members[square_free]) - len(words)
            if colouring is None or colouring.unprocessed_count or omitted_count:
                # Any word that was not coloured might extend a clique.
                upper_bound = omitted_count + (colouring.upper_bound if colouring else len(words))
                levels.unprocessed_upper_bound = max(levels.unprocessed_upper_bound, upper_bound)
    return [main_levels or all_levels[0], *all_levels[1:]]


def count_pairs_within_classes(members: MembersByClass) -> int:
    """Return the number of word pairs that share a class in `members`."""
    return sum(len(words) * (len(words) - 1) // 2 for words in members.values())


def _check_class_sizes(members: MembersByClass) -> None:
    max_size = max(map(len, members.values()), default=0)
    if max_size > MAX_CLASS_WORDS:
        raise CorpusError(
            f"{max_size:,} rare words are in one class, and the limit is {MAX_CLASS_WORDS:,}. Increase ",
            Parameter("min_count"),
            ".",
        )


def _count_edges_by_cosine(colouring: ClassColouring, square_free: int) -> dict[tuple[int, int], int]:
    """Return the edge count of each part of one class, keyed by its cosine in lowest terms."""
    table = colouring.part_table
    numerators, denominators = table[:, NUMERATOR], table[:, DENOMINATOR] * square_free
    divisors = np.gcd(numerators, denominators)
    cosines = zip((numerators // divisors).tolist(), (denominators // divisors).tolist(), strict=True)
    return dict(zip(cosines, table[:, EDGE_COUNT].tolist(), strict=True))


def _get_class_key(words: IntArray) -> tuple[int, int]:
    """Return the size and the last word of `words`, which identify a contiguous range of one class."""
    return len(words), int(words[-1])


def _select_rarest_words(members: MembersByClass, max_pair_count: int) -> MembersByClass:
    """Shrink the largest classes to their rarest words, until at most `max_pair_count` pairs remain.

    Large cliques consist mostly of rare words.
    """
    while count_pairs_within_classes(members) > max_pair_count:
        max_size = max(map(len, members.values())) * 9 // 10
        if max_size <= 2:
            break
        members = {square_free: words[-max_size:] for square_free, words in members.items()}
    return members
