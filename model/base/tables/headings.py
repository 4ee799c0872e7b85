"""What a column is called, and the unit that its name states."""

import re
from dataclasses import dataclass, replace

from halfshaft.model.base.tables.units import UNIT

_BRACKETED = re.compile(r"(?P<name>.*?)[\s_]*[\[({](?P<unit>[^\[\]]*)[\])}]", re.DOTALL)
#: Without brackets, only these pass for a unit: in BrakeRequest_FL or Grip_R the ending is none.
_ENDING = re.compile(
    rf"(?P<name>.+?)(?:[\s_,/]+(?:in[\s_])?|(?=%))(?!gps)(?P<unit>{UNIT.pattern})", re.IGNORECASE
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
