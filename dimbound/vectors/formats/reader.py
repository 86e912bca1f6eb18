"""Reading vectors from a file of any supported format.

The format is detected from the content. A pickle can execute code, so it must also have a gensim suffix.
"""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dimbound.errors import UsageError, VectorsError
from dimbound.files.compression import COMPRESSION_OPENERS, get_format_suffix
from dimbound.messages import Parameter
from dimbound.runtime.gensim_dependency import has_gensim, require_gensim
from dimbound.runtime.progress import log_progress
from dimbound.tabular.columnar import SIGNATURES
from dimbound.tabular.input_file import InputFile, ReadOptions, open_input_file
from dimbound.tabular.json_records import JSON_PREFIX
from dimbound.tabular.signatures import SAFETENSORS_SIGNATURE
from dimbound.validation import validate_encoding
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats import numpy_file
from dimbound.vectors.formats.binary import read_binary
from dimbound.vectors.formats.gensim_models import is_fasttext, load_fasttext, load_pickle
from dimbound.vectors.formats.model2vec_directory import is_model2vec_directory, read_model2vec
from dimbound.vectors.formats.output_format import KEYED_VECTORS_SUFFIXES, MODEL_SUFFIXES
from dimbound.vectors.formats.rows import EXPORT_HINT, HEADER_PATTERN, escape_undecoded_bytes
from dimbound.vectors.formats.safetensors_file import read_safetensors
from dimbound.vectors.formats.text import is_number, read_text
from dimbound.vectors.formats.word_lists import find_word_list, read_word_list
from dimbound.vectors.word_vectors import WordVectors

_WEB_PAGE = re.compile(r"\s*<(!doctype html|html[ >][^\d-])", re.IGNORECASE)
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_PICKLE_SIGNATURE = re.compile(rb"\x80[\x02-\x05](?!\x8a\x0al\xfc)")  # but not PyTorch's
_UTF16_TEXT = re.compile(rb"\xff\xfe|\xfe\xff|([\t-~]\0){4}")


def read_vectors(
    source: Any,
    limit: int | None = None,
    encoding: str = "utf-8",
    *,
    word_list: str | os.PathLike[str] | None = None,
    columns: Sequence[str] = (),
) -> WordVectors:
    """Return the valid word vectors of `source`. The other parameters are those of `read_embeddings`.

    Without `word_list`, the words of a file that contains only numbers are read from a list beside it.
    """
    embeddings = read_embeddings(source, limit, encoding, word_list=word_list, columns=columns)
    if embeddings.keys is None:
        list_columns = () if embeddings.is_table else columns
        embeddings = add_word_list(embeddings, locate_word_list(source, embeddings), encoding, list_columns)
    return embeddings.to_word_vectors(limit)


def read_embeddings(
    source: Any,
    limit: int | None = None,
    encoding: str = "utf-8",
    *,
    word_list: str | os.PathLike[str] | None = None,
    columns: Sequence[str] = (),
) -> Embeddings:
    """Return the rows of `source`, with the keys that it or `word_list` has.

    Args:
        source: A path, a gensim model, a KeyedVectors, an array or a DataFrame.
        limit: The number of rows after which a file with words may be left unread, or None for all.
        encoding: The encoding of the words.
        word_list: The words of a source that contains only numbers.
        columns: A table's column of keys and its vector's columns, or else only the word list's column. One
            name may also select a column of lists, or a tensor.

    Raises:
        VectorsError: If the file is unreadable, corrupt or in an unsupported format.
        UsageError: If `word_list` or `columns` is given, but does not apply to `source`.
    """
    source_columns = () if word_list is not None and len(columns) == 1 else columns
    if isinstance(source, str | os.PathLike):
        embeddings = _read_path(Path(source).expanduser(), limit, encoding, source_columns, word_list is None)
    else:
        embeddings = _convert_object(source, source_columns)
    if word_list is not None and embeddings.keys is not None:
        raise UsageError(f"{embeddings.name} already contains words. Omit ", Parameter("words"), ".")
    is_list_column = len(columns) == 1 and embeddings.keys is None
    if columns and not is_list_column and not embeddings.is_table:
        raise create_unused_columns_error(columns)
    if word_list is not None:
        return add_word_list(embeddings, Path(word_list).expanduser(), encoding, columns)
    return embeddings


def create_unused_columns_error(columns: Sequence[str]) -> UsageError:
    """Return the error for a selection `columns` that no input uses."""
    return UsageError(
        Parameter("columns", ",".join(columns)),
        " applies to none of your files. A dataset takes as many columns as it reads, a word list one, "
        "and a table of vectors the column of words and then those of the vectors.",
    )


def locate_word_list(source: Any, embeddings: Embeddings) -> Path:
    """Return the word list beside `source`, whose `embeddings` have no keys, or raise VectorsError."""
    if isinstance(source, str | os.PathLike):
        return find_word_list(Path(source).expanduser())
    raise VectorsError(
        f"{embeddings.name} has no words. Set ", Parameter("words"), " to a file with one word on each line."
    )


def add_word_list(embeddings: Embeddings, path: Path, encoding: str, columns: Sequence[str]) -> Embeddings:
    """Return `embeddings` with the words in `path`, in `encoding`. A single one of `columns` selects them."""
    options = _create_read_options(encoding)
    list_columns = columns if len(columns) == 1 else ()
    with open_input_file(path, options) as file:
        words = read_word_list(file, embeddings.name, len(embeddings.matrix), list_columns)
    escape_undecoded_bytes(words, embeddings.name, embeddings.line_numbers, options)
    return replace(embeddings, keys=words, has_ids=False, columns=None)


def check_reader_dependencies(source: Any) -> None:
    """Raise DimboundError if `source` names a regular file that only gensim reads, and gensim is missing."""
    if has_gensim() or not isinstance(source, str | os.PathLike):
        return
    if (path := Path(source).expanduser()).is_file():
        with open_input_file(path, ReadOptions(VectorsError)) as file:
            head = file.head_bytes
        if (_PICKLE_SIGNATURE.match(head) and _has_gensim_suffix(path)) or is_fasttext(head):
            _require_gensim_to_read(path)


def resolve_vectors_encoding(vectors_encoding: str | None, encoding: str, has_text_input: bool) -> str:
    """Return the encoding of a vector file: `vectors_encoding` if it is set, and otherwise a default.

    The default is `encoding`, unless the command `has_text_input` to which that applies. Then it is UTF-8,
    as nearly all vector files are, because another decoder would garble their words without an error.
    """
    if vectors_encoding is not None:
        return validate_encoding("vectors_encoding", vectors_encoding)
    return "utf-8" if has_text_input else encoding


def _create_read_options(encoding: str) -> ReadOptions:
    return ReadOptions(VectorsError, encoding, "vectors_encoding", is_verbatim=True)


def _convert_object(source: Any, columns: Sequence[str]) -> Embeddings:
    """Return the rows of the in-memory `source`. `columns` applies to a DataFrame."""
    if hasattr(source, "columns") or hasattr(source, "iloc"):
        from dimbound.vectors.formats.parquet_file import convert_frame  # pyarrow is slow to import

        return convert_frame(source, columns)
    if isinstance(source, list | tuple) or hasattr(source, "__array__"):
        return numpy_file.convert_array(source, "The array")
    if hasattr(source, "toarray"):
        raise VectorsError("The array is sparse. Pass a dense one, such as the result of `toarray()`.")
    return Embeddings.from_gensim(source, "The model")


def _read_path(
    path: Path, limit: int | None, encoding: str, columns: Sequence[str], reads_key_file: bool
) -> Embeddings:
    """Return the rows at `path`. A .npy file gets the keys of its key file if `reads_key_file`."""
    log_progress(f"Reading {path}")
    if is_model2vec_directory(path):
        return replace(read_model2vec(path), name=str(path))
    with open_input_file(path, _create_read_options(encoding)) as file:
        embeddings = replace(_read_file(path, file, limit, columns), name=str(path))
    embeddings = replace(embeddings, file_size=path.stat().st_size if path.is_file() else None)
    if path.suffix.lower() == ".npy" and numpy_file.is_key_file(numpy_file.get_key_file_path(path)):
        embeddings = numpy_file.add_key_file(embeddings, path)
        return embeddings if reads_key_file else replace(embeddings, keys=None)
    return embeddings


def _read_file(path: Path, file: InputFile, limit: int | None, columns: Sequence[str]) -> Embeddings:
    """Detect the format of `file`, at `path`, and return its rows."""
    head = file.head_bytes
    if head.startswith(b"\x93NUMPY"):
        return numpy_file.read_numpy_file(path, file)
    if re.match(SAFETENSORS_SIGNATURE, head, re.DOTALL):
        return read_safetensors(path, columns)
    if head.startswith(SIGNATURES["parquet"]):
        from dimbound.vectors.formats.parquet_file import read_parquet  # pyarrow is slow to import

        return read_parquet(file, columns)
    if _PICKLE_SIGNATURE.match(head):
        _check_pickle_suffix(path)
        _require_gensim_to_read(path)
        return Embeddings.from_gensim(load_pickle(path, file.stream), str(path))
    if is_fasttext(head):
        _require_gensim_to_read(path)
        return Embeddings.from_gensim(
            load_fasttext(path, file.stream, head, file.options.encoding), str(path)
        )
    return _read_word2vec_or_table(path, file, limit, columns)


def _read_word2vec_or_table(
    path: Path, file: InputFile, limit: int | None, columns: Sequence[str]
) -> Embeddings:
    """Return the rows of `file`, at `path`, which is text or in word2vec's binary format."""
    head = file.head_bytes
    header = HEADER_PATTERN.match(head[:100].decode("latin-1"))
    if header and _is_binary(head[header.end() :], int(header[2]), file.suffix == ".bin"):
        file.stream.read(header.end())
        rows = read_binary(path, file.stream, int(header[1]), int(header[2]), limit, file.options.encoding)
    else:
        if not header:
            _check_is_text(file)
        rows = read_text(file, limit, columns if len(columns) > 1 else ())
    if rows.keys is not None:
        escape_undecoded_bytes(rows.keys, path, rows.line_numbers, file.options)
    return replace(rows, is_table=rows.is_table and len(columns) > 1)


def _is_binary(body: bytes, dimension: int, has_binary_suffix: bool) -> bool:
    """Return whether `body`, the bytes after a word2vec header, is in the binary format."""
    fields = body.lstrip().partition(b"\n")[0].split()[-dimension:]
    if len(fields) == dimension and all(map(is_number, fields)):
        return False
    return has_binary_suffix or bool(_CONTROL_BYTE.search(body[:4096]))


def _check_is_text(file: InputFile) -> None:
    """Raise VectorsError unless `file` may be a text of vectors, whose words may have a few control bytes."""
    file.reject_binary_format(EXPORT_HINT)
    head = file.head_bytes[:4096]
    sample = head.decode(file.options.encoding, "replace").encode()
    if len(_CONTROL_BYTE.findall(sample)) > len(sample) / 50 + 1:
        if _UTF16_TEXT.match(head):
            raise file.options.create_encoding_error(f"{file.name}, line 1", "it contains NUL bytes")
        raise VectorsError(
            f"{file.name} is a binary file in an unknown format. {EXPORT_HINT} If it is from GloVe, use the "
            ".txt file that GloVe also writes."
        )
    if JSON_PREFIX.match(file.head_text):
        raise VectorsError(f"{file.name} is a JSON file. {EXPORT_HINT}")
    if _WEB_PAGE.match(file.head_text):
        raise VectorsError(f"{file.name} is a web page. Download the vector file itself.")


def _has_gensim_suffix(path: Path) -> bool:
    return get_format_suffix(path) in MODEL_SUFFIXES + KEYED_VECTORS_SUFFIXES


def _check_pickle_suffix(path: Path) -> None:
    """Raise VectorsError unless `path` has a gensim suffix. gensim finds its arrays by the pickle's name."""
    if not _has_gensim_suffix(path):
        compression_suffix = path.suffix if path.suffix.lower() in COMPRESSION_OPENERS else ""
        new_name = f"{Path(path.name.removesuffix(compression_suffix)).stem}.model{compression_suffix}"
        names = [path.name, *sorted(glob.glob(f"{glob.escape(path.name)}.*.np[yz]", root_dir=path.parent))]  # noqa: PTH207
        renamings = ", and ".join(f"{name} to {name.replace(path.name, new_name, 1)}" for name in names)
        raise VectorsError(
            f"{path} is a pickle, which can execute arbitrary code when it is loaded. If it is a gensim "
            f"model from a source that you trust, rename {renamings}."
        )


def _require_gensim_to_read(path: Path) -> None:
    require_gensim(f"Reading {path}", "Or use vectors in word2vec's text or binary format.")
