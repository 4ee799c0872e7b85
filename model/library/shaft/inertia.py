from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Number


class Inertia(Component):
    """A rigid shaft with inertia."""

    type = "inertia"
    flanges = (Flange("a", "One end", optional=True), Flange("b", "The other end", optional=True))
    parameters = (
        Number("inertia", REQUIRED, "About its axis", "kg.m2", NON_NEGATIVE),
        Number(
            "initialSpeed", ABSENT, "Without it, the shaft starts with its neighbours, or at rest", "rad/s"
        ),
    )

    def equations(self, m: Equations) -> None:
        m.inertia("a", m["inertia"])
        m.relate(m.speed("b") - m.speed("a"))
        if m.given("initialSpeed"):
            m.start_at("a", m["initialSpeed"])
        angle = m.state("angle", unit="rad")
        m.der(angle, m.mean_speed("a"))
        m.output("speed", m.speed_after("a"), "rad/s", "Positive forwards")
        m.output("angle", angle.after, "rad", "Turned since the start")
