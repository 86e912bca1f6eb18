"""Writing vectors or a full model, in the format that the file's suffix selects."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from dimbound.config import CorpusConfig
from dimbound.errors import UsageError
from dimbound.files.atomic_write import create_write_error, write_atomically
from dimbound.files.compression import translate_read_errors, wrap_compression
from dimbound.files.output_paths import check_writable
from dimbound.runtime.gensim_dependency import require_gensim
from dimbound.runtime.progress import log_progress
from dimbound.tabular.input_file import STDIN
from dimbound.text.corpus import StrPath
from dimbound.vectors.embeddings import Embeddings, read_rows
from dimbound.vectors.formats import model2vec_directory, numpy_file
from dimbound.vectors.formats.output_format import VectorFormat, check_precision_writable, get_output_format
from dimbound.vectors.formats.safetensors_file import write_safetensors
from dimbound.vectors.keyed_vectors import to_keyed_vectors
from dimbound.vectors.model import Model
from dimbound.vectors.quantization import Precision, QuantizedMatrix, quantize_word_matrix
from dimbound.vectors.word_vectors import WordVectors

type VectorSource = Model | WordVectors | Embeddings

_PICKLE_FORMATS = (VectorFormat.MODEL, VectorFormat.KEYED_VECTORS)
_WORD_DELIMITER = re.compile("[ \t\r\n\0]")


def check_output_path(path: Path, inputs: Sequence[Path | str] = (), has_model: bool = True) -> None:
    """Raise DimboundError if vectors cannot be written to `path`, so that a command fails before its work.

    Args:
        path: The output file or, for model2vec, directory.
        inputs: The command's input files, which must not be overwritten.
        has_model: Whether a full model will be available, rather than only its vectors.
    """
    output_format = get_output_format(path)
    if output_format is VectorFormat.MODEL2VEC and path.is_file():
        raise create_write_error(path, "it is a file, but model2vec's format is a directory")
    for file_path in _list_files(path, output_format):
        check_writable(file_path, inputs)
    if output_format is VectorFormat.NUMPY:
        numpy_file.check_key_file_replaceable(path)
    if output_format is VectorFormat.MODEL and not has_model:
        raise UsageError(
            f"Cannot write {path}: its suffix denotes a full gensim model, but only vectors are available. "
            "Use the suffix .kv."
        )
    if output_format in _PICKLE_FORMATS:
        require_gensim(f"Writing {path}", "Or use the suffix .bin or .vec.")
    # The source of a pipe is unknown, and may be the output, as in `cat a.txt | dimbound train - -o a.txt`.
    reads_pipe = any(source == STDIN or (isinstance(source, Path) and source.is_fifo()) for source in inputs)
    if reads_pipe and output_format is VectorFormat.TEXT and path.is_file():
        with translate_read_errors(path, UsageError), path.open("rb") as raw_file:
            first_line = wrap_compression(path, raw_file).readline(100)
        if not re.fullmatch(rb"(\d+ \d+\n)?", first_line):
            raise UsageError(
                f"{path} exists and is not a vector file. If it is the source of this command's pipe, it "
                "would be lost. Choose another output file, or delete this one first."
            )


def resolve_output_paths(
    output: StrPath | Iterable[StrPath] | None, inputs: Sequence[Path | str]
) -> list[Path]:
    """Return `output` as a list of paths, each checked to accept a model and to be none of `inputs`."""
    raw_paths = [output] if isinstance(output, str | os.PathLike) else output or ()
    paths = [Path(raw_path).expanduser() for raw_path in raw_paths]
    for path in paths:
        check_output_path(path, inputs)
    return paths


def check_words_writable(
    path: Path, words: Iterable[str], has_subwords: bool = False, text_config: CorpusConfig | None = None
) -> None:
    """Raise UsageError unless the format for `path` and `has_subwords` holds `words` and `text_config`."""
    output_format = get_output_format(path, has_subwords)
    if output_format is VectorFormat.MODEL2VEC and text_config:
        model2vec_directory.check_tokenizer_exportable(path, text_config)
    if output_format in _PICKLE_FORMATS or output_format.is_compact:
        return
    if word := next(filter(_WORD_DELIMITER.search, words), None):
        raise UsageError(
            f"Cannot write {path}: the word {word[:60]!r} contains whitespace, which the {output_format} "
            "format does not support. Use the suffix .kv."
        )


def check_keys_writable(path: Path, embeddings: Embeddings, text_config: CorpusConfig) -> None:
    """Raise UsageError unless the format of `path` holds the keys of `embeddings`, and `text_config`."""
    output_format = get_output_format(path)
    if output_format.requires_keys:
        words = list(map(str, embeddings.keys or []))
        if len(set(words)) < len(embeddings.matrix):
            raise UsageError(
                f"Cannot write {path}: the {output_format} format requires a distinct key for each vector. "
                "Use the suffix .safetensors, .npy or .parquet."
            )
        check_words_writable(path, words, text_config=text_config)


def get_output_size(path: Path) -> int | None:
    """Return the bytes in the file or model2vec directory `path`, or None for a pipe or a device."""
    paths = [path / name for name in model2vec_directory.FILE_NAMES] if path.is_dir() else [path]
    return sum(file_path.stat().st_size for file_path in paths if file_path.is_file()) or None


def convert_to_embeddings(source: VectorSource) -> Embeddings:
    """Return the keys and the matrix of `source`, without copying them."""
    vectors = source.vectors if isinstance(source, Model) else source
    return vectors if isinstance(vectors, Embeddings) else Embeddings(vectors.words, vectors.matrix)


def write_vectors(source: VectorSource, path: Path, text_config: CorpusConfig | None = None) -> None:
    """Write `source` to `path` atomically, in the precision that it has.

    Subword vectors are written only if `source` is a Model. `text_config` is the tokenizer for model2vec.
    """
    log_progress(f"Writing {path}")
    model = source if isinstance(source, Model) else None
    embeddings = convert_to_embeddings(source)
    matrix = embeddings.matrix
    if not isinstance(matrix, QuantizedMatrix):
        matrix = quantize_word_matrix(matrix, Precision.FLOAT32)
    output_format = get_output_format(path, has_subwords=model is not None and model.has_subwords)
    check_output_path(path, has_model=model is not None)
    check_precision_writable(path, matrix.setting.precision)
    match output_format:
        case VectorFormat.SAFETENSORS:
            write_safetensors(embeddings, matrix, path)
        case VectorFormat.NUMPY:
            numpy_file.write_numpy_file(embeddings, matrix, path)
        case VectorFormat.PARQUET:
            from dimbound.vectors.formats.parquet_file import write_parquet  # pyarrow is slow to import

            write_parquet(embeddings, matrix, path)
        case VectorFormat.MODEL2VEC:
            model2vec_directory.write_model2vec(embeddings, matrix, path, text_config or CorpusConfig())
        case _:
            vectors = WordVectors(list(map(str, embeddings.keys or [])), read_rows(matrix.codes, slice(None)))
            _write_float32_file(model, vectors, path, output_format)


def _list_files(path: Path, output_format: VectorFormat) -> list[Path]:
    """Return the paths that writing `path` in `output_format` creates or replaces."""
    if output_format is VectorFormat.MODEL2VEC and path.is_dir():
        return [path / name for name in model2vec_directory.FILE_NAMES]
    return [path, numpy_file.get_key_file_path(path)] if output_format is VectorFormat.NUMPY else [path]


def _write_float32_file(
    model: Model | None, vectors: WordVectors, path: Path, output_format: VectorFormat
) -> None:
    """Write `model`, or else `vectors`, in a format of gensim, fastText or word2vec."""
    check_words_writable(path, vectors.words, has_subwords=output_format is VectorFormat.FASTTEXT)
    # gensim gets a file object, because with a path it would save large arrays as separate files.
    with (
        write_atomically(path) as temporary_path,
        temporary_path.open("wb") as raw_file,
        wrap_compression(path, raw_file, "wb") as file,
    ):
        if output_format is VectorFormat.FASTTEXT and model:
            from gensim.models.fasttext import save_facebook_model

            save_facebook_model(model.to_gensim(), file)
        elif output_format is VectorFormat.MODEL and model:
            model.to_gensim().save(file)
        elif output_format is VectorFormat.KEYED_VECTORS:
            (model.to_gensim().wv if model else to_keyed_vectors(vectors)).save(file)
        else:
            _write_word2vec(file, vectors, is_binary=output_format is VectorFormat.BINARY)


def _write_word2vec(file: IO[bytes], vectors: WordVectors, is_binary: bool) -> None:
    file.write(b"%d %d\n" % vectors.matrix.shape)
    row_template = b" ".join([b"%.9g"] * vectors.matrix.shape[1])  # nine digits round-trip a float32
    for word, row in zip(vectors.words, vectors.matrix.astype("<f4", copy=False), strict=True):
        encoded_row = row.tobytes() if is_binary else row_template % tuple(row.tolist())
        file.write(b"%s %s\n" % (word.encode(), encoded_row))
