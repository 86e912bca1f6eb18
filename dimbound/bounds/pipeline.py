"""The steps from a counted corpus to a result: first pass, save edges, exact search, save results.

`bound` runs one search over all parts, and `levels` runs one search for each level.
"""

from contextlib import ExitStack

from dimbound.bounds.cliques import CliqueResult
from dimbound.bounds.computation import BoundComputation
from dimbound.bounds.engine import Engine, MemoryEngine
from dimbound.bounds.result import BoundResult, LevelRow, build_bound, build_level_rows
from dimbound.bounds.search import Search
from dimbound.config import TOLERANCE
from dimbound.errors import NotStoredError
from dimbound.runtime.progress import log_warning


def compute_bound(
    computation: BoundComputation, tolerance: float = TOLERANCE, engine: Engine | None = None
) -> BoundResult:
    """Search all parts for the largest clique, and return the bound that it gives.

    Args:
        computation: The counts and the resource limits.
        tolerance: The RMS error for the result's `tolerance_dimensions`.
        engine: Where edges and results are stored. By default, nothing is stored.
    """
    engine = engine or MemoryEngine(computation)
    with ExitStack() as stack:
        first_pass = engine.load_first_pass()
        if first_pass is None:
            engine = _save_edges_or_fall_back(stack, engine, [computation.first_pass.search])
            first_pass = engine.load_first_pass() or computation.first_pass
        computation.run_searches([first_pass.search], engine)
        result = computation.get_final_result(first_pass)
        words_by_id = engine.get_words([*result.clique.words, *first_pass.disjoint_words])
        _save_results_or_warn(engine, [first_pass.search], result)
    return build_bound(result, first_pass, words_by_id, computation.config, tolerance, engine.graph_name)


def compute_levels(
    computation: BoundComputation, min_size: int, engine: Engine | None = None
) -> list[LevelRow]:
    """Search each level separately, and return the largest clique of each.

    Args:
        computation: The counts and the resource limits.
        min_size: The size of the smallest clique to report.
        engine: Where edges and results are stored. By default, nothing is stored.
    """
    searches = computation.run_first_pass_by_level(min_size)
    with ExitStack() as stack:
        engine = _save_edges_or_fall_back(stack, engine or MemoryEngine(computation), searches)
        computation.run_searches(searches, engine)
        _save_results_or_warn(engine, searches, None)
    return build_level_rows(searches, computation.levels, computation.counts.id_to_token, min_size)


def _save_edges_or_fall_back(stack: ExitStack, engine: Engine, searches: list[Search]) -> Engine:
    """Enter `engine.save_edges` on `stack`, and return the engine that continues `searches`.

    That is a MemoryEngine if the edges cannot be saved.
    """
    try:
        return stack.enter_context(engine.save_edges(searches))
    except NotStoredError as error:
        log_warning("Answering from memory, and nothing was stored: ", error.message)
        return MemoryEngine(engine.computation)


def _save_results_or_warn(engine: Engine, searches: list[Search], result: CliqueResult | None) -> None:
    try:
        engine.save_results(searches, result)
    except NotStoredError as error:
        log_warning("The result was not saved: ", error.message)
