"""Rule-based sentence splitting for line-wrapped prose. It needs no trained model."""

import re
from collections.abc import Iterable, Iterator

_ABBREVIATION_LIST = "mr mrs ms dr prof sr sra jr st mt vs cf fig no nr vol pp gen col capt rev gov sen mme"
_ABBREVIATIONS = frozenset(_ABBREVIATION_LIST.split())

_CLOSING_MARKS = "\"'”’“»«)\\]"
# Full stops, question and exclamation marks of the Latin, Arabic, Indic, Armenian, Ethiopic and CJK scripts.
# Group 1 is the terminator with any closing marks, and group 2 is the next character after the spaces.
_TERMINATOR = re.compile(rf"([.!?…؟۔।॥։።。！？][{_CLOSING_MARKS}]*) +(?=(\S))")
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n\s*|[\f\u2029]")
_WHITESPACE = re.compile(r"[^\S\0]+")
_UP_TO_LAST_WORD = re.compile(r"(.*\s)?(?=\S)", re.DOTALL)


def split_sentences(blocks: Iterable[str]) -> Iterator[str]:
    """Yield the text of `blocks`, rewrapped to one sentence per line.

    A sentence ends at a blank line, and at a terminator that neither ends an abbreviation nor precedes a
    lower-case letter. Each block must end in whitespace. Its last word is carried over to the next block,
    because the text that follows decides whether it ends a sentence.
    """
    carry_over = ""
    for block in blocks:
        text = carry_over + block
        match = _UP_TO_LAST_WORD.match(text)
        last_word_start = match.end() if match else 0
        last_word = text[last_word_start:].rstrip()
        gap = text[last_word_start + len(last_word) :]
        carry_over = last_word + ("\n\n" if _PARAGRAPH_BREAK.search(gap) else "\n" if "\n" in gap else " ")
        # The first character of the last word is included only as lookahead.
        yield _split_block(text[: last_word_start + 1])[:-1] if match else ""
    yield _split_block(carry_over) + "\n"


def _split_block(text: str) -> str:
    """Return `text` with a newline after each sentence, and other whitespace collapsed to single spaces.

    The readers reject text that contains NUL, so it can mark the sentence ends until the last step.
    """
    unwrapped_text = _WHITESPACE.sub(" ", _PARAGRAPH_BREAK.sub("\0", text))
    return _TERMINATOR.sub(_mark_sentence_end, unwrapped_text).replace("\0", "\n")


def _mark_sentence_end(match: re.Match[str]) -> str:
    """Return the replacement for a `match` of _TERMINATOR, which ends in NUL if a sentence ends there."""
    terminator, next_character = match[1], match[2]
    if next_character.islower() or next_character == "\0":
        return match[0]
    if terminator == ".":
        preceding_text = match.string[max(match.start() - 12, 0) : match.start()]
        word = preceding_text.rpartition(" ")[2].rpartition("\0")[2].lstrip("\"'(“‘[")
        last_part = word.rpartition(".")[2]
        is_initial = (  # as in J. Smith, U.S. and e.g.
            len(last_part) == 1
            and last_part.isalpha()
            and (last_part.isupper() or "." in word)
            and word != "I"
        )
        if is_initial or (
            word.lower() in _ABBREVIATIONS and (word.lower() != "no" or next_character.isdigit())
        ):
            return match[0]
    return f"{terminator}\0"
