"""Writing the tables and plots of a sweep to a directory."""

from collections.abc import Iterable
from pathlib import Path

from dimbound.files.atomic_write import create_directory
from dimbound.files.csv_writer import save_csv
from dimbound.files.output_paths import check_writable
from dimbound.reports.plotting import save_figure
from dimbound.reports.sweep_plots import plot_cosine_spread, plot_sweep_scores
from dimbound.runtime.progress import log_info, log_progress, log_warning
from dimbound.sweeps.plan import SweepPlan
from dimbound.sweeps.result import SweepResult
from dimbound.sweeps.runner import run_sweep
from dimbound.text.corpus import Corpus

SWEEP_FILE_NAMES = ("sweep.csv", "figure2.png", "spread.csv", "spread.png")


def prepare_output_directory(
    directory: Path, file_names: Iterable[str], input_paths: list[Path | str]
) -> None:
    """Create `directory`, and check that each of `file_names` in it is writable and not in `input_paths`."""
    create_directory(directory)
    for name in file_names:
        check_writable(directory / name, input_paths)


def run_and_save_sweep(plan: SweepPlan, corpus: Corpus, output_directory: Path | None) -> SweepResult:
    """Run `plan` on `corpus`, and write its tables and plots to `output_directory`.

    If `output_directory` is None, the result's `default_directory_name` is used.
    """
    input_paths: list[Path | str] = [*corpus.files, *plan.dataset_selection.paths]
    if output_directory:  # fail before any training
        prepare_output_directory(output_directory, SWEEP_FILE_NAMES, [*input_paths, *corpus.locations])
    result = run_sweep(plan, corpus)
    output_directory = output_directory or Path(result.default_directory_name)
    log_progress(f"Writing {output_directory}")
    prepare_output_directory(output_directory, SWEEP_FILE_NAMES, input_paths)
    _write_files(result, output_directory)
    written_names = [name for name in SWEEP_FILE_NAMES if (output_directory / name).exists()]
    log_info(f"Wrote {', '.join(written_names)} to {output_directory}.")
    return result


def _write_files(result: SweepResult, directory: Path) -> None:
    """Write the files for which `result` has data, and delete stale copies of the others."""
    scores_csv, scores_png, spread_csv, spread_png = (directory / name for name in SWEEP_FILE_NAMES)
    save_csv(scores_csv, result.score_rows)
    if any(row["score"] is not None for row in result.score_rows):
        save_figure(scores_png, plot_sweep_scores(result))
    else:
        log_warning("No dataset could be scored, so there is no figure of the scores. Use more text.")
        scores_png.unlink(missing_ok=True)
    if result.spread_rows:
        save_csv(spread_csv, result.spread_rows)
        save_figure(spread_png, plot_cosine_spread(result))
    else:
        spread_csv.unlink(missing_ok=True)
        spread_png.unlink(missing_ok=True)
