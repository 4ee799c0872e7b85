"""What a column is called, and the unit that its name states."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

_BRACKETED = re.compile(r"(?P<name>.*?)[\s_]*[\[({](?P<unit>[^\[\]]*)[\])}]", re.DOTALL)
#: Without brackets, only these pass for a unit: in BrakeRequest_FL or Grip_R the ending is none.
_ENDING = re.compile(
    r"(?P<name>.+?)(?:[\s_,/]+(?:in[\s_])?|(?=%))"
    r"(?P<unit>[mµu]?s|secs?|seconds|milliseconds|min|%|pct|percent|km[/_]?h|kph|mph|m[/_]s|mps|rpm"
    r"|deg|rad|rad[/_]s|n[.·]?m|lbf?[.·_-]?ft|k?g[/_]s|kw)",
    re.IGNORECASE,
)
#: The likelier first.
_TIME_NAMES = (
    *("time", "t", "elapsedtime", "timeelapsed", "elapsed", "timestamp", "timestamps", "datetime", "seconds"),
    *(
        "testtime",
        "sessiontime",
        "logtime",
        "relativetime",
        "timeofday",
        "utctime",
        "timeutc",
        "zeit",
        "temps",
    ),
)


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
        return self.name != self.written and not _BRACKETED.fullmatch(self.written)


def heading_of(index: int, written: str) -> Heading:
    match = _BRACKETED.fullmatch(written) or _ENDING.fullmatch(written)
    if match is None or not match["name"]:
        return Heading(index, written, None, written)
    return Heading(index, match["name"], match["unit"].strip(), written)


def taken_whole(heading: Heading) -> Heading:
    """For a name that only seems to end in a unit."""
    return replace(heading, name=heading.written, unit=None) if heading.name != heading.written else heading


def folded(name: str) -> str:
    """A name without its letter case, spaces and punctuation. A per cent sign is kept: it is a unit."""
    return re.sub(r"[^\w%]|_", "", name.casefold())


def clock_among(headings: Sequence[Heading]) -> Heading | None:
    headings = sorted(headings, key=lambda heading: heading.ends_in_unit)
    names = [folded(heading.name) for heading in headings]
    return next((headings[names.index(name)] for name in _TIME_NAMES if name in names), None)
