from halfshaft.model.base.variables import ANY, NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, lookup
from halfshaft.model.language.parameters import ABSENT, Number, Table
from halfshaft.model.library.engine import combustion

_CURVE = [[1000, 120], [2000, 160], [3500, 180], [4500, 178], [5500, 165], [6500, 140]]


class CombustionEngine(Component):
    """An engine whose torque blends with the throttle between its full-load curve and its braking curve.

    The idle governor stands in for a starter, so it never stalls unless it has a `stallRpm`.
    """

    type = "combustionEngine"
    role = "powerUnit"
    flanges = (Flange("shaft", "Crankshaft"),)
    parameters = (
        Table("torqueCurve", _CURVE, "Net torque at full throttle", ("rpm", "N.m"), (NON_NEGATIVE, ANY)),
        Number("torqueScale", 1, "Factor on torqueCurve", "", NON_NEGATIVE, tunable=True),
        Number("engineBrakingIdle", 15, "Drag at idle, throttle closed", "N.m", NON_NEGATIVE, tunable=True),
        Number("engineBrakingRedline", 60, "Drag at redline, throttle closed", "N.m", NON_NEGATIVE, tunable=True),
        Table("engineBrakingCurve", ABSENT, "Measured drag, in place of those two", ("rpm", "N.m"), (NON_NEGATIVE, NON_NEGATIVE)),
        *combustion.PARAMETERS,
    )  # fmt: skip
    signals = combustion.SIGNALS

    def equations(self, m: Equations) -> None:
        rpm = m.let("rpm", m.speed("shaft") / RPM)
        line = [(m["idleRpm"], m["engineBrakingIdle"]), (m["redlineRpm"], m["engineBrakingRedline"])]
        braking = m.points("engineBrakingCurve") if m.given("engineBrakingCurve") else line
        drag, idle_drag = m.let("drag", lookup(rpm, braking)), lookup(m["idleRpm"], braking)
        scale, curve = m["torqueScale"], m.points("torqueCurve")
        full, idle_full = m.let("full", scale * lookup(rpm, curve)), scale * lookup(m["idleRpm"], curve)
        combustion.run_engine(m, full, drag, idle_full, idle_drag, lambda throttle: throttle * (full + drag))
