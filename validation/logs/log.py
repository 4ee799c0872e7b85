"""Named columns over time, whatever kind of file they came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.errors import InputError, Place, located, notices, suggest
from halfshaft.model.base.tables.headings import Heading, folded, taken_whole
from halfshaft.model.base.tables.units import UnitError, Values, converted, is_kind, same_unit
from halfshaft.validation.logs.choices import DISTANCE, TIME, Choices, chosen, named, offer, option

MAX_LOG_BYTES = 256 * 2**20
#: A gap is a step that is long both in seconds and beside the usual one, in a log with enough rows to have one.
_GAP_SECONDS, _GAP_STEPS, _GAP_ROWS = 5, 10, 10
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

    @property
    def outruns_its_clock(self) -> bool:
        """Three rows or more share most times, and the value mostly changes within them. Two rows are a jump."""
        if 3 * np.count_nonzero(self.times[2:] == self.times[:-2]) < len(self.times):
            return False
        is_within = (self.times[1:] == self.times[:-1])[self.values[1:] != self.values[:-1]]
        return bool(2 * is_within.sum() > is_within.size and self.times[-1] > self.times[0])

    def spread(self) -> "Series":
        """With the rows of each time at even steps until the clock's next tick."""
        ticks, firsts, counts = np.unique(self.times, return_index=True, return_counts=True)
        steps = np.minimum(np.diff(ticks, append=np.inf), np.median(np.diff(ticks)))
        shares = steps / np.append(counts[:-1], max(counts[-2:]))  # the log may end within the last tick
        places = np.arange(len(self.times)) - firsts.repeat(counts)
        return replace(self, times=(self.times + places * shares.repeat(counts)).round(9))

    def gaps(self) -> NDArray[np.intp]:
        """The rows after which the logger was silent."""
        # Every 16th row is enough to rule gaps out, and spares a long log a copy of its times.
        coarse = np.diff(self.times[::16], append=self.times[-1])
        if len(self.times) < _GAP_ROWS or coarse.max() <= _GAP_SECONDS:
            return np.empty(0, np.intp)
        steps = np.diff(self.times)
        return np.flatnonzero(steps > max(_GAP_SECONDS, _GAP_STEPS * float(np.median(steps[steps > 0]))))


@dataclass(frozen=True)
class Log:
    file: str
    header_line: int | None
    clock: Heading
    headings: Sequence[Heading]  # all but the clock
    times: Values  # s, from 0
    read: Callable[[Heading], Series]  # as written, with NaN for an empty cell
    shares_times: bool = True  # or each channel has its own
    choices: Choices = field(default_factory=dict)
    by_distance: bool = False  # every time is then a place, in m from 0

    def choosing(self, choices: Choices) -> "Log":
        """Each chosen column takes the name of its quantity, from any other that had it."""
        place = Place(self.file, self.header_line)
        picked = [
            replace(chosen(self.headings, name, text, place), name=name)
            for name, text in choices.items()
            if text and name != (DISTANCE if self.by_distance else TIME)
        ]
        taken = {each.index for each in picked}
        names = set(map(folded, choices))
        others = [h for h in self.headings if h.index not in taken and folded(h.name) not in names]
        return replace(self, headings=[*picked, *others], choices=choices)

    def check_choices(self, accepted: Sequence[str]) -> None:
        """A choice that would have no effect is refused."""
        for name, text in self.choices.items():
            is_unused = folded(name) not in map(folded, accepted)
            if is_unused and text and name != TIME:
                cause = f"is nothing that this run takes from a log; {suggest(name, ['time', *accepted])}"
                raise InputError(Place("--column", key=name), cause)

    def is_chosen(self, name: str) -> bool:
        return folded(name) in map(folded, self.choices)

    def find(self, *names: str) -> Heading | None:
        """The column with the first of these names that one has. A name that the user has chosen for comes first."""
        for name in filter(self.is_chosen, names):
            return next((h for h in self.headings if folded(h.name) == folded(name)), None)
        for name in names:
            if found := named(self.headings, name):
                return self.only(name, found)
        return None

    def only(self, quantity: str, found: Sequence[Heading]) -> Heading:
        """The user must choose among several, unless they are one channel in several units."""
        if second := next((each for each in found[1:] if not self._agree(found[0], each)), None):
            raise InputError(
                self.place(second), f"is a second column for {quantity}; {offer(quantity, found)}"
            )
        return found[0]

    def _agree(self, one: Heading, other: Heading) -> bool:
        if one.index == other.index:
            return True
        if not (one.unit and other.unit) or folded(one.name) != folded(other.name):
            return False
        if same_unit(one.unit, other.unit) or not is_kind(other.unit, one.unit):
            return False
        first, second = self.read(one).values, converted(self.read(other).values, other.unit, one.unit)
        rounding = 0.01 * np.nanmax(np.abs(first), initial=0)
        return first.shape == second.shape and np.allclose(first, second, 0, rounding, equal_nan=True)

    def narrowed(self, used: Iterable[Heading]) -> "Log":
        """From the first to the last sample of these channels, so that the others' times decide nothing."""
        if self.shares_times or not (own := [self.read(heading).times for heading in used]):
            return self
        times = np.unique(np.concatenate(own))
        if not times.size:
            return self

        def read(heading: Heading) -> Series:
            series = self.read(heading)
            return replace(series, times=(series.times - times[0]).round(9))

        return replace(self, times=(times - times[0]).round(9), read=read)

    def series(self, heading: Heading, unit: str | None = None, *, tell_gaps: bool = True) -> Series:
        """In `unit`, if the column states its own. Empty cells are left out."""
        series = self._filled(heading, self.read(heading))
        if not self.by_distance and series.outruns_its_clock:
            remark = "is logged faster than the clock ticks; the rows of each time are spread evenly up to the next"
            notices.warning(located(self.place(heading), remark))
            series = series.spread()
        if tell_gaps:
            self.tell_gaps(heading, series, series.gaps(), "the run goes on through that time")
        if unit is None or heading.unit is None or same_unit(heading.unit, unit):
            return series
        return replace(series, values=in_unit(series.values, heading.unit, unit, self.place(heading)))

    def tell_gaps(self, heading: Heading, series: Series, gaps: NDArray[np.intp], outcome: str) -> None:
        if gaps.size:
            seconds = series.times[gaps + 1] - series.times[gaps]
            others = f", and {gaps.size} gaps of {seconds.sum():g} s in all" * (gaps.size > 1)
            place = series.place(self.file, heading.label, int(gaps[seconds.argmax()]))
            notices.warning(
                located(place, f"has a gap of {seconds.max():g} s after this row{others}; {outcome}")
            )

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
        whole = [
            taken_whole(h) if known(h.written) and not self.is_chosen(h.name) else h for h in self.headings
        ]
        return replace(self, headings=whole)

    def _filled(self, heading: Heading, series: Series) -> Series:
        empty = np.isnan(series.values)
        if empty.all():
            raise InputError(
                self.place(heading),
                f"has no values; give at least one, or leave it out with {option(heading.name)}",
            )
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
