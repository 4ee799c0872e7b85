"""Estimates the torques on the input shaft. They are positive when the input drives."""

from sympy import Expr, S

from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, faded, maximum, minimum, select
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.road_speed import RoadSpeed
from halfshaft.model.library.control.sensing import cycle_mean, memo, observer_gain, smoothed
from halfshaft.model.library.control.shift import calibration

SIGNALS = (
    Signal("unitTorque", "What the power units give, with the change asked of them", "N.m"),
    Signal("torqueGain", "The torque ratio of a converter ahead", via="input", start=1),
)


class Observer:
    """Between two gears, the gear sets add the inertia `inner` to the input, and `coupled` from it to the output."""

    def __init__(
        self, m: Equations, units: PowerUnits, road: RoadSpeed, ratio: Expr, inner: Expr, coupled: Expr
    ) -> None:
        self._m = m
        # A lock-up clutch that is opening sticks and slips by turns, so once it has slipped it counts as open.
        self._was_fluid = None if units.slips_in_fluid is S.Zero else m.state("wasFluid", kind="mode")
        is_open = units.slips_in_fluid | self._was_fluid.before if self._was_fluid else S.Zero
        self._is_fluid = is_open if units.drives else S.One
        # An engine stays at idle while a turbine goes on below it, so its inertia then takes no torque.
        idle = maximum(m.signal("idleSpeed", 0), TINY)
        above = clamp((ratio * road.untwisted / idle - 1) / calibration.IDLE_BAND)
        ahead = select(is_open, above, 1) * (units.inertia - units.own_inertia)
        self._own = units.own_inertia + inner
        self._turning = m.let("turningInertia", self._own + ahead)
        self._load, self._bias, self._friction = (
            memo(m, "load"),
            memo(m, "torqueBias"),
            memo(m, "frictionError"),
        )
        self._earlier = memo(m, "earlierTorque")
        # Where no power unit tells its torque, as on a test bench, the estimate stands in for it.
        self._estimate = None if units.drives else memo(m, "estimatedTorque")
        gain = m.signal("torqueGain", 1)
        acceleration = _output_acceleration(m, road)
        driver = m.signal(
            "driverTorque", self._estimate.before if self._estimate else units.driver_torque(gain)
        )
        # The gear sets pass the output's own ringing on to the input, which must not be taken for friction.
        output = m.speed("output")
        felt = acceleration if road.elastic_gearing is None else m.rate(output, m.after(output))
        self._inner_load = coupled * felt

        #: What the power units give the input if left alone.
        self.supplied = m.let("supplied", driver * gain)
        #: The inertia whose torque would reach the output as the input changes speed,
        self.reaction_inertia = m.let("reactionInertia", -select(ratio == 0, 0, coupled / ratio))
        #: and that which the power units must move to change the input's speed at a steady output torque.
        self.inertia = m.let("shiftInertia", self._turning - self.reaction_inertia)
        #: What the new gear will carry,
        self.demand = m.let("demand", self.supplied - self.inertia * ratio * acceleration)
        # Against what it expects, so that the driver's torque cancels exactly, with or without a tap.
        expected = m.let("expectedTorque", driver + units.change)
        unexpected = m.let("unexpectedTorque", m.signal("unitTorque", expected) - expected)
        #: and what the power units add to that now.
        self.change = m.let("change", units.change + unexpected)
        #: What the elements carry together, before this substep and after it.
        self.load, self.load_after = self._load.before, self._load.after
        #: What the input gets beyond all that. Behind an open converter, which passes a change on late,
        self.late_torque = m.let("lateTorque", select(self._is_fluid, self._bias.before, 0))
        #: and otherwise, as from losses.
        self.torque_error = m.let("torqueError", select(self._is_fluid, 0, self._bias.before))
        #: By how much the slipping elements carry less than they are told to.
        self.friction_error = self._friction.before
        #: What the input got before the shift.
        self.earlier_torque = self._earlier.before

    def update(
        self, carried: Expr, commanded: Expr, *, shifting: Expr, begins: Expr, sticks: Expr, has_let_go: Expr
    ) -> None:
        """While an element `sticks`, what they have `carried` is known. Otherwise only what they are `commanded` is.

        `has_let_go` while an element slips that is meant to hold.
        """
        m, gain, speed = self._m, observer_gain(self._m), self._m.speed("input")
        if self._was_fluid:
            self._was_fluid.update = shifting & self._is_fluid
        mean = cycle_mean(m, "carriedMean", carried)
        load = self.load + gain * (select(has_let_go, self.demand + self.late_torque, mean) - self.load)
        self._load.update = select(begins, mean, select(shifting, faded(load), 0))

        known = select(sticks, carried, commanded - self.friction_error)
        given = known + self._turning * m.rate(speed, m.after(speed)) + self._inner_load
        given = m.let("given", cycle_mean(m, "givenMean", given))
        error = m.let("unexplained", given - self.supplied - self.change - self._bias.before)
        is_friction = m.let("blamesFriction", ~(sticks | self._is_fluid))
        # Behind an open converter only the input's own inertia answers at once, which bounds the gain.
        bias = self._bias.before + select(
            is_friction, 0, minimum(gain, self._own / self._turning / 2) * error
        )
        friction = self.friction_error + select(
            is_friction, m.step / (m.step + calibration.FRICTION_LAG) * error, 0
        )
        self._bias.update, self._friction.update = (
            select(shifting, faded(each), 0) for each in (bias, friction)
        )

        slow, earlier = m.step / (m.step + calibration.TORQUE_MEMORY), self.earlier_torque
        self._earlier.update = faded(earlier + select(shifting, 0, slow * (self.supplied - earlier)))
        if estimate := self._estimate:
            moved = estimate.before + slow * (given - estimate.before)
            estimate.update = select(begins, given, select(shifting, moved, 0))


def _output_acceleration(m: Equations, road: RoadSpeed) -> Expr:
    """Ahead of a spring it goes by the road. The output is then so light that the feed-forward would make it ring."""
    lag = clamp(calibration.LEAST_SUBSTEPS * m.step, *calibration.OUTPUT_ACCELERATION_LAG)
    if road.elastic_gearing is None:
        output = m.speed("output")
        return smoothed(m, "outputAcceleration", m.rate(output, m.after(output)), lag).before
    lagged = smoothed(m, "laggedWheelSpeed", road.wheel, lag, road.wheel).update
    return m.let("outputAcceleration", road.elastic_gearing * (road.wheel - lagged) / lag)
