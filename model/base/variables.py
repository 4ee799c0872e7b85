"""What an importing tool sees of a model: named, typed values with units and ranges."""

import math
from dataclasses import dataclass
from typing import Literal

ValueType = Literal["Real", "Integer", "Boolean"]

#: The value of a parameter whose default follows other parameters.
FOLLOW = -1.0


@dataclass(frozen=True)
class Range:
    """The numbers that a value may take."""

    low: float = -math.inf
    high: float = math.inf
    open_low: bool = False
    open_high: bool = False
    nonzero: bool = False
    may_follow: bool = False  # FOLLOW is accepted too

    def __contains__(self, value: float) -> bool:
        if self.may_follow and value == FOLLOW:
            return True
        above = value > self.low if self.open_low else value >= self.low
        below = value < self.high if self.open_high else value <= self.high
        return math.isfinite(value) and above and below and not (self.nonzero and value == 0)

    def __str__(self) -> str:
        """Reads on from "must be"."""
        terms = []
        if self.low > -math.inf:
            terms.append(f"{'above' if self.open_low else 'at least'} {self.low:g}")
        if self.high < math.inf:
            terms.append(f"{'below' if self.open_high else 'at most'} {self.high:g}")
        if self.nonzero:
            terms.append("other than 0")
        text = " and ".join(terms) or "a finite number"
        return f"{text}, or -1 to follow its default" if self.may_follow else text


ANY = Range()
POSITIVE = Range(0, open_low=True)
NON_NEGATIVE = Range(0)
NON_ZERO = Range(nonzero=True)
FRACTION = Range(0, 1)
PROPER_FRACTION = Range(0, 1, open_low=True, open_high=True)


@dataclass(frozen=True)
class Variable:
    """An input, parameter or output. Units are spelt as in FMI: "N.m", "rad/s", "kg.m2", "" for none."""

    name: str
    unit: str
    meaning: str
    type: ValueType = "Real"
    start: float = 0.0  # outputs have none
    range: Range = ANY  # a value outside it is refused; inputs that are clamped accept any
    tunable: bool = False  # a parameter that may change while running
