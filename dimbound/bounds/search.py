"""The search for a maximum clique across many parts, whether their edges are in memory or in Neo4j.

Each part starts with its colouring bound. The search solves the parts in decreasing order of that bound,
and prunes those whose bound is below the size of the *incumbent*, the best clique found so far.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from dimbound.arrays import BitsetArray, IntArray
from dimbound.bounds.cliques import CliqueResult, PartClique
from dimbound.runtime.budget import Budget
from dimbound.runtime.progress import log_progress
from dimbound.similarity.parts import Part, SearchablePart

# Stored with every graph. Increment it with any fix that could change a bound, so that stored graphs are
# searched again.
PROOF_VERSION = 2

FIRST_PASS_OPERATIONS = 200_000_000  # for each part; about 0.1 s

# A search that times out without a triangle reports a pair from among this many words.
MAX_PAIR_WORDS = 500


def get_first_pass_budget(budget: Budget) -> Budget:
    """Return `budget` with the operation limit of the first pass."""
    return replace(budget, operation_limit=FIRST_PASS_OPERATIONS)


class SubgraphSource[P: SearchablePart = Part](Protocol):
    """A provider of the edges of parts."""

    def get_subgraph(self, part: P, min_degree: int) -> tuple[IntArray, BitsetArray]:
        """Return the sorted ids of the words of `part` with at least `min_degree` edges, and their graph."""


@dataclass
class Search[P: SearchablePart = Part]:
    """The resumable state of a search. Between cliques of one size, the smaller level is preferred.

    Attributes:
        min_size: The size of the smallest clique of interest.
        ties: Which cliques of the incumbent's size to look for: "none", those at a "smaller" level, or
            "all", which determines exactly which parts have one.
        incumbent: The best clique found so far.
        upper_bounds: For each part, a size that none of its cliques exceeds.
        solved_parts: The parts that need no further search.
        floating_point_parts: The parts whose upper bound depends on HiGHS's floating-point arithmetic.
        max_unsolved_parts: Under an operation limit, the search stops after failing on this many parts.
        unprocessed_upper_bound: An upper bound on the cliques that involve words missing from the parts.
    """

    min_size: int = 3
    ties: Literal["none", "smaller", "all"] = "all"
    incumbent: PartClique[P] | None = None
    upper_bounds: dict[P, int] = field(default_factory=dict)
    solved_parts: set[P] = field(default_factory=set)
    floating_point_parts: set[P] = field(default_factory=set)
    max_unsolved_parts: float = math.inf
    unprocessed_upper_bound: int = 0
    _unsolved_at_size: dict[P, int] = field(default_factory=dict)  # the clique size at which each part failed

    @property
    def target_size(self) -> int:
        """The size of the incumbent, or `min_size` if there is none."""
        return len(self.incumbent.words) if self.incumbent else self.min_size

    @property
    def upper_bound(self) -> int:
        """A size that no clique in any of the parts exceeds."""
        return max(self.unprocessed_upper_bound, *self.upper_bounds.values(), 0)

    @property
    def result(self: "Search[Part]") -> CliqueResult | None:
        """The incumbent with the upper bound, if there is one. Defined for the cosine metric only."""
        if self.incumbent is None:
            return None
        return CliqueResult(self.incumbent.clique, self.upper_bound, bool(self.floating_point_parts))

    @property
    def is_finished(self) -> bool:
        """Whether every part is solved or pruned."""
        return not any(map(self._is_open, self.upper_bounds))

    def add_parts(self, parts: Iterable[P]) -> None:
        """Add those of `parts` that are new, each with its colouring bound."""
        self.upper_bounds |= {part: part.colour_count for part in parts if part not in self.upper_bounds}

    def get_candidate_parts(self) -> list[P]:
        """Return the parts whose upper bound reaches `target_size`, in search order."""
        target_size = self.target_size
        parts = (part for part, upper_bound in self.upper_bounds.items() if upper_bound >= target_size)
        return sorted(parts, key=lambda part: part.priority_key)

    def run(self, source: SubgraphSource[P], budget: Budget, require_initial_clique: bool = False) -> None:
        """Solve the open candidate parts, with their edges from `source`, until `budget` expires.

        With `require_initial_clique`, one part is attempted after the deadline if there is no incumbent.
        """
        for part in self.get_candidate_parts():
            if not self._is_open(part) or (
                budget.operation_limit < math.inf and self._should_skip_part(part)
            ):
                continue
            if require_initial_clique and self.incumbent is None:
                require_initial_clique = not budget.is_expired
                self._solve_part(source, part, budget)
            elif budget.is_expired:
                return
            else:
                with budget.enforce_deadline():
                    self._solve_part(source, part, budget)

    def _get_min_clique_size(self, part: P) -> int:
        """Return the size of the smallest clique in `part` that is of interest, according to `ties`."""
        if self.incumbent is None or self.ties == "all":
            return self.target_size
        wins_tie = self.ties == "smaller" and part.level < self.incumbent.part.level
        return self.target_size if wins_tie else self.target_size + 1

    def _is_open(self, part: P) -> bool:
        """Return whether `part` is neither solved nor pruned."""
        return part not in self.solved_parts and self.upper_bounds[part] >= self._get_min_clique_size(part)

    def _should_skip_part(self, part: P) -> bool:
        """Return whether a limited search of `part` would repeat a failure, or too many parts have failed."""
        return (
            self._unsolved_at_size.get(part) == self._get_min_clique_size(part)
            or len(self._unsolved_at_size) >= self.max_unsolved_parts
        )

    def _solve_part(self, source: SubgraphSource[P], part: P, budget: Budget) -> None:
        """Run the solver on `part`, and update the part's upper bound and the incumbent."""
        from dimbound.clique.solver import solve_max_clique  # imports Numba

        min_size = self._get_min_clique_size(part)
        self._unsolved_at_size.pop(part, None)
        log_progress(f"Searching level {part.level} ({part.edge_count:,} edges) for {min_size} words or more")
        words, graph = source.get_subgraph(part, min_size - 1)
        solution = solve_max_clique(graph, min_size, budget)
        if solution.uses_floating_point and solution.upper_bound < self.upper_bounds[part]:
            self.floating_point_parts.add(part)
        self.upper_bounds[part] = min(self.upper_bounds[part], solution.upper_bound)
        if solution.upper_bound <= max(len(solution.vertices), min_size - 1):
            self.solved_parts.add(part)
        if len(solution.vertices):
            clique = PartClique(tuple(words[solution.vertices].tolist()), part)
            if self.incumbent is None or clique.sort_key > self.incumbent.sort_key:
                self.incumbent = clique
        if part not in self.solved_parts:
            self._unsolved_at_size[part] = self._get_min_clique_size(part)


@dataclass(frozen=True)
class FirstPass:
    """What is known about a corpus before the exact search.

    Attributes:
        result: The best clique and the upper bound after the first pass.
        vocabulary_size: The number of words at the min count.
        token_count: The number of tokens in the corpus.
        profile: For each higher min count, the size of its best clique and whether that is proven.
        disjoint_words: The ids of words that share no context.
        search: The state from which the exact search continues.
        is_pretokenized: Whether the corpus was given as tokens, so that no tokenizer was applied.
    """

    result: CliqueResult
    vocabulary_size: int
    token_count: int
    profile: dict[int, tuple[int, bool]]
    disjoint_words: list[int]
    search: Search = field(default_factory=Search)
    is_pretokenized: bool = False
