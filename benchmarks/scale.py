"""Reading, counting and searching, as the corpus grows."""

import bz2
import itertools
import json
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import dimbound
from benchmarks import corpora
from benchmarks.harness import (
    BenchmarkContext,
    check_equal,
    get_core_count,
    measure_command,
    print_comparison,
    time_call,
)
from dimbound.bounds.computation import BoundComputation, ExecutionConfig
from dimbound.bounds.levels import count_pairs_within_classes
from dimbound.bounds.pipeline import compute_bound
from dimbound.config import TIME_LIMIT, CorpusConfig
from dimbound.counts.counting import count_corpus
from dimbound.runtime.gensim_dependency import get_gensim_data_directory
from dimbound.text.corpus import open_corpus
from dimbound.text.formats.wikipedia import strip_wikitext
from dimbound.text.token_encoder import TokenEncoder

TOKEN_COUNTS = (1_000_000, 10_000_000, 100_000_000)
ALL_WORDS_CONFIG = CorpusConfig(1, tokenizer="whitespace")

STREAMING_GENSIM_SCRIPT = """
import sys
from gensim.models.word2vec import LineSentence, Word2Vec
Word2Vec(LineSentence(sys.argv[1]), workers=int(sys.argv[2]))
"""


def benchmark_counting(context: BenchmarkContext) -> None:
    """Compare reading and counting with gensim's `build_vocab`, and with a Counter of pairs."""
    previous_seconds = None
    for token_count in TOKEN_COUNTS:
        path = context.get_corpus_path(str(token_count))
        is_largest = token_count == TOKEN_COUNTS[-1]
        seconds, counts = time_call(
            lambda path=path: count_corpus(open_corpus(path), ALL_WORDS_CONFIG, get_core_count()),
            repeat_count=3 if is_largest else 5,
        )
        print(
            f"{token_count:,} tokens: {counts.vocabulary_size:,} words, {counts.rows.nnz:,} non-zero counts"
        )
        peer_seconds, sizes = time_call(partial(_build_gensim_vocabulary, path), 1 if is_largest else 3)
        check_equal("the tokens and words", (counts.token_count, counts.get_vocabulary_size(5)), sizes)
        print_comparison("  reading and counting / build_vocab", seconds, peer_seconds, 1)
        peer_seconds, pairs = time_call(partial(_count_pairs, path), 1 if is_largest else 3)
        expected_sum = sum(count * (bool(left) + bool(right)) for (left, right), count in pairs.items())
        check_equal("the pairs", counts.rows.sum(), expected_sum)
        print_comparison("  reading and counting / a Counter of pairs", seconds, peer_seconds, 10)
        if previous_seconds:
            print_comparison(
                "  its time / 12 times that of 10% of the tokens", seconds, 12 * previous_seconds, 1
            )
        previous_seconds = seconds
        del counts, pairs


def _build_gensim_vocabulary(path: Path) -> tuple[int, int]:
    from gensim.models.word2vec import LineSentence, Word2Vec

    model = Word2Vec()
    model.build_vocab(LineSentence(str(path)))
    return model.corpus_total_words, len(model.wv)


def _count_pairs(path: Path) -> Counter[tuple[str, str]]:
    pairs: Counter[tuple[str, str]] = Counter()
    with path.open(encoding="utf-8") as file:
        for line in file:
            if words := line.lower().split():
                pairs.update(itertools.pairwise(["", *words, ""]))
    return pairs


def benchmark_tokenizer(context: BenchmarkContext) -> None:
    """Compare the default tokenizer with NLTK's on punctuated text, and wikitext stripping with gensim's."""
    from gensim.corpora.wikicorpus import filter_wiki

    path = context.scratch_directory / "punctuated.txt"
    path.write_text(corpora.read_dictionary("gcide")[:10_000_000])

    def count_tokens(tokenizer: str) -> int:
        config = CorpusConfig(tokenizer=tokenizer)
        return sum(map(len, TokenEncoder(config).encode_batches(open_corpus(path).iter_batches(config), 1)))

    seconds, _ = time_call(partial(count_tokens, "words"), 3)
    peer_seconds, _ = time_call(partial(count_tokens, "nltk"))
    print_comparison("The default tokenizer, 10 MB / NLTK's word tokenizer", seconds, peer_seconds, 5)

    with bz2.open(next(get_gensim_data_directory().glob("enwiki-latest-pages-articles1*.bz2"))) as dump:
        pages = [page.text or "" for page in ElementTree.parse(dump).iterfind(".//{*}text")]
    seconds, _ = time_call(lambda: [strip_wikitext(page, {"file", "image", "category"}) for page in pages], 3)
    peer_seconds, _ = time_call(lambda: [filter_wiki(page) for page in pages], 3)
    label = f"Wikitext to prose, {sum(map(len, pages)) / 1e6:.1f} MB / gensim's filter_wiki"
    print_comparison(label, seconds, peer_seconds)


def benchmark_search(context: BenchmarkContext) -> None:
    """Check that the search's time grows no faster than the number of pairs within classes."""
    dimbound.bound(context.get_corpus_path(str(TOKEN_COUNTS[0])), cache=False)  # loads the compiled code
    previous_seconds = previous_pair_count = None
    for token_count in TOKEN_COUNTS:
        computation = BoundComputation.from_corpus(
            open_corpus(context.get_corpus_path(str(token_count))),
            CorpusConfig(tokenizer="whitespace"),
            ExecutionConfig(TIME_LIMIT, None, cache=False),
        )
        seconds, result = time_call(partial(compute_bound, computation))
        classes = computation.levels.classes.group_by_class(result.vocabulary)
        pair_count, max_class_size = count_pairs_within_classes(classes), max(map(len, classes.values()))
        print(
            f"{token_count:,} tokens: {result.vocabulary:,} words, {max_class_size:,} in the largest class, "
            f"{pair_count:,} pairs within classes; a clique of {result.clique_size}, "
            f"proven: {result.proven}, {seconds:.2f} s"
        )
        if previous_seconds and result.proven:
            time_growth, pair_growth = seconds / previous_seconds, pair_count / previous_pair_count
            print_comparison("  growth of the search / of the pairs", time_growth, pair_growth, 1, "x")
        previous_seconds, previous_pair_count = seconds, pair_count
        del computation


def benchmark_large_bound(context: BenchmarkContext) -> None:
    """Compare `bound` with one training at gensim's defaults, which are faster than the paper's settings."""
    for token_count in TOKEN_COUNTS:
        ours = measure_command(context.build_command("bound", str(token_count), 5, "--in-memory"))
        is_proven = json.loads(ours.output)["proven"]
        print(f"{token_count:,} tokens, proven: {is_proven}")
        if not is_proven:  # the run timed out, so its time is not comparable
            continue
        arguments = (context.get_corpus_path(str(token_count)), get_core_count())
        peer = measure_command([sys.executable, "-c", STREAMING_GENSIM_SCRIPT, *map(str, arguments)])
        label = f"bound --in-memory, {token_count:,} tokens / one gensim training"
        print_comparison(label, ours.seconds, peer.seconds, 10 if token_count == TOKEN_COUNTS[-1] else None)
        print_comparison("  peak memory / the limit", ours.megabytes, 4000, 1, "MB")


def benchmark_cluster(context: BenchmarkContext) -> None:
    """Compare counting on a local Dask cluster with threads, and measure the client's share of CPU time."""
    from distributed import LocalCluster

    path, config, core_count = (
        context.scratch_directory / "wikipedia-prose.txt",
        CorpusConfig(1),
        get_core_count(),
    )
    with path.open("w", encoding="utf-8") as file:
        file.writelines(
            open_corpus(corpora.get_wikipedia_path(context.shared_directory)).iter_batches(config)
        )
    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(
        host="127.0.0.1", n_workers=core_count, threads_per_worker=1, memory_limit=0, **options
    ) as cluster:
        scheduler = cluster.scheduler_address
        count_corpus(
            open_corpus(context.get_corpus_path(str(TOKEN_COUNTS[0]))), config, 1, scheduler=scheduler
        )
        worker_seconds, client_seconds = -_get_worker_cpu_seconds(cluster), -time.process_time()
        seconds, counts = time_call(lambda: count_corpus(open_corpus(path), config, scheduler=scheduler))
        client_seconds += time.process_time()
        worker_seconds += _get_worker_cpu_seconds(cluster)
    local_seconds, local_counts = time_call(lambda: count_corpus(open_corpus(path), config, core_count))
    check_equal("the counts", counts.compute_fingerprint(), local_counts.compute_fingerprint())
    label = f"Counting {counts.token_count:,} tokens on {core_count} workers / on threads"
    print_comparison(label, seconds, local_seconds)
    print(
        f"  CPU time: {worker_seconds:.1f} s on the workers, {client_seconds:.1f} s in client and scheduler"
    )
    print_comparison(
        "  their share of it / 10%", client_seconds / (client_seconds + worker_seconds), 0.1, 1, ""
    )


def _get_worker_cpu_seconds(cluster: object) -> float:
    from distributed import Client

    with Client(cluster, set_as_default=False) as client:
        return sum(client.run(time.process_time).values())
