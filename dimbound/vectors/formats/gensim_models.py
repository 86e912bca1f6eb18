"""The formats that gensim loads: its own pickles, and fastText's binary models."""

import errno
import math
import mmap
import pickle
import re
import shutil
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from dimbound.errors import VectorsError
from dimbound.files.compression import COMPRESSION_OPENERS
from dimbound.runtime.progress import log_progress
from dimbound.vectors.formats.rows import create_corrupt_file_error

_FASTTEXT_SIGNATURE = (793712314).to_bytes(4, "little")
_SUPERVISED_MODEL_TYPE = 3  # in fastText's header


def is_fasttext(head: bytes) -> bool:
    """Return whether `head`, the first bytes of a file, belongs to a fastText model.

    The earliest format has no signature, and begins with the dimension, the window and the epoch count.
    """
    if len(head) < 64:
        return head.startswith(_FASTTEXT_SIGNATURE)
    return head.startswith(_FASTTEXT_SIGNATURE) or all(
        0 < value < 1 << 16 for value in struct.unpack_from("<3i", head)
    )


def load_fasttext(path: Path, file: IO[bytes], head: bytes, encoding: str) -> Any:
    """Return the KeyedVectors in `file`, the decompressed content of `path`, which begins with `head`.

    `encoding` is that of the words.
    """
    from gensim.models.fasttext import load_facebook_vectors

    type_offset = 36 if head.startswith(_FASTTEXT_SIGNATURE) else 28
    if int.from_bytes(head[type_offset : type_offset + 4], "little") == _SUPERVISED_MODEL_TYPE:
        raise VectorsError(
            f"{path} is a supervised fastText model, a classifier, which dimbound does not read. "
            "Use the accompanying .vec file, or create one with `fasttext print-word-vectors`."
        )
    # gensim reads the matrices from the file descriptor, which bypasses any decompression.
    is_gensim_readable = path.suffix.lower() not in COMPRESSION_OPENERS
    with _prepare_gensim_path(path, file, is_gensim_readable) as gensim_path:
        try:
            _check_fasttext_length(gensim_path, head.startswith(_FASTTEXT_SIGNATURE))
            return load_facebook_vectors(gensim_path, encoding)
        except MemoryError:
            raise
        except Exception as error:  # a corrupt file can raise any exception
            raise VectorsError(
                f"{path} is truncated, corrupt or not a fastText model ({type(error).__name__}: {error}). "
                "Download or export it again."
            ) from None


def _check_fasttext_length(path: str, has_signature: bool) -> None:
    """Raise EOFError if the model at `path` is too short for its header. gensim may loop forever on one."""
    with Path(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        (word_count,) = struct.unpack_from("<I", data, 64 if has_signature else 56)
        vocabulary_pattern = re.compile(rb"(?s:[^\0]*+\0.{9}){%d}+" % word_count)
        vocabulary = vocabulary_pattern.match(data, 92 if has_signature else 76)
        matrix_shape = vocabulary and struct.unpack_from("<2Q", data, vocabulary.end() + has_signature)
        if not matrix_shape or len(data) < 4 * math.prod(matrix_shape):
            raise EOFError("it is shorter than its header declares")


def load_pickle(path: Path, file: IO[bytes]) -> Any:
    """Return the object that gensim saved in `file`, the decompressed content of `path`."""
    from gensim.utils import SaveLoad

    # gensim finds its separately saved arrays by `path`, but decompresses only under a lower-case suffix.
    is_gensim_readable = path.suffix in COMPRESSION_OPENERS or path.suffix.lower() not in COMPRESSION_OPENERS
    with _prepare_gensim_path(path, file, is_gensim_readable) as gensim_path:
        try:
            return SaveLoad.load(gensim_path)
        except FileNotFoundError as error:
            raise VectorsError(
                f"{path} needs {error.filename}, which gensim saved with it. Copy that file too."
            ) from None
        except (MemoryError, OSError):
            raise
        except (EOFError, pickle.UnpicklingError) as error:
            raise create_corrupt_file_error(path, str(error)) from None
        except Exception as error:  # a pickle can raise any exception
            raise VectorsError(
                f"{path} is a pickle that this gensim cannot load ({type(error).__name__}: {error}). "
                "Open it with the program that created it, and save the vectors in word2vec's format."
            ) from None


@contextmanager
def _prepare_gensim_path(path: Path, file: IO[bytes], is_gensim_readable: bool) -> Iterator[str]:
    """Yield `path` if it is a regular file that gensim can read, and otherwise a temporary copy of `file`."""
    if is_gensim_readable and path.is_file():
        yield str(path.absolute())  # gensim would interpret some relative paths as URLs
        return
    with tempfile.TemporaryDirectory(prefix="dimbound-") as directory:
        log_progress(f"Decompressing {path}")
        copy_path = Path(directory, "model")
        try:
            with copy_path.open("wb") as copy:
                shutil.copyfileobj(file, copy)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise VectorsError(
                f"Cannot decompress {path} into {copy_path.parents[1]}: {error.strerror}. Set TMPDIR to a "
                "directory with more free space, or decompress the file first."
            ) from None
        yield str(copy_path)
