"""The part of a shift in which the input changes speed.

The engine is asked for all that this takes, so the elements carry the load alone. They make up for what it
cannot give, as far as that neither jolts the car nor leaves it a hole.
"""

from sympy import Expr, Rational

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import clamp, maximum, minimum, select, sqrt
from halfshaft.model.language.parts import PowerUnit
from halfshaft.model.library import power_unit
from halfshaft.model.library.control.shift.observer import Senses

#: Times inertiaTime: from then on, comfort gives way to finishing.
PATIENCE = 2
_EASING = Rational(1, 4)  # of inertiaTime: the slip's rate builds up in this, and dies away in it
_LAST_RATE = 0.03  # of the full rate: how fast the slip reaches 0
_SLOWEST = 30  # rad/s²: the least full rate
_HASTE = Rational(1, 3)  # of the planned rate: what an element sees to where the engine does not
_MADE_UP = 0.7  # of the torque that does not arrive, as behind a converter: what the engine is asked to add
_LEAD = 1.5  # times its lag: how early an engine is told to stop
_FIRM = 0.4  # of the step between the gears: how far the oncoming element may exceed the load
_SOFT, _HARD = (
    0.9,
    1.3,
)  # of the load: the least that the oncoming element takes, and the most for the offgoing
_KEPT = 0.25  # of its torque: what a kickdown leaves the wheels meanwhile,
_KEPT_OF_CRUISE = 0.75  # or this share of the torque before it, if that is more
_BRISK = 0.55  # and still leaves the engine enough for this share of the planned rate


class InertiaPhase:
    """`way` is 1 if the input must slow down, and else −1. `span` is the whole change of its speed."""

    def __init__(self, m: Equations, senses: Senses, way: Expr, span: Expr) -> None:
        self._m, self._senses, self._way = m, senses, way
        self._full_rate = m.let("fullRate", maximum(span / ((1 - _EASING) * m["inertiaTime"]), _SLOWEST))
        #: The torque that closes the last of the slip.
        self.nudge = m.let("nudge", _LAST_RATE * senses.inertia * self._full_rate)

    def pull(self, is_on: Expr, elapsed: Expr, target: Expr, step: Expr, most_extra: Expr | float) -> Expr:
        """Positive from the oncoming element, and negative from the offgoing one. It also asks the engine.

        `target` is the new gear's speed, and `step` the change of ratio over the new one.
        """
        m, senses, way = self._m, self._senses, self._way
        rate, asked_rate = self._rates(elapsed, maximum(way * (m.speed("input") - target), 0))
        needed = m.let("needed", senses.inertia * rate)
        helps = is_on & (target > m.signal("idleSpeed", 0))
        m.publish(
            "torqueChange",
            select(helps, -way * senses.inertia * asked_rate - _MADE_UP * senses.unexplained, 0),
            "input",
        )
        missing = m.let("missing", needed + way * senses.change)

        demand = m.let("demandAlong", way * senses.demand)
        steady = m.let("steadyPull", demand + senses.borrowed * rate)
        spare = (1 - _BRISK) * needed - steady - missing
        kept = maximum(minimum(_KEPT_OF_CRUISE * minimum(senses.cruise, -demand), spare), -_KEPT * demand)
        kicks_down = (way < 0) & (power_unit.throttle(m) > 0)
        opposed = select(kicks_down, -kept, -_FIRM * demand)
        comfortable = select(demand > 0, steady + _FIRM * minimum(step, 1) * demand, opposed)
        haste = _HASTE * ((demand > 0) + maximum(elapsed / m["inertiaTime"] - PATIENCE, 0))
        upper = maximum(comfortable, steady + missing + (haste - 1) * needed)
        upper = minimum(upper, maximum(demand, 0) + most_extra)
        lower = steady - demand + minimum(_SOFT * demand, _HARD * demand)
        return m.let("pull", clamp(steady + missing + way * senses.unexplained, lower, upper))

    def _rates(self, elapsed: Expr, gap: Expr) -> tuple[Expr, Expr]:
        """How fast the slip is to fall, and what to ask for so that an engine with a lag ends it in time.

        It is a trapezium in time, whose last side is steered by the gap that is left.
        """
        m, full = self._m, self._full_rate
        jerk = m.let("slipJerk", full / (_EASING * m["inertiaTime"]))
        rising = m.let("risingRate", minimum(full, jerk * (elapsed + m.step / 2)))
        falling = m.let("fallingRate", minimum(sqrt(2 * jerk * gap), gap / m.step))
        rate = m.let("slipRate", maximum(minimum(rising, falling), _LAST_RATE * full))
        lags = [unit.cut_lag for unit in PowerUnit.all(m) if not unit.cut_lag.is_zero]
        return rate, minimum(rising, falling - _LEAD * jerk * lags[0]) if lags else rate
