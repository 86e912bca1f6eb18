"""The benchmarks' corpora: shared files, installed dictionaries, and generated text."""

import gzip
import lzma
import os
import re
from pathlib import Path

import numpy as np

from dimbound.config import CorpusConfig
from dimbound.text.corpus import open_corpus
from dimbound.text.token_encoder import TokenEncoder

DICTIONARY_DIRECTORY = Path("/usr/share/dictd")

# These two make the distinct words and pairs of generated text grow as they do in Machado and GCIDE.
HEAPS_EXPONENT = 0.6
MEAN_RUN_LENGTH = 2

_DICTIONARY_MARKUP = re.compile(r"\[[^\[\]]*\]|\\[^\\\n]*\\")


def write_corpus(name: str, shared_directory: Path, path: Path) -> None:
    """Write a corpus to `path` as plain text.

    `name` is a corpus in `shared_directory`, a dictionary, "half-" and a dictionary, or a token count.
    """
    if name.isdecimal():
        write_extended_corpus(get_wikipedia_path(shared_directory), int(name), path)
    elif (dictionary := name.removeprefix("half-")) in ("gcide", "wn"):
        path.write_text(extract_dictionary_words(dictionary, step=1 if dictionary == name else 2))
    else:
        path.write_bytes(lzma.decompress(get_shared_path(name, shared_directory).read_bytes()))


def get_shared_path(name: str, shared_directory: Path) -> Path:
    """Return the compressed corpus `name` in `shared_directory`."""
    return shared_directory / "data" / "corpora" / f"{name}.txt.xz"


def get_wikipedia_path(shared_directory: Path) -> Path:
    """Return the file in DIMBOUND_WIKIPEDIA, or else the 20 million tokens in `shared_directory`."""
    return Path(os.environ.get("DIMBOUND_WIKIPEDIA", get_shared_path("wikipedia", shared_directory)))


def read_dictionary(name: str) -> str:
    """Return the text of Debian's package dict-`name`, with its punctuation and markup."""
    path = DICTIONARY_DIRECTORY / f"{name}.dict.dz"
    if not path.exists():
        raise SystemExit(f"{path} is missing. Install Debian's dict-{name}.")
    return gzip.decompress(path.read_bytes()).decode("ascii", "ignore")


def extract_dictionary_words(name: str, step: int = 1) -> str:
    """Return the words of every `step`-th entry of the dictionary `name`, one entry a line."""
    text = _DICTIONARY_MARKUP.sub(" ", read_dictionary(name)).lower()
    entries = re.split(r"\n(?=\S)", text)[::step]
    return "".join(" ".join(re.findall("[a-z]+", entry)) + "\n" for entry in entries)


def write_extended_corpus(source_path: Path, token_count: int, output_path: Path) -> None:
    """Write `token_count` tokens to `output_path`: those of `source_path`, and then generated ones.

    Generated text consists of short runs copied from earlier positions, mixed with new words.
    """
    encoder = TokenEncoder(CorpusConfig())
    chunks = []
    for chunk in encoder.encode_batches(open_corpus(source_path).iter_batches(encoder.config), 1):
        chunks.append(chunk)
        if encoder.frequencies.sum() >= token_count:
            break
    token_ids = np.concatenate(chunks)
    id_to_token = ["\n", *encoder.id_to_token[1:]]
    generator = np.random.default_rng(0)
    while np.count_nonzero(token_ids) < token_count:
        size = len(token_ids)
        indices = np.arange(size // 10)
        run_starts = np.maximum.accumulate(indices * (generator.random(len(indices)) < 1 / MEAN_RUN_LENGTH))
        source_starts = generator.integers(size, size=len(indices))[run_starts]
        extension = token_ids[(source_starts + indices - run_starts) % size]
        new_word_rate = HEAPS_EXPONENT * len(id_to_token) / size
        new_word_indices = np.flatnonzero(generator.random(len(indices)) < new_word_rate)
        extension[new_word_indices] = len(id_to_token) + np.arange(len(new_word_indices))
        id_to_token += [f"w{token_id:x}" for token_id in extension[new_word_indices].tolist()]
        token_ids = np.concatenate([token_ids, extension])
    token_ids = token_ids[: np.flatnonzero(token_ids)[token_count - 1] + 1]
    tokens = np.array(id_to_token, object)
    with output_path.open("w", encoding="utf-8") as file:
        for start in range(0, len(token_ids), 1_000_000):
            file.write(" ".join(tokens[token_ids[start : start + 1_000_000]].tolist()) + " ")
