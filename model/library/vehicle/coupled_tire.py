from halfshaft.model.base.variables import Variable
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, maximum, minimum
from halfshaft.model.library.vehicle.contact import contact
from halfshaft.model.library.vehicle.tire import Tire


class CoupledTire(Component):
    """A tire whose wheel is in another FMU. Name it as that wheel, and connect the variables of equal name.

    Its law is that of `tire`, except that below lowSpeedFloor it is a stiff damper, not rigid.
    """

    type = "coupledTire"
    role = "tire"
    flanges = (Flange("road", "The body", linear=True),)
    parameters = Tire.parameters
    signals = Tire.signals

    def equations(self, m: Equations) -> None:
        name, radius, floor, travel = m.name, m["radius"], m["lowSpeedFloor"], m.speed("road")
        speed = m.input(Variable(f"WheelSpeed_{name}", "rad/s", "Positive forwards"), shared=True)
        felt = Variable(f"TireTorqueApplied_{name}", "N.m", "What the wheel felt over its last step")
        slip = m.let("slip", radius * speed - travel)
        load, grip, rolling_moment = contact(m, name, slip, travel)
        rolling = m.let("rolling", -rolling_moment * clamp(radius * speed / floor, -1, 1))

        # The body feels what the wheel felt, not what it was offered, so that no momentum is lost.
        force = m.torque("road", (rolling - m.input(felt, shared=True)) / radius, supplies=True)

        # Force over slip. As a damping it never lets the wheel overshoot zero slip, which the slope would.
        linear = m["longitudinalStiffness"] * load / maximum(abs(travel), floor)
        secant = m.let("secant", minimum(linear, grip / maximum(abs(slip), TINY)))
        offered = rolling - secant * slip * radius
        m.output(f"TireTorque_{name}", offered, "N.m", "On the wheel, positive forwards", shared=True)
        m.output(f"TireDamping_{name}", secant * radius**2, "N.m.s/rad", "For the wheel", shared=True)
        m.output("force", force, "N", "On the body, positive forwards")
        m.output("load", load, "N", "Normal to the road")
