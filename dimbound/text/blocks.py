"""Regrouping of text into blocks that end at whitespace, with a check that it is segmented into words."""

import re
from collections.abc import Iterable, Iterator

from dimbound.errors import CorpusError

BLOCK_LENGTH = 1 << 21  # characters
MAX_WORD_LENGTH = 1 << 20  # characters

_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)

# Chinese and Japanese characters. Katakana is excluded, because its single words are long.
_IDEOGRAPHS = re.compile("[\u3040-\u309f\u3400-\u9fff\U00020000-\U0002ffff]")
# The letters of Thai, Lao, Tibetan, Burmese and Khmer, which are also written without spaces.
_UNSPACED_LETTERS = re.compile("[\u0e00-\u109f\u1780-\u17ff]")
# The words of segmented text are typically far shorter than these limits.
MAX_IDEOGRAPHS_PER_WORD = 6
MAX_LETTERS_PER_WORD = 18


def iter_text_blocks(named_texts: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Concatenate texts, and yield blocks of about BLOCK_LENGTH characters that do not split a word.

    `named_texts` are (file name, text) pairs, and the last text must end in whitespace. Raise CorpusError if
    a word exceeds MAX_WORD_LENGTH, or if most of the text is not segmented into words.
    """
    buffer: list[str] = []
    segmentation_checker = _SegmentationChecker()
    buffered_length, name = 0, ""
    for name, text in named_texts:
        for start in range(0, len(text), BLOCK_LENGTH):
            buffer.append(text[start : start + BLOCK_LENGTH])
            buffered_length += len(buffer[-1])
            if buffered_length >= BLOCK_LENGTH:
                block = "".join(buffer)
                match = _UP_TO_LAST_SPACE.match(block)
                split_index = match.end() if match else 0
                segmentation_checker.check_block(name, block)
                if len(block) - split_index > MAX_WORD_LENGTH:
                    raise CorpusError(
                        f"{name} has more than {MAX_WORD_LENGTH:,} consecutive characters without "
                        "whitespace. Separate its words with spaces."
                    )
                buffer, buffered_length = [block[split_index:]], len(block) - split_index
                yield block[:split_index]
    if block := "".join(buffer):
        segmentation_checker.check_block(name, block)
        yield block


class _SegmentationChecker:
    """A running estimate of how much of a corpus lacks spaces between its words."""

    def __init__(self) -> None:
        self._total_length = self._unsegmented_length = 0.0

    def check_block(self, name: str, block: str) -> None:
        """Sample `block`, from the file `name`. Raise CorpusError if most text so far is unsegmented."""
        self._total_length += len(block)
        if block.isascii():
            return
        step = max(len(block) // 16, 500)
        sample = "\n".join(block[start : start + 500] for start in range(0, len(block), step))
        # The limit is stricter if no line of the sample contains a space.
        max_ideographs = MAX_IDEOGRAPHS_PER_WORD if re.search(r"\S[^\S\n]+\S", sample) else 2
        words = sample.split() if _IDEOGRAPHS.search(sample) or _UNSPACED_LETTERS.search(sample) else []
        overlong_words = (
            word
            for word in words
            if len(_IDEOGRAPHS.findall(word)) > max_ideographs
            or len(_UNSPACED_LETTERS.findall(word)) > MAX_LETTERS_PER_WORD
        )
        self._unsegmented_length += len(block) * sum(map(len, overlong_words)) / len(sample)
        if 2 * self._unsegmented_length > self._total_length:
            raise CorpusError(
                f"{name} has no spaces between its words, so entire phrases would be counted as words. Run "
                "a word segmenter first, such as jieba (Chinese), MeCab (Japanese) or PyThaiNLP (Thai)."
            )
