"""The warning for corpora whose tokens include markup."""

import pytest

from dimbound.messages import Parameter
from tests.support.counts import count_contexts
from tests.text.support import write_file

SUBTITLE = "1\n00:00:01,100 --> 00:00:02,900\nWell, the cat sat down\nand the dog ran off.\n\n"


@pytest.mark.parametrize(
    ("text", "expected_share", "expected_hint"),
    [
        ("the/DET cat/NOUN sat/VERB\n", "/ 33%", Parameter("tokenizer", "whitespace")),
        (SUBTITLE, ": 1", "time codes"),
        ("A page of <b>bold</b>text<br>here\n", "< 1", "tags"),
        ("rye bread,soap,green tea\n", ", 29%", Parameter("input_format", "baskets")),
    ],
    ids=["tagged", "subtitles", "html", "baskets"],
)
def test_warn_if_markup_reports_share_with_hint(tmp_path, caplog, text, expected_share, expected_hint):
    count_contexts(write_file(tmp_path / "a.txt", text * 30))
    assert expected_share in caplog.text
    assert str(expected_hint) in caplog.text


@pytest.mark.parametrize(
    "text", ["item_1 17 sku-9\n", '"Is it so?" she asked him, and he said that it was.\n', "so good 😀 🎉\n"]
)
def test_warn_if_markup_ignores_ids_dialogue_and_emoji(tmp_path, caplog, text):
    assert count_contexts(write_file(tmp_path / "a.txt", text * 50))
    assert not caplog.text


def test_warn_if_markup_ignores_sample_corpus(caplog):
    assert count_contexts("sample")
    assert not caplog.text
