"""Named columns over time, whatever kind of file they came from."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.tables.headings import Heading, folded, taken_whole
from halfshaft.model.base.tables.units import UnitError, Values, converted, same_unit

MAX_LOG_BYTES = 256 * 2**20
_SERIAL_DAYS = (36_526, 54_789)  # the years 2000 to 2050, as spreadsheets count them
Lines = NDArray[np.uint32] | None  # of each value; None where the source is not text


@dataclass(frozen=True)
class Series:
    """One column, at the times at which it has values."""

    times: Values
    values: Values
    lines: Lines = None

    def place(self, file: str, key: str, row: int) -> Place:
        if self.lines is None:
            return Place(file, key=f"{key}[{row}]")
        return Place(file, int(self.lines[row]), key=key)


@dataclass(frozen=True)
class Log:
    file: str
    header_line: int | None
    clock: Heading
    headings: Sequence[Heading]  # all but the clock
    times: Values  # s, from 0
    read: Callable[[Heading], Series]  # as written, with NaN for an empty cell

    def find(self, *names: str) -> Heading | None:
        """The column with the first of these names that one has, with or without its unit."""
        for name in names:
            found = (
                [h for h in self.headings if h.written == name]
                or [h for h in self.headings if folded(h.written) == folded(name)]
                or [h for h in self.headings if folded(h.name) == folded(name)]
            )
            if found[1:]:
                raise InputError(self.place(found[1]), f"is a second column for {name}; keep one")
            if found:
                return found[0]
        return None

    def series(self, heading: Heading, unit: str | None = None) -> Series:
        """In `unit`, if the column states its own. Empty cells are left out."""
        series = self._filled(heading, self.read(heading))
        if unit is None or heading.unit is None or same_unit(heading.unit, unit):
            return series
        return replace(series, values=in_unit(series.values, heading.unit, unit, self.place(heading)))

    def place(self, heading: Heading) -> Place:
        return Place(self.file, self.header_line, key=heading.label)

    def objection(
        self, heading: Heading, series: Series, wrong: NDArray[Any], rule: str
    ) -> InputError | None:
        """About the first value that is `wrong`."""
        if not wrong.any():
            return None
        row = int(wrong.argmax())
        return InputError(series.place(self.file, heading.label, row), f"is {series.values[row]:g}; {rule}")

    def refuse(self, heading: Heading, series: Series, wrong: NDArray[Any], rule: str) -> None:
        if error := self.objection(heading, series, wrong, rule):
            raise error

    def with_whole_names(self, known: Callable[[str], bool]) -> "Log":
        """A column that is named just as a `known` variable states no unit, however its name ends."""
        return replace(self, headings=[taken_whole(h) if known(h.written) else h for h in self.headings])

    def _filled(self, heading: Heading, series: Series) -> Series:
        empty = np.isnan(series.values)
        if empty.all():
            raise InputError(self.place(heading), "has no values; give at least one, or remove the column")
        if not empty.any():
            return series
        place = series.place(self.file, heading.label, int(empty.argmax()))
        remark = f"is empty, in {empty.sum()} of {empty.size} rows; using the column's other rows"
        notices.warning(located(place, remark))
        lines = None if series.lines is None else series.lines[~empty]
        return Series(series.times[~empty], series.values[~empty], lines)


def in_unit(values: Values, stated: str, wanted: str, place: Place) -> Values:
    """Converts, and says so."""
    try:
        result = converted(values, stated, wanted)
    except UnitError as error:
        raise InputError(place, str(error)) from None
    if result is not values:
        notices.warning(located(place, f"is in {stated}; converted to {wanted or 'a fraction'}"))
    return result


def run_times(stamps: Values, lines: Lines, clock: Heading, file: str, header_line: int | None) -> Values:
    """Seconds from the first row, as a logger's clock need not start at 0."""
    written = Series(stamps, stamps, lines)
    if (missing := ~np.isfinite(stamps)).any():
        place = written.place(file, clock.name, int(missing.argmax()))
        raise InputError(place, "is empty; every row needs a time")
    if (falling := stamps[1:] < stamps[:-1]).any():
        row = int(falling.argmax()) + 1
        cause = f"is {stamps[row]:.15g}; times must not fall; repeat one for a jump"
        raise InputError(written.place(file, clock.name, row), cause)
    start, unit = float(stamps[0]), "s" if same_unit(clock.unit or "", "") else str(clock.unit)
    if (
        clock.unit is None
        and _SERIAL_DAYS[0] < start < _SERIAL_DAYS[1]
        and 0 < stamps[-1] - start < min(0.5, len(stamps) / 5000)
    ):
        cause = f"is {start:.15g}, which may be a spreadsheet's date; head the column {clock.name} [day] or {clock.name} [s]"
        raise InputError(written.place(file, clock.name, 0), cause)
    if start < 0 or 0 < start < stamps[-1]:
        digits = 14 - int(math.log10(max(-start, stamps[-1])))  # beyond them, the difference is rounding
        stamps = np.round(stamps - start, digits)
        remark = f"starts at {start:.15g} {unit}, which is the run's time 0"
        advice = "; to wait that long, add a row at 0" * (start > 0)
        notices.warning(located(written.place(file, clock.name, 0), remark + advice))
    return in_unit(stamps, unit, "s", Place(file, header_line, key=clock.name))
