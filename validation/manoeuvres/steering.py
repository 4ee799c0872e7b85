"""The driver's hands: they hold a circle to the left, while a `Driver` works the pedals."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from halfshaft.validation.manoeuvres.driver import REACTION, Driver
from halfshaft.validation.running.runs.runner import Steps

FULL_LOCK = 0.55  # rad, as most road vehicles have
_RADIUS = 15  # wheelbases: the usual 40 m for a car, and as little steering for a kart,
_LARGEST_RADIUS = 50.0  # m; but a truck would lack the power to reach its limit on more
_PREVIEW, _LEAST_PREVIEW = 1.0, 2.0  # s and wheelbases in which the driver plans to be back on the line
_LEARNING_TIME = 0.4  # s in which the hands make up for understeer
_AT_ONCE = (
    0.4  # of that, what they add at once. A slow car answers within one decision, so 1 would make them shake
)
_MOVING = 1.0  # m/s; below this the yaw rate tells little of the curvature
_JERK = 0.3  # m/s³ by which the lateral acceleration rises: slowly enough to count as steady
_LEFT_BEHIND = 3.0  # m/s² short of that plan, the car will go no faster


class Circle:
    """It starts where the car stands."""

    def __init__(self, driver: Driver) -> None:
        self._driver, self._fmu = driver, driver.fmu
        self._wheelbase = driver.fmu[driver.manifest.wheelbase]
        self.radius = radius(self._wheelbase)
        self._trim = 0.0

    @property
    def outside(self) -> float:
        """m"""
        return abs(self._from_centre) - self.radius

    @property
    def _from_centre(self) -> complex:
        return complex(self._fmu["X"], self._fmu["Y"] - self.radius)

    def drive(self, levels: Sequence[float], seconds: float, most_load_transfer: float) -> Steps:
        """Speeds up slowly, and stays at each of those lateral accelerations for that long.

        It ends early if the car falls behind, leaves the circle or has moved that much load.
        """
        fmu, start = self._fmu, self._fmu.time
        times = [
            level / _JERK + (number + end) * seconds for number, level in enumerate(levels) for end in (0, 1)
        ]
        knots, planned = [0, *times], [0, *np.repeat(levels, 2)]

        def lateral() -> float:
            return float(np.interp(fmu.time - start, knots, planned))

        def is_at_its_limit() -> bool:
            return (
                lateral() - fmu["Speed"] ** 2 / self.radius > _LEFT_BEHIND
                or abs(self.outside) > self._wheelbase
                or abs(fmu.get(fmu.manifest.load_transfer)) > most_load_transfer
            )

        yield from self._held(
            self._driver.follow(lambda: math.sqrt(lateral() * self.radius), times[-1], is_at_its_limit)
        )

    def stay(self, seconds: float) -> Steps:
        """At the present speed."""
        return self._held(self._driver.cruise(self._driver.speed, seconds))

    def _held(self, pedals: Steps) -> Steps:
        for seconds in pedals:
            self._steer()
            yield seconds

    def _steer(self) -> None:
        fmu, speed = self._fmu, self._fmu["Speed"]
        tangent = cmath.phase(self._from_centre) + math.pi / 2
        inwards = math.remainder(fmu["Heading"] + fmu["SideSlip"] - tangent, math.tau)
        preview = max(_PREVIEW * speed, _LEAST_PREVIEW * self._wheelbase)
        wanted = 1 / self.radius + self.outside / preview**2 - 2 * inwards / preview
        lacking = self._wheelbase * (wanted - fmu["YawRate"] / speed) if speed > _MOVING else 0.0
        self._trim = _within_lock(self._trim + lacking * REACTION / _LEARNING_TIME)
        fmu["Steer"] = _within_lock(math.atan(self._wheelbase * wanted) + self._trim + _AT_ONCE * lacking)


def radius(wheelbase: float) -> float:
    return min(_RADIUS * wheelbase, _LARGEST_RADIUS)


def _within_lock(angle: float) -> float:
    return min(max(angle, -FULL_LOCK), FULL_LOCK)
