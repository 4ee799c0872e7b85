from sympy import pi

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import REQUIRED, Number
from halfshaft.model.library.shaft import material, spring


class RoundShaft(Component):
    """A solid or hollow shaft from its dimensions, of steel unless told otherwise.

    Its stiffness is G·Ip / L with Ip = π·(D⁴ − d⁴) / 32, and half of its inertia ρ·Ip·L sits at each end.
    """

    type = "roundShaft"
    role = "spring"
    flanges = (Flange("a", "One end"), Flange("b", "The other end"))
    parameters = (
        Number("length", REQUIRED, "L", "m", POSITIVE),
        Number("diameter", REQUIRED, "D, outside", "m", POSITIVE),
        Number("innerDiameter", 0, "d, of a tube", "m", NON_NEGATIVE),
        Number("shearModulus", 80e9, "G", "Pa", POSITIVE),
        Number("density", 7850, "ρ", "kg/m3", NON_NEGATIVE),
        Number("damping", 0, "Torque per speed difference", "N.m.s/rad", NON_NEGATIVE, tunable=True),
        material.LOSS_FACTOR,
        Number("initialTwist", 0, "How far a starts ahead of b", "rad"),
        spring.INTEGRATION,
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        m.require(m["innerDiameter"] < m["diameter"], "innerDiameter", "must be below diameter")
        polar = m.let("polarMoment", pi * (m["diameter"] ** 4 - m["innerDiameter"] ** 4) / 32)
        for end in "ab":
            m.inertia(end, m["density"] * polar * m["length"] / 2)
        stiffness = m.let("stiffness", m["shearModulus"] * polar / m["length"])
        twist, row = material.lossy_spring(m, m.speed("a") - m.speed("b"), stiffness)
        torque = material.report_twisting(m, twist, [row])
        m.output("shearStress", torque * m["diameter"] / (2 * polar), "Pa", "At the surface, with no notch")
