"""A component of your own: an eddy-current retarder that fades as it heats up.

halfshaft build examples/retarder.toml --plugin examples/retarder.py
"""

from halfshaft.authoring import (
    POSITIVE,
    REQUIRED,
    Component,
    Equations,
    Flange,
    Number,
    Signal,
    clamp,
)


class Retarder(Component):
    """Brakes without wear. The torque peaks at the critical speed, and is gone at rest."""

    type = "retarder"
    flanges = (Flange("shaft", "The rotor"),)
    parameters = (
        Number("peakTorque", REQUIRED, "When cold, at the critical speed", "N.m", POSITIVE, tunable=True),
        Number("criticalSpeed", 80, "Where the torque peaks", "rad/s", POSITIVE),
        Number("inertia", 1.2, "Of the rotor", "kg.m2", POSITIVE),
        Number("heatCapacity", 30_000, "Of the rotor", "J/K", POSITIVE),
        Number("cooling", 150, "Heat given off per degree", "W/K", POSITIVE),
        Number("fadeRise", 400, "The rise in temperature that halves the torque", "K", POSITIVE),
    )
    signals = (Signal("lever", "0 is off and 1 is full"),)

    def equations(self, m: Equations) -> None:
        speed, rise = m.speed("shaft"), m.state("rise", unit="K")
        relative = abs(speed) / m["criticalSpeed"]
        fade = m["fadeRise"] / (m["fadeRise"] + rise.before)
        capacity = clamp(m.signal("lever")) * fade * m["peakTorque"] * 2 * relative / (1 + relative**2)

        m.inertia("shaft", m["inertia"])
        braking = m.row("braking", speed, -capacity, capacity)

        heating = -braking.torque * m.mean_speed("shaft") - m["cooling"] * rise.before
        m.der(rise, heating / m["heatCapacity"])
        m.output("torque", braking.torque, "N.m", "What it applies to the shaft")
        m.output("temperatureRise", rise.after, "K", "Of the rotor, above the air")
