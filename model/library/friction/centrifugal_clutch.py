from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, clamp
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.friction.element import FACTOR, report_friction, rubbing_row
from halfshaft.model.library.friction.launch import report_launch


class CentrifugalClutch(Component):
    """Shoes thrown against a drum: the capacity grows with the square of the engine's speed."""

    type = "centrifugalClutch"
    role = "clutch"
    flanges = (Flange("a", "The shoes, on the engine"), Flange("b", "The drum"))
    parameters = (
        Number("maxTorque", 400, "Capacity from engageEndRpm up", "N.m", NON_NEGATIVE, tunable=True),
        Number("engageStartRpm", 1200, "Where the shoes touch", "rpm", NON_NEGATIVE, tunable=True),
        Number("engageEndRpm", 2400, "Where it is fully closed", "rpm", POSITIVE, tunable=True),
        FACTOR,
    )

    def equations(self, m: Equations) -> None:
        start, end = m["engageStartRpm"], m["engageEndRpm"]
        m.require(start < end, "engageStartRpm", "must be below engageEndRpm")
        pressure = clamp(((m.speed("a") / RPM) ** 2 - start**2) / (end**2 - start**2))
        capacity = m.let("capacity", m["maxTorque"] * pressure)
        row = rubbing_row(m, "friction", m.speed("b") - m.speed("a"), capacity)
        m.publish("biteSpeed", start * RPM, "a")
        report_friction(m, row)
        report_launch(m, row.slip_after, row.torque)
