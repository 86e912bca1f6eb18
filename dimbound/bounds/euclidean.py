"""The Euclidean bound: the largest set of count rows with one positive pairwise squared distance.

Distances have no classes, so the search is divided into bands of distances instead. Counts are
non-negative, so the squared norms of two rows sum to at least their squared distance. In a clique at
squared distance D or more, all words but one are therefore *long*: their squared norm is at least D / 2.
Few words are long for a large D. Each band is coloured among its long words only, and its levels are then
searched like the parts of one class.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from dimbound.arrays import BitsetArray, BoolArray, IntArray
from dimbound.bounds.computation import BoundComputation
from dimbound.bounds.result import BoundResult, count_shared_contexts
from dimbound.bounds.search import MAX_PAIR_WORDS, Search, get_first_pass_budget
from dimbound.clique.bitgraph import compute_core_order, create_empty_bitsets, symmetrize_in_place
from dimbound.clique.solver import solve_max_clique
from dimbound.errors import CorpusError
from dimbound.messages import Parameter
from dimbound.runtime.budget import Budget, iter_row_ranges
from dimbound.runtime.progress import log_progress
from dimbound.similarity.class_colouring import colour_class
from dimbound.similarity.classes import compute_squared_norms
from dimbound.similarity.distances import MAX_SQUARED_DISTANCE, DistanceBand, DistanceLevel
from dimbound.similarity.edges import compute_level_edges
from dimbound.similarity.inverted_index import compute_pair_values, limit_comparisons

MAX_WORDS = 50_000
FIRST_BAND_END = 32  # exclusive; each later band ends at twice its start


@dataclass(frozen=True)
class EquidistantSet:
    """The ids of words with one pairwise `squared_distance`, which is None for a single word.

    No such set has more than `upper_bound` words. `uses_floating_point` is whether that bound depends on
    HiGHS's floating-point arithmetic.
    """

    words: tuple[int, ...]
    squared_distance: int | None
    upper_bound: int
    uses_floating_point: bool = False


def compute_euclidean_bound(
    computation: BoundComputation, tolerance: float, graph_name: str | None
) -> BoundResult:
    """Return the Euclidean bound of `computation`. `tolerance` and `graph_name` are only reported."""
    counts, config = computation.counts, computation.config
    with computation.execution.track_time() as budget:
        clique = find_largest_equidistant_set(counts.rows, budget)
    words = [counts.get_word(word_id) for word_id in clique.words]
    simplex_dimension = len(words) - 1  # n equidistant points span n - 1 dimensions
    return BoundResult(
        bound=simplex_dimension,
        paper_table_bound=simplex_dimension,
        exact_dimensions=simplex_dimension,
        tolerance=tolerance,
        tolerance_dimensions=None,
        clique_size=len(words),
        clique_size_upper=clique.upper_bound,
        proven=len(words) == clique.upper_bound,
        floating_point=clique.uses_floating_point,
        metric="euclidean",
        similarity=None,
        squared_distance=clique.squared_distance,
        words=[word.text for word in words],
        shared_contexts=count_shared_contexts([word.contexts for word in words]),
        no_shared_context=None,
        vocabulary=counts.vocabulary_size,
        tokens=counts.token_count,
        engine="neo4j" if graph_name else "memory",
        graph=graph_name,
        settings=config.to_options(),
        tokenizer_version=config.tokenizer_version,
        profile=[],
        tokenized=counts.is_pretokenized,
    )


def find_largest_equidistant_set(rows: csr_array, budget: Budget) -> EquidistantSet:
    """Return the largest equidistant set of `rows` that is found within `budget`.

    Among sets of one size, the smallest distance wins. Raise CorpusError for more than `MAX_WORDS` rows.
    """
    word_count = rows.shape[0]
    if word_count > MAX_WORDS:
        raise CorpusError(
            Parameter("metric", "euclidean"),
            f" compares all pairs of words, so it accepts at most {MAX_WORDS:,} words, but the corpus has "
            f"{word_count:,}. Increase ",
            Parameter("min_count"),
            ".",
        )
    all_pairs = DistanceBand(rows, compute_squared_norms(rows))
    incumbent = None
    upper_bound, uses_floating_point = 0, False
    band_start, band_end = 1, FIRST_BAND_END
    while True:
        band = replace(all_pairs, minimum=band_start, maximum=min(band_end - 1, MAX_SQUARED_DISTANCE))
        long_count = int(np.count_nonzero(_mark_long_words(band)))
        if long_count < (len(incumbent.words) if incumbent else 2):
            break  # no later band can contain a larger clique
        if band_start > 1 and budget.is_expired:
            upper_bound = max(upper_bound, min(long_count + 1, word_count))
            break
        log_progress(f"Building levels: squared distances from {band_start:,}")
        levels = _BandLevels(band, budget)
        search: Search[DistanceLevel] = Search(ties="smaller", incumbent=incumbent)
        search.add_parts(levels.get_levels(search.target_size))
        search.run(levels, get_first_pass_budget(budget), require_initial_clique=True)
        search.run(levels, budget)
        incumbent = search.incumbent
        upper_bound = max(upper_bound, search.upper_bound, levels.unprocessed_upper_bound)
        uses_floating_point |= bool(search.floating_point_parts)
        band_start, band_end = band_end, 2 * band_end

    if incumbent is not None:
        return EquidistantSet(
            incumbent.words, incumbent.part.squared_distance, upper_bound, uses_floating_point
        )
    if upper_bound < 3:  # there is no triangle, so a pair is optimal
        return _find_nearest_pair(all_pairs, word_count)
    return replace(_find_nearest_pair(all_pairs, min(word_count, MAX_PAIR_WORDS)), upper_bound=upper_bound)


def _mark_long_words(band: DistanceBand) -> BoolArray:
    """Return a mask of the words whose squared norm is at least half of the minimum of `band`."""
    return 2 * band.squared_norms >= band.minimum


class _BandLevels:
    """The levels of one band, as a source of subgraphs for a search.

    Only the long words are coloured. A clique has at most one short word, which adds 1 to every bound.
    """

    def __init__(self, band: DistanceBand, budget: Budget) -> None:
        is_long = _mark_long_words(band)
        self._band = band
        self._colouring = colour_class(band, np.flatnonzero(is_long), budget)
        self._short_words = np.flatnonzero(~is_long)
        self._max_short_members = min(len(self._short_words), 1)
        self._level_rows: dict[DistanceLevel, int] = {}

    @property
    def unprocessed_upper_bound(self) -> int:
        """An upper bound on the band's cliques if the time limit interrupted the colouring, and else 0."""
        return (
            self._colouring.upper_bound + self._max_short_members if self._colouring.unprocessed_count else 0
        )

    def get_levels(self, min_clique_size: int) -> list[DistanceLevel]:
        """Return the levels whose colouring bound is at least `min_clique_size`."""
        summaries = self._colouring.summarize_parts(min_clique_size - self._max_short_members)
        level_rows = {
            DistanceLevel(squared_distance, edge_count, colour_count + self._max_short_members): row
            for row, (squared_distance, _, edge_count, colour_count) in summaries  # every scale is 1
        }
        self._level_rows |= level_rows
        return list(level_rows)

    def get_subgraph(self, part: DistanceLevel, min_degree: int) -> tuple[IntArray, BitsetArray]:
        """Return the words of `part` that can be in a clique of `min_degree` + 1, and their graph."""
        min_long_degree = min_degree - self._max_short_members
        long_words = self._colouring.get_members(self._level_rows[part], min_long_degree)
        long_graph = self._build_graph(part, long_words)
        if not self._max_short_members:
            return long_words, long_graph

        # Short words are many, so compare them only if the long words can supply the rest of a clique.
        solution = solve_max_clique(long_graph, min_long_degree + 1, get_first_pass_budget(Budget()))
        if solution.upper_bound <= min_long_degree:
            return long_words[:0], create_empty_bitsets(0, 0)
        core_words = long_words[compute_core_order(long_graph, min_long_degree)]
        short_degrees = self._count_long_neighbours(part, core_words)
        words = np.union1d(core_words, self._short_words[short_degrees >= min_degree])
        return words, self._build_graph(part, words)

    def _build_graph(self, level: DistanceLevel, words: IntArray) -> BitsetArray:
        """Return the symmetric adjacency matrix of `level` on `words`."""
        return symmetrize_in_place(compute_level_edges(self._band.build_index(words), level.squared_distance))

    def _count_long_neighbours(self, level: DistanceLevel, long_words: IntArray) -> IntArray:
        """Return, for each short word, how many of `long_words` are adjacent to it in `level`."""
        long_count = len(long_words)
        index = self._band.build_index(np.concatenate([long_words, self._short_words]))
        index = limit_comparisons(index, long_count)
        degrees = []
        for start, stop in iter_row_ranges(len(self._short_words)):
            distances = compute_pair_values(index, long_count + start, long_count + stop, long_count)
            degrees.append(np.count_nonzero(distances == level.squared_distance, axis=1))
        return np.concatenate(degrees)


def _find_nearest_pair(all_pairs: DistanceBand, word_count: int) -> EquidistantSet:
    """Return the first nearest pair of unequal rows among the first `word_count`, or else one word."""
    index = all_pairs.build_index(np.arange(word_count))
    nearest = EquidistantSet((0,), None, 1)
    for start, stop in iter_row_ranges(word_count):
        distances = np.tril(compute_pair_values(index, start, stop), start - 1)
        if not distances.any():
            continue
        minimum = int(distances[distances > 0].min())
        if nearest.squared_distance is None or minimum < nearest.squared_distance:
            row, earlier_word = np.argwhere(distances == minimum)[0].tolist()
            nearest = EquidistantSet((earlier_word, start + row), minimum, 2)
    return nearest
