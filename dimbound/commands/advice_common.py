"""The options and output that the commands `recommend` and `shrink` share."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from dimbound.commands.rendering import render_field
from dimbound.commands.terminal import format_table, get_terminal_width
from dimbound.flags import render_flags

if TYPE_CHECKING:
    from dimbound.api.advice_results import Recommendation, Shrunk, ShrunkEmbeddings

_PRECISION_HELP = "float32, float16, int8, int4 or binary.  [default: the smallest that has the quality]"
_MAX_SIZE_HELP = "Find the best quality whose output is no larger than this, such as 2MB."

PrecisionOption = Annotated[str | None, Option(metavar="NAME", help=_PRECISION_HELP)]
MaxSizeOption = Annotated[str | None, Option(metavar="SIZE", help=_MAX_SIZE_HELP)]
VerboseOption = Annotated[bool, Option("--verbose", help="Also show the rows that decide nothing.")]
BenchmarksOption = Annotated[
    bool, Option("--benchmarks/--no-benchmarks", help="Score the standard word-level datasets.")
]


def build_json_output(result: "Recommendation | Shrunk | ShrunkEmbeddings") -> dict[str, Any]:
    """Return `result.to_dict()`, with the parameters in its messages spelt as flags."""
    return result.to_dict() | {
        "reason": result.reason and render_flags(result.reason),
        "notes": [render_flags(note) for note in result.notes],
    }


def render_setting_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], is_selected: Sequence[bool]
) -> Iterator[str]:
    """Yield a blank line and the table of `header` and `rows`, with a mark on the row that `is_selected`."""
    yield ""
    for line, has_mark in zip(format_table(header, rows), [False, *is_selected], strict=True):
        yield f"{'>' if has_mark else ' '} {line}"


def render_size_table(result: "Recommendation | Shrunk") -> Iterator[str]:
    """Yield a blank line and the best setting of `result` at each size."""
    return render_setting_table(*result.format_size_table(), [row["selected"] for row in result.sizes])


def render_use_case_table(result: "Recommendation | Shrunk", is_verbose: bool) -> Iterator[str]:
    """Yield a blank line and the dimension for each use case of `result`, including none if `is_verbose`."""
    header = ["Use", "Required", "Score", "Quality", "Basis"]
    yield ""
    for line in format_table(header, result.format_use_case_rows(is_verbose)):
        yield f"  {line}"


def render_neighbours_kept(result: "Recommendation | Shrunk") -> list[str]:
    """Return the field with the share of nearest neighbours that `result` preserves."""
    text = f"{result.neighbours_kept:.0%} of the 10 nearest, over the whole vocabulary"
    return render_field("Neighbours kept", text)


def wrap_paragraphs(messages: Iterable[str]) -> Iterator[str]:
    """Yield each of `messages` after a blank line, wrapped to the terminal's width."""
    for message in messages:
        yield ""
        yield from textwrap.wrap(render_flags(message), get_terminal_width(), break_on_hyphens=False)
