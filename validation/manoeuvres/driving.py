"""Plain driving: forwards, backwards, at a steady speed, off the throttle, and with no driver."""

import itertools
from collections.abc import Iterator

import numpy as np

from halfshaft.validation.analysis.checks import energy_text
from halfshaft.validation.analysis.events import Transition
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.manoeuvres.expectations import (
    at_rest,
    moves_off,
    steady_gears,
)
from halfshaft.validation.manoeuvres.scenario import CAR, THROTTLE, Finding, Need, Scenario, scenario
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.runner import Steps

CRUISE_SECONDS = 30.0
_CRUISE_TOLERANCE = 2 * KMH


def _reverses(fmu: Instance) -> bool:
    """By a reverse gear, or by a motor that turns backwards."""
    manifest = fmu.manifest
    by_motor = any(unit.reverses for unit in manifest.power_units.values())
    boxes = manifest.drive_gearboxes.values()
    if not boxes or (by_motor and not manifest.engines):
        return by_motor
    return all(box.reverses and fmu.get(box.reverse, 1) for box in boxes)


_MOTOR = Need(
    "an electric motor that regenerates",
    lambda fmu: bool(fmu.manifest.motors) and any(fmu[name] for name in fmu.manifest.regeneration),
)
_REVERSE = Need("a reverse gear", _reverses)


def _drive(seen: Observed) -> Iterator[Finding]:
    yield moves_off(seen, "It drives off")
    yield at_rest(seen)


@scenario(_drive, *CAR)
def drive(driver: Driver) -> Steps:
    """Full throttle from rest to 100 km/h, then a full stop"""
    yield from driver.run_up(100 * KMH)
    yield from driver.stop()


def _full_throttle(seen: Observed) -> Iterator[Finding]:
    yield from steady_gears(seen)
    yield from seen.sticks("clutch")[:1]
    yield from seen.shifts[:1]


@scenario(_full_throttle, THROTTLE)
def full_throttle(driver: Driver) -> Steps:
    """Full throttle from rest for 10 s"""
    yield from driver.drive(10, throttle=1)


def _cruise(seen: Observed) -> Iterator[Finding]:
    start = seen.results.time[-1] - CRUISE_SECONDS
    speed = seen.results["Speed"]
    wanted = float(speed[seen.row(start)])
    error = float(np.abs(speed[seen.row(start + 0.8 * CRUISE_SECONDS) :] - wanted).max())
    yield Check(
        f"The throttle holds the speed within {_CRUISE_TOLERANCE / KMH:.0f} km/h",
        error < _CRUISE_TOLERANCE,
        f"{wanted / KMH:.1f} ± {error / KMH:.2f} km/h, at {seen.results['Throttle'][-1] * 100:.0f} % throttle",
    )
    yield from steady_gears(seen, start)


@scenario(_cruise, *CAR)
def cruise(driver: Driver) -> Steps:
    """Up to 50 km/h, then part throttle to hold that speed for 30 s"""
    yield from driver.run_up(50 * KMH, throttle=0.6, seconds=40)
    yield from driver.cruise(driver.speed, CRUISE_SECONDS)


def _regeneration(seen: Observed) -> Iterator[Finding]:
    lifted = int(np.flatnonzero(seen.results["Throttle"] > 0)[-1])
    steps, account = np.diff(seen.results.time)[lifted:], seen.account
    # A motor on a battery puts no work into the account, but it still reports its shaft's power.
    powers = (seen.manifest.power_units[motor].power for motor in seen.manifest.motors)
    recovered = -float(sum(seen.results[power][lifted + 1 :] @ steps for power in powers if power))
    moving = account.stored.keys() & seen.manifest.moving
    released = float(sum(account.stored[name][lifted] - account.stored[name][-1] for name in moving))
    yield Check(
        "Off the throttle, the motors take back some of the kinetic energy",
        0 < recovered < released,
        f"{energy_text(recovered)} of the {energy_text(released)} released",
    )


@scenario(_regeneration, *CAR, _MOTOR, shows=("overview", "energy"))
def regeneration(driver: Driver) -> Steps:
    """Up to 80 km/h, then off the throttle for 10 s"""
    yield from driver.run_up(80 * KMH)
    yield from driver.drive(10)


def _reverse(seen: Observed) -> Iterator[Finding]:
    yield moves_off(seen, "It drives backwards", -1)
    yield at_rest(seen)


@scenario(_reverse, *CAR, _REVERSE)
def reverse(driver: Driver) -> Steps:
    """Half throttle in reverse for 4 s, then a stop"""
    yield from driver.drive(0.5, brake=1)
    driver.select(-1)
    yield from driver.drive(1, brake=1)
    yield from driver.drive(4, throttle=0.5)
    yield from driver.stop()


def _first_of_each_kind(seen: Observed) -> list[Transition]:
    return list({(event.kind, event.sticks): event for event in reversed(seen.transitions)}.values())[::-1]


def _hands_off(_: Instance) -> Steps:
    return itertools.repeat(1.0)


free = Scenario(
    "free",
    "No driver: for models that have their own source signals",
    _hands_off,
    (),
    _first_of_each_kind,
    10.0,
)
