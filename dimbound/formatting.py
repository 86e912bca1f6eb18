"""Formatting of text for the terminal, figures and pages."""

import re

_ZERO_WIDTH_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling of Persian and Indic words
MAX_NAME_STEM_LENGTH = 40


def escape_control_characters(text: str) -> str:
    """Return `text` with its non-printable characters escaped, so that it cannot control a terminal."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char in _ZERO_WIDTH_JOINERS else char.encode("unicode_escape").decode()
        for char in text
    )


def format_count(count: int, noun: str) -> str:
    """Return `count` with thousands separators, followed by `noun` in the singular or plural."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_megabytes(megabytes: float) -> str:
    """Return `megabytes` with its unit: as an integer from 10 MB, and otherwise to two significant digits."""
    return f"{megabytes:,.0f} MB" if megabytes >= 10 else f"{megabytes:.2g} MB"


def format_size(byte_count: float) -> str:
    """Return `byte_count` in MB as `format_megabytes` does, or in kB or bytes if it is under 0.1 MB."""
    if byte_count >= 100_000:
        return format_megabytes(byte_count / 1e6)
    return f"{byte_count / 1e3:.0f} kB" if byte_count >= 10_000 else format_count(round(byte_count), "byte")


def build_default_name(corpus_name: str, fingerprint: str) -> str:
    """Return a name for a graph or a directory, from the stem of `corpus_name` and part of `fingerprint`."""
    match = re.match(r"[\w-]+", corpus_name.removeprefix("nltk:").lstrip("-"))
    return f"{match[0][:MAX_NAME_STEM_LENGTH] if match else 'corpus'}-{fingerprint[:8]}"
