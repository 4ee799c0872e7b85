"""Converts the units that loggers write. Pint is imported only when two units differ."""

import math
import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

#: A road's rise over its run, as a unit to ask for.
SLOPE = "slope"
_PARTS = {"%": 100, "‰": 1000}
_MAX_LENGTH = 40
#: Units that are known for such without brackets around them.
UNIT = re.compile(
    r"(?:[mk]?g|lbs?|m?l|cc|gal)(?:/\(?(?:kw|hp)[\s.·*/-]?h\)?|/[a-z]+|_(?:s|hr?|kwh)|ps)"
    r"|km(?:[/_]|_per_)?hr?|km h-1|ft[/_]s|fps|kph|mph|m(?:[/_]|_per_)s|mps"
    r"|(?:(?:kilo)?met(?:er|re)s?|miles)(?:/|[_ ]per[_ ])(?:second|hour)|kmph|knots"
    r"|rpm|(?:1|r|u|rev)/min|rad[/_ ]?s(?:ec)?|rad|deg|n[\s.·*-]?m|lbf?[\s.·*_-]?ft|ft[\s.·*_-]?lb[fs]?|kw"
    r"|[mµu]?s|secs?|seconds|milliseconds|min|%|pct|percent",
    re.IGNORECASE,
)
#: Habits that Pint reads otherwise or not at all: to it, C is a coulomb and lb·ft holds a mass.
_SPELLINGS = {
    "": (
        "-",
        "–",
        "1",
        "0-1",
        "0–1",
        "0..1",
        "0...1",
        "none",
        "ratio",
        "fraction",
        "bool",
        "gear",
        "#",
        SLOPE,
    ),
    "%": ("pct", "percent", "0-100", "0..100"),
    "s": ("s", "sec", "secs", "second", "seconds"),
    "ms": ("ms", "msec"),
    "us": ("us",),
    "km/h": ("km/h", "kph", "kmh", "kmph", "km/hr", "km h-1"),
    "m/s": ("mps", "m/s"),
    "mph": ("mph",),
    "knot": ("kts",),
    "cc/s": ("ccps",),
    "L/h": ("lph",),
    "kg.m2": ("kgm2", "kgm^2"),
    "rad/s": ("rads", "rad s"),
    "g/s": ("gps",),
    "kg/s": ("kgps",),
    "rpm": ("rpm", "r/min", "u/min", "rev/min"),
    "degC": ("c", "°c", "degc", "deg c", "° c", "deg/c", "grad c", "celsius"),
    "degF": ("°f", "degf", "deg f", "° f", "deg/f"),
    "N.m": ("nm", "n-m", "n m", "n·m", "n*m", "n.m"),
    "kgf.m": ("kgm", "kgfm", "kg-m", "kgf-m", "kg·m", "mkg"),
    "ft/s": ("fps",),
    "A.h": ("ah",),
}
_MEANT = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings}
#: The same for the words within a unit. To Pint, Grad is a gigaradian, grad a gradian, and PS a petasiemens.
_WORDS = {
    **{word.lower(): word for word in ("kW", "kWh", "Wh", "kPa", "hPa", "MPa", "kJ", "kV", "kA")},
    **dict.fromkeys(("°", "grad", "degrees"), "deg"),
    **dict.fromkeys(("ps", "cv"), "metric_horsepower"),
    **{"nm": "N.m", "knm": "kN.m", "danm": "daN.m", "nms": "N.m.s", "bhp": "hp", "std": "h", "sek": "s"},
}
#: What a symbol means depends on what is asked for.
_BY_PURPOSE = {("F", "K"): "degF", ("F", "degC"): "degF", ("lb", "N"): "lbf", ("g", "m/s2"): "gravity"}
_POUND_FOOT = re.compile(r"lb[fs]?[\s.·*_-]?ft|ft[\s.·*_-]?lb[fs]?")
#: Products and quotients of powers. Pint would work out any arithmetic.
_PLAIN = re.compile(r"(1/)?(?>(\(?[^\W\d]++((\^|\*\*)?-?\d)?\)?\s?[.·*/]?\s?)+)|%")


class UnitError(ValueError):
    """Its text reads on from a column's name."""


def same_unit(one: str, other: str) -> bool:
    return _usual(one) == _usual(other)


def is_kind(stated: str, wanted: str) -> bool:
    """Whether one unit converts to the other."""
    if not _usual(stated):
        return not _usual(wanted)
    try:
        converted(np.zeros(1), stated, wanted)
    except UnitError:
        return False
    return True


def converted(values: Values, stated: str, wanted: str) -> Values:
    """`wanted` is spelt as in FMI, such as "N.m" or "kg.m2"; "" is a plain number."""
    source, target = _usual(stated), _usual(wanted)
    if source == target:
        return values
    if source in _PARTS and target in ("", "rad"):  # an angle in per cent is a slope
        return np.arctan(values / _PARTS[source]) if target else values / _PARTS[source]
    if stated == SLOPE and target == "rad":
        return np.arctan(values)
    if wanted == SLOPE:
        return np.tan(converted(values, stated, "rad"))
    # A logger may write all in capitals, but that must not turn mega into milli.
    for spelling in (source, re.sub(r"\bm(?=ohm)", "?", source.lower())):
        if (line := _line(spelling, target)) is not None:
            return values * line[0] + line[1]
    advice = f"in {wanted}, or a unit of that kind" if target else "as a plain number or in %"
    unknown = _parsed(source) is None and _parsed(source.lower()) is None
    raise UnitError(f"is in {stated or '-'}{', which is no known unit' * unknown}; give it {advice}")


def _usual(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit.strip().replace("º", "°")).replace("−", "-")
    unit = re.sub("[_ ]per[_ ]|_", "/", unit)
    lower = unit.lower()
    if _POUND_FOOT.fullmatch(lower):
        return "lbf.ft"
    if work := re.fullmatch(r"(\w+)[/_]\(?(kw|hp)[\s.·*/-]?h\)?", lower):
        return f"{work[1]}/{work[2].replace('w', 'W')}/h"
    unit = re.sub(r"\b([kmM]?)Ohms?\b", r"\1ohm", unit.replace("mNm", "mN.m"))
    return _MEANT.get(
        lower, re.sub(r"°(?![CFK])|[^\W\d]+", lambda word: _WORDS.get(word[0].lower(), word[0]), unit)
    )


def _line(source: str, target: str) -> tuple[float, float] | None:
    """The factor and offset from one unit to the other, if they are of one kind."""
    one, other = _parsed(_BY_PURPOSE.get((source, target), source)), _parsed(target)
    if one is None or other is None or one.dimensionality != other.dimensionality:
        return None
    # Pint takes a radian for 1, so degrees would pass for a plain number, and Hz for rad/s.
    angles = [dict((1 * unit).to_root_units().unit_items()).get("radian", 0) for unit in (one, other)]
    turns = angles[1] - angles[0]
    if turns and one.dimensionality != {"[time]": -1}:
        return None
    zero, unity = (_registry().Quantity(value, one).m_as(other) for value in (0.0, 1.0))
    return (unity - zero) * math.tau**turns, zero


def _parsed(unit: str) -> Any:
    if unit and (len(unit) > _MAX_LENGTH or not _PLAIN.fullmatch(unit)):
        return None
    powers = re.sub(r"(?<=[A-Za-z])(-?\d)", r"**\1", unit)
    try:
        return _registry().Unit(re.sub(r"[.·]", "*", powers))
    except Exception:  # Pint's parser raises errors of many kinds
        return None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
