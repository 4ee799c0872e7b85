from sympy import Expr, pi

from halfshaft.model.base.variables import POSITIVE, Range
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, maximum, select, sin
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.friction.element import FACTOR, friction_row, is_stuck, report_friction
from halfshaft.model.library.thermal import heat

CONES = (
    Number("coneRadius", 0.035, "Mean radius of the friction faces", "m", POSITIVE),
    Number("coneAngleDeg", 7, "Between a face and the axis", "deg", Range(0, 90, open_low=True)),
    Number("cones", 1, "How many faces rub", "", Range(1), whole=True),
    Number("coneFriction", 0.1, "Coefficient of friction", "", POSITIVE, tunable=True),
)


def cone_torque(m: Equations, force: Expr) -> Expr:
    """Under that force on the sleeve. Needs `CONES`."""
    return m["cones"] * m["coneFriction"] * force * m["coneRadius"] / sin(m["coneAngleDeg"] * pi / 180)


class Synchronizer(Component):
    """Friction cones that bring two shafts to one speed, and teeth that then carry any torque.

    The cones give cones · coneFriction · force · coneRadius / sin(coneAngleDeg). The blocker ring keeps the
    teeth out until the slip is gone. They stay in for as long as there is any force.
    """

    type = "synchronizer"
    role = "friction"
    flanges = (Flange("a", "The gear wheel"), Flange("b", "The hub"))
    parameters = (*CONES, FACTOR, *heat.KEYS)
    signals = (Signal("force", "On the sleeve, along the axis; 0 or less takes it out of gear", "N"),)

    def equations(self, m: Equations) -> None:
        force, warmth = maximum(m.signal("force"), 0), heat.Heat(m)
        cones = m[FACTOR.key] * warmth.grip * cone_torque(m, force)
        slip, meshed = m.speed("b") - m.speed("a"), m.state("meshed", kind="mode")
        holds = (force > 0) & (meshed.before | is_stuck(slip))
        row = friction_row(m, "cones", slip, m.let("capacity", select(holds, UNBOUNDED, cones)))
        meshed.update = holds | ((force > 0) & is_stuck(row.slip_after))
        warmth.warm(m.speed("a"), row)
        report_friction(m, row)
        m.output("meshed", meshed.after, "", "Whether the teeth are in", "Boolean")
