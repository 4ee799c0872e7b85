"""What all combustion engines share, wherever their torque comes from."""

from collections.abc import Callable

from sympy import Expr

from halfshaft.model.base.variables import FOLLOW, POSITIVE, Range
from halfshaft.model.language import interface
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    RPM,
    UNBOUNDED,
    between,
    clamp,
    greater,
    less,
    maximum,
    minimum,
    negation,
    select,
)
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.laws import power_unit

_LIMITER_BAND = 0.02  # of redline: the cut is complete this far above it
_GOVERNOR_BAND = 0.1  # of idle: the governor gives its all this far below it
_GOVERNOR_RESERVE = 4  # times the drag at idle

PARAMETERS = (
    Number("idleRpm", 850, "The governor adds torque below this", "rpm", POSITIVE, tunable=True),
    Number("redlineRpm", 6500, "The limiter fades the torque out from here to 2 % above", "rpm", POSITIVE, tunable=True),
    Number("inertia", 0.25, "Crankshaft and flywheel", "kg.m2", POSITIVE),
    Number("idleTorqueMax", FOLLOW, "The governor adds this 10 % below idle; follows 4 × idle drag", "N.m", Range(0, may_follow=True), tunable=True),
    power_unit.CONTROL,
)  # fmt: skip
SIGNALS = (*power_unit.SIGNALS, power_unit.START_SPEED)


def run_engine(
    m: Equations, full: Expr, drag: Expr, idle_drag: Expr, fuelled: Callable[[Expr], Expr]
) -> None:
    """Adds the governor, the limiter and the controller's inputs.

    `full` is the net torque at full throttle, and `drag` the positive torque lost at closed throttle.
    `idle_drag` is that at idle speed.
    `fuelled(throttle)` is the torque gained over a closed throttle.
    """
    speed, idle, redline = m.speed("shaft"), m["idleRpm"] * RPM, m["redlineRpm"] * RPM
    m.require(less(m["idleRpm"], m["redlineRpm"]), "idleRpm", "must be below redlineRpm")
    if m.option("control") == "pedal":
        demand = fuelled(m.let("throttle", minimum(power_unit.throttle(m), power_unit.ceiling(m))))
    else:
        demand = clamp(m.signal("torqueRequest") + drag, 0, maximum(fuelled(power_unit.ceiling(m)), 0))
    running = m.signal("running")
    demand = m.let("demand", select(running, minimum(demand, maximum(m.signal("torqueLimit") + drag, 0)), 0))

    limiter_band, governor_band = _LIMITER_BAND * redline, _GOVERNOR_BAND * idle
    over, under = (
        m.let("overRedline", (speed - redline) / limiter_band),
        m.let("underIdle", (idle - speed) / governor_band),
    )
    reserve = m.following("idleTorqueMax", _GOVERNOR_RESERVE * idle_drag)
    m.advise(
        negation(less(reserve, idle_drag)),
        "idleTorqueMax",
        "is below the drag at idle, so the engine will stall",
    )
    authority = select(running, reserve, 0)
    burn = m.let("burn", demand * (1 - clamp(over)) + authority * clamp(under))
    slope = select(between(over, 0, 1), maximum(demand, 0) / limiter_band, 0)
    slope += select(between(under, 0, 1), authority / governor_band, 0)

    m.inertia("shaft", m["inertia"])
    m.torque("shaft", burn, m.let("burnSlope", slope), supplies=True)
    m.torque("shaft", -drag)
    m.row("backstop", speed, 0, UNBOUNDED)  # an engine never turns backwards
    asked = m.parameter(interface.INITIAL_ENGINE_RPM)
    m.start_at("shaft", select(greater(asked, 0), asked * RPM, maximum(m.signal("startSpeed", 0), idle)))

    for name, value in {
        "idleSpeed": idle,
        "redlineSpeed": redline,
        "fullTorque": full,
        "turnsBackwards": 0,
    }.items():
        m.publish(name, value, "shaft")
    power_unit.report_rotor(
        m, select(greater(speed, 0), burn - drag, maximum(burn - drag, 0)), fallback=False
    )
    m.output("revLimiter", clamp(over), "", "Share of the throttle that the limiter cuts")
