"""Shifts, sticks and releases, found from the results alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from halfshaft.validation.analysis.metrics import first, shift_rows, slip_energy
from halfshaft.validation.analysis.parts import Parts
from halfshaft.validation.running.results import Column, Results

STUCK = 1e-6  # rad/s; the solver holds a stuck element to 1e-8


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

    @property
    def interruption(self) -> float:
        return self.reengaged - self.time

    @property
    def kind(self) -> str:
        return "upshift" if self.to_gear > self.from_gear else "downshift"


@dataclass(frozen=True)
class Friction:
    """Anything that sticks and slips: a clutch, a differential's lock or a wheel's brake."""

    name: str
    kind: Literal["clutch", "differential", "brake"]
    slip: Column
    torque: Column
    capacity: Column

    @property
    def stuck(self) -> Column:
        stuck: Column = (np.abs(self.slip) < STUCK) & (self.capacity > 0)
        return stuck


@dataclass(frozen=True)
class Transition:
    """A friction element sticks or lets go. `time` is the end of the first step in the new state."""

    element: str
    kind: str
    sticks: bool
    time: float
    slip_began: float  # for a stick: since when it slipped under torque
    slip_energy: float | None  # for a stick: what it lost since then, J


@dataclass(frozen=True)
class Locking:
    """A differential is switched to a locking type."""

    element: str
    time: float


Event = Shift | Transition | Locking


def frictions(results: Results, parts: Parts) -> Iterator[Friction]:
    for name in parts.clutches:
        yield Friction(name, "clutch", *(results[f"{name}.{key}"] for key in ("slip", "torque", "capacity")))
    for name in parts.differentials:
        signals = (results[f"{name}.{key}"] for key in ("slip", "crossTorque", "capacity"))
        yield Friction(name, "differential", *signals)
    for name in parts.wheels:
        signals = (results[f"{name}.{key}"] for key in ("appliedBrakeTorque", "brakeCapacity"))
        yield Friction(name, "brake", results[f"WheelSpeed_{name}"], *signals)


def transitions(results: Results, parts: Parts) -> list[Transition]:
    found = [event for element in frictions(results, parts) for event in _transitions(results, element)]
    return sorted(found, key=lambda event: event.time)


def _transitions(results: Results, element: Friction) -> Iterator[Transition]:
    stuck, slipping = element.stuck, np.abs(element.slip) >= STUCK
    loss = results.get(f"{element.name}.lossEnergy")
    unloaded = np.flatnonzero(stuck | (element.capacity <= 0))
    for row in np.flatnonzero(stuck[1:] != stuck[:-1]) + 1:
        time = float(results.time[row])
        if not stuck[row]:
            yield Transition(element.name, element.kind, False, time, time, None)
        elif slipping[row - 1]:  # closing on parts that already turn together is no event
            began = unloaded[unloaded < row].max(initial=0)
            heat = None if loss is None else float(loss[row] - loss[began])
            yield Transition(element.name, element.kind, True, time, float(results.time[began]), heat)


def shifts(results: Results, parts: Parts) -> list[Shift]:
    return sorted(
        (shift for gearbox in parts.gearboxes for shift in _shifts(results, parts, gearbox)),
        key=lambda shift: shift.time,
    )


def _shifts(results: Results, parts: Parts, gearbox: str) -> Iterator[Shift]:
    gear, rows = results[f"{gearbox}.gear"], shift_rows(results[f"{gearbox}.gear"]).tolist()
    for row, limit in zip(rows, [*rows[1:], len(gear)], strict=False):
        span = results.rows(slice(row - 1, limit))  # its first row is the last in the old gear
        engagement, last = span[f"{gearbox}.engagement"], len(span.time) - 1
        reengaged = (first(engagement > 0, 1) or last + 1) - 1
        # A clutch that is no launch device, such as a motor's, takes part if the shift opens it.
        opened = [
            name for name in parts.clutches if span[f"{name}.capacity"][0] > 0 >= span[f"{name}.capacity"][1]
        ]
        involved = list(dict.fromkeys([gearbox, *opened, *parts.launchers]))
        slips_itself = gearbox in parts.clutches
        closed = engagement >= 1
        for clutch in [gearbox] if slips_itself else involved[1:]:
            closed &= (np.abs(span[f"{clutch}.slip"]) < STUCK) | (span[f"{clutch}.capacity"] <= 0)
        finished = first(closed, 1) or last
        error = None
        if reengaged < last and slips_itself:
            error = -float(span[f"{gearbox}.slip"][reengaged + 1])
        elif reengaged < last and parts.power_units:
            at = max(1, reengaged)
            gearing = span[f"{gearbox}.gearing"][at] if f"{gearbox}.gearing" in span else 1
            error = float(
                gearing * span[f"{parts.power_units[0]}.speed"][at] - span[f"{gearbox}.inputSpeed"][at]
            )
        heat = slip_energy(span.rows(slice(finished + 1)), involved) or 0.0
        yield Shift(
            gearbox,
            from_gear=int(gear[row - 1]),
            to_gear=int(gear[row]),
            time=float(span.time[0]),
            reengaged=float(span.time[reengaged]),
            finished=float(span.time[finished]),
            speed_error=error,
            slip_energy=heat,
        )
