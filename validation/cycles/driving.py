"""Puts a driver in a vehicle, and plays it a cycle."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.description.description import Description, unused_name
from halfshaft.validation.cycles.cold import started_cold
from halfshaft.validation.cycles.cycle import Cycle
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.playback import Channel, Drive
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Results
from halfshaft.validation.running.runs.runner import Progress, run

CYCLE_SUBSTEP = 0.02  # s
GLANCE = 0.1  # s between the driver's looks at the trace, and between rows unless others are asked for
_PREVIEW = 0.6  # s
_RUN_UP = 12.0  # s in which the driver settles on a speed
_HELD = 0.3  # m/s from it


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
        settings = self._with_run_up(fmu, started_cold(fmu, settings) if self.cold else settings)
        fmu.restart(settings)
        substeps = math.ceil(GLANCE / fmu["MaxSubstep"] - 1e-6)  # in a glance
        rows = [each.every or GLANCE for each in recordings]
        shared = math.gcd(substeps, *(max(1, round(every / GLANCE * substeps)) for every in rows))
        return super().run_recording(
            fmu,
            [replace(each, every=every) for each, every in zip(recordings, rows, strict=True)],
            settings,
            duration=duration,
            step=step or GLANCE * shared / substeps,
            progress=progress,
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


def drive_of(cycle: Cycle, fmu: Instance) -> Drive:
    driver = next(iter(fmu.manifest.with_role("driver")), None)
    if not fmu.manifest.wheels:
        raise InputError(Place(fmu.name), "has no wheels, so it cannot follow a cycle; drive it with --input")
    if driver is None:
        cause = 'has no driver to follow a cycle; give its description, or build it with --vehicle and a component of type "driver"'
        raise InputError(Place(fmu.name), cause)
    if f"{driver}.speed" not in fmu.names("input"):
        cause = f"has the signal speed of {driver} wired to something else, so a cycle cannot set it; remove that wire"
        raise InputError(Place(fmu.name), cause)

    times = np.arange(math.ceil(cycle.seconds / GLANCE - 1e-6) + 1) * GLANCE
    speed = cycle.speed_at(times)
    slope, ahead = ((cycle.speed_at(times + span) - speed) / span for span in (GLANCE, _PREVIEW))
    channels = [
        Channel(f"{driver}.speed", times, speed, goes_on=True),
        Channel(f"{driver}.acceleration", times, slope, held=True),
        Channel(f"{driver}.accelerationAhead", times, ahead, held=True),
    ]
    if cycle.grade is not None:
        channels.append(Channel("Grade", times, np.interp(times + GLANCE / 2, cycle.time, cycle.grade), True))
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
