"""The readers of tables, JSON and vector files, against pandas and gensim."""

import itertools
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas
from gensim.models import KeyedVectors

from benchmarks.harness import BenchmarkContext, check_equal, print_comparison, time_call
from dimbound.config import CorpusConfig
from dimbound.text.corpus import open_corpus
from dimbound.text.token_encoder import TokenEncoder
from dimbound.vectors.formats.reader import read_vectors


def benchmark_readers(context: BenchmarkContext) -> None:
    """Time reading the novels as records up to their word frequencies, and reading word2vec's text format."""
    lines = context.get_corpus_path("gutenberg").read_text(encoding="utf-8").splitlines()
    frame, directory = pandas.DataFrame({"id": range(len(lines)), "text": lines}), context.scratch_directory
    frame.to_csv(directory / "texts.csv", index=False)
    frame.to_json(directory / "texts.jsonl", orient="records", lines=True)
    frame.assign(text=frame["text"].str.split()).to_json(
        directory / "tokens.jsonl", orient="records", lines=True
    )
    for name in ("texts.csv", "texts.jsonl", "tokens.jsonl"):
        seconds, token_count = time_call(partial(_count_tokens, directory / name), 5)
        peer_seconds, peer_token_count = time_call(partial(_count_tokens_with_pandas, directory / name), 5)
        check_equal("tokens", token_count, peer_token_count)
        print_comparison(f"{name}, {token_count:,} tokens / pandas and Counter", seconds, peer_seconds, 2)

    vectors, path = KeyedVectors(200), directory / "vectors.vec"
    vectors.add_vectors(
        [f"word{row}" for row in range(40_000)], np.random.default_rng(0).normal(size=(40_000, 200))
    )
    vectors.save_word2vec_format(str(path))
    seconds, actual = time_call(partial(read_vectors, path), 3)
    peer_seconds, expected = time_call(partial(KeyedVectors.load_word2vec_format, path), 3)
    check_equal("equal vectors", np.array_equal(actual.matrix, expected.vectors), True)
    print_comparison("word2vec text, 40,000 words in 200 dimensions / gensim", seconds, peer_seconds, 2)


def _count_tokens(path: Path) -> int:
    config = CorpusConfig(tokenizer="whitespace")
    chunks = TokenEncoder(config).encode_batches(open_corpus(path).iter_batches(config), 2)
    return sum(int(np.count_nonzero(chunk)) for chunk in chunks)


def _count_tokens_with_pandas(path: Path) -> int:
    if path.suffix == ".csv":
        values = pandas.read_csv(path, keep_default_na=False)["text"]
    else:
        values = pandas.read_json(path, lines=True)["text"]
    sentences = (
        value.lower().split() if isinstance(value, str) else map(str.lower, value) for value in values
    )
    return Counter(itertools.chain.from_iterable(sentences)).total()
