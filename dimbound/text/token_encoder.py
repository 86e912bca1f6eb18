"""Encoding of a corpus's batches as arrays of integer token ids."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, partial

import numpy as np

from dimbound.arrays import IntArray, TokenIdArray
from dimbound.config import CorpusConfig
from dimbound.errors import CorpusError
from dimbound.messages import Parameter
from dimbound.runtime.progress import log_progress
from dimbound.runtime.threads import iter_results_in_order, open_thread_pool
from dimbound.text.corpus import Batch
from dimbound.text.tokenizers import BOUNDARY, MemoizedFunction, Tokenizer, create_tokenizer, normalise_text

# For a batch of fewer characters, loading the Numba kernels takes more time than they save.
MIN_JIT_BATCH_LENGTH = 1 << 20


class TokenEncoder:
    """A growing vocabulary, which assigns ids from 1 in order of first occurrence. BOUNDARY has id 0.

    Attributes:
        config: The tokenizer and normalisation to apply to text.
        frequencies: The number of occurrences of each id so far. That of BOUNDARY is always 0.
        is_pretokenized: Whether all input so far was token lists, so that no tokenizer was applied.
    """

    def __init__(self, config: CorpusConfig) -> None:
        self.config = config
        self.frequencies = np.zeros(1, np.int64)
        self.is_pretokenized = True
        self._token_to_id: defaultdict[str, int] = defaultdict(itertools.count(1).__next__, {BOUNDARY: 0})
        self._raw_token_to_id = MemoizedFunction(partial(_encode_token, config, self._token_to_id))

    @property
    def id_to_token(self) -> list[str]:
        """A new list of the tokens, indexed by id."""
        return list(self._token_to_id)

    def encode_tokens(self, tokens: list[str]) -> TokenIdArray:
        """Return the ids of `tokens`, adding new ones to the vocabulary. `frequencies` is not updated."""
        return np.fromiter(map(self._token_to_id.__getitem__, tokens), np.int32, len(tokens))

    def add_frequencies(self, frequencies: IntArray) -> None:
        """Add `frequencies`, which has an entry for every id, to the totals. The array is reused for them."""
        frequencies[: len(self.frequencies)] += self.frequencies
        frequencies[0] = 0
        self.frequencies = frequencies
        log_progress(f"Reading: {frequencies.sum():,} tokens")

    def encode_batches(self, batches: Iterable[Batch], worker_count: int) -> Iterator[TokenIdArray]:
        """Yield the token ids of each of `batches`, using `worker_count` threads, and update the totals."""
        for token_ids in self._iter_token_ids(iter(batches), worker_count):
            self.add_frequencies(np.bincount(token_ids, minlength=len(self._token_to_id)))
            yield token_ids

    @cached_property
    def _tokenize(self) -> Tokenizer:
        return create_tokenizer(self.config.tokenizer, self.config.tokenizer_version)

    def _encode_token_list(self, tokens: list[str]) -> TokenIdArray:
        token_ids = np.fromiter(map(self._raw_token_to_id.__getitem__, tokens), np.int32, len(tokens))
        return token_ids[token_ids >= 0]

    def _encode_text(self, text: str) -> TokenIdArray:
        self.is_pretokenized = self.is_pretokenized and not text.strip()
        text = normalise_text(text, self.config.lowercase, self.config.tokenizer_version)
        return self.encode_tokens(self._tokenize(text))

    def _iter_token_ids(self, batches: Iterator[Batch], worker_count: int) -> Iterator[TokenIdArray]:
        """Encode in pure Python up to the first large text batch, and with the Numba kernels from there on.

        NLTK's tokenizer needs entire lines, so it never uses the kernels.
        """
        for batch in batches:
            if isinstance(batch, list):
                yield self._encode_token_list(batch)
            elif len(batch) < MIN_JIT_BATCH_LENGTH or self.config.tokenizer == "nltk":
                yield self._encode_text(batch)
            else:
                yield from self._encode_with_cache(itertools.chain([batch], batches), worker_count)

    def _encode_with_cache(self, batches: Iterator[Batch], worker_count: int) -> Iterator[TokenIdArray]:
        """Split text batches in parallel, and tokenise each distinct whitespace-delimited string once."""
        from dimbound.text.string_interner import TokenizationCache, split_block

        cache = TokenizationCache(self._encode_text)
        with open_thread_pool(worker_count) as pool:
            # Token lists also pass through the pool, which preserves the order of the batches.
            futures = (
                pool.submit(list if isinstance(batch, list) else split_block, batch)  # type: ignore[arg-type]
                for batch in batches
            )
            for result in iter_results_in_order(futures, worker_count + 1):
                yield (
                    self._encode_token_list(result)
                    if isinstance(result, list)
                    else cache.encode_block(*result)
                )


def _encode_token(config: CorpusConfig, token_to_id: defaultdict[str, int], token: str) -> int:
    """Return the id in `token_to_id` of `token` as `config` normalises it, or -1 if nothing is left of it."""
    text = normalise_text(token, config.lowercase, config.tokenizer_version)
    return token_to_id[text] if text or token == BOUNDARY else -1


def check_vocabulary(name: str, frequencies: IntArray, min_count: int) -> None:
    """Raise CorpusError, naming the corpus `name`, unless one of `frequencies` reaches `min_count`."""
    if not (max_frequency := int(frequencies.max(initial=0))):
        raise CorpusError(f"The corpus ({name}) contains no text. Specify a non-empty corpus.")
    if max_frequency < min_count:
        raise CorpusError(
            f"No word occurs {min_count} times or more: the highest count is {max_frequency}. Lower ",
            Parameter("min_count"),
            ", or use a larger corpus.",
        )
