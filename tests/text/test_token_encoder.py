"""The encoding of text as token ids."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dimbound.config import CorpusConfig
from dimbound.errors import CorpusError
from dimbound.text import token_encoder
from dimbound.text.string_interner import StringInterner
from dimbound.text.token_encoder import TokenEncoder, check_vocabulary
from dimbound.text.tokenizers import create_tokenizer, normalise_text
from tests.support import expect_error
from tests.support.counts import count_contexts
from tests.text.support import write_file

ALPHABET = "aAΣς_<>#@'-.é\u0301İ\u00a0\u200b\x1c\x07\t \n日"


@pytest.mark.slow
@given(st.lists(st.text(ALPHABET, max_size=40), max_size=4), st.sampled_from(["words", "whitespace"]))
def test_encode_batches_with_kernels_matches_python_tokenizer(texts, tokenizer):
    batches = [f"{text} {text[::-1]}longer-than-eight " for text in texts]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(token_encoder, "MIN_JIT_BATCH_LENGTH", 0)
        patch.setattr(StringInterner.__init__, "__defaults__", (2,))  # forces the hash table to grow
        encoder = TokenEncoder(CorpusConfig(tokenizer=tokenizer))
        token_ids = [
            token_id for chunk in encoder.encode_batches(batches, worker_count=2) for token_id in chunk
        ]
    expected = create_tokenizer(tokenizer)(normalise_text("".join(batches), lowercase=True))
    assert [encoder.id_to_token[token_id] for token_id in token_ids] == expected


def test_check_vocabulary_rejects_blank_file(tmp_path):
    with expect_error(CorpusError, match=r"empty\.txt.*no text"):
        count_contexts(write_file(tmp_path / "empty.txt", " \n\n"))


def test_check_vocabulary_rejects_min_count_above_every_frequency():
    with expect_error(CorpusError, "min_count"):
        check_vocabulary("corpus", np.array([0, 2, 1]), min_count=3)
