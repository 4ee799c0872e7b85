"""Finds each shift in a run, and measures it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from halfshaft.model.manifest import FrictionElement, Gearbox, Manifest
from halfshaft.validation.analysis import pull
from halfshaft.validation.analysis.events import Friction
from halfshaft.validation.analysis.pull import Pull
from halfshaft.validation.analysis.rows import STUCK, first, row_at, shift_rows, spans
from halfshaft.validation.analysis.tie_ups import TieUp, fight
from halfshaft.validation.running.runs.results import Column, Results

_NO_ENERGY = 0.1  # J


@dataclass(frozen=True)
class Shift:
    gearbox: str
    from_gear: int
    to_gear: int
    time: float
    reengaged: float  # when the drive begins to close again
    finished: float  # when it is closed and the clutch has stopped slipping, or the next shift begins
    speed_error: float | None  # the driving side minus what the new gear asks, on re-engaging, rad/s
    slip_energy: float  # lost in the clutches and the gearbox from `time` to `finished`, J
    #: That energy, by element.
    energies: dict[str, float] = field(default_factory=dict)
    #: Each phase's name, start and end.
    phases: tuple[tuple[str, float, float], ...] = ()
    pull: Pull | None = None  # of a vehicle
    flare: float | None = None  # how far the input ran above both gears' speeds, rad/s
    tie_up: TieUp | None = None  # of a box that hands over from one element to another
    #: False if the run ended, or another shift began, before it was over.
    complete: bool = True

    @property
    def interruption(self) -> float:
        return self.reengaged - self.time

    @property
    def kind(self) -> str:
        return "upshift" if self.to_gear > self.from_gear else "downshift"

    @property
    def dip(self) -> float | None:
        return self.pull.dip if self.pull and self.complete else None

    @property
    def surge(self) -> float | None:
        return self.pull.surge if self.pull and self.complete else None

    @property
    def phase_times(self) -> dict[str, float]:
        times: dict[str, float] = {}
        for name, start, end in self.phases:
            times[name] = times.get(name, 0.0) + end - start
        return times


def shift_variables(manifest: Manifest) -> list[str]:
    """All that `shifts` reads."""
    boxes = manifest.drive_gearboxes
    if not any(len(box.ratios) > 1 for box in boxes.values()):
        return []
    elements = [manifest.frictions[name] for name in manifest.clutches]
    elements += [each for box in boxes.values() for each in (box.offgoing, box.oncoming) if each]
    names = ["Speed", *pull.CONTROLS, *(unit.speed for unit in manifest.power_units.values())]
    names += [name for each in elements for name in (each.slip, each.torque, each.capacity, each.loss)]
    for name, box in boxes.items():
        names += [box.gear, box.engagement, box.asked_speed, box.shaft_speed, box.ratio, box.gearing]
        names += [box.phase, box.loss_torque, manifest.account.lost.get(name, "")]
    return [name for name in dict.fromkeys(names) if name]


def shifts(results: Results, manifest: Manifest) -> list[Shift]:
    found = (shift for name in manifest.drive_gearboxes for shift in _shifts(results, manifest, name))
    return sorted(found, key=lambda shift: shift.time)


def handing_over(manifest: Manifest, gearbox: str, old: int, new: int) -> dict[str, FrictionElement]:
    """The offgoing element and then the oncoming one, by name, if the box overlaps them."""
    box = manifest.gearboxes[gearbox]
    closed = [[name for name in box.table.get(gear, ()) if name in manifest.frictions] for gear in (old, new)]
    going, coming = ([name for name in own if name not in other] for own, other in (closed, closed[::-1]))
    if len(going) == len(coming) == 1:
        return {name: manifest.frictions[name] for name in going + coming}
    return {"offgoing": box.offgoing, "oncoming": box.oncoming} if box.offgoing and box.oncoming else {}


def input_speed(results: Results, manifest: Manifest, gearbox: str) -> Column | None:
    """The speed of what drives the gearbox, at its input."""
    box, unit = manifest.gearboxes[gearbox], manifest.power_unit
    if gearbox in manifest.frictions and not box.shaft_speed:
        slip = results[manifest.frictions[gearbox].slip]
        speed: Column = np.where(results[box.engagement] > 0, results[box.asked_speed] - slip, np.nan)
        return speed
    if box.shaft_speed and (box.overlaps or gearbox in manifest.frictions):
        return results[box.shaft_speed]
    return results[unit.speed] * results.get(box.gearing, 1) if unit and unit.speed else None


def speed_in_gear(results: Results, box: Gearbox, its_ratio: float) -> Column:
    """What a gear asks of the input, whether or not it is the present one."""
    ratio = results[box.ratio]
    speed: Column = results[box.asked_speed] * its_ratio / np.where(ratio == 0, np.nan, ratio)
    return speed


def _shifts(results: Results, manifest: Manifest, gearbox: str) -> Iterator[Shift]:
    gear = results[manifest.gearboxes[gearbox].gear]
    rows, changes = shift_rows(gear).tolist(), np.flatnonzero(np.diff(gear)) + 1
    for row in rows:
        limit = int(changes[changes > row].min(initial=len(gear)))
        early = row_at(results.time, results.time[row - 1] - 2 * pull.BEFORE)
        yield _shift(results.rows(slice(early, limit)), row - 1 - early, manifest, gearbox)


def _shift(around: Results, start: int, manifest: Manifest, gearbox: str) -> Shift:
    """The row `start` is the last in the old gear."""
    box, span = manifest.gearboxes[gearbox], around.rows(slice(start, None))
    old, new = (int(gear) for gear in span[box.gear][:2])
    engagement, last = span[box.engagement], len(span.time) - 1
    reengaged = 0 if box.overlaps else (first(engagement > 0, 1) or last + 1) - 1
    clutches = {name: Friction.of(name, manifest.frictions[name], span) for name in manifest.clutches}
    # A clutch that is no launch device, such as a motor's, takes part if the shift opens it.
    opened = [name for name, each in clutches.items() if each.capacity[0] > 0 >= each.capacity[1]]
    worked = [name for gear in (old, new) for name in box.table.get(gear, ())]
    involved = list(dict.fromkeys([gearbox, *worked, *opened, *manifest.launchers]))
    closed = (engagement >= 1) & (span[box.phase] == 0 if box.phase else True)
    for name in [] if box.phase else [gearbox] if gearbox in clutches else involved[1:]:
        closed &= (np.abs(clutches[name].slip) < STUCK) | (clutches[name].capacity <= 0)
    finished = first(closed, 1)
    span = span.rows(slice((finished or last) + 1))
    began, ended = float(span.time[0]), float(span.time[-1])

    driving, error, flare = input_speed(span, manifest, gearbox), None, None
    if driving is not None and reengaged < len(driving) - 1 and not box.overlaps:
        at = reengaged + 1 if gearbox in clutches else max(1, reengaged)
        error = float(driving[at] - span[box.asked_speed][at])
    if driving is not None and box.ratio and min(old, new) > 0:
        # An output that dips, as half-shafts unwind, is no flare of the input.
        old_gear = np.fmax.accumulate(speed_in_gear(span, box, span[box.ratio][0]))
        gears = np.fmax(span[box.asked_speed], old_gear)
        flare = float(np.nanmax(driving - np.maximum(gears, driving[0]), initial=0))

    pair = [Friction.of(*each, span) for each in handing_over(manifest, gearbox, old, new).items()]
    tie_up = None
    if pair and finished:
        off, on = pair
        load = np.abs([*off.torque[:3], *on.torque[-3:]]).max()
        tie_up = TieUp(off.name, on.name, began, ended, fight(span.time, off, on), float(load))
    energies = _energies(span, manifest, involved, [] if box.table else pair)
    reach = row_at(around.time, ended + pull.SETTLING + pull.AFTER) + 2
    return Shift(
        gearbox,
        old,
        new,
        time=began,
        reengaged=float(span.time[reengaged]),
        finished=ended,
        speed_error=error,
        slip_energy=sum(energies.values()),
        energies=energies,
        phases=tuple(_phases(span, box, reengaged)),
        pull=pull.pull_of(around.rows(slice(reach)), began, ended),
        flare=flare,
        tie_up=tie_up,
        complete=finished is not None,
    )


def _energies(
    span: Results, manifest: Manifest, involved: list[str], inner: list[Friction]
) -> dict[str, float]:
    """The first involved is the gearbox. What its `inner` elements rub, and its teeth lose, is taken out of its loss."""
    lost = manifest.account.lost
    energies = {name: float(span[lost[name]][-1] - span[lost[name]][0]) for name in involved if name in lost}
    rubbed = {}
    for each in inner:
        slip = np.where(
            np.arange(len(each.slip) - 1) == 0, each.slip[1:], (each.slip[1:] + each.slip[:-1]) / 2
        )
        rubbed[each.name] = float(np.abs(slip * each.torque[1:]) @ np.diff(span.time))
    box, meshed = manifest.gearboxes[involved[0]], 0.0
    if box.loss_torque in span:
        speed = span[box.shaft_speed or box.asked_speed]
        meshed = float(np.abs(speed * span[box.loss_torque])[1:] @ np.diff(span.time))
    if rubbed or meshed:
        energies[involved[0]] = max(0.0, energies[involved[0]] - sum(rubbed.values()) - meshed)
    return {name: joules for name, joules in (rubbed | energies).items() if abs(joules) > _NO_ENERGY}


def _phases(span: Results, box: Gearbox, reengaged: int) -> list[tuple[str, float, float]]:
    if box.phase:
        words = np.array(box.phases)[span[box.phase]]
        named = {f"{word} phase": words == word for word in box.phases[1:]}
    else:
        is_open = np.arange(len(span.time)) <= reengaged
        named = {"drive open": is_open, "engaging": ~is_open}
    found = [(name, *times) for name, holds in named.items() for times in spans(span.time, holds)]
    return sorted(found, key=lambda phase: phase[1])
