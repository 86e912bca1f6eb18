"""Exact cosines between integer vectors."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Self


@dataclass(frozen=True, order=True)
class Cosine:
    """A non-negative cosine between two count rows, stored as its square, which is always rational."""

    squared: Fraction

    @classmethod
    def from_fraction(cls, value: Fraction) -> Self:
        """Return the cosine that equals `value`."""
        return cls(value * value)

    @classmethod
    def from_dot_product(cls, dot_product: int, squared_norm: int, other_squared_norm: int) -> Self:
        """Return the cosine `dot_product / sqrt(squared_norm * other_squared_norm)`."""
        return cls(Fraction(dot_product * dot_product, squared_norm * other_squared_norm))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse `text` of the form `p`, `p/q` or `sqrt(p/q)`, or raise ValueError."""
        if match := re.fullmatch(r"sqrt\((\d+/0*[1-9]\d*)\)", text):
            return cls(Fraction(match[1]))
        if re.fullmatch(r"\d+(/0*[1-9]\d*)?", text):
            return cls.from_fraction(Fraction(text))
        raise ValueError(f"{text!r} is not a fraction such as 1/12")

    @property
    def fraction(self) -> Fraction | None:
        """The cosine as a fraction, or None if it is irrational."""
        root = Fraction(math.isqrt(self.squared.numerator), math.isqrt(self.squared.denominator))
        return root if root * root == self.squared else None

    def __float__(self) -> float:
        return float(self.fraction or math.sqrt(self.squared))

    def __str__(self) -> str:
        return f"sqrt({self.squared})" if self.fraction is None else str(self.fraction)
