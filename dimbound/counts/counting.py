"""Entry points for counting a corpus: locally, on a Dask cluster, or from the cache."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from dimbound.config import CorpusConfig
from dimbound.counts.cache import load_or_compute_counts
from dimbound.counts.matrix import CountMatrix, build_count_matrix
from dimbound.counts.pairs import PairCounter
from dimbound.text.corpus import Corpus
from dimbound.text.markup_detection import warn_if_markup
from dimbound.text.notices import Notices
from dimbound.text.token_encoder import TokenEncoder, check_vocabulary
from dimbound.text.token_stream import TokenStream


def count_corpus(
    corpus: Corpus,
    config: CorpusConfig,
    jobs: int = 1,
    use_cache: bool = False,
    scheduler: str | None = None,
    get_stream: Callable[[], TokenStream] | None = None,
) -> CountMatrix:
    """Return the count matrix of `corpus`, in one pass.

    Memory use depends on the number of distinct tokens and pairs, not on the length of the corpus.

    Args:
        corpus: The corpus to count.
        config: The tokenizer, window and min count.
        jobs: The number of threads.
        use_cache: Whether to read and write the count cache.
        scheduler: The address of a Dask scheduler, or None to count in this process.
        get_stream: Returns the token stream of `corpus`. A caller that needs the stream later passes this,
            so that the corpus is read only once. It is not called on a cache hit.

    Raises:
        CorpusError: If the corpus is unreadable, or no word reaches the min count.
    """
    used_stream = False

    def compute_counts() -> CountMatrix:
        nonlocal used_stream
        if get_stream and not (scheduler and corpus.is_rereadable):
            used_stream = True
            return _count_stream_tokens(get_stream(), config, jobs)
        if scheduler:
            from dimbound.counts.cluster import count_on_cluster

            return count_on_cluster(scheduler, corpus, config)
        return _count_corpus_tokens(corpus, config, jobs)

    counts = load_or_compute_counts(corpus, config, compute_counts) if use_cache else compute_counts()
    if not counts.is_pretokenized and not used_stream:  # creating a stream logs this warning itself
        warn_if_markup(counts.id_to_token, counts.frequencies, config.tokenizer)
    check_vocabulary(corpus.name, counts.frequencies, config.min_count)
    return counts.filter_by_min_count(config.min_count)


def count_stream(
    stream: TokenStream, config: CorpusConfig, jobs: int = 1, use_cache: bool = False
) -> CountMatrix:
    """Return the count matrix of `stream`. `config`, `jobs` and `use_cache` are as in `count_corpus`."""
    compute_counts = partial(_count_stream_tokens, stream, config, jobs)
    counts = load_or_compute_counts(stream, config, compute_counts) if use_cache else compute_counts()
    check_vocabulary(stream.name, counts.frequencies, config.min_count)
    return counts.filter_by_min_count(config.min_count)


def _count_corpus_tokens(corpus: Corpus, config: CorpusConfig, jobs: int) -> CountMatrix:
    """Return the counts of all tokens of `corpus`, regardless of the min count."""
    notices = Notices()
    encoder = TokenEncoder(config)
    counter = PairCounter(config.window)
    counter.add_chunks(encoder.encode_batches(corpus.iter_batches(config, notices), jobs), jobs)
    counts = build_count_matrix(encoder.id_to_token, encoder.frequencies, counter)
    return replace(counts, is_pretokenized=encoder.is_pretokenized, notices=notices.messages)


def _count_stream_tokens(stream: TokenStream, config: CorpusConfig, jobs: int) -> CountMatrix:
    """Return the counts of all tokens of `stream`, regardless of the min count."""
    counter = PairCounter(config.window)
    counter.add_chunks(stream.chunks, jobs)
    counts = build_count_matrix(stream.id_to_token, stream.frequencies, counter)
    return replace(counts, is_pretokenized=stream.is_pretokenized, notices=stream.notices)
