"""Puts a driver in a vehicle, and plays it a cycle or a route."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.description.description import Description, unused_name
from halfshaft.validation.cycles import by_place
from halfshaft.validation.cycles.cold import started_cold
from halfshaft.validation.cycles.cycle import GLANCE, MPH, Cycle
from halfshaft.validation.cycles.route import Route, Trip
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.channels import Odometer
from halfshaft.validation.running.runs.playback import Channel, Drive
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Results
from halfshaft.validation.running.runs.runner import Progress, run

CYCLE_SUBSTEP = 0.02  # s
_PREVIEW = 0.6  # s
_USUAL_DECELERATION = 1.0  # m/s², for a driver of the user's that states none
_RUN_UP = 12.0  # s in which the driver settles on a speed
_HELD = 0.3  # m/s from it
_EPA_UPSHIFTS = np.array([15, 25, 40, 45, 50]) * MPH  # a manual's, unless its maker states others
_CAR_GEARS = range(4, 8)  # the gearboxes that they are meant for


def with_driver(description: Description) -> Description:
    """A copy with a driver, at the cycle's substep unless the description or the user chose another."""
    driven = description.copy()
    if not drivers_in(description):
        driven.add(unused_name(driven, "driver"), "driver")
    driven.coarse_substep = CYCLE_SUBSTEP
    return driven


def without_driver(description: Description) -> Description:
    """For a run that works the pedals itself."""
    free = description.copy()
    for name in drivers_in(description):
        del free.parts[name]
        remark = "is left out, since this run works the pedals itself; --cycle uses it"
        notices.warning(located(description.place(name), remark))
    return free


def drivers_in(description: Description) -> list[str]:
    from halfshaft.model.library.catalogue import component_types  # it imports SymPy

    own = {name for name, kind in component_types().items() if kind.plays("driver")}
    return [name for name, part in description.parts.items() if part.type in own]


@dataclass(frozen=True)
class _Glances(Drive):
    """The driver carries the target on by itself, so steps may be long. Shorter ones give the same run."""

    cold: bool = False
    #: Set where the run ends at a place, and not at a time.
    trip: Trip | None = field(default=None, repr=False)

    def first_inputs(self) -> dict[str, float]:
        slopes = (".acceleration", ".accelerationAhead")
        return {name: value for name, value in super().first_inputs().items() if not name.endswith(slopes)}

    def run_recording(
        self,
        fmu: Instance,
        recordings: Sequence[Recording],
        settings: Mapping[str, float] | None = None,
        *,
        duration: float | None = None,
        step: float | None = None,
        progress: Progress | None = None,
    ) -> list[Results]:
        settings = {**self.parameters, **(settings or {})}
        settings = started_cold(fmu, settings) if self.cold else settings
        if isinstance(self.trip, Route):
            settings = _starting_speed(self.trip, fmu, settings) | settings
        settings = self._with_run_up(fmu, settings)
        fmu.restart(settings)
        substeps = math.ceil(GLANCE / fmu["MaxSubstep"] - 1e-6)  # in a glance
        rows = [each.every or GLANCE for each in recordings]
        shared = math.gcd(substeps, *(max(1, round(every / GLANCE * substeps)) for every in rows))
        return self._placed(fmu, duration).run_recording(
            fmu,
            [replace(each, every=every) for each, every in zip(recordings, rows, strict=True)],
            settings,
            duration=duration,
            step=step or GLANCE * shared / substeps,
            progress=progress,
        )

    def _placed(self, fmu: Instance, duration: float | None) -> Drive:
        """For one run, with the parameters that `fmu` holds."""
        plain = Drive(self.name, self.note, self.channels, self.duration, odometer=self.odometer)
        if self.trip is None:
            return plain
        if isinstance(self.trip, Route):
            [driver, *_] = fmu.manifest.with_role("driver")
            channels, odometer, script = by_place.along(self.trip, driver, _deceleration(fmu))
        else:
            channels, odometer, script = by_place.over_hills(self.trip)
        is_timed = isinstance(self.trip, Cycle) and math.isfinite(duration or math.inf)
        return replace(
            plain,
            channels=[*self.channels, *channels],
            odometer=odometer,
            script=None if is_timed else script,
        )

    def _with_run_up(self, fmu: Instance, settings: dict[str, float]) -> dict[str, float]:
        """For a start at speed: the gear and what the driver has learnt, after a while at that speed."""
        if not (speed := settings["InitialSpeed"]):
            return settings
        [driver, *_], box = fmu.manifest.with_role("driver"), fmu.manifest.gearbox
        start = settings | self.first_inputs() | {f"{driver}.speed": speed}
        run(fmu, step=GLANCE, duration=_RUN_UP, parameters=start, record=[], every=_RUN_UP)
        found = {"InitialGear": fmu[box.gear]} if box else {}
        if f"{driver}.initialResistance" in fmu:
            found[f"{driver}.initialResistance"] = fmu[f"{driver}.resistance"]
        return found | settings if abs(fmu["Speed"] - speed) < _HELD else settings


def _deceleration(fmu: Instance) -> float:
    return fmu.get(f"{fmu.manifest.with_role('driver')[0]}.routeDeceleration", _USUAL_DECELERATION)


def _starting_speed(route: Route, fmu: Instance, settings: Mapping[str, float]) -> dict[str, float]:
    """No faster than leaves room to slow for what lies ahead."""
    fmu.restart(settings)
    ahead = route.ahead(slowing := _deceleration(fmu))
    fastest = min(route.limit[0], math.sqrt(ahead.speed[0] ** 2 + 2 * slowing * ahead.place[0]))
    return {"InitialSpeed": 0.0 if route.starts_at_rest else float(fastest)}


def drive_of(trip: Trip, fmu: Instance, *, waits: bool = True) -> Drive:
    """Unless it `waits`, a cycle with hills keeps its times, however far behind the vehicle falls."""
    driver = next(iter(fmu.manifest.with_role("driver")), None)
    if not fmu.manifest.wheels:
        raise InputError(Place(fmu.name), "has no wheels, so it cannot follow a cycle; drive it with --input")
    if driver is None:
        cause = 'has no driver to follow a cycle; give its description, or build it with --vehicle and a component of type "driver"'
        raise InputError(Place(fmu.name), cause)
    if f"{driver}.speed" not in fmu.names("input"):
        cause = f"has the signal speed of {driver} wired to something else, so a cycle cannot set it; remove that wire"
        raise InputError(Place(fmu.name), cause)
    if isinstance(trip, Route):
        return _drive_along(trip, fmu, driver)
    drive = _drive_in_time(trip, fmu, driver)
    if (hills := by_place.hills_of(trip)) is None or "Grade" not in fmu.names("input"):
        return drive
    drive = replace(drive, channels=[*drive.channels, by_place.grade_channel(hills)])
    return (
        replace(drive, trip=trip, duration=math.inf)
        if waits
        else replace(drive, odometer=Odometer("Distance", GLANCE))
    )


def _drive_along(route: Route, fmu: Instance, driver: str) -> Drive:
    if f"{driver}.nextPlace" not in fmu.names("input"):
        cause = f"has no input {driver}.nextPlace, so it cannot follow a route; build it again with Halfshaft's driver"
        raise InputError(Place(fmu.name), cause)
    channels = [Channel(f"{driver}.speed", route.place, route.limit, held=True, by_place=True)]
    channels += [by_place.grade_channel(route.hills)] if route.hills else []
    return _Glances(route.name, route.note, channels, math.inf, cold=route.cold, trip=route)


def _drive_in_time(cycle: Cycle, fmu: Instance, driver: str) -> _Glances:
    times = np.arange(math.ceil(cycle.seconds / GLANCE - 1e-6) + 1) * GLANCE
    speed = cycle.speed_at(times)
    slope, ahead = ((cycle.speed_at(times + span) - speed) / span for span in (GLANCE, _PREVIEW))
    channels = [
        Channel(f"{driver}.speed", times, speed, goes_on=True),
        Channel(f"{driver}.acceleration", times, slope, held=True),
        Channel(f"{driver}.accelerationAhead", times, ahead, held=True),
    ]
    if cycle.gear is not None:
        _check_gears(cycle, fmu)
        gears = cycle.gear[np.searchsorted(cycle.time, times + 1e-9, "right") - 1]
        channels.append(Channel(f"{driver}.gear", times, gears, held=True))
        channels.append(Channel("Selector", times, np.where(gears < 0, 0, FOLLOW_REQUEST), held=True))
    inputs = fmu.names("input")
    starts = {"InitialSpeed": float(speed[0])}
    box = fmu.manifest.gearbox
    if box and cycle.gear is not None and cycle.gear[0] > 0:
        starts["InitialGear"] = float(cycle.gear[0])
    if cycle.is_epas and box and not fmu.manifest.automatic and len(box.ratios) in _CAR_GEARS:
        passed = np.searchsorted(_EPA_UPSHIFTS, speed, "right")
        highest = np.where(passed < len(_EPA_UPSHIFTS), passed + 1.0, 0)
        channels.append(Channel(f"{driver}.highestGear", times, highest, held=True))
    played = [channel for channel in channels if channel.name in inputs]
    if cycle.soak and "SoakTime" in fmu:
        start, seconds = cycle.soak
        played.append(Channel("SoakTime", np.array([0, start]), np.array([0, seconds]), held=True))
    return _Glances(cycle.name, cycle.note, played, cycle.seconds, parameters=starts, cold=cycle.cold)


def _check_gears(cycle: Cycle, fmu: Instance) -> None:
    assert cycle.gear is not None
    box = fmu.manifest.gearbox
    count = max(len(box.ratios), *box.table, 1) if box else 1
    if (beyond := np.flatnonzero(cycle.gear > count)).size:
        asked = f"asks for gear {cycle.gear[beyond[0]]:g} at {cycle.time[beyond[0]]:g} s"
        cause = f"{asked}, but {fmu.name} has {count}; correct the gear column, or remove it"
        raise InputError(Place(cycle.name), cause)
