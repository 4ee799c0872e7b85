"""Motors take over what they can of the braking that the pedal asks for, and the wheels' brakes do the rest.

The two are weighed by their power, so no ratio between a motor and the wheels needs to be known.
"""

from sympy import Add, Expr, S

from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, lookup, maximum, minimum, select
from halfshaft.model.language.parameters import ABSENT, Number
from halfshaft.model.language.parts import Wheel
from halfshaft.model.library import totals

# By the pedal. A hard stop is left to the friction brakes, whose balance between the axles is safe.
_YIELDING = [(S(6) / 10, S.One), (S(9) / 10, S.Zero)]

KEY = Number("brakeRegenTorque", ABSENT, "The most that it brakes in place of the wheels' brakes", "N.m", NON_NEGATIVE, tunable=True)  # fmt: skip
SIGNAL = Signal(
    "engagedGear", "It takes over no braking while this is 0", via="shaft", type="Integer", start=1
)


def takeover(m: Equations, room: Expr, fade: Expr) -> Expr:
    """The size of the braking torque that the motor adds. Motors take their turns in the description's order."""
    wheels = _wheels(m)
    m.require(bool(wheels), KEY.key, "needs wheels, whose brakes it relieves")
    asked = m.let("askedBraking", Add(*(wheel.pedal_torque * abs(wheel.speed) for wheel in wheels)))
    left = asked - totals.total(totals.up_to(m, _blending(m)), "offeredBraking")
    fade *= lookup(interface.pedal(m, interface.BRAKE), _YIELDING)
    most = select(m.signal("engagedGear", 1) == 0, 0, fade * clamp(room, 0, m[KEY.key]))
    speed = abs(m.speed("shaft"))
    torque = m.let("takeover", minimum(most, maximum(left, 0) / maximum(speed, TINY)))
    m.publish("offeredBraking", torque * speed)
    m.publish("askedBraking", asked)
    return torque


def relieve_brakes(m: Equations, torque: Expr) -> None:
    """`torque` is what the battery has left of the `takeover`."""
    m.publish("takenBraking", torque * abs(m.speed("shaft")))
    m.output(
        "blendedTorque", torque, "N.m", "The size of the braking that it does in place of the wheels' brakes"
    )
    if totals.is_last(m, _blending(m)):
        taken = totals.total(totals.up_to(m, _blending(m)), "takenBraking")
        share = m.let("frictionShare", clamp(1 - taken / maximum(totals.total([m], "askedBraking"), TINY)))
        for wheel in _wheels(m):
            m.drive(wheel.name, "frictionShare", share)


def _blending(m: Equations) -> list[Component]:
    return [each for each in m.components() if KEY in each.parameters and KEY.key in each.given]


def _wheels(m: Equations) -> list[Wheel]:
    return [wheel for wheel in Wheel.all(m) if wheel.yields_to_regeneration]
