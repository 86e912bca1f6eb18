"""Tokenizers. Each converts text to a flat list of tokens, with BOUNDARY for every line break."""

import unicodedata
from collections.abc import Callable

from dimbound.config import TOKENIZER_VERSION

# The sentence boundary marker. No token is empty, so it cannot collide with one.
BOUNDARY = ""

IGNORED_CHARACTERS = "\u00ad\u2060"  # the soft hyphen and the word joiner

Tokenizer = Callable[[str], list[str]]

# Combining marks (\p{M}) are word characters, or Hindi and Arabic words would be split at their vowels.
_LETTERS = r"[\p{L}\p{M}\p{N}]+"
# Apostrophes, hyphens, and the two zero-width joiners that occur inside Persian and Indic words.
_JOINER = r"['’\-\u2010\u2011\u200c\u200d]"
_ANY_OTHER = r"[^\s\p{Cc}\p{Cf}]"
_WORD = rf"{_LETTERS}(?:(?:{_JOINER}|_+){_LETTERS})*"
# The special tokens of other tokenizers, which must not be split.
_SPECIAL_TOKENS = (
    rf"(?<![\w>])<[/|]?{_WORD}\|?>(?![\w<])",  # <unk>, </s>
    r"@[-.,]@",  # WikiText's escaped punctuation
    r"(?i:\[(?:unk|cls|sep|pad|mask)\]|-[lr][rsc]b-)",  # BERT's tokens, and the Penn Treebank's brackets
    rf"^(?:##|▁|__label__){_WORD}",  # subwords, and fastText's labels
)
TOKEN_PATTERN = rf"{_WORD}(?:@@$)?|(?=[-<@\[#▁_])(?:{'|'.join(_SPECIAL_TOKENS)})|{_ANY_OTHER}"
# Earlier versions are retained for the graphs and results that were counted with them.
_VERSION_1_PATTERN = rf"{_LETTERS}(?:{_JOINER}{_LETTERS})*|{_ANY_OTHER}"


class MemoizedFunction[K, V](dict[K, V]):
    """The results of `function` by argument. A lookup is faster than a call to `functools.cache`."""

    def __init__(self, function: Callable[[K], V]) -> None:
        self.function = function

    def __missing__(self, key: K) -> V:
        return self.setdefault(key, self.function(key))


def normalise_text(text: str, lowercase: bool, version: int = TOKENIZER_VERSION) -> str:
    """Return `text` in Unicode NFC, and lower-cased if `lowercase`, as the tokenizer `version` defines it."""
    if version > 2:
        for character in IGNORED_CHARACTERS:
            text = text.replace(character, "")
    if lowercase:
        text = text.lower()
        if version > 1:
            text = text.replace("i\u0307", "i")  # `str.lower` maps the Turkish İ to i and a combining dot
    return unicodedata.normalize("NFC", text)


def create_tokenizer(name: str, version: int = TOKENIZER_VERSION) -> Tokenizer:
    """Return the tokenizer `name`: "whitespace", "nltk" or "words". `version` applies only to "words"."""
    if name == "whitespace":
        return _split_on_whitespace
    if name == "nltk":
        from nltk.tokenize import NLTKWordTokenizer

        return _make_line_tokenizer(NLTKWordTokenizer().tokenize)
    return _make_word_tokenizer(version)


def _make_line_tokenizer(tokenize_line: Tokenizer) -> Tokenizer:
    """Return a tokenizer that applies `tokenize_line` to each line, with BOUNDARY between the lines."""

    def tokenize(text: str) -> list[str]:
        tokens: list[str] = []
        for line in text.split("\n"):
            tokens += tokenize_line(line)
            tokens.append(BOUNDARY)
        tokens.pop()
        return tokens

    return tokenize


def _split_on_whitespace(text: str) -> list[str]:
    """Return the same as `_make_line_tokenizer(str.split)(text)`, without a call per line.

    The readers reject text that contains NUL, so it can serve as a placeholder for the line breaks.
    """
    return [BOUNDARY if token == "\0" else token for token in text.replace("\n", " \0 ").split()]


def _make_word_tokenizer(version: int) -> Tokenizer:
    """Return a tokenizer that separates words from punctuation, by the pattern of `version`."""
    import regex

    find_tokens = regex.compile(TOKEN_PATTERN if version > 1 else _VERSION_1_PATTERN).findall

    def tokenize(text: str) -> list[str]:
        tokens: list[str] = []
        for string in _split_on_whitespace(text):
            # The first two branches are fast paths, which avoid the pattern for most strings.
            if string.isalnum() or string == BOUNDARY:
                tokens.append(string)
            elif string[-1] in ",.;:)" and (word := string[:-1]).isalnum():
                tokens += word, string[-1]
            else:
                tokens += find_tokens(string)
        return tokens

    return tokenize
