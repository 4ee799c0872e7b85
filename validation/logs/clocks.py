"""Finds a log's clock, and reads times that are written as dates or as a clock shows them."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.tables.cells import CellError
from halfshaft.model.base.tables.headings import Heading, folded
from halfshaft.model.base.tables.table import Table
from halfshaft.model.base.tables.units import Values, is_kind

#: The likelier first. T is last, as it is a temperature or a torque as often.
_NAMES = (
    *("time", "elapsedtime", "timeelapsed", "elapsed", "timestamp", "timestamps", "datetime", "seconds", "secs"),
    *("sec", "testtime", "sessiontime", "logtime", "relativetime", "devicetime", "timeofday", "utctime"),
    *("timeutc", "unixtime", "gpstime", "utc", "zeit", "uhrzeit", "zeitstempel", "temps", "tiempo"),
    *("totaltime", "totalelapsedtime", "t"),
)  # fmt: skip
_DAY, _HOUR = 86_400, 3600
_CLOCK = re.compile(
    r"(?P<before>.*?(?:[\sT_]|^))(?:(?P<hours>\d{1,4}):)?(?P<minutes>\d{1,4}):(?P<seconds>[0-5]\d(?:[.,:]\d+)?)"
    r"\s*(?P<half>[AaPp][Mm])?(?P<after>(?:[\sZ+-]|[A-Z]{3}).*)?",
    re.ASCII,
)
_NUMERIC_DATE = re.compile(r"(\d\d?)([./-])(\d\d?)[./-]\d")


def clocks_among(headings: Sequence[Heading]) -> list[Heading]:
    """The columns that may be the time, the likeliest first."""
    named = [heading for heading in headings if folded(heading.name) in _NAMES]
    if not named:  # another name will do in the first column, with a unit of time
        return [
            h for h in headings[:1] if re.search("time|zeit|offset", folded(h.name)) and _has_time_unit(h)
        ]

    def rank(heading: Heading) -> tuple[bool, int, bool]:
        is_other = (
            len(named) > 1 and bool(heading.unit) and not (_has_time_unit(heading) or is_format(heading))
        )
        return is_other, _NAMES.index(folded(heading.name)), heading.ends_in_unit

    return sorted(named, key=rank)


def _has_time_unit(heading: Heading) -> bool:
    return is_kind(heading.unit or "", "s")


def is_format(clock: Heading) -> bool:
    """Whether what stands for its unit says how the time is written, such as hh:mm:ss or UTC."""
    return bool(re.search("h:?mm|mm:ss|dd|utc|gmt|unix|epoch|iso|local", clock.unit or "", re.IGNORECASE))


def shown_seconds(table: Table, clock: Heading) -> Values | None:
    """Seconds from the first row, if the column holds clock times rather than numbers."""
    first = table.first(clock)
    if not _CLOCK.fullmatch(first):
        return None
    dated = [h for h in table.headings if folded(h.name) in ("date", "datum") and h.index != clock.index]
    if dated and _parts(first, False)[0] == "" and len(table.first(dated[0])) >= len("1.1.31"):
        table = table.joined(dated[0], clock)
    by_minutes = (clock.unit or "").lower() in ("hh:mm", "h:mm")
    dates: dict[str, int] = {}
    days: list[NDArray[np.uint32]] = []

    def parse(block: str) -> Values:
        parts = []
        for row, cell in enumerate(block.split("\n")):
            try:
                parts.append(_parts(cell.strip(), by_minutes))
            except ValueError:
                found = repr(cell[:40]) if cell else "empty"
                raise CellError(row, f"is {found}; it must be a time like the first, {first}") from None
        days.append(np.array([dates.setdefault(date, len(dates)) for date, _, _ in parts], np.uint32))
        return np.array([seconds for _, seconds, _ in parts])

    seconds, remarks = table.parsed(clock, parse), [f"starts at {first}, which is the run's time 0"]
    day = np.concatenate(days).astype(int)
    date, _, period = _parts(table.first(clock), by_minutes)
    remarks += ["reading it as minutes:seconds"] * (period == _HOUR)
    if len(dates) > 1:
        place = Place(table.file, int(table.lines[day.astype(bool).argmax()]), key=clock.label)
        seconds += _midnights(list(dates), day, seconds, clock, place)[day]
    elif not date and (turns := np.diff(seconds, prepend=seconds[0]) < -0.9 * period).any():
        seconds += period * np.cumsum(turns)
        line = table.lines[turns.argmax()]
        remarks += [f"taking line {line} to be in the next {'day' if period == _DAY else 'hour'}"]
    notices.warning(located(Place(table.file, int(table.lines[0]), key=clock.name), "; ".join(remarks)))
    return np.asarray((seconds - seconds[0]).round(9))


def _parts(cell: str, by_minutes: bool) -> tuple[str, float, int]:
    """The date at midnight with its time zone, the seconds on the clock, and those after which it starts again."""
    if (match := _CLOCK.fullmatch(cell)) is None:
        raise ValueError(cell)
    date = f"{match['before']}00:00:00 {match['after'] or ''}" if match["before"] or match["after"] else ""
    hours, minutes, seconds = (
        match["hours"],
        int(match["minutes"]),
        float(re.sub("[,:]", ".", match["seconds"])),
    )
    if hours is None and not (by_minutes or date or match["half"]):
        return date, 60 * minutes + seconds, _HOUR
    if hours is None:
        hours, minutes, seconds = minutes, int(seconds), 0.0
    if match["half"]:
        hours = int(hours) % 12 + 12 * (match["half"].lower() == "pm")
    return date, _HOUR * int(hours) + 60 * minutes + seconds, _DAY


def _midnights(
    dates: list[str], day: NDArray[np.int_], seconds: Values, clock: Heading, place: Place
) -> Values:
    """Seconds from the first date to each. Whether 01/02 is in January shows in the other dates, or is asked."""
    import pandas as pd

    # In GMT+02:00 the parser would take the sign as POSIX does.
    texts = [re.sub(r"(GMT|UTC)(?=[+-])", "", date).replace("_", " ") for date in dates]
    readings = []
    for day_first in _orders(dates, clock):
        try:
            moments = pd.to_datetime(texts, format="mixed", dayfirst=day_first, utc=True)
        except (ValueError, OverflowError):
            raise InputError(place, "has a date that cannot be read; write it as 2031-04-02") from None
        readings.append(np.asarray((moments - moments[0]).total_seconds(), float))
    steps = [np.diff(seconds + each[day])[np.diff(day) != 0] for each in readings]
    rising = [each for each, step in zip(readings, steps, strict=True) if (step >= 0).all()]
    running_on = [each for each, step in zip(readings, steps, strict=True) if (abs(step) < _HOUR).all()]
    likely = running_on or rising or readings[:1]
    if not np.array_equal(likely[0], likely[-1]):
        choices = " or ".join(
            f'--column "time={clock.name} [{form}]"' for form in ("dd/mm/yyyy", "mm/dd/yyyy")
        )
        raise InputError(place, f"has dates in which the day or the month could come first; give {choices}")
    return likely[0]


def _orders(dates: list[str], clock: Heading) -> list[bool]:
    """Whether the day comes first: each answer that is possible."""
    numeric = [match for date in dates if (match := _NUMERIC_DATE.match(date))]
    if not numeric:
        return [not re.match(r"\d{4}", dates[0])]
    if stated := re.match("(dd)|mm[./-]", (clock.unit or "").lower()):
        return [bool(stated[1])]
    if any(match[2] == "." or int(match[1]) > 12 for match in numeric):
        return [True]
    return [False] if any(int(match[3]) > 12 for match in numeric) else [True, False]
