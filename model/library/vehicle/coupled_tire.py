from sympy import Expr

from halfshaft.model.base.constants import GRAVITY
from halfshaft.model.base.variables import Variable
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, faded, maximum, minimum
from halfshaft.model.library.vehicle import planar_tire
from halfshaft.model.library.vehicle.contact import contact
from halfshaft.model.library.vehicle.tire import Tire

# The body answers a step late, or two if both FMUs step at once. These gains keep that loop well damped.
_BODY_GAIN = 0.4  # the most of its slip that the damper takes from the body in one step
_SPRING_GAIN = 0.15  # what the spring gains in one step, over the damper's force


class CoupledTire(Component):
    """A tire whose wheel is in another FMU. Name it as that wheel, and connect the variables of equal name.

    In steady slip its law is that of `tire`. Where that is too stiff for the step, as at rest, it is a damper
    beside a spring, so that a parked car neither shakes nor creeps.
    """

    type = "coupledTire"
    role = "tire"
    flanges = (Flange("road", "The body", linear=True),)
    parameters, for_cornering = Tire.parameters, Tire.for_cornering  # so that it takes any tire's keys
    signals = tuple(each for each in Tire.signals if each not in planar_tire.SIGNALS)

    def equations(self, m: Equations) -> None:
        name, radius, floor, travel = m.name, m["radius"], m["lowSpeedFloor"], m.speed("road")
        speed = m.input(Variable(f"WheelSpeed_{name}", "rad/s", "Positive forwards"), shared=True)
        felt = Variable(f"TireTorqueApplied_{name}", "N.m", "What the wheel felt over its last step")
        slip = m.let("slip", radius * speed - travel)
        load, grip, rolling_moment = contact(m, name, slip, travel)
        rolling = m.let("rolling", -rolling_moment * clamp(radius * speed / floor, -1, 1))

        # The body feels what the wheel felt, not what it was offered, so that no momentum is lost.
        force = m.torque("road", (rolling - m.input(felt, shared=True)) / radius, supplies=True)

        pull, damping = _tread(m, slip, travel, load, grip)
        offered, damping = rolling - pull * radius, damping * radius**2
        m.output(f"TireTorque_{name}", offered, "N.m", "On the wheel, positive forwards", shared=True)
        m.output(f"TireDamping_{name}", damping, "N.m.s/rad", "For the wheel", shared=True)
        m.output("force", force, "N", "On the body, positive forwards")
        m.output("load", load, "N", "Normal to the road")


def _tread(m: Equations, slip: Expr, travel: Expr, load: Expr, grip: Expr) -> tuple[Expr, Expr]:
    """The force to offer, and its rise per slip speed that the wheel gains."""
    # Force over slip. As a damping it never lets the wheel overshoot zero slip, which the slope would.
    stiffness = m.let("stiffness", m["longitudinalStiffness"] * load)
    linear = m.let("linear", stiffness / maximum(abs(travel), m["lowSpeedFloor"]))
    delay = m.step_length + m.step
    most = m.let("mostDamping", _BODY_GAIN * load / GRAVITY / delay)
    damper = m.let("damper", minimum(linear, grip / maximum(abs(slip), TINY), most))

    spring = m.state("spring", unit="N", kind="continuous")
    spare = m.let("spare", maximum(grip - damper * abs(slip), 0))
    held = m.let("held", clamp(spring.before, -spare, spare))
    pull = m.let("pull", damper * slip + held)
    stretching = slip - pull * abs(travel) / maximum(stiffness, TINY)
    spring.update = faded(held + _SPRING_GAIN * m.step / delay * damper * stretching)

    # A free wheel also answers late, so where the damper is cut it gets more damping than that.
    extra = clamp(linear / maximum(most, TINY), 1, 1 / _BODY_GAIN)
    return pull, extra * damper
