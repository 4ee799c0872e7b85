"""The tables that the run loop fills."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from halfshaft.model.base.errors import InputError, Place
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.loading import native
from halfshaft.validation.running.runs.results import Column, Results, Swing

MAX_RECORDED_VALUES = 500_000_000  # 4 GB
_FIRST_ROWS = 2**15  # of a run whose length is not known. Rows that stay unused take no memory
_GROWTH = 1.25
STRETCH_ROWS = 2**13  # about 12 MB for a car


@dataclass(frozen=True)
class Recording:
    #: By default every input and output. Those that the FMU lacks are left out.
    names: Iterable[str] | None = None
    #: Seconds between rows, each at the nearest step; by default every step. The last step always has a row.
    every: float | None = None
    #: The variables to watch for chatter between the rows, each with the least swing that counts.
    watched: Mapping[str, float] = field(default_factory=dict)
    #: Is given every step, a stretch at a time, and `every` does not count. Each stretch begins with the last row
    #: of the one before. The run then returns only the last stretch, and so may be of any length.
    reader: Callable[[Results], None] | None = None


class Recorder:
    """The FMU writes each row straight into its place, with one call for each type."""

    def __init__(self, fmu: Instance, recording: Recording, step: float, steps: float) -> None:
        """`steps` is how many the run takes at most, or infinite."""
        self._fmu = fmu
        wanted = fmu.names("input") + fmu.names("output") if recording.names is None else recording.names
        self._names = [name for name in dict.fromkeys(wanted) if name in fmu]
        self._most_rows = MAX_RECORDED_VALUES // (len(self._names) + 1)
        self._reader, self._handed_over = recording.reader, 0  # rows
        self._every = 1.0 if self._reader else min(max(1.0, (recording.every or 0) / step), 2.0**40)
        self.native, self.watched = native.Recorder(every=self._every), recording.watched
        # An FMU gives outputs fastest when no other variable comes before them.
        ordered = sorted(self._names, key=lambda name: fmu.variables[name].causality != "output")
        scalars = [name for name in ordered if fmu.variables[name].size == 1]
        self._groups = [[n for n in scalars if fmu.variables[n].type == kind] for kind in native.TYPES]
        self._references = [
            np.array([fmu.variables[name].reference for name in group], np.uint32) for group in self._groups
        ]
        rows = (
            STRETCH_ROWS if self._reader else self._rows_for(steps) if math.isfinite(steps) else _FIRST_ROWS
        )
        try:
            self._times = np.empty(rows)
            self._tables = [
                np.empty((rows, len(group)), fmu.library.c_types[kind])
                for kind, group in zip(native.TYPES, self._groups, strict=True)
            ]
        except MemoryError:
            raise self._too_long(f"{rows} rows, which do not fit in memory") from None
        self._point()

    @property
    def room(self) -> int:
        """How many steps the tables hold."""
        return math.floor((self._handed_over + len(self._times) - 3) * self._every)

    def make_room(self, steps: int) -> None:
        if steps <= self.room:
            return
        if self._reader:
            if self._handed_over + self.native.rows > self.room:  # it is full
                self._hand_over(self._reader)
            return
        rows = max(self._rows_for(steps), int(_GROWTH * len(self._times)))
        try:
            self._resize(rows)
        except MemoryError:
            raise self._too_long(f"{rows} rows, which do not fit in memory") from None
        self._point()

    @property
    def last_time(self) -> float:
        return float(self._times[self.native.rows - 1])

    def results(self, misses: int, first_miss: float | None, chatter: Mapping[str, Swing]) -> Results:
        """Ends the recording."""
        if self._reader:
            found = self._hand_over(self._reader)
        else:
            self._resize(self.native.rows)
            found = self._named(self._times, [table.T for table in self._tables])
        return Results(found, found.units, misses, first_miss, chatter)

    def _hand_over(self, reader: Callable[[Results], None]) -> Results:
        rows = self.native.rows
        stretch = self._named(self._times[:rows].copy(), [table[:rows].T.copy() for table in self._tables])
        if rows > 1 or not self._handed_over:
            reader(stretch)
        for table in (self._times, *self._tables):
            table[0] = table[rows - 1]
        self._handed_over, self.native.rows = self._handed_over + rows - 1, 1
        return stretch

    def _named(self, times: Column, tables: list[Column]) -> Results:
        """Each table has a row for each variable of its group."""
        columns: dict[str, Column] = {"time": times}
        for group, table in zip(self._groups, tables, strict=True):
            columns.update(zip(group, table.astype(np.int32) if table.dtype == bool else table, strict=True))
        for name in self._names:
            if name not in columns:  # an element of an array, which only parameters are
                columns[name] = np.full(len(times), self._fmu[name])
        units = {"time": "s"} | {name: self._fmu.variables[name].unit for name in self._names}
        return Results({name: columns[name] for name in units}, units)

    def _rows_for(self, steps: float) -> int:
        rows = math.ceil(steps / self._every) + 4
        if rows > self._most_rows:
            raise self._too_long(f"over {self._most_rows} rows")
        return rows

    def _too_long(self, size: str) -> InputError:
        advice = "shorten it, record fewer variables or use a longer step"
        return InputError(Place(self._fmu.name), f"the run takes {size}; {advice}")

    def _resize(self, rows: int) -> None:
        """In place, so that a long run never holds its results twice."""
        for table in (self._times, *self._tables):
            table.resize((rows, *table.shape[1:]), refcheck=False)

    def _point(self) -> None:
        self.native.times = self._times.ctypes.data
        for number, (references, table) in enumerate(zip(self._references, self._tables, strict=True)):
            self.native.groups[number] = native.Group(
                references.ctypes.data, len(references), len(references) * table.itemsize, table.ctypes.data
            )
