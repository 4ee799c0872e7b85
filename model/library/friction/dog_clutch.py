from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, UNBOUNDED, select
from halfshaft.model.language.parameters import ABSENT, Number
from halfshaft.model.library.friction.element import friction_row, report_friction


class DogClutch(Component):
    """Teeth that carry any torque once they are in, and none before. With `b` on a `ground` it is a brake.

    It cannot bring the speeds together: it waits until something else has, and takes up the rest in one blow.
    """

    type = "dogClutch"
    role = "dog"
    flanges = (Flange("a", "One side"), Flange("b", "The other side"))
    parameters = (
        Number("engageSlipRpm", 50, "The most slip at which the teeth go in", "rpm", POSITIVE, tunable=True),
        Number("releaseTorque", ABSENT, "Above this load they cannot be pulled out; without it, always", "N.m", NON_NEGATIVE, tunable=True),
    )  # fmt: skip
    signals = (Signal("command", "Above 0.5 the teeth are pushed in, and else they are pulled out"),)

    def equations(self, m: Equations) -> None:
        slip, is_pushed = m.speed("b") - m.speed("a"), m.signal("command") > 0.5
        meshed = m.state("meshed", kind="mode")
        holds = is_pushed & (meshed.before | (abs(slip) <= m["engageSlipRpm"] * RPM))
        is_trapped = m.state("trapped", kind="mode") if m.given("releaseTorque") else None
        meshed.update = m.let("holds", holds | is_trapped.before if is_trapped else holds)
        row = friction_row(m, "teeth", slip, m.let("capacity", select(meshed.update, UNBOUNDED, 0)))
        if is_trapped:
            is_trapped.update = abs(row.torque) > m["releaseTorque"]
        report_friction(m, row)
        m.output("meshed", meshed.after, "", "Whether the teeth are in", "Boolean")
