from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, TINY, clamp, maximum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.friction.element import VISCOUS_TORQUE, report_friction, viscous_row
from halfshaft.model.library.friction.launch import report_launch


class ViscousClutch(Component):
    """A torque in proportion to the slip, up to a cap. To launch a car, it can fade in with the speed of `a`."""

    type = "viscousClutch"
    role = "fluidCoupling"
    flanges = (Flange("a", "Engine side"), Flange("b", "Driven side"))
    parameters = (
        Number("viscousCoef", 10, "Torque per slip", "N.m.s/rad", NON_NEGATIVE, tunable=True),
        VISCOUS_TORQUE,
        Number("cutInRpm", 0, "It carries nothing below this", "rpm", NON_NEGATIVE, tunable=True),
        Number("rampRpm", 0, "How far above cutInRpm the coefficient and the cap are whole", "rpm", NON_NEGATIVE, tunable=True),
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        ramp = clamp((abs(m.speed("a")) / RPM - m["cutInRpm"]) / maximum(m["rampRpm"], TINY))
        share = m.let("share", select(m["cutInRpm"] + m["rampRpm"] == 0, 1, ramp))
        row = viscous_row(m, m.speed("b") - m.speed("a"), share)
        report_friction(m, row)
        report_launch(m, row.slip_after, row.torque, fallback=True)
