"""The tokenizers and text normalisation."""

import pytest

from dimbound.text.tokenizers import BOUNDARY, create_tokenizer, normalise_text
from tests.text.support import read_sentences, write_file


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("don't stop-gap, (ok)!", ["don't", "stop-gap", ",", "(", "ok", ")", "!"]),
        ("'tis--l’été 3.5 a_b", ["'", "tis", "-", "-", "l’été", "3", ".", "5", "a_b"]),
        ("new_york, user_17 _so_ a__b", ["new_york", ",", "user_17", "_", "so", "_", "a__b"]),
        (
            "<unk>. </s> 1 @,@ 0 @-@ [CLS] -LRB-",
            ["<unk>", ".", "</s>", "1", "@,@", "0", "@-@", "[CLS]", "-LRB-"],
        ),
        ("play ##ing lo@@ w ▁a", ["play", "##ing", "lo@@", "w", "▁a"]),
        ("a<b>c [sic]", ["a", "<", "b", ">", "c", "[", "sic", "]"]),
        ("हिन्दी भाषा كَتَبَ می\u200cروم", ["हिन्दी", "भाषा", "كَتَبَ", "می\u200cروم"]),
        ("Οδυσσέας İstanbul'da ılık", ["Οδυσσέας", "İstanbul'da", "ılık"]),
        ("a\u200b \x07b\nc", ["a", "b", BOUNDARY, "c"]),
    ],
)
def test_words_tokenizer_separates_words_from_punctuation(text, expected):
    assert create_tokenizer("words")(text) == expected


def test_words_tokenizer_supports_version_1(tmp_path):
    path = write_file(tmp_path / "a.txt", "İz a_b <c>")
    assert read_sentences(path, tokenizer_version=1) == [["i\u0307z", *"a_b<c>"]]


def test_nltk_tokenizer_splits_each_line_separately():
    assert create_tokenizer("nltk")("don't go.\nok") == ["do", "n't", "go", ".", BOUNDARY, "ok"]


def test_normalise_text_folds_turkish_capital_i():
    assert normalise_text("İzmir I\u0307zmir", lowercase=True) == "izmir izmir"


def test_normalise_text_can_preserve_case():
    assert normalise_text("İzmir", lowercase=False) == "İzmir"


@pytest.mark.parametrize("character", ["\u00ad", "\u2060"], ids=["soft hyphen", "word joiner"])
@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_normalise_text_removes_invisible_character_from_word(tmp_path, tokenizer, character):
    path = write_file(tmp_path / "a.txt", f"the mil{character}ler {character} miller")
    assert read_sentences(path, tokenizer=tokenizer) == [["the", "miller", "miller"]]


def test_normalise_text_does_not_split_token_list_at_soft_hyphen():
    assert read_sentences([["a", "\u00ad", "b\u00adc"]]) == [["a", "bc"]]


def test_words_tokenizer_supports_version_2(tmp_path):
    assert read_sentences(write_file(tmp_path / "a.txt", "mil\u00adler"), tokenizer_version=2) == [
        ["mil", "ler"]
    ]
