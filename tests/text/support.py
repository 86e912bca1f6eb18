"""Helpers for the tests of corpus reading."""

import itertools

from dimbound.config import CorpusConfig
from dimbound.text.corpus import open_corpus
from dimbound.text.token_encoder import TokenEncoder


def read_sentences(source, **options):
    """Return the non-empty sentences of the corpus `source` as token lists. `options` configure it."""
    config = CorpusConfig(**options)
    encoder = TokenEncoder(config)
    chunks = encoder.encode_batches(open_corpus(source).iter_batches(config), worker_count=1)
    token_ids = list(itertools.chain.from_iterable(chunks))
    id_to_token = encoder.id_to_token
    return [
        [id_to_token[token_id] for token_id in group]
        for is_sentence, group in itertools.groupby(token_ids, bool)
        if is_sentence
    ]


def write_file(path, content):
    """Write `content`, bytes or text to encode as UTF-8, to `path`, and return `path`."""
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_files(directory, contents):
    """Write each of `contents` to its relative path below `directory`, and return `directory`."""
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        write_file(directory / name, content)
    return directory


def format_test_id(value):
    """Return the pytest id for the parameter `value`, omitting file contents."""
    return value if isinstance(value, str) else ""
