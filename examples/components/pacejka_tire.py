"""A tire on Pacejka's Magic Formula. Use it in place of `tire`, with --vehicle."""

from halfshaft.authoring import POSITIVE, Component, Flange, Number, Signal, atan, maximum, select, sin


class PacejkaTire(Component):
    """Force = load · D · sin(C · atan(B·s − E · (B·s − atan(B·s)))), at the slip ratio s."""

    type = "pacejkaTire"
    role = "tire"
    flanges = (Flange("hub", "The wheel's rim"), Flange("road", "The body", linear=True))
    parameters = (
        Number("radius", 0.31, "Rolling radius", "m", POSITIVE),
        Number("position", 0, "0 at the front axle, 1 at the rear"),
        Number("B", 10, "Stiffness factor", "", POSITIVE),
        Number("C", 1.9, "Shape factor", "", POSITIVE),
        Number("D", 1, "Peak friction", "", POSITIVE, tunable=True),
        Number("E", 0.97, "Curvature factor"),
    )
    signals = (
        Signal("frontLoad", "What a tire at position 0 carries", "N", via="road", adjacent=True),
        Signal("loadGradient", "What a tire at position 1 carries more", "N", via="road", adjacent=True),
    )

    def equations(self, m):
        load = maximum(m.signal("frontLoad") + m["position"] * m.signal("loadGradient", 0), 1)
        slip = m["radius"] * m.speed("hub") - m.speed("road")
        reference = maximum(abs(m.speed("road")), 0.5)
        x = m.let("x", m["B"] * abs(slip) / reference)
        shape = sin(m["C"] * atan(x - m["E"] * (x - atan(x))))

        # A damper with the present force per slip is stable at any step, where an applied force is not.
        per_x = select(x > 1e-9, shape / x, m["C"])
        peak = m["D"] * load
        row = m.row("contact", slip, -peak, peak, compliance=reference / (peak * m["B"] * per_x))
        m.publish("rollingSpeed", m.speed("road") / m["radius"], "hub")
        m.output("force", -row.torque, "N", "On the body, positive forwards")
