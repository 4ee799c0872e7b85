"""Estimates the torques on the input shaft. They are positive when the input drives."""

from sympy import Expr

from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import faded, minimum, select
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.sensing import memo, observer_gain, smoothed
from halfshaft.model.library.control.shift import calibration

SIGNALS = (
    Signal("unitTorque", "What the power units give, with the change asked of them", "N.m"),
    Signal("torqueGain", "The torque ratio of a converter ahead", via="input", start=1),
)


class Observer:
    """Between two gears, the gear sets add the inertia `inner` to the input, and `coupled` from it to the output."""

    def __init__(self, m: Equations, units: PowerUnits, ratio: Expr, inner: Expr, coupled: Expr) -> None:
        self._m, output = m, m.speed("output")
        self._own, self._turning = units.own_inertia + inner, m.let("turningInertia", units.inertia + inner)
        self._load, self._disturbance = memo(m, "load"), memo(m, "disturbance")
        self._earlier = memo(m, "earlierTorque")
        # Where no power unit tells its torque, as on a test bench, the estimate stands in for it.
        self._estimate = None if units.drives else memo(m, "estimatedTorque")
        lag, gain = calibration.OUTPUT_ACCELERATION_LAG, m.signal("torqueGain", 1)
        acceleration = smoothed(m, "outputAcceleration", m.rate(output, m.after(output)), lag).before
        driver = m.signal(
            "driverTorque", self._estimate.before if self._estimate else units.driver_torque(gain)
        )
        self._inner_load = coupled * acceleration

        #: What the power units give the input if left alone.
        self.supplied = m.let("supplied", driver * gain)
        #: The inertia whose torque would reach the output as the input changes speed,
        self.reaction_inertia = m.let("reactionInertia", -select(ratio == 0, 0, coupled / ratio))
        #: and that which the power units must move to change the input's speed at a steady output torque.
        self.inertia = m.let("shiftInertia", self._turning - self.reaction_inertia)
        #: What the new gear will carry,
        self.demand = m.let("demand", self.supplied - self.inertia * ratio * acceleration)
        #: and what the power units add to that now.
        self.change = m.let("change", m.signal("unitTorque", driver + units.change) - driver)
        #: What the elements carry together, before this substep and after it.
        self.load, self.load_after = self._load.before, self._load.after
        # The torque that nothing above explains has one of two causes.
        disturbance, is_fluid = self._disturbance.before, units.slips_in_fluid if units.drives else 1
        #: An open converter passes a change of torque on late.
        self.torque_error = m.let("torqueError", select(is_fluid, disturbance, 0))
        #: Otherwise the input's torque is known, and the elements carry so much less than they are told to.
        self.friction_error = m.let("frictionError", select(is_fluid, 0, disturbance))
        #: What the input got before the shift.
        self.earlier_torque = self._earlier.before

    def update(self, carried: Expr, commanded: Expr, shifting: Expr, begins: Expr, has_let_go: Expr) -> None:
        """While one element sticks, the load is `carried`. While both slip, only what they are `commanded` is known.

        `has_let_go` while an element slips that is meant to hold.
        """
        m, gain, speed = self._m, observer_gain(self._m), self._m.speed("input")
        load = self.load + gain * (select(has_let_go, self.demand, carried) - self.load)
        self._load.update = select(begins, carried, select(shifting, faded(load), 0))

        given = m.let("given", commanded + self._turning * m.rate(speed, m.after(speed)) + self._inner_load)
        error = given - self.supplied - self.change - self._disturbance.before
        # Behind an open converter only the input's own inertia answers at once, which bounds the gain.
        gain = minimum(gain, self._own / self._turning)
        self._disturbance.update = select(shifting, faded(self._disturbance.before + gain * error), 0)

        slow, earlier = m.step / (m.step + calibration.TORQUE_MEMORY), self.earlier_torque
        self._earlier.update = faded(earlier + select(shifting, 0, slow * (self.supplied - earlier)))
        if estimate := self._estimate:
            moved = estimate.before + slow * (given - estimate.before)
            estimate.update = select(begins, given, select(shifting, moved, 0))
