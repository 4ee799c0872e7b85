"""Standing and moving off on a grade."""

import math
from collections.abc import Iterator

import numpy as np

from halfshaft.model.manifest import FrictionElement, Manifest
from halfshaft.validation.analysis.checks import energy_text
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.metrics import KMH, STOPPED, ZERO_CELSIUS
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.analysis.rows import STUCK, spans
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.manoeuvres.expectations import (
    HELD,
    held,
)
from halfshaft.validation.manoeuvres.scenario import CAR, Finding, Headline, Need, scenario
from halfshaft.validation.running.runs.runner import Steps

GRADE = 0.2  # rise over run
START_GRADE, STARTS = 0.12, 10
_START_THROTTLE = 0.7
_LONGEST_START = 6.0  # s
_HEAT_TOLERANCE = 0.005  # of the slip energy


def _hill_hold(seen: Observed) -> Iterator[Finding]:
    yield held(seen, f"The brakes hold it on the grade, within {HELD * 1e6:g} µm")
    yield from seen.releases("brake")[:1]
    # A car that is too weak for the grade is not a wrong model.
    distance, speed = (float(seen.results[name][-1]) for name in ("Distance", "Speed"))
    if distance <= 0 or speed <= STOPPED:
        where = f"{abs(distance):.1f} m {'downhill' if distance < 0 else 'uphill'}"
        yield f"It does not climb the grade: at full throttle it ends {where}, at {speed / KMH:.1f} km/h"


@scenario(_hill_hold, *CAR, shows=())
def hill_hold(driver: Driver) -> Steps:
    """Held on the brakes on a 20 % grade for 5 s, then full throttle"""
    driver.fmu["Grade"] = math.atan(GRADE)
    yield from driver.drive(5, brake=1)
    yield from driver.drive(4, throttle=1)


def _warming(manifest: Manifest) -> dict[str, FrictionElement]:
    return {name: each for name in manifest.launch_clutches if (each := manifest.frictions[name]).temperature}


def _heat_balance(seen: Observed, name: str, clutch: FrictionElement) -> Iterator[Check]:
    """Worked out from the slip and the torque. Cooling lies between that at rest and at the highest speed."""
    fmu, results = seen.fmu, seen.results
    if f"{name}.heatCapacity" not in fmu:  # its heat goes to a port, and the energy account follows it
        return
    steps, temperature, slip = np.diff(results.time), results[clutch.temperature], results[clutch.slip]
    rubbed = float(np.abs((slip[1:] + slip[:-1]) / 2 * results[clutch.torque][1:]) @ steps)
    exposure = float((temperature[1:] - fmu.get(f"{name}.ambientTemperature", temperature[0])) @ steps)
    fastest = max((float(np.abs(results[speed]).max()) for speed in seen.manifest.shafts.values()), default=0)
    coolings = (
        fmu.get(f"{name}.cooling") + fmu.get(f"{name}.coolingPerSpeed") * speed for speed in (0, fastest)
    )
    least, most = sorted(cooling * exposure for cooling in coolings)
    kept, margin = (
        fmu[f"{name}.heatCapacity"] * float(temperature[-1] - temperature[0]),
        _HEAT_TOLERANCE * rubbed,
    )
    yield Check(
        f"The heat in {name} is its slip energy, less what cooling took",
        least - margin <= rubbed - kept <= most + margin,
        f"{energy_text(kept)} of {energy_text(rubbed)}",
    )


def _hill_starts(seen: Observed) -> Iterator[Finding]:
    results = seen.results
    starts = [(seen.row(start), seen.row(end)) for start, end in spans(results.time, results["Throttle"] > 0)]
    failed = [number for number, (_, end) in enumerate(starts, 1) if results["Speed"][end] <= STOPPED]
    yield Headline("starts that climb", f"{len(starts) - len(failed)} of {len(starts)}")
    if failed:
        yield f"It does not climb in start {failed[0]}"
    for name, clutch in _warming(seen.manifest).items():
        yield from _heat_balance(seen, name, clutch)
        yield Headline(f"{name} reaches", f"{results[clutch.temperature].max() - ZERO_CELSIUS:.0f} °C")
        if clutch.grip:
            yield Headline(f"{name}'s least grip", f"{results[clutch.grip].min() * 100:.0f} %")
    locks = [event for event in seen.sticks("clutch") if event.element in seen.manifest.launch_clutches]
    yield from sorted(locks, key=lambda event: event.slip_energy or 0)[-1:]


_WARMS = Need("a launch clutch with a heatCapacity", lambda fmu: bool(_warming(fmu.manifest)))


@scenario(_hill_starts, *CAR, worth=_WARMS)
def hill_starts(driver: Driver) -> Steps:
    """Ten starts in first gear on a 12 % grade, each to the clutch's lock-up and back to rest"""
    fmu, manifest = driver.fmu, driver.manifest
    slips = [manifest.frictions[name].slip for name in manifest.launch_clutches]
    fmu["Grade"] = math.atan(START_GRADE)
    driver.keep_gear(1)
    yield from driver.drive(1, brake=1)
    for _ in range(STARTS):
        yield from driver.drive(1, _START_THROTTLE)
        yield from driver.drive(
            _LONGEST_START - 1, _START_THROTTLE, until=lambda: all(abs(fmu[slip]) < STUCK for slip in slips)
        )
        yield from driver.drive(0.3, _START_THROTTLE)
        yield from driver.stop(10)
