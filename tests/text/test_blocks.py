"""The checks that a text is segmented into words."""

import pytest

from dimbound.errors import CorpusError
from dimbound.text.blocks import MAX_WORD_LENGTH
from tests.support import expect_error
from tests.support.counts import count_contexts
from tests.text.support import write_file


@pytest.mark.parametrize(
    "text",
    [
        "我们今天去北京看朋友，他们都很高兴。\n" * 9,
        "我喜欢猫\n你喜欢狗\n",
        "วันนี้เราจะไปเที่ยวทะเลกัน แล้วกลับมาบ้านตอนเย็นวันอาทิตย์\n",
    ],
    ids=["chinese", "short_chinese", "thai"],
)
def test_iter_text_blocks_rejects_unsegmented_text(tmp_path, text):
    with expect_error(CorpusError, match=r"a\.txt.*segment"):
        count_contexts(write_file(tmp_path / "a.txt", text))


@pytest.mark.parametrize(
    "text",
    [
        "我们 今天 去 北京 。\n",
        "a long english line with 我们今天去北京看朋友 in it\n",
        "오늘 우리는 서울에 갑니다\n",
    ],
    ids=["chinese", "mostly_english", "korean"],
)
def test_iter_text_blocks_accepts_segmented_text(tmp_path, text):
    assert set(count_contexts(write_file(tmp_path / "a.txt", text))) == set(text.split())


def test_iter_text_blocks_rejects_word_above_max_length(tmp_path):
    with expect_error(CorpusError, match=rf"a\.txt.*{MAX_WORD_LENGTH:,}"):
        count_contexts(write_file(tmp_path / "a.txt", "x" * 2_200_000))
