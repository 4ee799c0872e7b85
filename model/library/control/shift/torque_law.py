"""The capacities of the two elements in each phase of a shift, and what is asked of the power units.

In the inertia phase the power units are asked for all that the change of speed takes, so the elements carry
the load alone. They make up for what does not arrive, as far as that neither jolts the car nor leaves it a hole.
"""

from sympy import Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, Value, clamp, maximum, minimum, select, sqrt
from halfshaft.model.library import power_unit
from halfshaft.model.library.control.shift import calibration as cal
from halfshaft.model.library.control.shift.observer import Observer
from halfshaft.model.library.control.shift.phases import Phases


class TorqueLaw:
    """`way` is 1 if the input must slow down, and else −1. `span` is the whole change of its speed."""

    def __init__(self, m: Equations, observer: Observer, phases: Phases, way: Expr, span: Expr) -> None:
        self._m, self._observer, self._phases, self._way = m, observer, phases, way
        peak = span / ((1 - cal.RATE_RAMP) * m["inertiaTime"])
        self._peak_rate = m.let("peakRate", maximum(peak, cal.MIN_PEAK_RATE))
        self._handover = maximum(m["shiftTime"], m.step)
        #: Through a torque phase, by the end of this substep; 1 when it is over.
        self.progress = m.let("progress", (phases.elapsed + m.step) / self._handover)

    def slip_rates(self, gap: Expr, lag: Expr) -> tuple[Expr, Expr]:
        """How fast the slip `gap` is to fall, and what to ask for so that a power unit with a `lag` ends in time.

        It is a trapezium in time, whose last side is steered by the slip that is left.
        """
        m, peak = self._m, self._peak_rate
        jerk = m.let("slipJerk", peak / (cal.RATE_RAMP * m["inertiaTime"]))
        rising = m.let("risingRate", minimum(peak, jerk * (self._phases.elapsed + m.step / 2)))
        falling = m.let("fallingRate", minimum(sqrt(2 * jerk * gap), gap / m.step))
        # An error in the output's acceleration would leave the last of the slip open, so a late end is hastened.
        landing = m.timer("landingFor", self._phases["inertia"] & (falling < rising)).before
        least = peak * (cal.CLOSING_RATE + maximum(landing / m["inertiaTime"] - cal.RATE_RAMP, 0))
        rate = m.let("slipRate", maximum(minimum(rising, falling), least))
        return rate, select(
            lag > 0, minimum(rising, maximum(falling, least) - cal.CUT_LEAD * jerk * lag), rate
        )

    def request(self, rate: Expr) -> Expr:
        """What the power units are to add to the driver's torque."""
        observer = self._observer
        return -self._way * observer.inertia * rate - cal.DISTURBANCE_GAIN * observer.late_torque

    def slip_torque(self, rate: Expr, step: Expr, most_extra: Value) -> Expr:
        """Towards the new gear's speed: positive from the oncoming element, and negative from the offgoing one.

        `step` is the change of ratio over the new one.
        """
        m, observer, way = self._m, self._observer, self._way
        inertial = m.let("inertialTorque", observer.inertia * rate)
        shortfall = m.let("shortfall", inertial + way * observer.change)
        load = m.let("loadAlong", way * observer.demand)
        reaction = observer.reaction_inertia * rate
        feed_forward = m.let("feedForward", load + reaction + shortfall)

        spare = (1 - cal.MIN_FLARE_RATE) * inertial - feed_forward
        kept = minimum(cal.KICKDOWN_PULL * minimum(observer.earlier_torque, -load), spare)
        kicks_down = (way < 0) & (power_unit.throttle(m) > 0)
        opposed = select(kicks_down, -maximum(kept, -cal.MIN_KICKDOWN_PULL * load), -cal.MAX_SURGE * load)
        # The load also answers the elements, through the output's acceleration, so its own sign would chatter.
        helps = m.let("unitsHelp", way * observer.supplied > 0)
        firm = load + reaction + cal.MAX_SURGE * minimum(step, 1) * maximum(load, 0)
        comfortable = select(helps, firm, maximum(opposed, load))
        overdue = maximum(self._phases.elapsed / m["inertiaTime"] - cal.TIME_LIMIT, 0)
        least_rate = cal.MIN_ELEMENT_RATE * (helps + overdue)
        upper = maximum(comfortable, feed_forward + (least_rate - 1) * inertial)
        upper = minimum(upper, maximum(load, 0) + most_extra)
        lower = reaction + minimum(cal.MIN_ONCOMING_LOAD * load, cal.MAX_OFFGOING_LOAD * load)
        wanted = clamp(feed_forward + way * observer.late_torque, lower, upper)
        return m.let("slipTorque", wanted + way * (observer.torque_error + observer.friction_error))

    def capacities(self, slip_torque: Expr) -> tuple[dict[str, Expr], dict[str, Expr]]:
        """The offgoing element's and the oncoming one's, by phase."""
        m, observer, elapsed, margin = self._m, self._observer, self._phases.elapsed, cal.CAPACITY_MARGIN
        progress, late = self.progress, m["overlap"] / self._handover
        load, along = abs(observer.load), m.let("along", maximum(self._way * observer.load, 0))
        against, done = load - along, minimum(progress, 1)
        left = m.let("leftToShed", maximum(1 - done + late, 0))
        closing = m.let("closingTorque", cal.CLOSING_RATE * observer.inertia * self._peak_rate)
        offgoing = {
            "fill": select(elapsed > 0, margin * maximum(load, abs(observer.demand)) + closing, UNBOUNDED),
            "torqueFirst": margin * load * minimum(left, 1),
            "inertia": maximum(-slip_torque, 0) + margin * along * clamp(late - progress),
            "torqueLast": against * select(progress < 1 + late, left, 0),
        }
        oncoming = {
            "inGear": UNBOUNDED,
            "torqueFirst": along * done + maximum(self._way * observer.friction_error, 0),
            "inertia": maximum(slip_torque, 0),
            "torqueLast": margin * along + progress * (margin * against + closing),
        }
        return offgoing, oncoming
