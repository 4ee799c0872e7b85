"""From the numbers on a logger's clock to the seconds of a run."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.tables.headings import Heading
from halfshaft.model.base.tables.units import Values, same_unit
from halfshaft.validation.logs.clocks import is_format
from halfshaft.validation.logs.log import Lines, Series, in_unit

_SERIAL_DAYS = (36_526, 54_789)  # the years 2000 to 2050, as spreadsheets count them
_UNIX_SECONDS = (0.9e9, 4.2e9)  # 1998 to 2103
_JITTER = 0.2  # of a step
_LONGEST_PLAIN = 1e11  # s: 3,000 years


def run_times(stamps: Values, lines: Lines, clock: Heading, file: str, header_line: int | None) -> Values:
    """Seconds from the first row, as a logger's clock need not start at 0."""
    written = Series(stamps, stamps, lines)

    def place(row: int | np.intp) -> Place:
        return written.place(file, clock.name, int(row))

    if (missing := ~np.isfinite(stamps)).any():
        raise InputError(place(missing.argmax()), "is empty; every row needs a time")
    is_plain = is_format(clock) or same_unit(clock.unit or "", "")
    if is_plain and (unpacked := _unpacked(stamps, "hhmmss" in (clock.unit or "").lower())) is not None:
        notices.warning(located(place(0), "is read as hours, minutes and seconds, hhmmss"))
        stamps, clock = unpacked, replace(clock, unit="s")
    elif is_plain:
        clock = replace(clock, unit=_plain_unit(stamps, clock, place(0)))
    if (falls := np.flatnonzero(stamps[1:] < stamps[:-1]) + 1).size:
        if (others := falls[~_are_restarts(stamps, falls)]).size:
            cause = f"is {stamps[others[0]]:.15g}; times must not fall; repeat one for a jump"
            raise InputError(place(others[0]), f"{cause}, or name another clock with --column time=NAME")
        remark = (
            f"starts again here, and {falls.size - 1} more times; each lap is joined to the end of the last"
        )
        notices.warning(located(place(falls[0]), remark.replace(", and 0 more times", "")))
        ends = np.zeros(len(stamps))
        ends[falls] = stamps[falls - 1] + _rest_of_laps(stamps, falls)
        stamps = np.maximum.accumulate((stamps + ends.cumsum()).round(9))
    start, unit = float(stamps[0]), str(clock.unit)
    if start < 0 or 0 < start < stamps[-1]:
        digits = 14 - int(math.log10(max(-start, stamps[-1])))  # beyond them, the difference is rounding
        stamps = np.round(stamps - start, digits)
        remark = f"starts at {start:.15g} {unit}, which is the run's time 0"
        notices.warning(located(place(0), remark + "; to wait that long, add a row at 0" * (start > 0)))
    return in_unit(stamps, unit, "s", Place(file, header_line, key=clock.name))


def _plain_unit(stamps: Values, clock: Heading, place: Place) -> str:
    """Of a clock that states none: seconds, unless only a finer unit makes it a date of our time."""
    start = float(stamps[0])
    for unit, size in (("ms", 1e3), ("us", 1e6), ("ns", 1e9)):
        if _UNIX_SECONDS[0] < start / size < _UNIX_SECONDS[1]:
            return unit
    span = stamps[-1] - start
    if _SERIAL_DAYS[0] < start < _SERIAL_DAYS[1] and 0 < span < min(0.5, len(stamps) / 5000):
        doubt, unit = "may be a spreadsheet's date", "day"
    elif start > _LONGEST_PLAIN:
        doubt, unit = "is hardly seconds", "ms"
    else:
        return "s"
    advice = f'state its unit, as in --column "time={clock.name} [{unit}]" or [s]'
    raise InputError(place, f"is {start:.15g}, which {doubt}; {advice}")


def _unpacked(stamps: Values, is_stated: bool) -> Values | None:
    """A GPS logger writes 08:00:59.9 as 080059.9. That shows when a minute ends, and the number leaps by 40."""
    if not is_stated and (len(stamps) < 3 or not 100 <= stamps[0] < 240_000 or (stamps % 100 >= 60).any()):
        return None
    seconds = stamps // 10_000 * 3600 + stamps // 100 % 100 * 60 + stamps % 100
    steps = np.diff(seconds, prepend=seconds[0]) % 86_400
    leaps, usual = steps[1:][np.diff(stamps // 100) != 0], np.median(steps)
    if is_stated or (leaps.size and usual <= 1 and np.median(leaps) <= 2 * usual):
        return np.asarray(seconds + 86_400 * np.cumsum(np.diff(seconds, prepend=seconds[0]) < -80_000))
    return None


def _rest_of_laps(stamps: Values, falls: NDArray[np.intp]) -> Values:
    """A logger with a steady rate keeps it across the line, so a lap ends a little after its last row."""
    steps = np.delete(np.diff(stamps), falls - 1)
    is_steady = np.ptp(steps) < _JITTER * np.median(steps)
    return np.asarray(is_steady * (stamps[falls] > 0) * np.maximum(np.median(steps) - stamps[falls], 0))


def _are_restarts(stamps: Values, falls: NDArray[np.intp]) -> NDArray[np.bool_]:
    """A lap's clock goes back to within a step of 0, and runs on from there. A row with a wrong time does not."""
    steps = np.diff(stamps, append=-np.inf)
    usual = 1.5 * np.median(steps[steps > 0]) if (steps > 0).any() else 0
    is_early = (stamps[falls] >= 0) & (stamps[falls] <= np.minimum(usual, stamps[falls - 1] / 4))
    runs_on = (steps[falls] > 0) & (
        (steps[falls] <= usual) | (stamps[falls] + steps[falls] < stamps[falls - 1])
    )
    return np.asarray(is_early & runs_on)
