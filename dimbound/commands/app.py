"""The `dimbound` command."""

import gc
import io
import logging
import os
import sys
from typing import Annotated, NoReturn

import typer

import dimbound
from dimbound.commands import (
    bound,
    browse,
    cache,
    db,
    evaluate,
    export,
    load,
    query,
    recommend,
    reproduce,
    shrink,
    sweep,
    train,
)
from dimbound.commands.terminal import log_handler
from dimbound.config import GC_THRESHOLD
from dimbound.errors import DimboundError, UsageError
from dimbound.flags import render_flags
from dimbound.runtime.interrupts import exit_on_signals
from dimbound.runtime.progress import logger

# Help is plain text, because importing Rich's formatter would more than double the time of `--help`.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    bound.bound,
    recommend.recommend,
    bound.levels,
    bound.verify,
    load.load,
    query.query,
    browse.browse,
    export.export,
    train.train,
    shrink.shrink,
    evaluate.evaluate,
    sweep.sweep,
    reproduce.reproduce,
):
    app.command()(command)
app.add_typer(db.db, name="db")
app.add_typer(cache.cache, name="cache")


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"dimbound {dimbound.__version__}")
        raise typer.Exit


@app.callback()
def _parse_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find how small your embeddings can be: measured advice in bytes, and a proven bound on dimensions.

    Try: dimbound bound sample
    """


def _exit_with_error(message: str, exit_code: int) -> NoReturn:
    logger.error(f"Error: {message}")
    raise SystemExit(exit_code)


def main() -> None:
    """Run the CLI. Expected errors end it with one message, and no traceback."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin beside dimbound's threads
    gc.set_threshold(GC_THRESHOLD)
    logging.getLogger().addHandler(logging.NullHandler())  # the Neo4j driver logs errors that it raises
    logger.addHandler(log_handler)
    logger.setLevel(logging.DEBUG)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with exit_on_signals():
            app(prog_name="dimbound")
    except DimboundError as error:
        _exit_with_error(render_flags(error.message), 2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        _exit_with_error("Out of memory. Increase --min-count, or decrease --window or --jobs.", 1)
    except OSError as error:
        _exit_with_error(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.", 1)
    finally:
        log_handler.clear()
        gc.freeze()  # skips garbage collection at exit
