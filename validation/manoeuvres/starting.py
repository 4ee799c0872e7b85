"""Moving off: the clutch's and the converter's lock-up."""

from collections.abc import Iterator

import numpy as np

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.checks import energy_text
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.analysis.rows import STUCK, first
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.manoeuvres.expectations import (
    held,
    lock_ups,
    moves_off,
)
from halfshaft.validation.manoeuvres.scenario import CAR, Finding, Need, scenario
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.runner import Steps


def _converter(manifest: Manifest) -> str:
    return next(iter(manifest.converters), "")


def _locks_up(fmu: Instance) -> bool:
    converter = fmu.manifest.converters.get(_converter(fmu.manifest))
    return bool(converter and converter.lockup and all(fmu[name] for name in converter.lockup))


_CONVERTER = Need("a torque converter that locks up", _locks_up)


def _launch(seen: Observed) -> Iterator[Finding]:
    yield held(seen, "It stands still on the brake")
    yield moves_off(seen, "It drives off")
    if seen.manifest.launch_clutches:
        lock = next(iter(lock_ups(seen, seen.manifest.launch_clutches)), None)
        measured = "it is still slipping"
        if lock:
            heat = energy_text(lock.slip_energy or 0)
            measured = f"after {lock.time - lock.slip_began:.3f} s of slip, which loses {heat}"
        yield Check("The clutch locks up", lock is not None, measured)
        yield from lock_ups(seen, seen.manifest.launch_clutches)


@scenario(_launch, *CAR, shows=())
def launch(driver: Driver) -> Steps:
    """From idle on the brake, half throttle for 8 s or until the clutch has locked"""
    yield from driver.drive(0.5, brake=1)
    yield from driver.drive(8, throttle=0.5)
    slips = [driver.manifest.frictions[name].slip for name in driver.manifest.launch_clutches]
    if driver.fmu["Gear"] <= 1 and any(abs(driver.fmu[slip]) > STUCK for slip in slips):
        yield from driver.drive(30, 0.5, until=lambda: all(abs(driver.fmu[slip]) < STUCK for slip in slips))
        yield from driver.drive(1, throttle=0.5)


def _converter_lockup(seen: Observed) -> Iterator[Finding]:
    name = _converter(seen.manifest)
    row = first(np.abs(seen.results[seen.manifest.frictions[name].slip]) < STUCK, seen.row(1))
    measured = "it slips to the end"
    if row is not None:
        measured = f"at {seen.results.time[row]:.3f} s and {seen.results['Speed'][row] / KMH:.1f} km/h"
    yield Check(f"{name} locks up", row is not None, measured)
    yield from lock_ups(seen, seen.manifest.converters)


@scenario(_converter_lockup, *CAR, _CONVERTER)
def converter_lockup(driver: Driver) -> Steps:
    """Part throttle until the torque converter locks up; downhill if need be"""
    slip = driver.manifest.frictions[_converter(driver.manifest)].slip
    yield from driver.drive(2, throttle=0.4)
    for grade in (0, -0.3):
        if abs(driver.fmu[slip]) > STUCK:
            driver.fmu["Grade"] = grade
            yield from driver.drive(30, throttle=0.4, until=lambda: abs(driver.fmu[slip]) < STUCK)
    yield from driver.drive(2, throttle=0.4)
