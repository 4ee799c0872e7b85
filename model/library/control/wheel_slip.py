"""What anti-lock brakes and traction control share: the wheels' slip, and the share of a pedal that it leaves."""

from sympy import Expr

from halfshaft.model.base.variables import Variable
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, Value, clamp, maximum
from halfshaft.model.language.parts import Wheel

_USUAL_RADIUS = 0.31  # m, for a wheel whose tire is the importer's


def rolling_speed(m: Equations, wheel: Wheel) -> Expr:
    """From its tire, or else from the importer, whose tire it is."""
    meaning = "The wheel's speed if its tire did not slip, for the driver's assists; they rest while it is 0"
    known = wheel.rolling_speed
    return (
        m.input(Variable(f"RollingSpeed_{wheel.name}", "rad/s", meaning), shared=True)
        if known is None
        else known
    )


def radius(wheel: Wheel) -> Value:
    return wheel.tire.key("radius", _USUAL_RADIUS) if wheel.tire else _USUAL_RADIUS


def share_left(m: Equations, name: str, slip: Expr, authority: Expr, floor: Value = 0) -> Expr:
    """1 up to `slipTarget`, falling in a line to `floor` at `slipRelease`. Needs those keys.

    The whole pedal changes the slip by `authority` in a second. The law is met at the slip which the substep will
    end with, since a light wheel would otherwise overshoot in each one.
    """
    share, last = m.state(f"{name}:share", 1), m.state(f"{name}:slip", slip)
    slope = (1 - floor) / maximum(m["slipRelease"] - m["slipTarget"], TINY)
    by_law = 1 - slope * (2 * slip - last.before - m["slipTarget"])
    stiffness = m.let(f"{name}:stiffness", slope * authority * m.step)
    last.update = slip
    share.update = m.let(
        f"{name}:share", clamp((by_law + stiffness * share.before) / (1 + stiffness), floor, 1)
    )
    return share.update
