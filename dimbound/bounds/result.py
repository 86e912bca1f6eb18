"""The results of `bound` and `levels`. Their field names are public, and are the keys of the JSON output."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypedDict

from dimbound.bounds.cliques import CliqueResult
from dimbound.bounds.dimensions import compute_dimension_within_tolerance, compute_min_dimension
from dimbound.bounds.search import FirstPass, Search
from dimbound.config import CorpusConfig
from dimbound.counts.matrix import WordCounts
from dimbound.formatting import format_count
from dimbound.messages import Parameter
from dimbound.runtime.progress import log_warning

if TYPE_CHECKING:
    from pandas import DataFrame

    from dimbound.bounds.levels import Levels


class ProfileRow(TypedDict):
    """The best clique, and the bound that it gives, at one min count."""

    min_count: int
    clique_size: int
    bound: int
    proven: bool


class SharedContext(TypedDict):
    """A context, and the number of the clique's words that have it. "" is the sentence boundary."""

    context: str
    words: int


class DisjointWords(TypedDict):
    """Words that share no context, and the bound that they would give if cosine 0 were a level."""

    clique_size: int
    bound: int
    words: list[str]


class LevelRow(TypedDict):
    """The best clique of one level. The keys mean the same as in `BoundResult`."""

    similarity: str
    clique_size: int
    bound: int
    proven: bool
    words: list[str]
    floating_point: bool


@dataclass(frozen=True, repr=False)
class BoundResult:
    """A lower bound on the dimension, with its evidence.

    Attributes:
        bound: The lower bound on the dimension.
        paper_table_bound: The bound according to the paper's table of equiangular lines.
        exact_dimensions: The dimension that preserves the clique's cosine or distance exactly.
        tolerance: The permitted RMS error of the cosine.
        tolerance_dimensions: A lower bound on the dimension that preserves the cosine within `tolerance`.
        clique_size: The number of words in the best clique found.
        clique_size_upper: A size that no clique exceeds.
        proven: Whether those two sizes are equal.
        floating_point: Whether `clique_size_upper` depends on HiGHS's floating-point arithmetic.
        metric: "cosine" or "euclidean".
        similarity: The clique's exact cosine, such as "1/2" or "sqrt(1/6)", or None.
        squared_distance: The clique's squared distance, for the Euclidean metric, or None.
        words: The words of the clique, most frequent first.
        shared_contexts: The contexts that two or more of those words have, most widely shared first.
        no_shared_context: A greedy set of words at cosine 0. None for the Euclidean metric.
        vocabulary: The number of words at the min count.
        tokens: The number of tokens in the corpus.
        engine: "neo4j" or "memory".
        graph: The name of the stored graph, or None.
        settings: The options with which the corpus was counted.
        tokenizer_version: The version of the tokenizer that counted it.
        profile: The result at each higher min count.
        tokenized: Whether the corpus was given as tokens. It is only displayed, and is not in the JSON.
    """

    bound: int
    paper_table_bound: int
    exact_dimensions: int
    tolerance: float
    tolerance_dimensions: int | None
    clique_size: int
    clique_size_upper: int
    proven: bool
    floating_point: bool
    metric: str
    similarity: str | None
    squared_distance: int | None
    words: list[str]
    shared_contexts: list[SharedContext]
    no_shared_context: DisjointWords | None
    vocabulary: int
    tokens: int
    engine: str
    graph: str | None
    settings: dict[str, Any]
    tokenizer_version: int
    profile: list[ProfileRow]
    tokenized: bool = field(default=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the dictionary that the command prints as JSON, and that `verify` reads."""
        return {key: value for key, value in asdict(self).items() if key != "tokenized"}

    def to_frame(self) -> "DataFrame":
        """Return a row for the result's own min count, followed by the rows of `profile`."""
        from pandas import DataFrame

        main_row = ProfileRow(
            min_count=self.settings["min_count"],
            clique_size=self.clique_size,
            bound=self.bound,
            proven=self.proven,
        )
        return DataFrame([main_row, *self.profile])

    def __repr__(self) -> str:
        clique = f"{format_count(self.clique_size, 'word')}, {'proven' if self.proven else 'unproven'}"
        return f"<Bound: at least {format_count(self.bound, 'dimension')}, from a clique of {clique}>"


def count_shared_contexts(rows: list[dict[str, int]]) -> list[SharedContext]:
    """Return the contexts that occur in two or more of `rows`, by descending count and then by text."""
    word_counts = Counter(context for row in rows for context in row)
    ranked = sorted(word_counts.items(), key=lambda item: (-item[1], item[0]))
    return [SharedContext(context=context, words=count) for context, count in ranked if count > 1]


def build_bound(
    result: CliqueResult,
    first_pass: FirstPass,
    words_by_id: dict[int, WordCounts],
    config: CorpusConfig,
    tolerance: float,
    graph_name: str | None,
) -> BoundResult:
    """Return the public result of a search in the cosine metric.

    Args:
        result: The best clique and the upper bound.
        first_pass: The source of the profile, the disjoint words and the corpus statistics.
        words_by_id: The words of the clique and the disjoint words.
        config: How the corpus was counted.
        tolerance: The permitted RMS error of the cosine.
        graph_name: The stored graph that the result comes from, or None.
    """
    clique = result.clique
    clique_words = [words_by_id[word_id] for word_id in clique.words]
    disjoint_words = [words_by_id[word_id].text for word_id in first_pass.disjoint_words]
    return BoundResult(
        bound=compute_min_dimension(clique.size),
        paper_table_bound=compute_min_dimension(clique.size, use_paper_table=True),
        exact_dimensions=clique.size,
        tolerance=tolerance,
        tolerance_dimensions=compute_dimension_within_tolerance(clique.size, clique.cosine, tolerance),
        clique_size=clique.size,
        clique_size_upper=result.upper_bound,
        proven=result.is_proven,
        floating_point=result.uses_floating_point,
        metric="cosine",
        similarity=str(clique.cosine) if clique.cosine else None,
        squared_distance=None,
        words=[word.text for word in clique_words],
        shared_contexts=count_shared_contexts([word.contexts for word in clique_words]),
        no_shared_context=DisjointWords(
            clique_size=len(disjoint_words),
            bound=compute_min_dimension(len(disjoint_words)),
            words=disjoint_words,
        ),
        vocabulary=first_pass.vocabulary_size,
        tokens=first_pass.token_count,
        engine="neo4j" if graph_name else "memory",
        graph=graph_name,
        settings=config.to_options(),
        tokenizer_version=config.tokenizer_version,
        profile=[
            ProfileRow(
                min_count=min_count, clique_size=size, bound=compute_min_dimension(size), proven=proven
            )
            for min_count, (size, proven) in first_pass.profile.items()
        ],
        tokenized=first_pass.is_pretokenized,
    )


def build_level_rows(
    searches: list[Search], levels: "Levels", id_to_token: list[str], min_size: int
) -> list[LevelRow]:
    """Return a row for each level with a clique, best first, followed by one for cosine 0.

    Args:
        searches: The search of each level.
        levels: The levels that were searched.
        id_to_token: The text of each word id.
        min_size: The size of the smallest clique to report.
    """
    from dimbound.similarity.disjoint_words import find_disjoint_words  # imports Numba

    def build_row(
        cosine: Fraction, word_ids: Sequence[int], is_proven: bool, uses_floating_point: bool
    ) -> LevelRow:
        return LevelRow(
            similarity=str(cosine),
            clique_size=len(word_ids),
            bound=compute_min_dimension(len(word_ids)),
            proven=is_proven,
            words=[id_to_token[word_id] for word_id in word_ids],
            floating_point=uses_floating_point,
        )

    has_undecided_level = not all(search.incumbent or search.is_finished for search in searches)
    if levels.unprocessed_upper_bound >= min_size or has_undecided_level:
        log_warning(
            "The time limit was reached, so levels may be missing. Increase ", Parameter("time_limit"), "."
        )
    cliques = [(search.incumbent, search) for search in searches if search.incumbent]
    cliques.sort(key=lambda pair: pair[0].sort_key, reverse=True)
    rows = [
        build_row(
            clique.part.level,
            clique.words,
            is_proven=len(clique.words) == search.upper_bound,
            uses_floating_point=bool(search.floating_point_parts),
        )
        for clique, search in cliques
    ]
    disjoint_words = find_disjoint_words(levels.classes, levels.vocabulary_size).tolist()
    if len(disjoint_words) >= min_size:
        rows.append(build_row(Fraction(0), disjoint_words, is_proven=False, uses_floating_point=False))
    return rows
