from sympy import Expr

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, clamp, greater, magnitude, maximum, negation, select
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Number
from halfshaft.model.language.primitives import Memory, Row
from halfshaft.model.library.laws import spring

#: Each flank, with the sign of the twist at which it touches.
_FLANKS = {"drive": 1, "coast": -1}


class Backlash(Component):
    """Free play between two shafts. The flanks push but never pull.

    They are rigid and meet without a bounce, unless `stiffness` is given. With it, this is a twisting shaft
    with play: the usual model of driveline shunt.
    """

    type = "backlash"
    flanges = (Flange("a", "One side"), Flange("b", "The other side"))
    parameters = (
        Number("gap", REQUIRED, "The whole play, from flank to flank", "rad", NON_NEGATIVE),
        Number("initialTwist", 0, "How far a starts ahead of b, from the middle of the gap", "rad"),
        Number("stiffness", ABSENT, "Torque per twist beyond the gap", "N.m/rad", POSITIVE),
        Number("damping", 0, "With stiffness: torque per speed difference, in contact", "N.m.s/rad", NON_NEGATIVE, tunable=True),
        spring.INTEGRATION,
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        twist = m.state("twist", m["initialTwist"])
        flanks = _elastic_flanks if m.given("stiffness") else _rigid_flanks
        drive, coast = flanks(m, m.speed("a") - m.speed("b"), twist)
        m.output("twist", twist.after, "rad", "How far a is ahead of b, from the middle of the gap")
        m.output("slip", -drive.slip_after, "rad/s", "Speed of b minus a")
        m.output("torque", coast.torque - drive.torque, "N.m", "Positive when a drives b")


def _rigid_flanks(m: Equations, slip: Expr, twist: Memory) -> list[Row]:
    """Each allows just the speed that closes what is left of the gap in one substep."""
    reach = m["gap"] / 2
    inside = negation(greater(magnitude(m["initialTwist"]), reach))
    m.require(inside, "initialTwist", "must be within half the gap of 0, unless stiffness is given")
    rows = [
        m.row(
            name, side * slip, -UNBOUNDED, 0, bias=(side * twist.before - reach) / m.step, starts_closed=True
        )
        for name, side in _FLANKS.items()
    ]
    twist.update = clamp(twist.before + m.step * rows[0].slip_after, -reach, reach)
    return rows


def _elastic_flanks(m: Equations, slip: Expr, twist: Memory) -> list[Row]:
    """In the substep in which a flank lands, only its end counts as pressed, so that landing makes no energy."""
    stiffness, weight = m["stiffness"], spring.end_weight(m)
    rows = []
    for name, side in _FLANKS.items():
        depth = m.let(f"{name}Depth", side * twist.before - m["gap"] / 2)
        touches = greater(depth, 0)
        rows.append(
            spring.spring_row(
                m,
                name,
                side * slip,
                (-UNBOUNDED, 0),
                stiffness=stiffness,
                damping=select(touches, m["damping"], 0),
                twist=select(touches, depth, weight * depth),
                weight=weight,
                starts_closed=True,
            )
        )
    twist.update = spring.settled(twist.before + m.step * spring.twist_rate(rows[0], weight))
    before, after = (maximum(magnitude(angle) - m["gap"] / 2, 0) for angle in (twist.before, twist.after))
    m.stores(stiffness * before**2 / 2, stiffness * after**2 / 2)
    return rows
