"""Starts with one side on ice, which load the differentials."""

from collections.abc import Iterator

import numpy as np

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.differential_laws import not_loaded, obeys_its_law
from halfshaft.validation.analysis.events import Locking
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.manoeuvres.scenario import CAR, Expectation, Need, scenario
from halfshaft.validation.running.runner import Steps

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


def _split_grip(seen: Observed) -> Iterator[Check]:
    for name in seen.manifest.differentials:
        if not not_loaded(name, seen.fmu, seen.results):
            yield obeys_its_law(name, seen.fmu, seen.results)


def _unloaded(seen: Observed) -> list[str | None]:
    return [not_loaded(name, seen.fmu, seen.results) for name in seen.manifest.differentials]


@scenario(
    Expectation(_split_grip, lambda seen: seen.releases("differential")[:1], _unloaded), *CAR, _DIFFERENTIAL
)
def split_grip(driver: Driver) -> Steps:
    """A full-throttle start in first gear with one side on ice"""
    driver.keep_gear(1)
    driver.grip(ICE, icy_side(driver.manifest))
    yield from driver.drive(4, throttle=1)


def _slips_before_locking(seen: Observed) -> dict[str, float]:
    row = seen.row(LOCKER_DELAY)
    return {name: abs(float(seen.results[f"{name}.slip"][row])) for name in lockers(seen.manifest)}


def _idle_lockers(seen: Observed) -> list[str]:
    idle = [name for name, slip in _slips_before_locking(seen).items() if slip <= _TWISTING]
    return [f"Locking {name} is not checked: it does not slip beforehand" for name in idle]


def _locker(seen: Observed) -> Iterator[Check]:
    end = seen.results.between(seen.results.time[-1] - 1, np.inf)
    for name, before in _slips_before_locking(seen).items():
        if before <= _TWISTING:
            continue
        after = abs(float(end[f"{name}.slip"].mean()))
        overloaded = bool((np.abs(end[f"{name}.crossTorque"]) >= 0.999 * end[f"{name}.capacity"]).any())
        yield Check(
            f"Locking {name} ends its slip, unless that takes more than lockTorque",
            overloaded or after <= max(_LOCKED_SHARE * before, _TWISTING),
            f"from {before:.3g} to {after:.2g} rad/s" + (", at lockTorque" if overloaded else ""),
        )


def _hardest_locking(seen: Observed) -> list[Locking]:
    slips = _slips_before_locking(seen)
    return [Locking(max(slips, key=lambda name: slips[name]), LOCKER_DELAY)]


@scenario(Expectation(_locker, _hardest_locking, _idle_lockers), *CAR, _LOCKER)
def locker(driver: Driver) -> Steps:
    """Wheelspin with one side on ice, then the differentials are locked"""
    driver.keep_gear(1)
    driver.grip(ICE, icy_side(driver.manifest))
    for phase, seconds in enumerate((LOCKER_DELAY, 3)):
        for name, choices in lockers(driver.manifest).items():
            driver.fmu[driver.manifest.differentials[name].mode] = choices[phase]
        yield from driver.drive(seconds, throttle=0.4)
