"""Standing and moving off on a grade."""

import math
from collections.abc import Iterator

from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.metrics import KMH, STOPPED
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.manoeuvres.expectations import (
    HELD,
    held,
)
from halfshaft.validation.manoeuvres.scenario import CAR, Expectation, scenario
from halfshaft.validation.running.runner import Steps

GRADE = 0.2  # rise over run


def _hill_hold(seen: Observed) -> Iterator[Check]:
    yield held(seen, f"The brakes hold it on the grade, within {HELD * 1e6:g} µm")


def _hill_start(seen: Observed) -> Iterator[str]:
    """A car that is too weak for the grade is not a wrong model."""
    distance, speed = (float(seen.results[name][-1]) for name in ("Distance", "Speed"))
    if distance <= 0 or speed <= STOPPED:
        where = f"{abs(distance):.1f} m {'downhill' if distance < 0 else 'uphill'}"
        yield f"It does not climb the grade: at full throttle it ends {where}, at {speed / KMH:.1f} km/h"


@scenario(Expectation(_hill_hold, lambda seen: seen.releases("brake")[:1], _hill_start), *CAR)
def hill_hold(driver: Driver) -> Steps:
    """Held on the brakes on a 20 % grade for 5 s, then full throttle"""
    driver.fmu["Grade"] = math.atan(GRADE)
    yield from driver.drive(5, brake=1)
    yield from driver.drive(4, throttle=1)
