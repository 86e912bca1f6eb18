"""The in-memory state of one bound: a corpus's counts, and the levels and first pass derived from them.

Modules that import Numba are imported inside functions, so that a stored result is returned without it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

from dimbound.bounds.cliques import CliqueResult
from dimbound.bounds.search import FirstPass, Search, SubgraphSource, get_first_pass_budget
from dimbound.config import MAX_EDGES, CorpusConfig
from dimbound.counts.counting import count_corpus, count_stream
from dimbound.counts.matrix import CountMatrix
from dimbound.runtime.budget import Budget, validate_time_limit
from dimbound.runtime.cluster import validate_scheduler_address
from dimbound.runtime.progress import log_progress
from dimbound.runtime.threads import map_in_threads, resolve_worker_count
from dimbound.text.corpus import Corpus
from dimbound.text.token_stream import TokenStream
from dimbound.validation import validate_int

if TYPE_CHECKING:
    from dimbound.bounds.levels import Levels


class ExecutionConfig:
    """The validated resource limits of a command, and the search time that it has left.

    Args:
        time_limit: The seconds for building and searching levels, or None for no limit. Reading and
            storing do not count.
        jobs: The number of threads, or None for the default.
        max_edges: The maximum number of SIMILAR edges to store.
        cache: Whether counts are read from and written to the disk cache.
        scheduler: The address of a Dask scheduler, or None to run locally.
    """

    def __init__(
        self,
        time_limit: float | None,
        jobs: int | None,
        max_edges: int = MAX_EDGES,
        cache: bool = True,
        scheduler: str | None = None,
    ) -> None:
        self.remaining_seconds = validate_time_limit(time_limit)
        self.worker_count = resolve_worker_count(jobs)
        self.max_edges = validate_int("max_edges", max_edges, 0)
        self.use_cache = cache
        self.scheduler = validate_scheduler_address(scheduler)

    def with_time_limit(self, time_limit: float) -> "ExecutionConfig":
        """Return a copy that has `time_limit` seconds left."""
        return ExecutionConfig(time_limit, self.worker_count, self.max_edges, self.use_cache, self.scheduler)

    @contextmanager
    def track_time(self) -> Iterator[Budget]:
        """Yield a budget of the remaining seconds, and deduct the duration of the block from them."""
        budget = Budget.from_seconds(self.remaining_seconds)
        yield budget
        self.remaining_seconds = budget.remaining_seconds


@dataclass
class BoundComputation:
    """The inputs of a bound, and its intermediate results, each computed once on first use.

    Attributes:
        name: The name of the corpus.
        read_counts: Returns the count matrix. For a stored graph, it may never be called.
        config: How the corpus was counted.
        execution: The resource limits.
    """

    name: str
    read_counts: Callable[[], CountMatrix]
    config: CorpusConfig
    execution: ExecutionConfig
    _levels: "Levels | None" = None

    @classmethod
    def from_corpus(cls, corpus: Corpus, config: CorpusConfig, execution: ExecutionConfig) -> Self:
        """Count `corpus` according to `config`, with the threads, cache and cluster of `execution`."""
        counts = count_corpus(
            corpus, config, execution.worker_count, execution.use_cache, execution.scheduler
        )
        return cls(corpus.name, lambda: counts, config, execution)

    @classmethod
    def from_stream(cls, stream: TokenStream, config: CorpusConfig, execution: ExecutionConfig) -> Self:
        """Count the tokens of `stream` according to `config`, with the threads and cache of `execution`."""
        log_progress("Counting")
        counts = count_stream(stream, config, execution.worker_count, execution.use_cache)
        return cls(stream.name, lambda: counts, config, execution)

    @cached_property
    def counts(self) -> CountMatrix:
        """The count matrix."""
        return self.read_counts()

    @property
    def levels(self) -> "Levels":
        """The levels at the min count of `config`."""
        return self._levels or self._build_levels([])[0]

    @cached_property
    def first_pass(self) -> FirstPass:
        """The first pass over all levels, with the profile."""
        from dimbound.bounds.first_pass import PROFILE_MIN_COUNTS, run_first_pass

        min_counts = [min_count for min_count in PROFILE_MIN_COUNTS if min_count > self.config.min_count]
        main_levels, *higher_levels = self._build_levels(min_counts)
        with self.execution.track_time() as budget:
            profile_levels = dict(zip(min_counts, higher_levels, strict=True))
            return run_first_pass(
                main_levels, profile_levels, self.counts, budget, self.execution.worker_count
            )

    def run_first_pass_by_level(self, min_size: int) -> list[Search]:
        """Return a search for each level that may have a clique of `min_size`, after its first pass."""
        searches = self.levels.create_level_searches(min_size)
        self.run_searches(searches, self.levels, is_first_pass=True)
        return searches

    def run_searches(
        self, searches: list[Search], source: SubgraphSource, is_first_pass: bool = False
    ) -> None:
        """Continue the unfinished `searches` in parallel, on subgraphs from `source`.

        With `is_first_pass`, each part gets only the first pass's operation limit.
        """
        unfinished = [search for search in searches if not search.is_finished]
        with self.execution.track_time() as budget:
            budget = get_first_pass_budget(budget) if is_first_pass else budget
            map_in_threads(lambda search: search.run(source, budget), unfinished, self.execution.worker_count)

    def get_final_result(self, first_pass: FirstPass) -> CliqueResult:
        """Return the result for the corpus, after the search of `first_pass` has been continued."""
        if result := first_pass.search.result:
            return result
        if first_pass.result.is_proven:
            return first_pass.result
        return self.levels.get_result(first_pass.search)

    def _build_levels(self, higher_min_counts: list[int]) -> "list[Levels]":
        """Return the levels at the min count of `config`, which are cached, and at `higher_min_counts`."""
        from dimbound.bounds.levels import build_levels
        from dimbound.similarity.classes import classify_words

        counts, execution = self.counts, self.execution
        vocabulary_sizes = [counts.vocabulary_size, *map(counts.get_vocabulary_size, higher_min_counts)]
        with execution.track_time() as budget:
            classes = self._levels.classes if self._levels else classify_words(counts.rows)
            all_levels = build_levels(
                classes, vocabulary_sizes, budget, execution.worker_count, execution.scheduler, self._levels
            )
        self._levels = all_levels[0]
        return all_levels
