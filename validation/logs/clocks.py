"""Times that are written as dates or as a clock shows them."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from halfshaft.model.base.tables.cells import CellError
from halfshaft.model.base.tables.headings import Heading, folded
from halfshaft.model.base.tables.units import Values

#: The likelier first.
_TIME_NAMES = (
    *("time", "t", "elapsedtime", "timeelapsed", "elapsed", "timestamp", "timestamps", "datetime", "seconds"),
    *("testtime", "sessiontime", "logtime", "relativetime", "timeofday", "utctime", "timeutc", "zeit", "temps"),
)  # fmt: skip
_DAY = 86_400
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d")
_CLOCK = re.compile(
    r"(?:(?P<date>\w{1,9}[ ./-]\w{1,9},?[ ./-]\d{1,4}),?\s+)?"
    r"(?:(?P<hours>\d{1,4}):)?(?P<minutes>\d{1,4}):(?P<seconds>[0-5]\d(?:[.,]\d+)?)\s*(?P<half>[AaPp][Mm])?",
    re.ASCII,
)


def clock_among(headings: Sequence[Heading]) -> Heading | None:
    headings = sorted(headings, key=lambda heading: heading.ends_in_unit)
    names = [folded(heading.name) for heading in headings]
    return next((headings[names.index(name)] for name in _TIME_NAMES if name in names), None)


def is_clock_time(cell: str) -> bool:
    return bool(_ISO.match(cell) or _CLOCK.fullmatch(cell))


class Clock:
    """Turns the cells of one column, in their order, into seconds from the first."""

    def __init__(self, first: str, unit: str | None) -> None:
        self._first = first
        self._iso = bool(_ISO.match(first))
        self._by_minutes = (unit or "").lower() in ("hh:mm", "h:mm")
        self._start: datetime | None = None
        self._last: tuple[str | None, float] | None = None  # the date and the clock's seconds
        self._offset = 0.0
        self._assumed: dict[str, None] = {}

    @property
    def remark(self) -> str:
        return "; ".join([f"starts at {self._first}, which is the run's time 0", *self._assumed])

    def seconds(self, cells: Sequence[str]) -> Values:
        seconds = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                seconds[row] = self._of_date(cell.strip()) if self._iso else self._of_clock(cell.strip())
            except (ValueError, TypeError):  # the latter if only some have a time zone
                found = repr(cell[:40]) if cell else "empty"
                raise CellError(row, f"is {found}; it must be a time like the first, {self._first}") from None
        return seconds.round(9)

    def _of_date(self, cell: str) -> float:
        moment = datetime.fromisoformat(cell.removesuffix(" UTC"))
        self._start = self._start or moment
        return (moment - self._start).total_seconds()

    def _of_clock(self, cell: str) -> float:
        if (match := _CLOCK.fullmatch(cell)) is None:
            raise ValueError(cell)
        hours, minutes, seconds = (
            match["hours"],
            int(match["minutes"]),
            float(match["seconds"].replace(",", ".")),
        )
        period = _DAY
        if hours is None and (self._by_minutes or match["date"] or match["half"]):
            hours, minutes, seconds = minutes, int(seconds), 0.0
        elif hours is None:
            self._assumed["reading it as minutes:seconds"] = None
            hours, period = 0, 3600
        if match["half"]:
            hours = int(hours) % 12 + 12 * (match["half"].lower() == "pm")
        now = 3600 * int(hours) + 60 * minutes + seconds
        if self._last is None:
            self._offset = -now
        elif match["date"] != self._last[0] or (not match["date"] and now < self._last[1] - 0.9 * period):
            self._assumed[f"taking {cell} to be in the next {'day' if period == _DAY else 'hour'}"] = None
            self._offset += period
        self._last = match["date"], now
        return now + self._offset
