"""Detection of markup that was counted as words, from the share of tokens that are symbols."""

import unicodedata

import numpy as np

from dimbound.arrays import IntArray
from dimbound.messages import MessagePart, Parameter
from dimbound.runtime.progress import log_warning

MIN_TOKEN_COUNT = 50  # shares are unreliable in a smaller corpus
TOP_TOKEN_COUNT = 200  # only the most frequent tokens are inspected

# Upper limits for prose, as shares of all tokens.
MAX_SYMBOL_SHARE = 0.40
MAX_SINGLE_SYMBOL_SHARE = 0.25
MAX_NON_PROSE_SHARE = 0.12  # of symbols outside _PROSE_PUNCTUATION

_PROSE_PUNCTUATION = frozenset(".,;!?'\"`-‐–—―…¡¿«»‹›‘’‚“”„。，、；！？「」『』،؛؟۔।॥։።፣་།")


def warn_if_markup(id_to_token: list[str], frequencies: IntArray, tokenizer: str) -> None:
    """Log a warning if symbols make up a larger share of the tokens than they do in prose.

    Args:
        id_to_token: The token for each id.
        frequencies: The number of occurrences of each id.
        tokenizer: The name of the tokenizer in use, which determines the hints.
    """
    token_count = int(frequencies.sum())
    if token_count < MIN_TOKEN_COUNT:
        return
    top_ids = np.argsort(-frequencies, kind="stable")[:TOP_TOKEN_COUNT].tolist()
    symbol_shares = {
        id_to_token[i]: frequencies[i] / token_count for i in top_ids if _is_symbol(id_to_token[i])
    }
    total_share = sum(symbol_shares.values())
    non_prose_share = sum(
        share for symbol, share in symbol_shares.items() if not _PROSE_PUNCTUATION.issuperset(symbol)
    )
    if (
        total_share <= MAX_SYMBOL_SHARE
        and non_prose_share <= MAX_NON_PROSE_SHARE
        and max(symbol_shares.values(), default=0) <= MAX_SINGLE_SYMBOL_SHARE
    ):
        return
    examples = "  ".join(
        f"{symbol[:12]} {share:.0%}" for symbol, share in list(symbol_shares.items())[:5] if share >= 0.01
    )
    hints: list[MessagePart] = [
        "If they are markup, such as tags or time codes, remove it first: it is counted as words."
    ]
    if tokenizer != "whitespace":
        hints += (
            " If they belong to the words, as in word/TAG, use ",
            Parameter("tokenizer", "whitespace"),
            ".",
        )
    if sum(symbol_shares.get(delimiter, 0) for delimiter in ",;|") > MAX_SINGLE_SYMBOL_SHARE:
        hints += " If they separate items, use ", Parameter("input_format", "baskets"), "."
    log_warning(f"Symbols are {total_share:.0%} of the tokens ({examples}), unlike in prose. ", *hints)


def _is_symbol(token: str) -> bool:
    """Return whether `token` is only punctuation and symbols. Emoji (category So) count as words."""
    categories = {unicodedata.category(character) for character in token}
    return bool(categories) and all(category[0] in "PS" and category != "So" for category in categories)
