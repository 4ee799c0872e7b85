from sympy import Add, Expr, S, pi

from halfshaft.model.base.variables import POSITIVE
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, sin
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Choice, Number, Numbers
from halfshaft.model.language.parts import PowerUnit
from halfshaft.model.library.control.cycle_mean import PULSE_SCALE

_USUAL_TOP_SPEED = 6000 * RPM


class Ripple(Component):
    """A torque that repeats with its shaft's angle θ: the sum of amplitude · sin(order · θ + phase).

    It is a motor's cogging or ripple, a propeller's blades passing, or a gear's mesh. Its mean is 0.
    """

    type = "ripple"
    flanges = (Flange("shaft", "Where the torque acts"),)
    parameters = (
        Numbers("orders", REQUIRED, "How often each term repeats in a turn", "", POSITIVE),
        Numbers("amplitudes", REQUIRED, "Of each term: N·m, or a share if the scaling is torque", "", tunable=True),
        Numbers("phasesDeg", ABSENT, "Of each term; without it, 0", "deg"),
        Choice("scaling", "constant", "What the amplitudes follow; the torque is the power unit's", ("constant", "torque", "speedSquared")),
        Number("ratedRpm", ABSENT, "Top speed, where speedSquared gives the amplitudes; else its power unit's, or 6000", "rpm", POSITIVE),
    )  # fmt: skip
    signals = (Signal("unitTorque", "What the scaling torque follows", "N.m", via="shaft", geared="torque"),)

    def equations(self, m: Equations) -> None:
        orders, amplitudes = m.numbers("orders"), m.numbers("amplitudes")
        phases = m.numbers("phasesDeg") if m.given("phasesDeg") else [S.Zero] * len(orders)
        for key, entries in (("amplitudes", amplitudes), ("phasesDeg", phases)):
            m.require(
                len(entries) == len(orders), key, f"must have {len(orders)} entries, one for each order"
            )
        speed, top, scale = m.speed("shaft"), _top_speed(m), m.parameter(PULSE_SCALE)
        if m.option("scaling") == "torque":
            scale *= m.signal("unitTorque")
        elif m.option("scaling") == "speedSquared":
            m.require(m.given("ratedRpm"), "scaling", "is speedSquared, which needs ratedRpm")
            scale *= (speed / top) ** 2
        angle = m.angle("angle", "shaft")
        terms = []
        for order, amplitude, phase in zip(orders, amplitudes, phases, strict=False):
            value = scale * amplitude * sin(order * m.midway(angle, speed) + phase * pi / 180)
            terms.append(m.pulsate("shaft", angle, value, order=order, fastest=order * top))
        m.output("torque", Add(*terms), "N.m", "What it applies to the shaft")


def _top_speed(m: Equations) -> Expr:
    if m.given("ratedRpm"):
        return m["ratedRpm"] * RPM
    rated = (unit.key("redlineRpm", unit.key("maxRpm", None)) for unit in PowerUnit.on(m, "shaft"))
    return next((rpm * RPM for rpm in rated if rpm is not None), _USUAL_TOP_SPEED)
