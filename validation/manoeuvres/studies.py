"""Measurements that take several runs: the shift map, tractive force by gear, and the substep sweep."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from halfshaft.model.manifest import Gearbox
from halfshaft.validation.analysis import metrics
from halfshaft.validation.analysis.energy import energy_account
from halfshaft.validation.analysis.rows import STUCK, shift_rows
from halfshaft.validation.manoeuvres.driver import DYNAMOMETER_STEP, Driver
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Column, Results
from halfshaft.validation.running.runs.runner import Script, Steps, run

THROTTLES = (0.1, 0.25, 0.5, 0.75, 1.0)
SUBSTEPS = (1 / 60, 0.004, 0.001, 0.00025)  # s
_AROUND_A_FINER = (16, 4, 1, 0.5)  # times a model's own substep
_ROLLER_GRIP = 5.0
#: Factors on the body's and the tires' parameters.
_BALLASTED: dict[str, dict[str, float]] = {
    "body": {"mass": 10, "testMass": 10, "cgHeight": 0},
    "tire": {"nominalLoad": 10, "rollingResistance": 0.1, "rollingResistanceSpeed": 0.1},
}
_COMMON_PERIOD = 0.2  # s; the driver makes a decision at each multiple of this, at every substep
_FASTEST = 110.0  # m/s
_BEYOND_TOP_SPEED = 0.6  # of the air drag: a sweep ends when the force has fallen to this
_SETTLING = 1.5  # s
# Shares of the redline gained in a second. Force needs the slower sweep: the rotating parts take their share.
_SHIFT_SWEEP, _FORCE_SWEEP = 0.06, 0.02


@dataclass(frozen=True)
class ShiftPoint:
    throttle: float
    rising: bool  # whether the road speed was
    from_gear: int
    to_gear: int
    speed: float  # m/s
    input_speed: float  # rad/s

    @property
    def against_the_sweep(self) -> bool:
        return self.rising != (self.to_gear > self.from_gear)


@dataclass(frozen=True)
class ForceCurve:
    gear: int
    speed: Column
    force: Column
    drag: Column
    slipping: Column  # whether the launch clutch is


@dataclass(frozen=True)
class SubstepRun:
    substep: float
    results: Results
    residual_share: float

    @property
    def label(self) -> str:
        return f"{self.substep * 1000:.3g} ms"


def _strapped_down(fmu: Instance) -> Driver:
    """Ballasted, so that no wheel spins and a slope can hold any pull, but with its own rolling resistance."""
    driver = Driver(fmu)
    for name, entry in fmu.manifest.components.items():
        for key, factor in _BALLASTED.get(entry.role, {}).items():
            if f"{name}.{key}" in fmu:
                fmu[f"{name}.{key}"] *= factor
    driver.grip(_ROLLER_GRIP)
    return driver


def shift_map(fmu: Instance, gearbox: Gearbox) -> list[ShiftPoint]:
    """At each throttle, the speed is swept up to top gear and back down."""

    def sweep(fmu: Instance, throttle: float, turned: list[float]) -> Steps:
        driver = _strapped_down(fmu)
        yield from driver.on_dynamometer(
            _SHIFT_SWEEP, throttle, lambda: fmu["Gear"] >= driver.top_gear and driver.in_gear
        )
        turned.append(fmu.time)
        yield from driver.on_dynamometer(
            -_SHIFT_SWEEP, throttle, lambda: fmu["Gear"] <= 1 or driver.speed < 0.1
        )

    points, asked = [], gearbox.asked_speed
    for throttle in THROTTLES:
        turned: list[float] = []
        results = run(fmu, partial(sweep, throttle=throttle, turned=turned), record=["Gear", "Speed", asked])
        for row in shift_rows(results["Gear"]):
            gears, rising = results["Gear"][row - 1 : row + 1].tolist(), results.time[row] <= turned[0]
            points.append(
                ShiftPoint(
                    throttle, rising, gears[0], gears[1], results["Speed"][row - 1], results[asked][row - 1]
                )
            )
    return points


def tractive_force(fmu: Instance) -> Iterator[ForceCurve]:
    """The tires' summed force at full throttle, in each gear, over a slow sweep of the speed."""
    manifest = fmu.manifest
    forces, drags = manifest.tire_forces, manifest.drag_forces
    slips = [manifest.frictions[name].slip for name in manifest.launch_clutches]

    def sweep(fmu: Instance, gear: int) -> Steps:
        driver = _strapped_down(fmu)
        driver.keep_gear(gear)

        def spent() -> bool:
            if fmu.time <= _SETTLING:
                return False
            force, drag = (sum(fmu[name] for name in names) for names in (forces, drags))
            return driver.speed > _FASTEST or force <= _BEYOND_TOP_SPEED * drag

        yield from driver.on_dynamometer(_FORCE_SWEEP, 1.0, spent)

    gears = len(manifest.gearbox.ratios) if manifest.gearbox else 0
    for gear in range(1, max(1, gears) + 1):
        record = ["Speed", *forces, *drags, *slips]
        results = run(fmu, partial(sweep, gear=gear), step=DYNAMOMETER_STEP, record=record)
        results = results.between(_SETTLING, np.inf)
        force, drag, slip = (
            sum((results[n] for n in names), 0 * results.time) for names in (forces, drags, slips)
        )
        yield ForceCurve(gear, results["Speed"], force, drag, np.abs(slip) > STUCK)


def timed_drive(fmu: Instance) -> Script:
    """A launch and a stop by the clock. Braking at a speed would turn small differences into large ones."""
    trial = run(fmu, lambda fmu: Driver(fmu).run_up(100 * metrics.KMH, seconds=20), record=[])
    seconds = _COMMON_PERIOD * math.ceil(trial.time[-1] / _COMMON_PERIOD + 0.5)

    def script(fmu: Instance) -> Steps:
        driver = Driver(fmu)
        yield from driver.drive(seconds, throttle=1)
        yield from driver.stop()

    return script


def substep_sweep(fmu: Instance, script: Script, duration: float, own: float) -> Iterator[SubstepRun]:
    """The same drive at each substep, the finest last. The one before it is the model's `own`."""
    manifest = fmu.manifest
    kept = ["time", *metrics.needed(manifest), *([] if manifest.vehicle else manifest.shafts.values())]
    record = [*kept, *manifest.account.variables]
    for substep in SUBSTEPS if own == SUBSTEPS[-2] else [own * factor for factor in _AROUND_A_FINER]:
        parameters = {"MaxSubstep": substep}
        results = run(fmu, script, step=substep, duration=duration, parameters=parameters, record=record)
        share = energy_account(results, manifest).residual_share
        yield SubstepRun(
            substep,
            Results({name: results[name].copy() for name in kept if name in results}, results.units),
            share,
        )


def difference(results: Results, reference: Results, variable: str) -> float:
    """The mean distance between two runs' values, over the reference's largest."""
    values = np.interp(reference.time, results.time, results[variable])
    return float(np.abs(values - reference[variable]).mean() / (np.abs(reference[variable]).max() or 1))
