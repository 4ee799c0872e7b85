from dataclasses import replace

from sympy import Expr, S

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language import springs
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, maximum, select
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Number, Table
from halfshaft.model.language.primitives import Memory, Row
from halfshaft.model.library.friction.element import friction_row
from halfshaft.model.library.shaft import material, spring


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
        material.LOSS_FACTOR,
        Number("initialTwist", 0, "How far a starts ahead of b", "rad"),
        Table("stages", ABSENT, "Beyond each twist, either way, the stiffness rises to this", ("rad", "N.m/rad"), (POSITIVE, POSITIVE)),
        Number("hysteresis", ABSENT, "Dry friction beside the spring: half the height of its loop", "N.m", NON_NEGATIVE, tunable=True),
        spring.INTEGRATION,
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        slip = m.speed("a") - m.speed("b")
        twist, row = material.lossy_spring(m, slip, m["stiffness"])
        rows = [row, *(_stages(m, slip, twist) if m.given("stages") else ())]
        if m.given("hysteresis"):
            rows.append(friction_row(m, "friction", slip, m["hysteresis"]))
        material.report_twisting(m, twist, rows)


def _stages(m: Equations, slip: Expr, twist: Memory) -> list[Row]:
    """Each adds a spring on either side, which meets the twist as a backlash's flank does."""
    weight = S.One if spring.is_damped(m) else springs.end_weight(m, slip, "stages:")
    rows, softer, onset, last = [], m["stiffness"], S.Zero, S.Zero
    for number, (reach, stiffness) in enumerate(m.table("stages"), 1):
        m.require(softer < stiffness, "stages", f"must be stiffer in row {number} than before it")
        onset, last = onset + softer * (reach - last), reach
        added, softer = stiffness - softer, stiffness
        for name, side, bounds in (("Drive", 1, (-UNBOUNDED, 0)), ("Coast", -1, (0, UNBOUNDED))):
            beyond = m.let(f"stage{number}{name}Twist", twist.before - side * reach)
            pressed = select(side * beyond > 0, beyond, weight * beyond)
            law = {"stiffness": added, "damping": 0, "twist": pressed, "weight": weight}
            rows.append(spring.spring_row(m, f"stage{number}{name}", slip, bounds, **law, vibrates=side > 0))
        m.statement.vibrations[-1] = replace(m.statement.vibrations[-1], onset=onset)
        m.stores(*(added * maximum(abs(angle) - reach, 0) ** 2 / 2 for angle in (twist.before, twist.after)))
    return rows
