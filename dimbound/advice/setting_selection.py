"""Selection of the precision of word vectors, together with the final dimension."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from dimbound.advice.required_dimension import round_dimension_up
from dimbound.advice.selection import DimensionSelection
from dimbound.advice.setting_scorer import SettingScorer, SizeRow
from dimbound.advice.summary import UseCaseSummary, replace_selected_point
from dimbound.advice.truncation import TruncationScorer
from dimbound.advice.use_cases import UseCase
from dimbound.formatting import format_size
from dimbound.messages import Message, Parameter
from dimbound.vectors.formats.output_target import OutputTarget, describe_saving
from dimbound.vectors.formats.writer import VectorSource
from dimbound.vectors.quantization import Precision, Setting, fits_float16, list_largest_settings

# A lower precision is tried at the dimension that float32 requires, at these multiples, and at the full one.
DIMENSION_RATIOS = (1.1, 1.25, 1.5, 2)
SIZE_RATIOS = (0.25, 0.5)  # the smaller rows of the table, relative to the smallest sufficient setting


@dataclass(frozen=True)
class SettingSelection:
    """The result of `select_setting`.

    Attributes:
        setting: The selected dimension and precision.
        sizes: The best setting at each of several sizes, including the selected one.
        summaries: The summary of each use case, with the scores of `setting`.
        reason: An explanation of the selection.
        notes: Warnings about the curves and about `setting`.
    """

    setting: Setting
    sizes: list[SizeRow]
    summaries: dict[str, UseCaseSummary]
    reason: str
    notes: list[str]


def select_setting(
    truncations: TruncationScorer,
    selection: DimensionSelection,
    output: OutputTarget,
    word_count: int,
    build_source: Callable[[Setting], VectorSource],
) -> SettingSelection:
    """Return the smallest writable setting with the target quality, or the best within `output.max_size`.

    Args:
        truncations: The scorer of the model.
        selection: The dimension that float32 requires.
        output: The precisions and the size that are allowed.
        word_count: The vocabulary size.
        build_source: Returns all vectors in a setting, for measuring the size of their file.
    """
    scorer = SettingScorer(truncations, selection)
    compared = output.compared_precisions
    if not output.precision and not fits_float16(truncations.rotated_matrix):
        compared.remove(Precision.FLOAT16)
    writable = [precision for precision in output.writable_precisions if precision in compared]
    if not output.paths and not output.precision and not output.max_size:
        writable = [Precision.FLOAT32]  # the vectors that Python callers receive are float32 in any case

    def select_best(byte_limit: int) -> Setting:
        settings = list_largest_settings(writable, byte_limit, truncations.full_dimension)
        # A curve may decline after its peak.
        peaks = (Setting(min(dimension, selection.dimension), precision) for dimension, precision in settings)
        return scorer.find_best(dict.fromkeys([*settings, *peaks]))

    if not output.precision:  # the search starts with these two, which can be scored in parallel
        first_settings = {Precision.BINARY: truncations.full_dimension, Precision.INT4: selection.dimension}
        truncations.score_settings(Setting(dimension, item) for item, dimension in first_settings.items())
    smallest = _find_smallest(scorer, selection, compared)
    if output.max_size:
        setting = output.select_within_size(
            (word_count, truncations.full_dimension), select_best, build_source
        )
    else:
        setting = _find_smallest(scorer, selection, writable) or Setting(
            truncations.full_dimension, writable[-1]
        )

    settings = _compare_sizes(scorer, compared, smallest or setting) | {setting}
    scores = truncations.score_setting(setting)
    return SettingSelection(
        setting,
        sizes=[
            scorer.build_row(item, word_count, item == setting)
            for item in sorted(settings, key=lambda item: (item.word_byte_count, item.dimension))
        ],
        summaries={
            name: replace_selected_point(
                summary, selection.curves.get(UseCase(name)), setting.dimension, scores
            )
            for name, summary in selection.summaries.items()
        },
        reason=Message(_describe_size_limit(output), selection.reason),
        notes=[*selection.notes, *_iter_notes(scorer, setting, smallest, output)],
    )


def _find_smallest(
    scorer: SettingScorer, selection: DimensionSelection, precisions: list[Precision]
) -> Setting | None:
    """Return the smallest sufficient setting of `precisions`, in at least the dimension of `selection`."""
    full_dimension = scorer.truncations.full_dimension
    # Without labels, nothing measures a classifier, and one bit for each dimension costs it several points.
    has_default = any(requirement.is_fallback for requirement in selection.requirements.values())
    if Precision.BINARY in precisions[:-1] and (
        has_default or not scorer.is_sufficient(Setting(full_dimension, Precision.BINARY))
    ):
        precisions = precisions[1:]
    larger_dimensions = (round_dimension_up(ratio * selection.dimension) for ratio in DIMENSION_RATIOS)
    dimensions = {selection.dimension, full_dimension, *(min(d, full_dimension) for d in larger_dimensions)}
    settings = [Setting(dimension, precision) for precision in precisions for dimension in sorted(dimensions)]
    # Of two settings with one size, the one with the higher precision comes first.
    settings.sort(key=lambda setting: (setting.word_byte_count, -setting.precision.bit_count))
    return next(filter(scorer.is_sufficient, settings), None)


def _compare_sizes(scorer: SettingScorer, precisions: list[Precision], reference: Setting) -> set[Setting]:
    """Return `reference`, its double, and the best setting of `precisions` at each of SIZE_RATIOS."""
    full_dimension = scorer.truncations.full_dimension
    groups = [[Setting(min(2 * reference.dimension, full_dimension), reference.precision)]]
    for ratio in SIZE_RATIOS:
        settings = list_largest_settings(precisions, int(ratio * reference.byte_count), full_dimension)
        # Two adjacent precisions compete: the highest that has room for all dimensions, and the next.
        full_count = sum(setting.dimension == full_dimension for setting in settings)
        groups.append(settings[max(full_count - 1, 0) :][:2])
    scorer.truncations.score_settings([setting for group in groups for setting in group])
    return {reference, *(scorer.find_best(group) for group in groups if group)}


def _describe_size_limit(output: OutputTarget) -> str:
    if output.max_size is None:
        return ""
    return f"This setting has the highest quality within {format_size(output.max_size)}. "


def _iter_notes(
    scorer: SettingScorer, setting: Setting, smallest: Setting | None, output: OutputTarget
) -> Iterator[str]:
    """Yield a warning if `setting` misses the target quality, and what `smallest` would save."""
    if not scorer.is_sufficient(setting):
        use_case, share = min(scorer.compute_shares(setting).items(), key=lambda item: item[1])
        remedy = (
            ("Increase ", Parameter("max_size")) if output.max_size else ("Omit ", Parameter("precision"))
        )
        yield Message(
            f"This setting misses the target: it has {share:.0%} of the best score for {use_case.label}. ",
            *remedy,
            ".",
        )
    if smallest and smallest.word_byte_count < setting.word_byte_count and not output.holds_all_precisions:
        yield describe_saving(smallest, smallest.word_byte_count, setting.word_byte_count)
