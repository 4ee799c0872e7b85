"""What a column is called, and the unit that its name states."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from halfshaft.model.base.tables.units import SLOPE, UNIT

_BRACKETED = re.compile(
    r"(?P<name>.*?)[\s_]*(?P<unit>\[[^\[\]]*\]|\{[^{}]*\}|\((?:[^()]|\([^()]*\))*\))", re.DOTALL
)
#: A unit that something else follows, as in "Speed (m/s) *OBD".
_WITHIN = re.compile(rf"(?P<name>[^\[(]+?)\s*[\[(](?P<unit>{UNIT.pattern})[\])](?P<rest>.+)", re.IGNORECASE)
#: Without brackets, only these pass for a unit: in BrakeRequest_FL or Grip_R the ending is none.
_ENDING = re.compile(
    rf"(?P<name>.+?)(?:[\s_,/]+(?:in[\s_])?|(?=%))(?!gps)(?P<unit>{UNIT.pattern})", re.IGNORECASE
)
#: In camel case fewer still, as in TimeMs and SpeedKmh.
_CAMEL = re.compile(r"(?P<name>.*[a-z])(?P<unit>M[sS]|Us|Secs?|K[mp]h|KMH|KPH|Mp[hs]|MPH)")
#: The names, with their units, that VECTO's and FASTSim's cycles have, and a speed that is headed by its unit alone.
_KNOWN = {
    "<t>": ("time", "s"),
    "<s>": ("distance", "m"),
    "<v>": ("speed", "km/h"),
    "<grad>": ("grade", "%"),
    "millis": ("time", "ms"),
    "micros": ("time", "us"),
    "cycsecs": ("time", "s"),
    "cycmps": ("speed", "m/s"),
    "cycgrade": ("grade", SLOPE),
    **{unit: (unit, unit) for unit in ("mps", "m/s", "mph", "kph", "kmh", "km/h")},
}
_LONGEST = 300  # characters, beyond which a cell is prose


@dataclass(frozen=True)
class Heading:
    index: int
    name: str
    unit: str | None  # None if the file states none
    written: str  # with its unit, if that is part of it

    @property
    def label(self) -> str:
        return self.name or f"column {self.index + 1}"

    @property
    def ends_in_unit(self) -> bool:
        """Without brackets, as Brake_Nm does, which beside a column Brake is another channel."""
        ending = _ending(self.written)
        return ending is not None and ending["name"] == self.name


def heading_of(index: int, written: str) -> Heading:
    name, unit = _parts(written) if len(written) < _LONGEST else (written, None)
    name, usual = _KNOWN.get(name.lower(), (name, None))
    return Heading(index, name, usual if unit is None else unit, written)


def _parts(written: str) -> tuple[str, str | None]:
    last, within = _BRACKETED.fullmatch(written), _WITHIN.fullmatch(written)
    if within and not (last and UNIT.fullmatch(last["unit"][1:-1])):
        return within["name"] + within["rest"], within["unit"]
    if last:
        return last["name"] or last["unit"][1:-1], last["unit"][1:-1].strip() if last["name"] else None
    ending = None if UNIT.fullmatch(written) or written.lower() in _KNOWN else _ending(written)
    return (ending["name"], ending["unit"]) if ending else (written, None)


def _ending(written: str) -> re.Match[str] | None:
    return _ENDING.fullmatch(written) or _CAMEL.fullmatch(written)


def told_apart(headings: Sequence[Heading], sources: Sequence[str]) -> list[Heading]:
    """Where columns are written alike, each gains its source, or else its number, so that one can be chosen."""
    apart = list(headings)
    for marks in (sources, [f"column {heading.index + 1}" for heading in headings]):
        counts = Counter(heading.written for heading in apart)
        apart = [
            replace(heading, written=f"{heading.written} ({mark})")
            if mark and heading.written and counts[heading.written] > 1
            else heading
            for heading, mark in zip(apart, marks, strict=True)
        ]
    return apart


def taken_whole(heading: Heading) -> Heading:
    """For a name that only seems to end in a unit."""
    return replace(heading, name=heading.written, unit=None) if heading.name != heading.written else heading


def folded(name: str) -> str:
    """A name without its letter case, spaces and punctuation. A per cent sign is kept: it is a unit."""
    return re.sub(r"[^\w%]|_", "", name.casefold())
