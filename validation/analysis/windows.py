"""Finds the shifts, tie-ups and alarms of a long run, in overlapping windows that hold every substep."""

import math
from dataclasses import replace

from halfshaft.validation.analysis.alarms.alarm import Alarm
from halfshaft.validation.analysis.alarms.alarms import alarms, recording
from halfshaft.validation.analysis.shifts import Shift, shift_variables, shifts
from halfshaft.validation.analysis.tie_ups import Holds, TieUp, uncontrolled_tie_ups
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Results, joined

#: s. A window answers for what begins in its middle part. An overspeed looks 2 s back, and a hunt may last 30 s.
_BEFORE, _MIDDLE, _AFTER = 3.0, 30.0, 31.0
#: These go by a variable's extremes or by the run loop's watch, which the thinned rows of the whole run have.
_OF_THE_WHOLE = ("overspeed", "empty", "overfull", "chatter")


class Windows:
    def __init__(self, fmu: Instance, holds: Holds) -> None:
        self._fmu, self._holds, manifest = fmu, holds, fmu.manifest
        self._names = {"time", *(recording(fmu).names or ()), *shift_variables(manifest)}
        for each in (manifest.frictions[name] for name in manifest.clutches):
            self._names |= {each.slip, each.torque, each.capacity}
        if manifest.drive_gearboxes and not shift_variables(
            manifest
        ):  # one gear can still shift into reverse
            self._names |= set(fmu.variables)
        self._pieces: list[Results] = []
        self._done = 0.0  # s
        self._alarms: dict[object, Alarm] = {}
        self.shifts: list[Shift] = []
        self.overlaps: list[TieUp] = []

    def take(self, stretch: Results) -> None:
        """Its first row is the last of the stretch before."""
        first = 1 if self._pieces else 0
        columns = {name: column[first:].copy() for name, column in stretch.items() if name in self._names}
        self._pieces.append(Results(columns, stretch.units))
        if (end := float(stretch.time[-1])) >= self._done + _MIDDLE + _AFTER:
            self._search(end - _AFTER)

    def finish(self, whole: Results) -> list[Alarm]:
        """Gives the alarms. `whole` is the thinned run."""
        self._search(math.inf)
        for alarm in (each for each in alarms(whole, self._fmu) if each.kind in _OF_THE_WHOLE):
            first = self._alarms.get(_sort_of(alarm), alarm)
            self._alarms[_sort_of(alarm)] = replace(first, finding=alarm.finding)
        return sorted(self._alarms.values(), key=lambda alarm: alarm.time)

    def _search(self, until: float) -> None:
        window, manifest = joined(self._pieces), self._fmu.manifest

        def is_own(event: Shift | TieUp | Alarm) -> bool:
            return self._done <= event.time < until

        self.shifts += filter(is_own, shifts(window, manifest))
        self.overlaps += filter(is_own, uncontrolled_tie_ups(window, manifest, self._holds))
        for alarm in filter(is_own, alarms(window, self._fmu)):
            self._alarms.setdefault(_sort_of(alarm), alarm)
        self._pieces, self._done = [window.between(until - _BEFORE, math.inf)], until


def _sort_of(alarm: Alarm) -> object:
    """A run tells only of the first of each sort."""
    return alarm.kind, alarm.forced if alarm.kind in ("slide", "garage bang") else alarm.part
