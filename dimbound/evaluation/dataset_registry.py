"""The standard datasets. dimbound ships only their URLs and checksums, in files.tsv."""

import os
import re
from pathlib import Path

from dimbound.errors import DatasetError
from dimbound.evaluation.dataset import Dataset, DatasetSource
from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks.registry import TASKS
from dimbound.files.compression import get_format_suffix
from dimbound.files.downloads import RemoteFile, download_missing_files
from dimbound.runtime.gensim_dependency import get_gensim_data_directory, has_gensim
from dimbound.runtime.progress import log_warning
from dimbound.runtime.system import get_cache_directory

DEFAULT_BASE_URL = "https://raw.githubusercontent.com"
DIRECTORY_VARIABLE = "DIMBOUND_BENCHMARKS"  # a user's directory with the datasets, which disables downloads
BASE_URL_VARIABLE = "DIMBOUND_BENCHMARKS_URL"

PAPER_DATASETS = {
    "WS353": TaskKind.SIMILARITY,
    "MEN": TaskKind.SIMILARITY,
    "RW": TaskKind.SIMILARITY,
    "RG65": TaskKind.SIMILARITY,
    "MTurk": TaskKind.SIMILARITY,
    "SimLex999": TaskKind.SIMILARITY,
    "Google": TaskKind.ANALOGY,
    "MSR": TaskKind.ANALOGY,
    "SemEval2012": TaskKind.RELATIONS,
    "AP": TaskKind.CATEGORIZATION,
    "BLESS": TaskKind.CATEGORIZATION,
    "ESSLLI_1a": TaskKind.CATEGORIZATION,
    "ESSLLI_2b": TaskKind.CATEGORIZATION,
    "ESSLLI_2c": TaskKind.CATEGORIZATION,
}
STANDARD_DATASETS = PAPER_DATASETS | {"MTurk771": TaskKind.SIMILARITY}
UNPUBLISHED_DATASET = "ESSLLI_2b"  # no public copy is known

# The datasets that gensim installs with its test data, and that so need no download.
GENSIM_FILE_NAMES = {"WS353": "wordsim353.tsv", "SimLex999": "simlex999.txt", "Google": "questions-words.txt"}


def normalize_dataset_name(name: str) -> str:
    """Return a key under which the spellings of `name` are equal.

    It ignores letter case, punctuation, SemEval's "Task 2", and the misspelling "ESSLI".
    """
    return re.sub(r"[\W_]|task.?2", "", name.lower()).replace("esslli", "essli")


def get_dataset_stem(path: Path) -> str:
    """Return the name of `path` without its suffixes. Any spelling of UNPUBLISHED_DATASET gives that name."""
    stem = path.name[: path.name.lower().rfind(get_format_suffix(path))] or path.name or str(path)
    if normalize_dataset_name(stem) == normalize_dataset_name(UNPUBLISHED_DATASET):
        return UNPUBLISHED_DATASET
    return stem


def get_dataset_directory() -> Path:
    """Return the directory of the standard datasets: the user's if one is set, or else the cache."""
    return Path(os.environ.get(DIRECTORY_VARIABLE) or get_cache_directory() / "benchmarks").expanduser()


def read_file_manifest(directory: Path) -> dict[str, list[RemoteFile]]:
    """Return the files of each standard dataset, with local paths below `directory`."""
    manifest: dict[str, list[RemoteFile]] = {}
    for line in Path(__file__).with_name("files.tsv").read_text().splitlines():
        name, relative_path, relative_url, sha256 = line.split("\t")
        manifest.setdefault(name, []).append(RemoteFile(relative_url, sha256, directory / relative_path))
    return manifest


def load_standard_datasets(names: list[str]) -> list[Dataset]:
    """Return the standard datasets in `names`, downloading them if necessary.

    A dataset that cannot be obtained is returned empty, with an `unavailable_reason`.
    """
    directory = get_dataset_directory()
    user_directory = os.environ.get(DIRECTORY_VARIABLE)
    if user_directory and names and not directory.is_dir():
        raise DatasetError(
            f"{DIRECTORY_VARIABLE} is {user_directory}, which is not a directory. Correct or unset it."
        )
    manifest = read_file_manifest(directory)
    if not user_directory:
        downloadable_names = [name for name in names if not _is_bundled_with_gensim(name)]
        _download_files([file for name in downloadable_names for file in manifest.get(name, ())], directory)
    return [
        _load_standard_dataset(name, manifest.get(name, []), directory, bool(user_directory))
        for name in names
    ]


def _is_bundled_with_gensim(name: str) -> bool:
    return name in GENSIM_FILE_NAMES and has_gensim()


def _download_files(files: list[RemoteFile], directory: Path) -> None:
    """Download those of `files` that `directory` lacks. A failure only logs a warning."""
    base_url = os.environ.get(BASE_URL_VARIABLE) or DEFAULT_BASE_URL
    failure = download_missing_files(files, base_url, directory, "the datasets (1 MB)", skip_unavailable=True)
    if failure:
        log_warning(
            f"Some datasets could not be downloaded ({failure}). Try again with a network connection, or set "
            f"{DIRECTORY_VARIABLE} to a directory that contains them."
        )


def _load_standard_dataset(
    name: str, files: list[RemoteFile], directory: Path, is_user_directory: bool
) -> Dataset:
    """Return the dataset `name`. A file with the wrong checksum is used only if it is the user's."""
    kind = STANDARD_DATASETS[name]
    paths = [file.path for file in files]
    invalid_paths = [file.path for file in files if not file.has_valid_checksum()]
    missing_paths = [path for path in invalid_paths if not is_user_directory or not path.exists()]
    if name == UNPUBLISHED_DATASET:
        paths = sorted(path for path in directory.glob("categorization/*") if get_dataset_stem(path) == name)
        if not paths:
            reason = f"no public copy is known; name yours {name}.csv, and pass it in the categories option"
            return Dataset(name, kind, unavailable_reason=reason)
    elif missing_paths and _is_bundled_with_gensim(name):
        paths = [get_gensim_data_directory() / GENSIM_FILE_NAMES[name]]
    elif missing_paths and is_user_directory:
        reason = f"{missing_paths[0].relative_to(directory)} is not in {DIRECTORY_VARIABLE}"
        return Dataset(name, kind, unavailable_reason=reason)
    elif missing_paths:
        return Dataset(name, kind, unavailable_reason="not downloaded")
    elif invalid_paths:
        log_warning(f"{invalid_paths[0]} differs from the published file, so the score on {name} may differ.")
    return TASKS[kind].implementation.read_dataset(name, DatasetSource(paths[0], extra_paths=paths[1:]))
