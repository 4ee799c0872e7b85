from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED
from halfshaft.model.language.parameters import ABSENT, Number


class Freewheel(Component):
    """A one-way clutch: `a` drives `b` forwards, and `b` may run ahead. With `a` on a `ground` it is a backstop."""

    type = "freewheel"
    role = "freewheel"
    flanges = (Flange("a", "The driving side"), Flange("b", "The side that may overrun"))
    parameters = (Number("maxTorque", ABSENT, "It slips at this; without it, never", "N.m", NON_NEGATIVE, tunable=True),)  # fmt: skip

    def equations(self, m: Equations) -> None:
        most = m["maxTorque"] if m.given("maxTorque") else UNBOUNDED
        row = m.row("sprags", m.speed("b") - m.speed("a"), 0, most, starts_closed=True)
        m.output("slip", row.slip_after, "rad/s", "Speed of b minus a")
        m.output("torque", row.torque, "N.m", "From a to b; never negative")
