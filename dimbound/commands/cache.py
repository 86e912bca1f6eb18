"""The `cache list` and `cache clear` commands."""

from typing import Annotated, Any

from typer import Option, Typer

import dimbound
from dimbound.commands import options
from dimbound.commands.terminal import format_table, print_json, print_lines, print_result
from dimbound.config import CorpusConfig
from dimbound.formatting import format_count
from dimbound.runtime.progress import log_info

cache = Typer(
    help="List or clear the cached counts and sweep results.", no_args_is_help=True, rich_markup_mode=None
)


@cache.command("list")
def list_entries(json: options.Json = False) -> None:
    """List the cache's entries, most recently used first."""
    from dimbound.api.cache import list_cache_entries
    from dimbound.runtime.system import get_cache_directory

    entries = list_cache_entries()
    if json:
        return print_json(entries)
    if entries:
        rows = (
            [entry["kind"], _format_megabytes(entry["bytes"]), entry["used"], _describe_content(entry)]
            for entry in entries
        )
        print_lines(format_table(["kind", "size", "last used", "content"], rows))
    total = _format_megabytes(sum(entry["bytes"] for entry in entries)) if entries else "Nothing is cached"
    print_lines([f"{total} in {get_cache_directory()}."])


@cache.command("clear")
def clear_entries(
    sweeps: Annotated[
        bool, Option("--sweeps", help="Also delete the results from which sweeps resume.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Delete the cached counts."""
    from dimbound.api.cache import list_cache_entries

    freed_bytes = dimbound.clear_cache(sweeps)
    print_result({"freed": freed_bytes}, [f"Freed {_format_megabytes(freed_bytes)}."], json)
    if remaining_count := len(list_cache_entries()):
        log_info(
            f"Kept the results of {format_count(remaining_count, 'sweep')}. Pass --sweeps to delete them."
        )


def _format_megabytes(byte_count: int) -> str:
    return f"{byte_count / 1e6:,.1f} MB"


def _describe_content(entry: dict[str, Any]) -> str:
    """Return the `content` column for `entry`, which is a row of `list_cache_entries`."""
    if entry["trainings"] is not None:
        return format_count(entry["trainings"], "training run")
    if entry["corpus"] is None:
        return "incomplete or corrupt"
    settings = CorpusConfig(**entry["settings"]).describe(is_pretokenized=False, include_min_count=False)
    return f"{entry['corpus']}: {format_count(entry['tokens'], 'token')}, {settings}"
