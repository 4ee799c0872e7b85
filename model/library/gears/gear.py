from halfshaft.model.base.variables import NON_ZERO
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.friction.losses import LOSSES, add_losses


class Gear(Component):
    """A fixed ratio, ideal unless it is given losses. At a ratio of 1 it is a rigid shaft."""

    type = "gear"
    flanges = (Flange("input", "The side that bears the losses"), Flange("output", "The other side"))
    parameters = (Number("gearRatio", 1, "Input speed over output speed", "", NON_ZERO), *LOSSES)

    def equations(self, m: Equations) -> None:
        reaction = m.relate(m.speed("input") - m["gearRatio"] * m.speed("output"))
        add_losses(m, m.speed("input"), -reaction)
        m.output("speed", m.speed_after("output"), "rad/s", "Of the output")
        m.output("torque", -m.flange_torque("output"), "N.m", "Delivered by the output")
