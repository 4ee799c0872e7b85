"""Starts with one side on ice, which load the differentials."""

from collections.abc import Iterator

import numpy as np

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.differential_laws import not_loaded, obeys_its_law
from halfshaft.validation.analysis.events import Locking
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.manoeuvres.scenario import CAR, Finding, Need, scenario
from halfshaft.validation.running.runs.runner import Steps

ICE = 0.1  # of a tire's usual friction
LOCKER_DELAY = 2.0  # s of wheelspin before the lockers engage
LOCKING = ("locked", "spool")
_LOCKED_SHARE = 0.05  # of the slip before a locker engaged
_TWISTING = 0.1  # rad/s; an elastic lock still winds up and unwinds


def lockers(manifest: Manifest) -> dict[str, tuple[int, int]]:
    """For each differential that can be locked while running: a free mode and a locking one."""
    found = {}
    for name, differential in manifest.differentials.items():
        locks = [kind in LOCKING for kind in differential.types]
        if differential.mode and True in locks and False in locks:
            found[name] = (locks.index(False), locks.index(True))
    return found


def icy_side(manifest: Manifest) -> list[str]:
    """The wheels on each axle differential's output1, and of the others those on the left."""
    sides = [axle.wheels for axle in manifest.axles.values()]
    driven = [wheel for first, second in sides for wheel in first + second]
    others = [name for name, wheel in manifest.wheels.items() if name not in driven and wheel.side == "left"]
    return [wheel for first, _ in sides for wheel in first] + others


_DIFFERENTIAL = Need("a differential", lambda fmu: bool(fmu.manifest.differentials))
_LOCKER = Need("a differential with a locker", lambda fmu: bool(lockers(fmu.manifest)))


def _split_grip(seen: Observed) -> Iterator[Finding]:
    for name in seen.manifest.differentials:
        yield not_loaded(name, seen.fmu, seen.results) or obeys_its_law(name, seen.fmu, seen.results)
    yield from seen.releases("differential")[:1]


@scenario(_split_grip, *CAR, _DIFFERENTIAL)
def split_grip(driver: Driver) -> Steps:
    """A full-throttle start in first gear with one side on ice"""
    driver.keep_gear(1)
    driver.grip(ICE, icy_side(driver.manifest))
    yield from driver.drive(4, throttle=1)


def _locker(seen: Observed) -> Iterator[Finding]:
    end = seen.results.between(seen.results.time[-1] - 1, np.inf)
    row = seen.row(LOCKER_DELAY)
    slips = {name: abs(float(seen.results[f"{name}.slip"][row])) for name in lockers(seen.manifest)}
    yield Locking(max(slips, key=lambda name: slips[name]), LOCKER_DELAY)
    for name, before in slips.items():
        if before <= _TWISTING:
            yield f"Locking {name} is not checked: it does not slip beforehand"
            continue
        after = abs(float(end[f"{name}.slip"].mean()))
        overloaded = bool((np.abs(end[f"{name}.crossTorque"]) >= 0.999 * end[f"{name}.capacity"]).any())
        yield Check(
            f"Locking {name} ends its slip, unless that takes more than lockTorque",
            overloaded or after <= max(_LOCKED_SHARE * before, _TWISTING),
            f"from {before:.3g} to {after:.2g} rad/s" + (", at lockTorque" if overloaded else ""),
        )


@scenario(_locker, *CAR, _LOCKER)
def locker(driver: Driver) -> Steps:
    """Wheelspin with one side on ice, then the differentials are locked"""
    driver.keep_gear(1)
    driver.grip(ICE, icy_side(driver.manifest))
    for phase, seconds in enumerate((LOCKER_DELAY, 3)):
        for name, choices in lockers(driver.manifest).items():
            driver.fmu[driver.manifest.differentials[name].mode] = choices[phase]
        yield from driver.drive(seconds, throttle=0.4)
