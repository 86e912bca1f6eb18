"""The first pass: a search of every part under a small operation limit.

It usually finds the maximum clique, and leaves few parts whose upper bound reaches that size. Repeated at
higher min counts, it also gives the *profile*, which shows how the bound depends on the min count.
"""

from dimbound.bounds.cliques import CliqueResult
from dimbound.bounds.levels import Levels
from dimbound.bounds.search import FirstPass, Search, get_first_pass_budget
from dimbound.counts.matrix import CountMatrix
from dimbound.runtime.budget import Budget
from dimbound.runtime.threads import map_in_threads
from dimbound.similarity.disjoint_words import find_disjoint_words

PROFILE_MIN_COUNTS = (3, 5, 10, 20)
PROFILE_MAX_UNSOLVED_PARTS = 20  # then a row of the profile is left unproven, so as not to delay the result


def run_first_pass(
    main_levels: Levels,
    profile_levels: dict[int, Levels],
    counts: CountMatrix,
    budget: Budget,
    worker_count: int,
) -> FirstPass:
    """Run the first pass at the corpus's own min count and at each min count of the profile.

    Args:
        main_levels: The levels at the corpus's own min count.
        profile_levels: The levels at each higher min count.
        counts: The count matrix that the levels were built from.
        budget: The deadline.
        worker_count: The number of threads. Each min count is one task.
    """
    main_search = Search(unprocessed_upper_bound=main_levels.unprocessed_upper_bound)

    def search_levels(levels: Levels) -> CliqueResult:
        if levels is main_levels:
            _search_parts(main_search, levels, budget)
            return levels.get_result(main_search)
        # The profile reports only sizes, so ties between cliques do not matter.
        search = Search(
            ties="none",
            max_unsolved_parts=PROFILE_MAX_UNSOLVED_PARTS,
            unprocessed_upper_bound=levels.unprocessed_upper_bound,
        )
        _search_parts(search, levels, budget)
        return levels.get_result(search, accept_any_pair=True)

    all_levels = [main_levels, *profile_levels.values()]
    main_result, *profile_results = map_in_threads(search_levels, all_levels, worker_count)
    return FirstPass(
        result=main_result,
        vocabulary_size=main_levels.vocabulary_size,
        token_count=counts.token_count,
        profile={
            min_count: (result.clique.size, result.is_proven)
            for min_count, result in zip(profile_levels, profile_results, strict=True)
        },
        disjoint_words=find_disjoint_words(main_levels.classes, main_levels.vocabulary_size).tolist(),
        search=main_search,
        is_pretokenized=counts.is_pretokenized,
    )


def _search_parts(search: Search, levels: Levels, budget: Budget) -> None:
    """Add the parts of `levels` to `search` in batches of decreasing colouring bound, and search each batch.

    Most parts are tiny. The incumbent from the large ones excludes them before their objects are created.
    """
    first_pass_budget = get_first_pass_budget(budget)
    min_colour_count = max(
        (colouring.upper_bound - colouring.unprocessed_count for colouring in levels.colourings.values()),
        default=0,
    )
    while True:
        min_colour_count = max(min_colour_count // 4, search.target_size)
        search.add_parts(levels.get_parts(min_colour_count))
        search.run(levels, first_pass_budget, require_initial_clique=True)
        if min_colour_count <= search.target_size:
            break
    search.run(levels, first_pass_budget)  # an unsolved part may be easy against the final incumbent
