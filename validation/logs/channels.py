"""Text logs whose channels each have their own times: with a row for each reading, or a clock for each column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.tables.headings import Heading, folded, heading_of, told_apart
from halfshaft.model.base.tables.table import Table
from halfshaft.model.base.tables.units import Values
from halfshaft.validation.logs.log import Lines, Log, Series
from halfshaft.validation.logs.times import run_times

_NAME = ("pid", "channel", "channelname", "signal", "signalname", "name", "parameter", "sensor", "variable")
_VALUE = ("value", "reading", "wert")
_UNIT = ("unit", "units", "einheit")


def by_readings(table: Table, clock: Heading, stamps: Values) -> Log | None:
    """None unless the table has a column of names and one of values."""
    name, value, unit = (
        next((h for each in names for h in table.headings if folded(h.written) == each), None)
        for names in (_NAME, _VALUE, _UNIT)
    )
    if name is None or value is None:
        return None
    if unit is not None:
        table = table.joined(unit, name, "\t")
    found: dict[str, int] = {}
    channel = table.parsed(
        name, lambda block: np.array([found.setdefault(cell, len(found)) for cell in block.split("\n")])
    )
    headings = []
    for index, text in enumerate(found):
        stated, _, written = (part.strip() for part in text.rpartition("\t"))
        headings.append(Heading(index, written, stated, written) if stated else heading_of(index, written))
    times = _in_any_order(stamps, table.lines, clock, table)

    def read(heading: Heading) -> Series:
        rows = channel == heading.index
        values = table.where(rows, value, clock).numbers(replace(value, name=heading.name))
        return _rising(Series(times[rows], values, table.lines[rows]), table, clock)

    apart = told_apart(headings, [heading.unit or "" for heading in headings])
    return Log(table.file, table.layout.header_line, clock, apart, np.sort(times), read, shares_times=False)


def by_own_clocks(table: Table, clock: Heading) -> Log | None:
    """None unless the clock's heading comes again further right, each time before the columns that it times."""
    clocks = [
        h for h in table.headings if (h.name.rstrip("._0123456789"), h.unit) == (clock.name, clock.unit)
    ]
    indices = [each.index for each in clocks]
    if len(clocks) < 2 or min(np.diff([*indices, table.headings[-1].index + 1])) < 2:
        return None
    stamps = np.array([table.numbers(each) for each in clocks])
    is_timed = ~np.isnan(stamps)
    lines = np.broadcast_to(table.lines, stamps.shape)
    stamps[is_timed] = _in_any_order(stamps[is_timed], lines[is_timed], clock, table)

    def read(heading: Heading) -> Series:
        own = max(0, int(np.searchsorted(indices, heading.index)) - 1)
        values, rows = table.numbers(heading), is_timed[own]
        if (untimed := ~rows & ~np.isnan(values)).any():
            place = Place(table.file, int(table.lines[untimed.argmax()]), key=heading.label)
            raise InputError(place, "has no time beside it; every value needs one")
        return _rising(Series(stamps[own][rows], values[rows], table.lines[rows]), table, clock)

    others: Sequence[Heading] = [heading for heading in table.headings if heading not in clocks]
    times = np.sort(stamps[is_timed])
    return Log(table.file, table.layout.header_line, clock, others, times, read, shares_times=False)


def _in_any_order(stamps: Values, lines: Lines, clock: Heading, table: Table) -> Values:
    if not stamps.size:
        raise InputError(Place(table.file, table.layout.header_line, key=clock.name), "has no values")
    order, times = np.argsort(stamps, kind="stable"), np.empty(len(stamps))
    in_order = None if lines is None else lines[order]
    times[order] = run_times(stamps[order], in_order, clock, table.file, table.layout.header_line)
    return times


def _rising(series: Series, table: Table, clock: Heading) -> Series:
    if (falls := series.times[1:] < series.times[:-1]).any():
        place = series.place(table.file, clock.name, int(falls.argmax()) + 1)
        raise InputError(place, "is before that of the channel's last reading; times must not fall")
    return series
