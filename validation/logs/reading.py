"""From a file, or from arrays, to a Log."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import read_bytes
from halfshaft.model.base.tables.headings import Heading, heading_of
from halfshaft.model.base.tables.table import read_table
from halfshaft.model.base.tables.units import Values
from halfshaft.validation.logs.channels import by_own_clocks, by_readings
from halfshaft.validation.logs.choices import DISTANCE, TIME, Choices, checked, chosen, meant_by, offer
from halfshaft.validation.logs.clocks import clocks_among, shown_seconds
from halfshaft.validation.logs.distances import ONLY_CYCLES, distances_among, route_places
from halfshaft.validation.logs.log import MAX_LOG_BYTES, Log, Series
from halfshaft.validation.logs.mdf import is_mdf, read_mdf
from halfshaft.validation.logs.times import run_times

_NO_HEADER = "has no header naming a time column and at least one other, such as: time,Throttle"


def read_log(path: Path, columns: Choices | None = None, *, or_route: bool = False) -> Log:
    """A CSV or MDF file. With `or_route`, one that has no time may go by distance, as does one whose distance is chosen."""
    choices = checked(columns)
    time, distance = choices.get(TIME), choices.get(DISTANCE) if or_route else None
    if not is_mdf(path):
        return _text_log(path, time, distance, or_route).choosing(choices)
    if time or distance:
        raise InputError(Place(str(path)), "is an MDF file, whose channels have their own times; choose none")
    return read_mdf(path, or_route).choosing(choices)


def _text_log(path: Path, time: str | None, distance: str | None, or_route: bool) -> Log:
    def key(headings: Sequence[Heading]) -> Heading | None:
        if name := time or distance:
            return next(iter(meant_by(headings, name)), None)
        return next(iter(clocks_among(headings) or distances_among(headings)), None)

    file = str(path)
    if (table := read_table(read_bytes(path, MAX_LOG_BYTES), file, key)) is None:
        raise InputError(Place(file), _NO_HEADER)
    line = table.layout.header_line
    marks = _marks(table.headings, distance, Place(file, line)) if or_route and not time else None
    clock = marks or _clock(table.headings, time, Place(file, line), or_route)
    if not len(table.lines):
        raise InputError(Place(file, line), "there are no rows below the header; give at least one")
    if marks:
        places = route_places(table.numbers(marks), table.lines, marks, file, line)
        rest = [heading for heading in table.headings if heading.index != marks.index]
        return Log(
            file,
            line,
            marks,
            rest,
            places,
            lambda h: Series(places, table.numbers(h), table.lines),
            by_distance=True,
        )
    if (stamps := shown_seconds(table, clock)) is not None:
        clock = replace(clock, unit="s")
    elif log := by_own_clocks(table, clock):
        return log
    else:
        stamps = table.numbers(clock)
    if log := by_readings(table, clock, stamps):
        return log
    times = run_times(stamps, table.lines, clock, file, line)
    others = [heading for heading in table.headings if heading.index != clock.index]
    return Log(file, line, clock, others, times, lambda h: Series(times, table.numbers(h), table.lines))


def _marks(headings: Sequence[Heading], distance: str | None, place: Place) -> Heading | None:
    """The distance by which a route goes."""
    if distance:
        return chosen(headings, DISTANCE, distance, place)
    found = [] if clocks_among(headings) else distances_among(headings)
    if found[1:]:
        raise InputError(place, f"has several distances; {offer(DISTANCE, found)}")
    return next(iter(found), None)


def _clock(headings: Sequence[Heading], time: str | None, place: Place, or_route: bool = False) -> Heading:
    if not any(heading.written for heading in headings):
        raise InputError(place, _NO_HEADER)
    if time:
        return chosen(headings, TIME, time, place)
    if clocks := clocks_among(headings):
        return clocks[0]
    if distances_among(headings):
        advice = "add a time, or name its clock with --column time=NAME"
        raise InputError(place, f"has a distance and no column named time, and {ONLY_CYCLES}; {advice}")
    route = '\n  or for a route, --column "distance=NAME [m]"' * or_route
    raise InputError(place, f"has no column named time; add one, or {offer(TIME, headings)}{route}")


def log_from(arrays: Mapping[Any, Any], label: str, columns: Choices | None = None) -> Log:
    """Arrays by name, one of them the time. NaN is an empty cell, and a single number holds throughout."""
    headings = [heading_of(index, str(name)) for index, name in enumerate(arrays)]
    given, choices = list(arrays.values()), checked(columns)
    clock = _clock(headings, choices.get(TIME), Place(label))
    place = Place(label, key=clock.name)
    stamps = _floats(_seconds(given[clock.index]), place)
    if stamps.ndim != 1 or not stamps.size:
        raise InputError(place, "must be a list of at least one time")
    times = run_times(stamps, None, clock, label, None)

    def read(heading: Heading) -> Series:
        place = Place(label, key=heading.label)
        values = _floats(given[heading.index], place)
        if values.ndim and values.shape != times.shape:
            raise InputError(place, f"has {values.size} values for {times.size} times; give one for each")
        return Series(times, values if values.ndim else np.full(times.shape, values))

    others = [heading for heading in headings if heading.index != clock.index]
    return Log(label, None, clock, others, times, read).choosing(choices)


def _seconds(times: Any) -> Any:
    """Dates and durations count from the first."""
    try:
        array = np.asarray(times)
        if array.dtype.kind in "mM":
            return (array - array[0]) / np.timedelta64(1, "s")
        return [(each - array[0]).total_seconds() for each in array] if array.dtype == object else times
    except (AttributeError, IndexError, TypeError, ValueError):
        return times


def _floats(given: Any, place: Place) -> Values:
    try:
        values = np.array(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(place, f"must hold numbers: {error}") from None
    if np.isinf(values).any():
        raise InputError(place, "must hold finite numbers")
    return values
