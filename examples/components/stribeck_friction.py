"""Bearing friction on Stribeck's curve."""

from halfshaft.authoring import NON_NEGATIVE, POSITIVE, Component, Flange, Number, exp, power


class StribeckFriction(Component):
    """Holds a shaft up to the breakaway torque. Once it turns, the friction falls and then rises with speed."""

    type = "stribeckFriction"
    flanges = (Flange("shaft", "What it slows"),)
    parameters = (
        Number("breakaway", 12, "At rest", "N.m", NON_NEGATIVE),
        Number("coulomb", 8, "Once the oil carries the shaft", "N.m", NON_NEGATIVE),
        Number("viscous", 0.05, "Torque per speed", "N.m.s/rad", NON_NEGATIVE),
        Number("stribeckSpeed", 2, "Over which the friction falls", "rad/s", POSITIVE),
        Number("shape", 2, "The exponent of that fall", "", POSITIVE),
    )

    def equations(self, m):
        speed = abs(m.speed("shaft"))
        dry = exp(-power(speed / m["stribeckSpeed"], m["shape"]))
        most = m["coulomb"] + (m["breakaway"] - m["coulomb"]) * dry + m["viscous"] * speed
        friction = m.row("friction", m.speed("shaft"), -most, most)
        m.output("torque", friction.torque, "N.m", "What it applies to the shaft")
