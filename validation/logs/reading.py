"""From a file, or from arrays, to a Log."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.files import read_bytes
from halfshaft.model.base.tables.headings import Heading, heading_of
from halfshaft.model.base.tables.table import read_table
from halfshaft.model.base.tables.units import Values
from halfshaft.validation.logs.clocks import Clock, clock_among, is_clock_time
from halfshaft.validation.logs.log import MAX_LOG_BYTES, Log, Series, run_times
from halfshaft.validation.logs.mdf import is_mdf, read_mdf


def read_log(path: Path) -> Log:
    """A CSV or MDF file."""
    if is_mdf(path):
        return read_mdf(path)
    file = str(path)
    table = read_table(read_bytes(path, MAX_LOG_BYTES), file, clock_among)
    if table is None or (clock := clock_among(table.headings)) is None:
        cause = "has no header naming a time column and at least one other, such as: time,Throttle"
        raise InputError(Place(file), cause)
    line = table.layout.header_line
    if not len(table.lines):
        raise InputError(Place(file, line), "there are no rows below the header; give at least one")
    others = [heading for heading in table.headings if heading != clock]
    if is_clock_time(first := table.columns[clock.index][0].partition("\n")[0].strip()):
        shown = Clock(first, clock.unit)
        stamps = table.parsed(clock, lambda block: shown.seconds(block.split("\n")))
        notices.warning(located(Place(file, int(table.lines[0]), key=clock.name), shown.remark))
        clock = replace(clock, unit="s")
    else:
        stamps = table.numbers(clock)
    times = run_times(stamps, table.lines, clock, file, line)
    return Log(file, line, clock, others, times, lambda h: Series(times, table.numbers(h), table.lines))


def log_from(columns: Mapping[Any, Any], label: str) -> Log:
    """Arrays by name, one of them the time. NaN is an empty cell, and a single number holds throughout."""
    headings = [heading_of(index, str(name)) for index, name in enumerate(columns)]
    given = list(columns.values())
    if (clock := clock_among(headings)) is None:
        raise InputError(Place(label), "has no column named time; add one, in seconds")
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

    return Log(label, None, clock, [heading for heading in headings if heading != clock], times, read)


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
