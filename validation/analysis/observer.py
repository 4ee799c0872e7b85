"""Reads every substep of a run of any length, a stretch at a time, and finds what `observe` finds in a whole one."""

import numpy as np

from halfshaft.validation.analysis.alarms.alarm import Alarm
from halfshaft.validation.analysis.energy import energy_account, work_done
from halfshaft.validation.analysis.events import Transitions, frictions
from halfshaft.validation.analysis.metrics import KMH, STOPPED
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.analysis.thinning import Thinning
from halfshaft.validation.analysis.tie_ups import Holds
from halfshaft.validation.analysis.windows import Windows
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Column, Results

_MOST_EDGES = 12  # of one condition, at each end of a stretch. A noisy pedal has one in every row
_WORK = ":work of "  # begins the name of a column that no variable can have


class Observer:
    """A check that goes by a variable's highest or lowest value finds it among the rows that are kept.

    One that needs every substep gets them in `take`.
    """

    def __init__(self, fmu: Instance, holds: Holds, rows: Thinning | None = None) -> None:
        self._fmu, self._manifest = fmu, fmu.manifest
        self._rows, self._windows = rows or Thinning(), Windows(fmu, holds)
        self._transitions = Transitions(fmu.manifest)
        self._totals: dict[str, float] = {}  # the running ones, at the end of the last stretch
        self._highest_losses: dict[str, float] = {}
        self._supplied = 0.0

    def take(self, stretch: Results) -> None:
        """Its first row is the last of the stretch before."""
        self._windows.take(stretch)
        self._transitions.take(stretch)
        work, supplied = done = work_done(stretch, self._manifest)
        self._supplied += supplied
        totals = {_WORK + name: self._running(_WORK + name, each) for name, each in work.items()}
        residual = self._running(":residual", energy_account(stretch, self._manifest, done).residual)
        excess = {f":excess of {n}": each.excess for n, each in frictions(stretch, self._manifest).items()}
        pinned = self._rows.records({**stretch, **excess, ":residual": residual})
        pinned += self._falls_of_losses(stretch) + _edges(stretch)
        self._rows.take(Results({**stretch, **totals}, stretch.units), pinned)

    def finish(self, last: Results) -> tuple[Observed, list[Alarm]]:
        """Call it straight after the run, with what that returned."""
        kept = self._rows.results()
        work = {name: kept.pop(_WORK + name) for name in self._manifest.account.power}
        results = Results(kept, last.units, last.misses, last.first_miss, last.chatter)
        account = energy_account(results, self._manifest, (work, self._supplied))
        raised, found = self._windows.finish(results), self._windows
        events = (found.shifts, self._transitions.found, found.overlaps)
        return Observed(self._fmu, self._manifest, results, account, *events), raised

    def _running(self, name: str, since_the_last: Column) -> Column:
        total: Column = self._totals.get(name, 0.0) + since_the_last
        self._totals[name] = total[-1]
        return total

    def _falls_of_losses(self, stretch: Results) -> list[int]:
        """The rows between which a loss falls further than ever before, which is energy that a part makes."""
        rows = []
        for name in self._manifest.account.lost.values():
            highest = np.maximum(
                np.maximum.accumulate(stretch[name]), self._highest_losses.get(name, -np.inf)
            )
            self._highest_losses[name] = highest[-1]
            for row in self._rows.records({f":fall of {name}": highest - stretch[name]}):
                rows += [int(stretch[name][: row + 1].argmax()), row]
        return rows


def _edges(stretch: Results) -> list[int]:
    """The rows on both sides of each change that a headline figure is taken from."""
    states = [stretch[name] > 0 for name in ("Throttle", "Brake") if name in stretch]
    states += [stretch["Gear"]] if "Gear" in stretch else []
    if "Speed" in stretch:
        states += [np.abs(stretch["Speed"]) > STOPPED, stretch["Speed"] >= 100 * KMH]
    changes = [np.flatnonzero(state[1:] != state[:-1]).tolist() for state in states]
    return [
        row + side for rows in changes for row in rows[:_MOST_EDGES] + rows[-_MOST_EDGES:] for side in (0, 1)
    ]
