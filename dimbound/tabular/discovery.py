"""Finding the data files in a directory, a glob pattern or a zip archive, without their side files."""

import glob
import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath, PurePosixPath

from dimbound.files.compression import COMPRESSION_OPENERS, get_format_suffix, translate_read_errors
from dimbound.formatting import format_count
from dimbound.tabular.input_file import InputFile, ReadOptions, open_input_file
from dimbound.tabular.reader import FORMAT_BY_SUFFIX

# The files that describe or accompany data: documentation, labels, dataset metadata, code and images.
_SIDE_FILE_NAME = re.compile(
    r"(?i)(readme[^.]*|licen[cs]e(-[\w.]+)?|copying|citation|changelog|metadata|(?!.*with)(.*[._-])?labels?)"
    r"(\.\w+)*|(dataset_(infos?|dict)|state)\.json|cache-\w{16}\.arrow|_success"
    r"|.*\.(readme|ann|cff|cfg|gif|ini|ipynb|jpe?g|md5|np[yz]|pdf|pkl|png|pyc?|sh|sha256|svg|toml|ya?ml)"
)
_MARKUP_SUFFIXES = (".md", ".rst", ".tex", ".html", ".htm", ".xml", ".log")
_HIDDEN_NAME = re.compile(r"(?is)\..*|__macosx|thumbs\.db|desktop\.ini")


def _is_side_file(file: PurePath) -> bool:
    return bool(_SIDE_FILE_NAME.fullmatch(file.name))


def find_files(path: Path, options: ReadOptions, missing_hint: str = "") -> list[Path]:
    """Return the sorted files, except hidden and side files, of the file, directory or glob pattern `path`.

    Errors are raised as `options` specify. If `path` does not exist, `missing_hint` ends the message.
    """
    try:
        names = [path] if os.path.lexists(path) else glob.glob(str(path), recursive=True)  # noqa: PTH207
        matches = [match for match in map(Path, names) if match == path or "__MACOSX" not in match.parts]
        files = sorted({file for match in matches for file in _walk_path(match, ())})
    except OSError as error:
        raise options.error_type(f"Cannot read {error.filename}: {error.strerror}.") from None
    if not files:
        raise options.error_type(f"{path} {'has no files' if matches else 'does not exist'}.{missing_hint}")
    return skip_side_files(path, files, options)


def skip_side_files[P: PurePath](
    container: Path, files: list[P], options: ReadOptions, is_side_file: Callable[[P], bool] = _is_side_file
) -> list[P]:
    """Return the `files` of `container` except those for which `is_side_file`, which `options` list.

    If those are all or nearly all of them, they may be the data, and none is skipped.
    """
    side_files = set(filter(is_side_file, files))
    if len(side_files) in (0, len(files)) or len(side_files) > max(10, 0.9 * len(files)):
        return files
    names = ", ".join(file.name for file in sorted(side_files)[:10]) + ", ..." * (len(side_files) > 10)
    options.notify(f"{container}: skipping {format_count(len(side_files), 'side file')}: {names}")
    return [file for file in files if file not in side_files]


def check_single_format(container: Path, files: Sequence[PurePath], options: ReadOptions) -> None:
    """Raise an error, with a pattern for each suffix, if the `files` in `container` differ in format."""
    suffixes = {(get_format_suffix(file), _is_side_file(file)) for file in files}
    kinds = {FORMAT_BY_SUFFIX.get(suffix, (suffix in _MARKUP_SUFFIXES, side)) for suffix, side in suffixes}
    if len(kinds) > 1:
        directory = glob.escape(str(container)) if container.is_dir() else "DIRECTORY"
        examples = {_get_name_pattern(file): file.name for file in files}
        patterns = " or ".join(f"'{directory}/**/{pattern}'" for pattern in list(examples)[:6])
        raise options.error_type(
            f"{container} mixes formats, as in {', '.join(list(examples.values())[:6])}. "
            f"{'Select' if container.is_dir() else 'Extract it, and select'} the data files with a pattern, "
            f"such as {patterns}, or every format with '{directory}/**'."
        )


def read_input_files[T](
    path: Path | str, options: ReadOptions, read_file: Callable[[InputFile], Iterator[T]]
) -> Iterator[T]:
    """Open `path` with `options`, and yield from `read_file` for it or, in a zip archive, each data file."""
    with open_input_file(path, options) as file:
        if file.suffix != ".zip":
            yield from read_file(file)
            return
        archive = zipfile.ZipFile(file.stream)
        members = {PurePosixPath(info.filename): info for info in archive.infolist() if not info.is_dir()}
        paths = sorted(member for member in members if not any(map(_HIDDEN_NAME.fullmatch, member.parts)))
        paths = skip_side_files(Path(path), paths, options)
        check_single_format(Path(path), paths, options)
        for member_path in paths:
            name = f"{member_path} in {file.name}"
            try:
                member_stream = archive.open(members[member_path])
            except (RuntimeError, NotImplementedError):
                problem = "is encrypted, or uses an unsupported compression method"
                raise options.error_type(f"{name} {problem}. Extract the archive first.") from None
            with member_stream, translate_read_errors(name, options.error_type):
                yield from read_file(InputFile(name, member_path, member_stream, options))


def _get_name_pattern(file: PurePath) -> str:
    """Return a glob pattern for the suffixes of `file` or, if it has none, for the start of its name."""
    suffixes = file.suffixes[-2 if file.suffix.lower() in COMPRESSION_OPENERS else -1 :]
    return f"*{''.join(suffixes)}" if suffixes else f"{file.name[:2]}*"


def _walk_path(path: Path, ancestors: tuple[Path, ...]) -> Iterator[Path]:
    """Yield the file `path`, or the non-hidden files below it. `ancestors` detect link cycles."""
    if not path.is_dir():
        path.stat()  # raises if it is inaccessible
        yield path
    elif (resolved_path := path.resolve()) not in ancestors:
        for entry in path.iterdir():
            if not _HIDDEN_NAME.fullmatch(entry.name):
                yield from _walk_path(entry, (*ancestors, resolved_path))
