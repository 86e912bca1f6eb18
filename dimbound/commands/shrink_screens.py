"""The screens of `shrink`: one for word vectors, and one for retrieval."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from dimbound.commands.advice_common import (
    render_neighbours_kept,
    render_setting_table,
    render_size_table,
    render_use_case_table,
    wrap_paragraphs,
)
from dimbound.commands.rendering import format_written_file, render_field
from dimbound.commands.terminal import format_table
from dimbound.formatting import format_count, format_size

if TYPE_CHECKING:
    from dimbound.api.advice_results import Shrunk, ShrunkEmbeddings

_METHOD_LABELS = {
    "svd": "SVD",
    "weighted-svd": "weighted SVD",
    "tuned-svd": "tuned SVD",
    "truncation": "truncation",
}


def render_word_result(result: "Shrunk", is_verbose: bool) -> Iterator[str]:
    """Yield the screen for `result`. Use cases that decide nothing appear only if `is_verbose`."""
    vectors, dimensions = format_count(result.words, "vector"), format_count(result.dimension, "dimension")
    precision = "" if result.precision == "float32" else f" in {result.precision}"
    yield f"Truncated {vectors} from {result.dimension_before} to {dimensions}{precision}"
    if result.reason:
        yield from render_size_table(result)
        yield from render_use_case_table(result, is_verbose)
        yield from wrap_paragraphs([result.reason])
    yield from wrap_paragraphs(result.notes)
    yield ""
    yield from _render_scores(result)
    yield from render_neighbours_kept(result)
    yield from render_field(
        "In memory", _format_size_change(1e6 * result.megabytes_before, 1e6 * result.megabytes)
    )
    yield from _render_file(result.file, result.precision)


def render_retrieval_result(result: "ShrunkEmbeddings") -> Iterator[str]:
    """Yield the screen for `result`."""
    vectors, dimensions = format_count(result.rows, "vector"), format_count(result.dimension, "dimension")
    recall = "" if result.recall is None else f", with recall@{result.top_k} {result.recall:.3f}"
    yield f"Compressed {vectors} from {result.dimension_before} to {dimensions} in {result.precision}{recall}"
    if result.reason:
        header = ["Size", "Bytes", "Dimensions", "Precision", "Method", "Recall", "95% interval", "Reranked"]
        rows = [_format_recall_row(row) for row in result.sizes]
        yield from render_setting_table(header, rows, [row["selected"] for row in result.sizes])
        has_estimates = any(row["estimated"] for row in result.sizes)
        estimate_note = "~ marks a recall among only the rows near the queries, which may be too high."
        yield from wrap_paragraphs([result.reason, *[estimate_note] * has_estimates])
    yield from wrap_paragraphs(result.notes)
    yield ""
    if row := result.alternative:
        text = f"{_METHOD_LABELS[row['method']]} has a recall of {_format_recall(row)} within the same size"
        yield from render_field(
            "Other method", f"{text} ({row['dimension']} dimensions in {row['precision']})"
        )
    if sample := result.sample:
        text = f"among {sample['rows']:,} random rows, recall is {sample['recall']:.3f}"
        yield from render_field(
            "Sample", f"{text}; it depends on the collection's size, so measure again as it grows"
        )
    yield from render_field(
        "Vectors", _format_size_change(1e6 * result.megabytes_before, result.codes.nbytes)
    )
    yield from _render_file(result.file, result.precision)
    if result.file and (path := result.file["compressor"]):
        yield from render_field("Compressor", f"{path}; apply it to every query, and to further rows")


def _format_recall_row(row: Mapping[str, Any]) -> list[str]:
    return [
        format_size(1e6 * row["megabytes"]),
        str(row["bytes_per_vector"]),
        str(row["dimension"]),
        row["precision"],
        _METHOD_LABELS[row["method"]],
        _format_recall(row),
        f"{row['low']:.3f} to {row['high']:.3f}",
        _format_recall(row, "reranked"),
    ]


def _format_recall(row: Mapping[str, Any], key: str = "recall") -> str:
    return f"{'~' if row['estimated'] else ''}{row[key]:.3f}"


def _render_scores(result: "Shrunk") -> Iterator[str]:
    rows = [
        (after["dataset"], after["measure"], f"{before['score']:.3f}", f"{after['score']:.3f}")
        for before, after in zip(result.scores_before, result.scores, strict=True)
        if before["score"] is not None and after["score"] is not None
    ]
    if not rows:
        yield from render_field(
            "Scores", "none: no dataset covers these words; pass --documents, or --for retrieval"
        )
        return
    for line in format_table(["Dataset", "Measure", "Before", "After"], rows):
        yield f"  {line}"
    yield ""


def _render_file(file: Mapping[str, Any] | None, precision: str) -> Iterator[str]:
    if file:
        if file["bytes_before"] and file["bytes"]:
            yield from render_field("File", _format_size_change(file["bytes_before"], file["bytes"]))
        yield from render_field("Wrote", format_written_file(file, precision))


def _format_size_change(bytes_before: float, bytes_after: float) -> str:
    return f"{format_size(bytes_before)} before, {format_size(bytes_after)} after"
