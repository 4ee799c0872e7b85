"""Upshifts at full throttle, and a kickdown."""

import math
from collections.abc import Iterator

import numpy as np

from halfshaft.model.base.constants import RPM
from halfshaft.validation.analysis.alarms.limits import OVERSPEED
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.analysis.ratings import gearing, redline_rpm, shift_points
from halfshaft.validation.analysis.rows import first
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.manoeuvres.expectations import (
    steady_gears,
)
from halfshaft.validation.manoeuvres.scenario import CAR, Finding, Need, scenario
from halfshaft.validation.running.runs.runner import Steps

_SHIFT_POINT_TOLERANCE = 0.01  # of the redline
_KICKDOWN_DELAY = 0.5  # s, beyond any hold after the shift before
_WHEELSPIN = 0.3  # a slip ratio well past a tire's peak
_GEARS = Need(
    "more than one gear",
    lambda fmu: any(len(box.ratios) > 1 for box in fmu.manifest.drive_gearboxes.values()),
)
_AUTOMATIC = Need("an automatic gearbox", lambda fmu: fmu.manifest.automatic)


def _upshifts(seen: Observed) -> Iterator[Finding]:
    yield Check(
        "It shifts up",
        any(s.kind == "upshift" for s in seen.shifts),
        f"top gear used: {seen.results['Gear'].max()}",
    )
    yield from steady_gears(seen)
    yield from _shifts_in_wheelspin(seen)
    yield from seen.shifts[:1]
    (name, unit), gearbox = next(iter(seen.manifest.power_units.items())), seen.manifest.gearbox
    if not (gearbox and unit.speed and (redline := redline_rpm(seen.fmu, unit))):
        return
    highest = float(seen.results[unit.speed].max()) / RPM
    claim = f"{name} stays within {(OVERSPEED - 1) * 100:.0f} % of its redline, {redline:.0f} rpm"
    yield Check(claim, highest <= OVERSPEED * redline, f"reaches {highest:.0f} rpm")
    asked = seen.results[gearbox.asked_speed] / gearing(seen.fmu, gearbox) / RPM
    offsets = [
        asked[seen.row(shift.time)] - points[1]
        for shift in seen.shifts
        if shift.kind == "upshift"
        and seen.manifest.gearboxes[shift.gearbox] is gearbox
        and (points := shift_points(seen.fmu, gearbox, shift.from_gear))
    ]
    if offsets and seen.manifest.automatic:
        passed = bool(min(offsets) >= -_SHIFT_POINT_TOLERANCE * redline)
        measured = f"the earliest is {min(offsets):+.0f} rpm from it, the latest {max(offsets):+.0f}"
        yield Check("No upshift comes before its shift point", passed, measured)


def _shifts_in_wheelspin(seen: Observed) -> Iterator[str]:
    slips = [seen.results[name] for name in seen.manifest.slip_ratios]
    upshifts = [seen.row(shift.time) for shift in seen.shifts if shift.kind == "upshift"]
    spinning = sum(any(slip[row] > _WHEELSPIN for slip in slips) for row in upshifts)
    if spinning and not all(check.passed for check in steady_gears(seen)):
        yield f"Wheelspin brings on {spinning} of the upshifts"


@scenario(_upshifts, *CAR, _GEARS)
def upshifts(driver: Driver) -> Steps:
    """Full throttle through the gears, for up to 60 s"""
    yield from driver.run_up(math.inf, seconds=60, until=lambda: driver.fmu["Gear"] == driver.top_gear)
    yield from driver.drive(3, throttle=1)


def _kickdown(seen: Observed) -> Iterator[Finding]:
    floored = float(seen.results.time[(first(seen.results["Throttle"] >= 1) or 1) - 1])
    shifts = [shift for shift in seen.shifts if shift.time >= floored and shift.kind == "downshift"]
    waits = seen.manifest.gearbox.waits if seen.manifest.gearbox else ()
    allowed = _KICKDOWN_DELAY + sum(seen.fmu[name] for name in waits)
    gear = seen.results["Gear"][seen.row(floored)]
    if gear > 1:  # a schedule that ignores the throttle has already shifted down by itself
        delay = shifts[0].time - floored if shifts else np.inf
        measured = (
            f"gear {gear} to {shifts[0].to_gear} after {delay:.3f} s" if shifts else f"stays in gear {gear}"
        )
        yield Check("Full throttle selects a lower gear", delay < allowed, measured)
    yield from steady_gears(seen, floored)
    yield from shifts[:1]


@scenario(_kickdown, *CAR, _GEARS, _AUTOMATIC)
def kickdown(driver: Driver) -> Steps:
    """Gently into third gear, coast uphill for a while, then full throttle"""
    fmu = driver.fmu
    yield from driver.run_up(math.inf, 0.4, 40, until=lambda: fmu["Gear"] >= min(3, driver.top_gear))
    yield from driver.drive(2)
    fmu["Grade"] = 0.05
    yield from driver.drive(
        40, until=lambda: driver.input_speed < 0.9 * driver.kickdown_speed or fmu["Gear"] < 2
    )
    fmu["Grade"] = 0
    yield from driver.drive(1)
    yield from driver.drive(3, throttle=1)
