from sympy import Add, Expr, S

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language import springs
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, maximum, select
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Number, Table
from halfshaft.model.language.primitives import Memory, Row
from halfshaft.model.library.friction.element import friction_row
from halfshaft.model.library.shaft import spring


class SpringDamper(Component):
    """A shaft that twists: a spring with a damper in parallel. Each end needs some inertia.

    With `stages` and `hysteresis` it is the spring of a dual-mass flywheel or of a clutch disc.
    """

    type = "springDamper"
    role = "spring"
    flanges = (Flange("a", "One end"), Flange("b", "The other end"))
    parameters = (
        Number("stiffness", REQUIRED, "Torque per twist", "N.m/rad", NON_NEGATIVE),
        Number("damping", 0, "Torque per speed difference", "N.m.s/rad", NON_NEGATIVE, tunable=True),
        Number("initialTwist", 0, "How far a starts ahead of b", "rad"),
        Table("stages", ABSENT, "Beyond each twist, either way, the stiffness rises to this", ("rad", "N.m/rad"), (POSITIVE, POSITIVE)),
        Number("hysteresis", ABSENT, "Dry friction beside the spring: half the height of its loop", "N.m", NON_NEGATIVE, tunable=True),
        spring.INTEGRATION,
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        slip, damped = m.speed("a") - m.speed("b"), spring.is_damped(m)
        twist, row = m.spring(
            "twist", slip, m["stiffness"], m["damping"], initial=m["initialTwist"], damped=damped
        )
        rows = [row, *(_stages(m, slip, twist) if m.given("stages") else ())]
        if m.given("hysteresis"):
            rows.append(friction_row(m, "friction", slip, m["hysteresis"]))
        m.output("twist", twist.after, "rad", "How far a is ahead of b")
        m.output("slip", -row.slip_after, "rad/s", "Speed of b minus a")
        torque = -Add(*(each.torque for each in rows))
        m.output("torque", torque, "N.m", "Mean over the last substep; positive when a drives b")


def _stages(m: Equations, slip: Expr, twist: Memory) -> list[Row]:
    """Each adds a spring on either side, which meets the twist as a backlash's flank does."""
    weight = S.One if spring.is_damped(m) else springs.end_weight(m, slip, "stages:")
    rows, softer = [], m["stiffness"]
    for number, (reach, stiffness) in enumerate(m.table("stages"), 1):
        m.require(softer < stiffness, "stages", f"must be stiffer in row {number} than before it")
        added, softer = stiffness - softer, stiffness
        for name, side, bounds in (("Drive", 1, (-UNBOUNDED, 0)), ("Coast", -1, (0, UNBOUNDED))):
            beyond = m.let(f"stage{number}{name}Twist", twist.before - side * reach)
            pressed = select(side * beyond > 0, beyond, weight * beyond)
            law = {"stiffness": added, "damping": 0, "twist": pressed, "weight": weight}
            rows.append(spring.spring_row(m, f"stage{number}{name}", slip, bounds, **law, vibrates=side > 0))
        m.stores(*(added * maximum(abs(angle) - reach, 0) ** 2 / 2 for angle in (twist.before, twist.after)))
    return rows
