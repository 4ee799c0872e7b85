"""How a real clutch or brake answers its command: it fills, builds pressure, and grips by its slip."""

from sympy import Expr

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import lookup, select
from halfshaft.model.language.parameters import ABSENT, Number, Table
from halfshaft.model.language.primitives import Row
from halfshaft.model.library.thermal import heat

FACTOR = Number("frictionFactor", 1, "On its friction, unknown to any controller: wear, oil, or a fault", "", NON_NEGATIVE, tunable=True)  # fmt: skip
KEYS = (
    FACTOR,
    Number("fillTime", ABSENT, "From any command above 0 until the plates touch; it drains as slowly", "s", POSITIVE, tunable=True),
    Number("pressureLag", ABSENT, "Time constant with which the pressure follows the command", "s", NON_NEGATIVE, tunable=True),
    Table("frictionBySlip", ABSENT, "Factor on the friction by the size of the slip", ("rad/s", ""), (NON_NEGATIVE, NON_NEGATIVE)),
    Number("openDrag", ABSENT, "Torque per slip with no pressure, from the oil between the plates", "N.m.s/rad", NON_NEGATIVE, tunable=True),
    *heat.KEYS,
)  # fmt: skip


def plates_row(m: Equations, name: str, slip: Expr, command: Expr, full: Expr, fanned_by: Expr) -> Row:
    """Needs `KEYS`. Without any of them the capacity is `full` times the command, which is 0 to 1."""
    pressure, warmth = _pressure(m, command), heat.Heat(m)
    by_slip = lookup(abs(slip), m.points("frictionBySlip")) if m.given("frictionBySlip") else 1
    m.publish("knownGrip", warmth.grip * by_slip)
    capacity = m[FACTOR.key] * full * pressure * warmth.grip * by_slip
    if m.given("openDrag"):
        capacity += m["openDrag"] * abs(slip) * (1 - pressure)
    capacity = m.let("capacity", capacity)
    row = m.row(name, slip, -capacity, capacity)
    warmth.warm(fanned_by, row)
    return row


def _pressure(m: Equations, command: Expr) -> Expr:
    pressure = command
    if m.given("fillTime"):
        filled = m.ramp("filled", command > 0, 1 / m["fillTime"])
        pressure = select(filled.before > 1 - 1e-9, command, 0)
    if m.given("pressureLag"):
        pressure = m.let("pressure", m.lag("pressure", pressure, m["pressureLag"]).update)
    if m.given("fillTime") or m.given("pressureLag"):
        m.output("pressure", pressure, "", "On the plates, over that at a command of 1")
    return pressure
