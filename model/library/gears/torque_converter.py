from sympy import Expr

from halfshaft.model.base.variables import FRACTION, NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    RPM,
    TINY,
    UNBOUNDED,
    clamp,
    lookup,
    maximum,
    minimum,
    select,
)
from halfshaft.model.language.parameters import ABSENT, Number, Table
from halfshaft.model.library.control import lockup
from halfshaft.model.library.friction.element import FACTOR, report_friction, rubbing_row
from halfshaft.model.library.friction.launch import report_launch

_FLUID = 0.004 * 844  # kg/m³: the shape factor of the blades, times the density of the oil
_BEST_EFFICIENCY = 0.98  # while it multiplies torque; data that promise more are cut to this
_COUPLED = 1.02  # a torque ratio below this counts as 1
_TEST_SPEED = 1000 * RPM  # of pumpTorqueCurve


class TorqueConverter(Component):
    """A hydrodynamic converter with a lock-up clutch in parallel.

    At the speed ratio s the pump takes 3.376 · D⁵ · ω² · k(1 − s) / (1 + k|1 − s|), and the torque ratio falls
    linearly from stall to 1 at the coupling point. Measured curves can replace either law. The lock-up
    clutch closes as early as the engine can pull, unless `lockupRpm` or `lockupMap` says where.
    """

    type = "torqueConverter"
    role = "converter"
    supervises = True
    flanges = (Flange("a", "Pump, on the engine"), Flange("b", "Turbine"))
    parameters = (
        Number("converterDiameter", 0.3, "D", "m", POSITIVE),
        Number("converterStiffness", 10, "k: how steeply the torque rises with slip", "", POSITIVE),
        Number("stallTorqueRatio", 2, "Turbine torque over pump torque, with the turbine held", "", Range(1)),
        Number("couplingAVRatio", 0.85, "The speed ratio at which the torque ratio is down to 1", "", Range(0, 1, open_low=True)),
        Table("pumpTorqueCurve", ABSENT, "Pump torque at 1000 rpm by speed ratio, in place of D and k", ("", "N.m"), (FRACTION, NON_NEGATIVE)),
        Table("torqueRatioCurve", ABSENT, "Torque ratio by speed ratio, in place of the straight line", ("", ""), (FRACTION, Range(1))),
        Number("converterTorque", ABSENT, "A cap on the pump torque", "N.m", NON_NEGATIVE, tunable=True),
        *lockup.KEYS,
        FACTOR,
    )  # fmt: skip
    signals = lockup.SIGNALS

    def equations(self, m: Equations) -> None:
        pump, turbine = m.speed("a"), m.speed("b")
        speed_ratio = m.let("speedRatio", _speed_ratio(pump, turbine))
        gain = m.let("torqueRatio", _torque_ratio(m, speed_ratio))
        # The fluid is a damper on (gain · turbine − pump), with the coefficient that gives the law's torque
        # at the present speeds. A damper is stable at any step and can only lose energy.
        stretch = select(gain > 1, (1 - gain * speed_ratio) / (1 - speed_ratio), 1)
        give = m.let("give", stretch / maximum(_torque_per_slip(m, speed_ratio), TINY))
        cap = m["converterTorque"] if m.given("converterTorque") else UNBOUNDED
        fluid = m.row("fluid", gain * turbine - pump, -cap, cap, compliance=give)

        control = lockup.Lockup(m, _coupling_torque(m))
        capacity = m.let("capacity", control.capacity * clamp(m.signal("lockup", control.share)))
        clutch = rubbing_row(m, "lockup", turbine - pump, capacity)
        control.finish(clutch, fluid)
        m.publish("torqueGain", gain, "b")

        report_friction(m, clutch, "Turbine minus pump", "Carried by the lock-up clutch")
        report_launch(m, clutch.slip_after, fluid.torque + clutch.torque)
        m.output("pumpSpeed", m.speed_after("a"), "rad/s", "Of the pump")
        m.output("turbineSpeed", m.speed_after("b"), "rad/s", "Of the turbine")
        m.output("pumpTorque", fluid.torque, "N.m", "What the fluid takes from the pump")
        m.output("turbineTorque", gain * fluid.torque, "N.m", "What the fluid gives the turbine")
        m.output("speedRatio", _speed_ratio(m.speed_after("a"), m.speed_after("b")), "", "Turbine over pump")
        m.output("torqueRatio", gain, "", "Turbine torque over pump torque")


def _speed_ratio(pump: Expr, turbine: Expr) -> Expr:
    return turbine * pump / maximum(pump**2, TINY)


def _torque_ratio(m: Equations, speed_ratio: Expr) -> Expr:
    if m.given("torqueRatioCurve"):
        law = lookup(speed_ratio, m.points("torqueRatioCurve"))
    else:
        stall = m["stallTorqueRatio"]
        law = stall - (stall - 1) * clamp(speed_ratio / m["couplingAVRatio"])
    return maximum(minimum(law, _BEST_EFFICIENCY / maximum(speed_ratio, TINY)), 1)


def _torque_per_slip(m: Equations, speed_ratio: Expr) -> Expr:
    pump, turbine = m.speed("a"), m.speed("b")
    slip = abs(pump - turbine)
    if m.given("pumpTorqueCurve"):
        # On the overrun the turbine pumps, so the two swap roles.
        overrun = abs(pump) < abs(turbine)
        ratio = m.let("curveRatio", select(overrun, _speed_ratio(turbine, pump), speed_ratio))
        torque = (
            lookup(ratio, m.points("pumpTorqueCurve")) * (select(overrun, turbine, pump) / _TEST_SPEED) ** 2
        )
        return torque / maximum(slip, TINY)
    stiffness = m["converterStiffness"]
    size = _FLUID * m["converterDiameter"] ** 5
    return size * stiffness * pump**2 / maximum(abs(pump) + stiffness * slip, TINY)


def _coupling_torque(m: Equations) -> Expr:
    """What the fluid carries at the present turbine speed, with the pump just slow enough not to multiply it."""
    ratio = m["couplingAVRatio"]
    if m.given("torqueRatioCurve"):
        ratio = minimum(*(select(gain < _COUPLED, point, 1) for point, gain in m.points("torqueRatioCurve")))
    ratio = m.let("couplingRatio", clamp(ratio, TINY, _BEST_EFFICIENCY))
    if m.given("pumpTorqueCurve"):
        size = lookup(ratio, m.points("pumpTorqueCurve")) / _TEST_SPEED**2
    else:
        steepness = m["converterStiffness"] * (1 - ratio)
        size = _FLUID * m["converterDiameter"] ** 5 * steepness / (1 + steepness)
    return m.let("couplingSize", size / ratio**2) * m.speed("b") ** 2
