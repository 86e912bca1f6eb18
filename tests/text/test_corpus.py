"""Reading a corpus from plain text files, pipes and token lists."""

import bz2
import gzip
import lzma
import os
import threading
import unicodedata

import numpy as np
import pytest

import dimbound
from dimbound.errors import CorpusError, UsageError
from tests.support import TOY_CORPUS, brute_force, expect_error, write_corpus
from tests.support.counts import count_contexts
from tests.text.support import read_sentences, write_file

TEXT = "O café é bom\nthe cat sat\no café the cat\n"

TEXT_VARIANTS = {
    "crlf.txt": TEXT.replace("\n", "\r\n").encode(),
    "cr.txt": TEXT.replace("\n", "\r").encode(),
    "bom.txt": TEXT.encode("utf-8-sig"),
    "blank_lines.txt": f"\n \n{TEXT}".replace("\n", "\n\n").encode(),
    "no_final_newline.txt": TEXT.rstrip().encode(),
    "spaces.txt": TEXT.replace(" ", "\t\u00a0").encode(),
    "upper.txt": TEXT.upper().encode(),
    "decomposed.txt": unicodedata.normalize("NFD", TEXT).encode(),
    "a.txt.GZ": gzip.compress(TEXT.encode()),
    "a.bz2": bz2.compress(TEXT.encode()),
    "a.xz": lzma.compress(TEXT.encode()),
}


@pytest.mark.parametrize("name", TEXT_VARIANTS)
@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_iter_batches_gives_same_counts_for_every_text_variant(tmp_path, name, tokenizer):
    path = write_file(tmp_path / name, TEXT_VARIANTS[name])
    expected = brute_force.count_rows([line.split() for line in TEXT.lower().splitlines()])
    assert count_contexts(path, tokenizer=tokenizer) == expected


def test_iter_batches_does_not_confuse_token_with_boundary():
    assert count_contexts([["<>", "a", "", "<s>"]])["a"] == {"<>": 1, "<s>": 1}


def test_iter_batches_normalises_token_lists_without_tokenising():
    assert set(count_contexts([["New York!", "E\u0301"]])) == {"new york!", "é"}


def test_iter_batches_can_preserve_case_of_token_lists():
    assert set(count_contexts([["A", "a"]], lowercase=False)) == {"A", "a"}


@pytest.mark.parametrize("sequence_type", [list, np.array])
def test_iter_batches_accepts_integer_tokens(sequence_type):
    sentences = [sequence_type([17, 4, 2001]), sequence_type([4, 9])]
    assert read_sentences(sentences) == [["17", "4", "2001"], ["4", "9"]]


def test_iter_batches_rejects_field_for_token_lists():
    with expect_error(UsageError, "field", match="'x'"):
        read_sentences([[17, 4, 2001], [4, 9]], field="x")


@pytest.mark.parametrize(
    "source",
    [
        ["the cat sat", "a dog"],
        iter(["the cat sat"]),
        [[1.5, 2]],
        [[True]],
        [None],
        [["\ud800"]],
        [[b"a"]],
        ["is it so?"],
        [{"text": "a"}],
    ],
)
def test_corpus_rejects_invalid_token_lists(source):
    with expect_error(CorpusError, match=r"line\.split\(\)"):
        count_contexts(source)


@pytest.mark.slow
def test_train_reads_named_pipe_only_once(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=write_corpus, args=(pipe, TOY_CORPUS), daemon=True).start()
    assert len(dimbound.train(pipe, "bound", min_count=1).wv) == 9
