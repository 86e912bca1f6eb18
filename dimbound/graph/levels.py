"""Parsing the `level` argument, which identifies a level by its exact cosine."""

from contextlib import suppress
from fractions import Fraction

from dimbound.errors import UsageError
from dimbound.messages import MessagePart, Parameter
from dimbound.similarity.cosine import Cosine

LEVEL_PARAMETER = Parameter("level")


def normalize_level(level: object, subject: MessagePart = LEVEL_PARAMETER) -> str:
    """Return `level` in lowest terms, as in the `exact` property of a Level node.

    `subject` is how an error refers to the value.

    Raises:
        UsageError: If `level` is not an exact cosine strictly between 0 and 1.
    """
    with suppress(ValueError):
        cosine = Cosine.parse(str(level).replace(" ", ""))
        if 0 < cosine.squared < 1:
            return str(cosine)
    raise UsageError(
        subject, f" must be a fraction between 0 and 1, such as 1/12, not a decimal; got {level!r}."
    )


def parse_level_fraction(level: object) -> Fraction:
    """Return `level` as a Fraction, or raise UsageError if it is invalid or irrational.

    Only a clique of two words can have an irrational cosine, and such a level has no SIMILAR edges.
    """
    if fraction := Cosine.parse(normalize_level(level)).fraction:
        return fraction
    raise UsageError(LEVEL_PARAMETER, f" has edges only if it is a fraction, such as 1/12; got {level!r}.")
