"""A garage shift: drive or reverse is taken from neutral near rest, and the input must be slowed to match."""

from sympy import Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, faded, maximum, minimum, select, sqrt
from halfshaft.model.library.control.sensing import memo, observer_gain, sensed_speed, smoothed
from halfshaft.model.library.control.shift import calibration

_GAIN_LAG = 0.2  # s; of the acceleration of a car that is not held, long enough for wheels on ice


class GarageShift:
    """The element takes what drives the input, and only as much more as slows it at a rate that tapers to 0.

    `slip` is the input's speed less the gear's. Needs the key `clutchEngageTime`, and a call of `finish`.
    """

    def __init__(self, m: Equations, is_on: Expr, slip: Expr, inertia: Expr) -> None:
        self._m, self._is_on, self._inertia = m, is_on, inertia
        self._way, self._drive, span = select(slip > 0, 1, -1), memo(m, "garageDrive"), memo(m, "garageSpan")
        span.update = m.let("garageSpan", select(is_on, maximum(span.before, abs(slip)), 0))
        least = calibration.CLOSING_RATE * span.update
        rate = maximum(sqrt(span.update * abs(slip)), least) / maximum(m["clutchEngageTime"], m.step)
        rate = minimum(rate, maximum(abs(slip), least) / m.step)
        # A car that rolls away comes to meet the input, which then needs that much less slowing.
        target, last = m.speed("input") - slip, memo(m, "garageTarget")
        last.update = select(is_on, target, 0)
        gained = select(span.before > 0, (target - last.before) / m.step, 0)
        meeting = self._way * smoothed(m, "garageGain", select(is_on, gained, 0), _GAIN_LAG).before
        self.capacity = select(
            is_on, maximum(self._drive.before + inertia * (rate - meeting), inertia * least), UNBOUNDED
        )

    def finish(self, commanded: Expr) -> None:
        """Takes the capacity that the element was given."""
        m, drive = self._m, self._drive.before
        seen = commanded + self._way * self._inertia * m.rate(
            *sensed_speed(m, "garageMean", m.speed("input"))
        )
        self._drive.update = select(self._is_on, faded(drive + observer_gain(m) * (seen - drive)), 0)
