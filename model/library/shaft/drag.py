from sympy import Expr

from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, lookup
from halfshaft.model.language.parameters import ABSENT, Number, Table
from halfshaft.model.library import coast_down
from halfshaft.model.library.friction.element import friction_row


class Drag(Component):
    """A loss or load against the housing: a bearing, churning oil, a pump or a fan. Its terms add up."""

    type = "drag"
    flanges = (Flange("shaft", "What it slows"),)
    parameters = (
        Number("friction", ABSENT, "Constant torque, which also holds the shaft at rest", "N.m", NON_NEGATIVE, tunable=True),
        Table("frictionCurve", ABSENT, "The same by speed, alike in both directions", ("rpm", "N.m"), (NON_NEGATIVE, NON_NEGATIVE)),
        Number("dynamicFriction", 0, "Torque per speed", "N.m.s/rad", NON_NEGATIVE, tunable=True),
        Number("quadraticFriction", 0, "Torque per speed squared", "N.m.s2/rad2", NON_NEGATIVE, tunable=True),
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        m.output("speed", m.speed_after("shaft"), "rad/s", "Of the shaft")
        is_held = coast_down.holds_drag(m, *(parameter.key for parameter in self.parameters))
        m.output("torque", 0 if is_held else self._apply(m), "N.m", "What it applies to the shaft")

    def _apply(self, m: Equations) -> Expr:
        speed = m.speed("shaft")
        # As a damper with the present torque per speed, it cannot push the shaft through zero.
        damping = m.let("damping", m["dynamicFriction"] + m["quadraticFriction"] * abs(speed))
        torque = m.torque("shaft", -damping * speed, damping)
        dry = [m["friction"]] if m.given("friction") else []
        if m.given("frictionCurve"):
            dry.append(lookup(abs(speed) / RPM, m.points("frictionCurve")))
        if dry:
            torque += friction_row(m, "dry", speed, m.let("dryTorque", sum(dry))).torque
        return torque
