"""What the control of a shift knows of the input shaft. Torques are positive when the input drives."""

from sympy import Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import faded, minimum, select
from halfshaft.model.library.control.sensing import inertias_ahead, memo, quick_share, smoothed

_CALM = 0.08  # s: the lag of the output's acceleration, which keeps the shafts' vibration out
_HABIT = 0.7  # s: the lag of what the engine has been giving


class Senses:
    """`inner` and `coupled` are the gear sets' inertias during the shift: on the input, and from it to the output."""

    def __init__(self, m: Equations, ratio: Expr, inner: Expr, coupled: Expr) -> None:
        self._m, output = m, m.speed("output")
        own, ahead = inertias_ahead(m, "input", m.signal("gearing", 1))
        self._own, self._turning = own + inner, m.let("turningInertia", ahead + inner)
        self._load, self._unexplained = memo(m, "load"), memo(m, "unexplained")
        self._felt, self._cruise = memo(m, "feltTorque"), memo(m, "cruiseTorque")
        gaining = smoothed(m, "outputAcceleration", m.rate(output, m.after(output)), _CALM).before
        self._inner_load = coupled * gaining
        driver = m.signal("driverTorque", self._felt.before)  # a power unit that does not tell is felt
        self._offered = m.let("offered", driver * m.signal("torqueGain", 1))

        #: What the engine must move to change the input's speed at a steady output torque, and the part
        #: of it that the output would otherwise pay for.
        self.borrowed = m.let("borrowedInertia", -select(ratio == 0, 0, coupled / ratio))
        self.inertia = m.let("shiftInertia", self._turning - self.borrowed)
        #: What the new gear will carry, and what the power unit adds to that when asked.
        self.demand = m.let("demand", self._offered - self.inertia * ratio * gaining)
        self.change = m.let("change", m.signal("unitTorque", driver) - driver)
        #: What the elements have carried lately; the input's torque beyond what is known of; that before the shift.
        self.load, self.unexplained, self.cruise = (
            self._load.before,
            self._unexplained.before,
            self._cruise.before,
        )
        self.load_after = self._load.after

    def learn(self, carried: Expr, shifting: Expr, begins: Expr, is_blind: Expr) -> None:
        """`is_blind` while an element that should hold slips, and so tells only its own capacity."""
        m, quick = self._m, quick_share(self._m)
        load = self.load + quick * (select(is_blind, self.demand, carried) - self.load)
        self._load.update = select(begins, carried, select(shifting, faded(load), 0))

        speed = m.speed("input")
        given = m.let("given", carried + self._turning * m.rate(speed, m.after(speed)) + self._inner_load)
        error = given - self._offered - self.change - self.unexplained
        # Behind an open converter only the input's own inertia answers at once, which bounds the gain.
        gain = minimum(quick, self._own / self._turning)
        self._unexplained.update = select(shifting, faded(self.unexplained + gain * error), 0)

        slow, felt = m.step / (m.step + _HABIT), self._felt.before
        self._felt.update = select(begins, given, select(shifting, felt + slow * (given - felt), 0))
        self._cruise.update = faded(self.cruise + select(shifting, 0, slow * (self._offered - self.cruise)))
