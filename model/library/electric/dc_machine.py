from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import REQUIRED, Number


class DcMachine(Component):
    """A permanent-magnet motor or generator with no controller: its current follows from the voltage on it."""

    type = "dcMachine"
    flanges = (
        Flange("terminal", "The armature's other end is grounded", domain="electric"),
        Flange("shaft", "Rotor", optional=True),
    )
    parameters = (
        Number("resistance", REQUIRED, "Of the armature", "Ohm", NON_NEGATIVE, tunable=True),
        Number("inductance", 0, "Of the armature", "H", NON_NEGATIVE),
        Number("torqueConstant", REQUIRED, "Torque per current, and so voltage per speed", "N.m/A", POSITIVE),
        Number("inertia", 0.01, "Of the rotor", "kg.m2", NON_NEGATIVE),
    )

    def equations(self, m: Equations) -> None:
        induced = m["torqueConstant"] * m.speed("shaft")
        drop = m.voltage("terminal") - induced
        current = m.branch("armature", drop, m["resistance"], inductance=m["inductance"])
        m.inertia("shaft", m["inertia"])
        m.publish("source", induced)
        m.publish("resistance", m["resistance"])
        m.start_at("terminal", induced, fallback=True)
        m.output("current", current, "A", "Into the terminal")
        m.output("torque", m["torqueConstant"] * current, "N.m", "On the rotor")
        m.output("speed", m.speed_after("shaft"), "rad/s", "Of the rotor")
