"""Caching of count matrices between commands, keyed by the corpus's content and configuration."""

import io
import json
import unicodedata
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dimbound.config import CorpusConfig
from dimbound.counts.matrix import CountMatrix
from dimbound.errors import DimboundError
from dimbound.files.disk_cache import COUNT_CACHE, compute_cache_key
from dimbound.runtime.progress import log_info, log_progress
from dimbound.text.corpus import Corpus, get_file_signatures
from dimbound.text.notices import Notices, deserialize_notices, serialize_notices
from dimbound.text.token_stream import TokenStream

MAX_CORPUS_NAME_LENGTH = 200
BYTES_PER_CELL = 8  # an estimate, for a count and its column index


def load_or_compute_counts(
    source: Corpus | TokenStream, config: CorpusConfig, compute_counts: Callable[[], CountMatrix]
) -> CountMatrix:
    """Return the counts of all tokens of `source`, from the cache if possible.

    Args:
        source: The corpus or its token stream. A source without a digest, such as a pipe, is not cached.
        config: How `source` is read. Its `min_count` is ignored, so one entry serves every value of it.
        compute_counts: Called on a cache miss.
    """
    files = source.files if isinstance(source, Corpus) else []
    file_signatures = get_file_signatures(files)
    content_digest = source.compute_digest() if isinstance(source, Corpus) else source.corpus_digest
    if content_digest is None:
        return compute_counts()
    settings = {name: value for name, value in asdict(config).items() if name != "min_count"}
    key = f"{compute_cache_key(content_digest, settings, _get_library_versions(config))}.npz"
    corpus_name = source.name[:MAX_CORPUS_NAME_LENGTH]

    if counts := COUNT_CACHE.load(key, lambda path: _read_counts(path, corpus_name)):
        if isinstance(source, Corpus):  # a stream logged its notices when it was read
            Notices().add(*counts.notices)
        return counts

    counts = compute_counts()
    if get_file_signatures(files) == file_signatures:  # otherwise the counts may not match `content_digest`
        _save_counts(key, counts, {"corpus": corpus_name, "tokens": counts.token_count, "settings": settings})
    return counts


def read_metadata(path: Path) -> dict[str, Any]:
    """Return the `corpus`, `tokens` and `settings` of the cache file at `path`, or {} if it is corrupt."""
    try:
        return dict(_read_json(path, "about"))
    except Exception:  # zipfile and NumPy raise many types of exception on a corrupt file
        return {}


def delete_cached_counts(token_count: int) -> None:
    """Delete the cached counts of every corpus that has `token_count` tokens."""
    for entry in COUNT_CACHE.list_entries():
        if read_metadata(entry.path).get("tokens") == token_count:
            entry.delete()


def _get_library_versions(config: CorpusConfig) -> list[str]:
    """Return the versions of the Unicode database and the libraries on which tokenization depends."""
    tokenizer_library = "nltk" if config.tokenizer == "nltk" else "regex"
    return [unicodedata.unidata_version, version(tokenizer_library), version("mwparserfromhell")]


def _read_array(path: Path, name: str) -> Any:
    # ZipFile.read verifies the CRC. np.load(path) would trust a corrupt header and stop before that check.
    with zipfile.ZipFile(path) as archive:
        return np.load(io.BytesIO(archive.read(f"{name}.npy")))


def _read_json(path: Path, name: str) -> Any:
    return json.loads(_read_array(path, name).tobytes())


def _encode_json(value: object) -> np.ndarray:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _read_counts(path: Path, corpus_name: str) -> CountMatrix | None:
    """Return the counts in `path`, or None if their notices do not apply to `corpus_name`."""
    notices = deserialize_notices(_read_json(path, "notices"))
    # Notices contain file names, so they would be wrong for a copy of the corpus under another name.
    if notices and read_metadata(path).get("corpus") != corpus_name:
        return None
    log_progress("Reading the cached counts")
    id_to_token = _read_json(path, "id_to_token")
    frequencies = _read_array(path, "frequencies")
    data, indices, indptr = (_read_array(path, name) for name in ("data", "indices", "indptr"))
    rows = csr_array((data.astype(np.int64), indices, indptr), shape=(len(frequencies), len(id_to_token)))
    is_pretokenized = _read_json(path, "is_pretokenized")
    return CountMatrix(id_to_token, frequencies, rows, int(frequencies.sum()), is_pretokenized, notices)


def _save_counts(key: str, counts: CountMatrix, metadata: dict[str, Any]) -> None:
    """Cache `counts` under `key`, unless they are empty or too large. A failure only logs a notice."""
    rows = counts.rows
    if not counts.token_count or BYTES_PER_CELL * rows.nnz > COUNT_CACHE.max_bytes:
        return

    def write_file(path: Path) -> None:
        np.savez(
            path,
            about=_encode_json(metadata),
            notices=_encode_json(serialize_notices(counts.notices)),
            is_pretokenized=_encode_json(counts.is_pretokenized),
            id_to_token=_encode_json(counts.id_to_token),
            frequencies=counts.frequencies,
            data=rows.data.astype(np.min_scalar_type(rows.data.max())),
            indices=rows.indices,
            indptr=rows.indptr,
        )

    log_progress("Caching the counts")
    try:
        COUNT_CACHE.save(key, write_file)
    except DimboundError as error:
        log_info("The counts were not cached: ", error.message)
