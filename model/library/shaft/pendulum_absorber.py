from sympy import Expr, pi, sqrt

from halfshaft.model.base.variables import POSITIVE, Range
from halfshaft.model.language import springs
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, maximum
from halfshaft.model.language.parameters import REQUIRED, Number
from halfshaft.model.library.shaft import spring

_FOLLOWED = 0.4  # rad of the swing in a substep; a model that pulses has less


class PendulumAbsorber(Component):
    """A centrifugal pendulum absorber. At every speed it calms its carrier at the order √(R/r).

    Its masses run on a path that keeps that order at any swing, up to their stops. Gravity is left out.
    """

    type = "pendulumAbsorber"
    flanges = (
        Flange("carrier", "The shaft that it sits on"),
        Flange("masses", "Their turning about that shaft's axis; leave it unconnected", optional=True),
    )
    parameters = (
        Number("mass", REQUIRED, "Of all the pendulums together", "kg", POSITIVE),
        Number("pivotRadius", REQUIRED, "R: from the axis to the pivot", "m", POSITIVE),
        Number("length", REQUIRED, "r: from the pivot to the centre of mass", "m", POSITIVE),
        Number("dampingRatio", 0.01, "Of the swing", "", Range(0, 1), tunable=True),
        Number("maxSwingDeg", 45, "To the stop on either side", "deg", Range(0, 180, open_low=True)),
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        arm, speed = m["pivotRadius"] + m["length"], m.speed("carrier")
        inertia, slip = m["mass"] * arm**2, m.speed("masses") - speed
        m.inertia("masses", inertia)
        # About the axis, the masses lead the carrier by this share of their swing.
        lead, share = m.state("lead", 0, "rad", "continuous"), m["length"] / arm
        pace = m.let("pace", sqrt(m["pivotRadius"] / m["length"]) * abs(speed))
        stiffness, damping = inertia * pace**2, 2 * m["dampingRatio"] * inertia * pace
        # The centrifugal field is a spring that changes with the speed, so its work is booked as power.
        # Taken at the substep's start, with the lead moving at the end's slip, it has no numerical damping.
        m.torque("masses", -stiffness * lead.before, supplies=True)
        pull = m.torque("carrier", stiffness * lead.before, supplies=True)
        damper = m.row("damper", slip, compliance=1 / maximum(damping + _steadying(m, stiffness, pace), TINY))
        springs.must_follow(m, damper, stiffness, damping)
        drive, coast = spring.rigid_flanks(m, slip, lead, share * m["maxSwingDeg"] * pi / 180)
        m.output("swing", lead.after / share, "rad", "Of the pendulums; positive when they lead")
        torque = pull - damper.torque - drive.torque + coast.torque
        m.output("torque", torque, "N.m", "What it applies to the carrier")


def _steadying(m: Equations, stiffness: Expr, pace: Expr) -> Expr:
    """The damping by which the end's lead takes over where the substep cannot follow the swing, and would make energy."""
    return stiffness * m.step * clamp(pace * m.step / _FOLLOWED - 1)
