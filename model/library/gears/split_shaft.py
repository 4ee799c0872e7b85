from halfshaft.model.base.variables import FRACTION, NON_NEGATIVE, NON_ZERO
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import clamp
from halfshaft.model.language.parameters import Choice, Number
from halfshaft.model.library.friction.element import (
    VISCOUS_TORQUE,
    report_friction,
    viscous_row,
)
from halfshaft.model.library.friction.losses import LOSSES, add_losses


class SplitShaft(Component):
    """A power take-off: one output is rigid, and a viscous coupling or a clutch ties the other to it.

    This is the transfer case of a hang-on all-wheel drive.
    """

    type = "splitShaft"
    role = "friction"
    flanges = (
        Flange("input", "The side that bears the losses"),
        Flange("primary", "Geared rigidly to the input"),
        Flange("secondary", "Coupled to the primary"),
    )
    parameters = (
        Choice("splitType", "viscous", "The coupling; locked is a friction clutch", ("viscous", "locked")),
        Number("gearRatio", 1, "Input speed over primary speed", "", NON_ZERO),
        Number("viscousCoef", 10, "viscous: torque per speed difference", "N.m.s/rad", NON_NEGATIVE, tunable=True),
        VISCOUS_TORQUE,
        Number("lockTorque", 500, "locked: capacity when fully closed", "N.m", NON_NEGATIVE, tunable=True),
        Number("clutchRatio", 1, "locked: the share of lockTorque in use", "", FRACTION, tunable=True),
        *LOSSES,
    )  # fmt: skip
    signals = (Signal("command", "locked: 0 to 1; clutchRatio unless rewired"),)

    def equations(self, m: Equations) -> None:
        reaction = m.relate(m.speed("input") - m["gearRatio"] * m.speed("primary"))
        add_losses(m, m.speed("input"), -reaction)
        slip = m.speed("secondary") - m.speed("primary")
        if m.option("splitType") == "viscous":
            row = viscous_row(m, slip, starts_closed=True)
        else:
            capacity = m.let("capacity", m["lockTorque"] * clamp(m.signal("command", m["clutchRatio"])))
            row = m.row("friction", slip, -capacity, capacity, starts_closed=True)
        report_friction(
            m, row, "Secondary minus primary", "Added to the secondary and taken from the primary"
        )
        m.output("speed", m.speed_after("primary"), "rad/s", "Of the primary")
        m.report_lock("secondary", "primary", row.torque)
