"""Dividing a corpus's files into shards that Dask workers read from a shared file system."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from dimbound.config import CorpusConfig
from dimbound.errors import CorpusError
from dimbound.files.compression import COMPRESSION_OPENERS
from dimbound.runtime.cluster import Cluster
from dimbound.runtime.threads import batch_by_size
from dimbound.tabular.input_file import ReadOptions, open_input_file
from dimbound.text.corpus import ByteRange, Corpus, get_file_signatures
from dimbound.text.formats.detection import detect_corpus_format
from dimbound.text.notices import Notices

FILE_SHARD_BYTES = 1 << 28  # the approximate maximum size of a shard

_WORD_SEPARATOR = re.compile(rb"[ \n]")
_SEPARATOR_SEARCH_BYTES = 1 << 16


def plan_file_shards(
    cluster: Cluster, corpus: Corpus, config: CorpusConfig, notices: Notices
) -> list[list[Path | ByteRange]] | None:
    """Return the files and byte ranges of each shard, or None if the workers cannot read the corpus directly.

    They can if the corpus consists only of distinct files, every worker sees those files with the same size
    and modification time, and there is at least one file or byte range for each worker thread.

    Args:
        cluster: The cluster whose workers would read the files.
        corpus: The corpus to divide.
        config: How the files are read, which determines whether a file can be split.
        notices: Receives any notices from detecting the files' formats.
    """
    paths = [path.absolute() for path in corpus.files]
    signatures = get_file_signatures(paths) if len(paths) == len(corpus.sources) else None
    if not signatures:
        return None
    worker_signatures = cluster.run_on_workers(partial(get_file_signatures, paths))
    if any(other != signatures for other in worker_signatures):
        return None

    # Make the number of shards a multiple of the number of threads, so that all threads finish together.
    total_bytes = sum(file_size for file_size, _ in signatures)
    shards_per_thread = max(-(-total_bytes // (FILE_SHARD_BYTES * cluster.thread_count)), 1)
    shard_bytes = total_bytes // (shards_per_thread * cluster.thread_count) + 1

    source_sizes: dict[Path | ByteRange, int] = {}
    for path, (file_size, _) in zip(paths, signatures, strict=True):
        if file_size > 1.5 * shard_bytes and _is_splittable(path, config, notices):
            for byte_range in _iter_byte_ranges(path, shard_bytes):
                source_sizes[byte_range] = (byte_range.stop or file_size) - byte_range.start
        else:
            source_sizes[path] = file_size
    if len(source_sizes) < cluster.thread_count or len(set(paths)) < len(paths):
        return None
    return list(batch_by_size(source_sizes, source_sizes.__getitem__, shard_bytes))


def _is_splittable(path: Path, config: CorpusConfig, notices: Notices) -> bool:
    """Return whether `path` is uncompressed UTF-8 text, which can be tokenized from any word separator."""
    if config.split_sentences or config.field or codecs.lookup(config.encoding).name != "utf-8":
        return False
    if path.suffix.lower() in (*COMPRESSION_OPENERS, ".zip"):
        return False
    with open_input_file(path, ReadOptions(CorpusError, notify=notices.add_parts)) as file:
        return detect_corpus_format(file, config) == "text"


def _iter_byte_ranges(path: Path, min_bytes: int) -> Iterator[ByteRange]:
    """Yield ranges that cover `path`. All but the last end at the first word separator after `min_bytes`."""
    start = 0
    with path.open("rb") as file:
        while True:
            file.seek(start + min_bytes)
            separator = _WORD_SEPARATOR.search(file.read(_SEPARATOR_SEARCH_BYTES))
            if not separator:
                break
            stop = start + min_bytes + separator.end()
            yield ByteRange(path, start, stop)
            start = stop
    yield ByteRange(path, start, None)
