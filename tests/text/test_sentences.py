"""Sentence splitting of line-wrapped prose."""

import pytest

from dimbound.config import CorpusConfig
from dimbound.text import blocks
from dimbound.text.corpus import open_corpus
from tests.text.support import write_file

WRAPPED_TEXT = """Mr. Smith met J. R. Jones,
i.e. the U.S. Consul. "Was it late?" he
asked. So was I. It cost 3.5 dollars!
A title
 \t
No. 7 is here. यह घर है। वह नहीं
"""


@pytest.mark.parametrize("block_length", [1, 7, 20, 999])
def test_split_sentences_finds_same_sentences_at_any_block_length(tmp_path, monkeypatch, block_length):
    monkeypatch.setattr(blocks, "BLOCK_LENGTH", block_length)
    corpus = open_corpus(write_file(tmp_path / "a.txt", WRAPPED_TEXT))
    text = "".join(corpus.iter_batches(CorpusConfig(split_sentences=True)))
    assert [" ".join(line.split()) for line in text.split("\n") if line.strip()] == [
        "Mr. Smith met J. R. Jones, i.e. the U.S. Consul.",
        '"Was it late?" he asked.',
        "So was I.",
        "It cost 3.5 dollars!",
        "A title",
        "No. 7 is here.",
        "यह घर है।",
        "वह नहीं",
    ]
