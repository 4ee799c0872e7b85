from sympy import Expr

from halfshaft.model.base.variables import ANY, NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, lookup
from halfshaft.model.language.parameters import ABSENT, Number, Table
from halfshaft.model.library.engine import combustion, pulses, size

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
        Number("torqueScale", 1, "Factor on torqueCurve alone, as more boost is; displacement sets the size", "", NON_NEGATIVE, tunable=True),
        Number("engineBrakingIdle", 15, "Drag at idle, throttle closed", "N.m", NON_NEGATIVE, tunable=True),
        Number("engineBrakingRedline", 60, "Drag at redline, throttle closed", "N.m", NON_NEGATIVE, tunable=True),
        Table("engineBrakingCurve", ABSENT, "Measured drag, in place of those two", ("rpm", "N.m"), (NON_NEGATIVE, NON_NEGATIVE)),
        *size.FRICTION_KEYS,
        *combustion.PARAMETERS,
    )  # fmt: skip
    signals = combustion.SIGNALS

    def equations(self, m: Equations) -> None:
        crank = pulses.Crank(m)
        rpm = m.let("rpm", crank.speed / RPM)
        drag, idle_drag = _drags(m, rpm)
        drag = m.let("drag", drag)
        scale, curve = size.scale_of(m, "torqueCurve") * m["torqueScale"], m.points("torqueCurve")
        full, idle_full = m.let("full", scale * lookup(rpm, curve)), scale * lookup(m["idleRpm"], curve)
        combustion.run_engine(
            m, crank, full, drag, idle_full, idle_drag, lambda throttle: throttle * (full + drag)
        )


def _drags(m: Equations, rpm: Expr) -> list[Expr]:
    """At that speed and at idle."""
    ends = ("engineBrakingIdle", "engineBrakingRedline")
    is_stated = any(map(m.given, (*ends, "engineBrakingCurve")))
    if m.given("frictionPressure"):
        m.require(m.given("displacement"), "frictionPressure", "needs displacement")
        m.require(
            not is_stated, "frictionPressure", "states the drag as engineBraking keys do; give only one"
        )
    if m.given("displacement") and not is_stated:
        return size.drags(m, rpm, m["idleRpm"])
    speeds = (m["idleRpm"], m["redlineRpm"])
    points = [(at, size.scale_of(m, key) * m[key]) for at, key in zip(speeds, ends, strict=True)]
    if m.given("engineBrakingCurve"):
        points = [(at, size.scale(m) * torque) for at, torque in m.points("engineBrakingCurve")]
    return [lookup(rpm, points), lookup(m["idleRpm"], points)]
