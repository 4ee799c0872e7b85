from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import REQUIRED, Number
from halfshaft.model.library.laws import spring


class SpringDamper(Component):
    """A shaft that twists: a linear spring with a damper in parallel. Each end needs some inertia."""

    type = "springDamper"
    flanges = (Flange("a", "One end"), Flange("b", "The other end"))
    parameters = (
        Number("stiffness", REQUIRED, "Torque per twist", "N.m/rad", NON_NEGATIVE),
        Number("damping", 0, "Torque per speed difference", "N.m.s/rad", NON_NEGATIVE, tunable=True),
        Number("initialTwist", 0, "How far a starts ahead of b", "rad"),
        spring.INTEGRATION,
    )

    def equations(self, m: Equations) -> None:
        slip, damped = m.speed("a") - m.speed("b"), spring.is_damped(m)
        twist, row = m.spring(
            "twist", slip, m["stiffness"], m["damping"], initial=m["initialTwist"], damped=damped
        )
        m.output("twist", twist.after, "rad", "How far a is ahead of b")
        m.output("slip", -row.slip_after, "rad/s", "Speed of b minus a")
        m.output("torque", -row.torque, "N.m", "Mean over the last substep; positive when a drives b")
