"""The `evaluate` command."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from dimbound.commands import options
from dimbound.commands.scoring_options import build_dataset_options, build_evaluation_options
from dimbound.commands.terminal import format_table, get_terminal_width, print_json, print_lines
from dimbound.formatting import format_count
from dimbound.options import CorpusOptions, DatasetOptions, EvaluationOptions

if TYPE_CHECKING:
    from dimbound.api.evaluate import EvaluationResult, Score

_VECTORS_HELP = "word2vec (text or binary), GloVe, fastText or gensim files. Several are compared."


@options.add_option_groups(dataset_options=build_dataset_options, evaluation_options=build_evaluation_options)
def evaluate(
    vectors: Annotated[list[str], Argument(metavar="VECTORS", help=_VECTORS_HELP)],
    encoding: options.DatasetEncoding = None,
    vectors_encoding: options.VectorsEncoding = None,
    words: options.Words = None,
    tokenizer: options.DatasetTokenizer = None,
    json: options.Json = False,
    *,
    dataset_options: DatasetOptions,
    evaluation_options: EvaluationOptions,
) -> None:
    """Score vectors on the paper's benchmark datasets, or on your own."""
    from dimbound.api.evaluate import score_vectors

    result = score_vectors(
        vectors,
        dataset_options,
        evaluation_options,
        CorpusOptions(tokenizer=tokenizer, encoding=encoding),
        vectors_encoding=vectors_encoding,
        words=words,
    )
    if json:
        print_json(result.to_rows(include_model_name=len(vectors) > 1))
    elif len(result.scores) > 1:
        print_lines(_render_comparison(result))
    else:
        print_lines(_render_scores(result))


def render_footnotes(scores: "Iterable[Score]") -> Iterator[str]:
    """Yield the footnotes of a table of `scores`, wrapped to the terminal's width."""
    from dimbound.api.evaluate import group_datasets_by_note

    for note, dataset_names in group_datasets_by_note(scores).items():
        footnote = f"{', '.join(dataset_names)}: {note}."
        yield from textwrap.wrap(
            footnote, get_terminal_width(), subsequent_indent="  ", break_on_hyphens=False
        )


def _render_scores(result: "EvaluationResult") -> Iterator[str]:
    """Yield the screen for a single model, with one row per dataset."""
    scores = [score for (score,) in result.group_by_dataset()]
    rows = (
        [
            score["dataset"],
            score["measure"],
            _format_number(score["score"]),
            "-" if score["low"] is None else f"{score['low']:.3f} to {score['high']:.3f}",
            _format_number(score["chance"]),
            _format_coverage(score),
        ]
        for score in scores
    )
    yield from format_table(["dataset", "measure", "score", "95% interval", "chance", "covered"], rows)
    yield ""
    if dataset_count := len(result.get_common_word_scores()):
        (mean,) = result.compute_word_score_means()
        yield f"Mean of {format_count(dataset_count, 'scored word-level dataset')}: {mean:.3f}"
    yield from render_footnotes(scores)


def _render_comparison(result: "EvaluationResult") -> Iterator[str]:
    """Yield the screen for several models, with one row per dataset and one column per model."""
    groups = result.group_by_dataset()
    rows = []
    for scores in groups:
        max_chance = max((score["chance"] for score in scores if score["chance"] is not None), default=None)
        least_covered = min(scores, key=lambda score: score["covered"])
        cells = [*map(_format_with_margin, scores), _format_number(max_chance)]
        rows.append([scores[0]["dataset"], *cells, _format_coverage(least_covered)])
    if means := result.compute_word_score_means():
        rows.append(["word-level mean", *map(_format_number, means), "", ""])
    coverage_header = "covered by all" if result.uses_common_items else "least covered"
    yield from format_table(["dataset", *result.scores, "chance", coverage_header], rows)
    yield from ["", "± gives half the width of a score's 95% interval."]
    yield from render_footnotes(chain.from_iterable(groups))


def _format_number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _format_with_margin(score: "Score") -> str:
    if score["low"] is None or score["high"] is None:
        return _format_number(score["score"])
    return f"{score['score']:.3f} ±{(score['high'] - score['low']) / 2:.3f}"


def _format_coverage(score: "Score") -> str:
    return f"{score['covered']:,} of {score['total']:,}" if score["total"] else "-"
