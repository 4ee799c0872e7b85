"""A stop with the wheels locked."""

from collections.abc import Iterator

from halfshaft.validation.analysis.events import Transition
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.manoeuvres.driver import REACTION, Driver
from halfshaft.validation.manoeuvres.expectations import (
    at_rest,
)
from halfshaft.validation.manoeuvres.scenario import CAR, Finding, scenario
from halfshaft.validation.running.runs.runner import Steps

BRAKE_RAMP = 2.0  # s


def _braking(seen: Observed) -> Iterator[Finding]:
    yield at_rest(seen)
    results, brakes = seen.results, seen.manifest.frictions
    braked = [
        wheel for wheel in seen.manifest.wheels if wheel in brakes and results[brakes[wheel].capacity][-1] > 0
    ]
    turning = [wheel for wheel in braked if results[brakes[wheel].slip][-1] != 0]
    locks: dict[str, float] = {}
    for event in seen.sticks("brake"):
        locks.setdefault(event.element, event.time)
    order = ", ".join(f"{wheel} {time:.2f} s" for wheel, time in locks.items())
    measured = f"still turning: {', '.join(turning)}" if turning else f"they lock in the order {order}"
    yield Check("Every braked wheel ends at exactly zero speed", not turning, measured)
    yield from _wheel_lock_and_declutching(seen)


def _wheel_lock_and_declutching(seen: Observed) -> list[Transition]:
    releases = [e for e in seen.releases("clutch") if e.element in seen.manifest.launch_clutches]
    return seen.sticks("brake")[:1] + [event for event in releases if _under_load(seen, event)][-1:]


def _under_load(seen: Observed, release: Transition) -> bool:
    """Whether a clutch was pulled loose, and not just opened for a shift."""
    return bool(seen.results[seen.manifest.frictions[release.element].slip][seen.row(release.time)])


@scenario(_braking, *CAR)
def braking(driver: Driver) -> Steps:
    """From 80 km/h, the brake rises over 2 s: wheel lock, then rest"""
    yield from driver.run_up(80 * KMH)
    yield from driver.drive(1.5)
    start = driver.fmu.time
    while (share := (driver.fmu.time - start + REACTION) / BRAKE_RAMP) < 1:
        yield driver.press(0, share)
    yield from driver.stop(rest=2)
