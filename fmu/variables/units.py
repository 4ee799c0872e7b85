"""Units as FMI defines them: powers of the SI base units, and a factor."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

_BASES = ("kg", "m", "s", "A", "K", "mol", "cd", "rad")

# Each is a factor times an expression in the base units, or in units of this table.
_DERIVED = {
    "N": (1.0, "kg.m/s2"),
    "J": (1.0, "N.m"),
    "W": (1.0, "J/s"),
    "Pa": (1.0, "N/m2"),
    "Hz": (1.0, "1/s"),
    "C": (1.0, "A.s"),
    "V": (1.0, "W/A"),
    "Ohm": (1.0, "V/A"),
    "S": (1.0, "A/V"),
    "F": (1.0, "C/V"),
    "Wb": (1.0, "V.s"),
    "H": (1.0, "Wb/A"),
    "rpm": (math.pi / 30, "rad/s"),
    "deg": (math.pi / 180, "rad"),
    "bar": (1e5, "Pa"),
    "g": (1e-3, "kg"),
    "mm": (1e-3, "m"),
    "km": (1e3, "m"),
    "ms": (1e-3, "s"),
    "min": (60.0, "s"),
    "h": (3600.0, "s"),
    "kN": (1e3, "N"),
    "kJ": (1e3, "J"),
    "kW": (1e3, "W"),
    "kPa": (1e3, "Pa"),
    "MJ": (1e6, "J"),
    "L": (1e-3, "m3"),
    "Ah": (3600.0, "C"),
    "Wh": (3600.0, "J"),
    "kWh": (3.6e6, "J"),
}


class DisplayUnit(NamedTuple):
    """What a tool shows is factor · value + offset."""

    name: str
    factor: float
    offset: float = 0.0


#: By unit. Variables are shown in the first, if `SHOWN_CONVERTED` has their unit; a tool offers the others.
DISPLAY_UNITS = {
    "m/s": (DisplayUnit("km/h", 3.6), DisplayUnit("mph", 3600 / 1609.344)),
    "rad/s": (DisplayUnit("rpm", 30 / math.pi), DisplayUnit("deg/s", 180 / math.pi)),
    "rad": (DisplayUnit("deg", 180 / math.pi),),
    "K": (DisplayUnit("degC", 1.0, -273.15),),
    "m": (DisplayUnit("km", 1e-3),),
    "W": (DisplayUnit("kW", 1e-3),),
    "J": (DisplayUnit("kJ", 1e-3), DisplayUnit("kWh", 1 / 3.6e6)),
    "kg/s": (DisplayUnit("g/s", 1e3),),
    "A.s": (DisplayUnit("Ah", 1 / 3600),),
}
SHOWN_CONVERTED = ("m/s", "rad/s", "rad", "K")

_POWER = re.compile(r"(?P<symbol>[A-Za-z]+)(?P<exponent>[+-]?\d)?")


@dataclass(frozen=True)
class BaseUnit:
    exponents: dict[str, int]
    factor: float


def base_unit(unit: str) -> BaseUnit | None:
    """The meaning of a unit such as "N.m.s/rad" or "J/(kg.K)"; None if it is unknown or ambiguous."""
    numerator, *denominators = unit.split("/")
    powers = [(power, 1) for power in numerator.split(".") if power != "1"]
    for denominator in denominators:
        grouped = denominator.startswith("(") and denominator.endswith(")")
        powers += [(power, -1) for power in (denominator[1:-1].split(".") if grouped else [denominator])]

    exponents: Counter[str] = Counter()
    factor = 1.0
    for power, sign in powers:
        match = _POWER.fullmatch(power)
        if not match or not (single := _single(match["symbol"])):
            return None
        exponent = sign * int(match["exponent"] or 1)
        factor *= single.factor**exponent
        exponents.update({base: exponent * count for base, count in single.exponents.items()})
    return BaseUnit({base: exponents[base] for base in _BASES if exponents[base]}, factor)


def _single(symbol: str) -> BaseUnit | None:
    if symbol in _BASES:
        return BaseUnit({symbol: 1}, 1.0)
    if symbol not in _DERIVED:
        return None
    factor, expression = _DERIVED[symbol]
    meaning = base_unit(expression)
    return meaning and BaseUnit(meaning.exponents, factor * meaning.factor)
