"""Upshifts at full throttle, and a kickdown."""

import math
from collections.abc import Iterator

import numpy as np

from halfshaft.model.base.constants import RPM
from halfshaft.validation.analysis.events import Shift
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.metrics import first
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.analysis.parts import gearing, ratios, redline_rpm, shift_point
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.manoeuvres.expectations import (
    steady_gears,
)
from halfshaft.validation.manoeuvres.scenario import CAR, Expectation, Need, scenario
from halfshaft.validation.running.runner import Steps

_OVERSPEED = 1.05  # of the redline; the limiter has cut fully at 1.02
_SHIFT_POINT_TOLERANCE = 0.01  # of the redline
_KICKDOWN_DELAY = 0.5  # s, beyond any hold after the shift before
_WHEELSPIN = 0.3  # a slip ratio well past a tire's peak
_GEARS = Need("more than one gear", lambda fmu, parts: any(len(ratios(fmu, g)) > 1 for g in parts.gearboxes))
_AUTOMATIC = Need("an automatic gearbox", lambda _, parts: parts.automatic)


def _upshifts(seen: Observed) -> Iterator[Check]:
    yield Check(
        "It shifts up",
        any(s.kind == "upshift" for s in seen.shifts),
        f"top gear used: {seen.results['Gear'].max()}",
    )
    yield from steady_gears(seen)
    unit, gearbox = seen.parts.power_units[0], seen.parts.gearboxes[0]
    if not (redline := redline_rpm(seen.fmu, unit)):
        return
    highest = float(seen.results[f"{unit}.speed"].max()) / RPM
    claim = f"{unit} stays within {(_OVERSPEED - 1) * 100:.0f} % of its redline, {redline:.0f} rpm"
    yield Check(claim, highest <= _OVERSPEED * redline, f"reaches {highest:.0f} rpm")
    offsets = [
        seen.results[f"{gearbox}.inputSpeed"][seen.row(shift.time)] / gearing(seen.fmu, gearbox) / RPM
        - shift_point(seen.fmu, gearbox, "Up", shift.from_gear, redline)
        for shift in seen.shifts
        if shift.kind == "upshift" and shift.gearbox == gearbox
    ]
    if offsets and seen.parts.automatic:
        passed = bool(min(offsets) >= -_SHIFT_POINT_TOLERANCE * redline)
        measured = f"the earliest is {min(offsets):+.0f} rpm from it, the latest {max(offsets):+.0f}"
        yield Check("No upshift comes before its shift point", passed, measured)


def _shifts_in_wheelspin(seen: Observed) -> Iterator[str]:
    slips = [seen.results[f"{tire}.slipRatio"] for tire in seen.parts.tires]
    upshifts = [seen.row(shift.time) for shift in seen.shifts if shift.kind == "upshift"]
    spinning = sum(any(slip[row] > _WHEELSPIN for slip in slips) for row in upshifts)
    if spinning and not all(check.passed for check in steady_gears(seen)):
        yield f"Wheelspin brings on {spinning} of the upshifts: the gearbox goes by its output's speed, not the road's"


@scenario(Expectation(_upshifts, lambda seen: seen.shifts[:1], _shifts_in_wheelspin), *CAR, _GEARS)
def upshifts(driver: Driver) -> Steps:
    """Full throttle through the gears, for up to 60 s"""
    yield from driver.run_up(math.inf, seconds=60, until=lambda: driver.fmu["Gear"] == driver.top_gear)
    yield from driver.drive(3, throttle=1)


def _kickdowns(seen: Observed) -> tuple[float, list[Shift]]:
    floored = float(seen.results.time[(first(seen.results["Throttle"] >= 1) or 1) - 1])
    return floored, [shift for shift in seen.shifts if shift.time >= floored and shift.kind == "downshift"]


def _kickdown(seen: Observed) -> Iterator[Check]:
    floored, shifts = _kickdowns(seen)
    gearbox = seen.parts.gearboxes[0]
    allowed = _KICKDOWN_DELAY + seen.fmu.get(f"{gearbox}.shiftTime") + seen.fmu.get(f"{gearbox}.shiftHold")
    gear = seen.results["Gear"][seen.row(floored)]
    if gear > 1:  # a schedule that ignores the throttle has already shifted down by itself
        delay = shifts[0].time - floored if shifts else np.inf
        measured = (
            f"gear {gear} to {shifts[0].to_gear} after {delay:.3f} s" if shifts else f"stays in gear {gear}"
        )
        yield Check("Full throttle selects a lower gear", delay < allowed, measured)
    yield from steady_gears(seen, floored)


@scenario(Expectation(_kickdown, lambda seen: _kickdowns(seen)[1][:1]), *CAR, _GEARS, _AUTOMATIC)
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
