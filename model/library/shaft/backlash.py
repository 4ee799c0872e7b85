from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Flag, Number
from halfshaft.model.library.shaft import spring


class Backlash(Component):
    """Free play between two shafts. The flanks push but never pull.

    They are rigid and meet without a bounce, unless `stiffness` is given. With it, this is a twisting shaft
    with play: the usual model of driveline shunt.
    """

    type = "backlash"
    role = "spring"
    flanges = (Flange("a", "One side"), Flange("b", "The other side"))
    parameters = (
        Number("gap", REQUIRED, "The whole play, from flank to flank", "rad", NON_NEGATIVE),
        Number("initialTwist", 0, "How far a starts ahead of b, from the middle of the gap", "rad"),
        Number("stiffness", ABSENT, "Torque per twist beyond the gap", "N.m/rad", POSITIVE),
        Number("damping", 0, "With stiffness: torque per speed difference, in contact", "N.m.s/rad", NON_NEGATIVE, tunable=True),
        Flag("smoothContact", False, "With stiffness: the damper adds no more than the spring gives, so the torque does not jump at the touch"),
        spring.INTEGRATION,
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        twist = m.state("twist", m["initialTwist"], "rad", "continuous")
        slip, reach = m.speed("a") - m.speed("b"), m["gap"] / 2
        if m.given("stiffness"):
            drive, coast = spring.elastic_flanks(
                m, slip, twist, reach, m["stiffness"], m["damping"], smooth=m.option("smoothContact")
            )
        else:
            m.require(
                not m.option("smoothContact"),
                "smoothContact",
                "needs stiffness; rigid flanks meet in one blow",
            )
            rule = "must be within half the gap of 0, unless stiffness is given"
            m.require(abs(m["initialTwist"]) <= reach, "initialTwist", rule)
            drive, coast = spring.rigid_flanks(m, slip, twist, reach)
        m.output("twist", twist.after, "rad", "How far a is ahead of b, from the middle of the gap")
        m.output("slip", -drive.slip_after, "rad/s", "Speed of b minus a")
        m.output("torque", coast.torque - drive.torque, "N.m", "Positive when a drives b")
