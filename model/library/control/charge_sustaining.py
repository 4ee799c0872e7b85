"""When a hybrid's engine runs, and how fast and how hard, so that the battery stays near one state of charge."""

from typing import NamedTuple

from sympy import Expr

from halfshaft.model.base.variables import FRACTION, NON_NEGATIVE, Range
from halfshaft.model.language import interface
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, clamp, maximum, select
from halfshaft.model.language.parameters import ABSENT, Number
from halfshaft.model.language.parts import PowerUnit

STOP_SHARE = 0.5  # of startPower
_CHARGING_SHARE = 0.7  # of the battery's limits; the rest is for changing the engine's speed

LEAST_RUN_TIME = Number("leastRunTime", 4, "Before the engine may stop again", "s", NON_NEGATIVE, tunable=True)  # fmt: skip
KEYS = (
    Number("targetCharge", ABSENT, "The state of charge to hold; with it, the engine runs only when needed", "", FRACTION, tunable=True),
    Number("chargeGain", 100_000, "Engine power added for each unit of charge below the target", "W", NON_NEGATIVE, tunable=True),
    Number("startPower", 10_000, "The engine starts when this much is needed, and stops at half", "W", NON_NEGATIVE, tunable=True),
    LEAST_RUN_TIME,
    Number("engineLoad", 0.85, "The engine turns just fast enough to work at this share of full torque", "", Range(0.1, 1), tunable=True),
)  # fmt: skip
SIGNALS = (
    Signal("stateOfCharge", "The battery's", anywhere=True),
    Signal("chargeLimit", "The most that the battery takes", "W", anywhere=True),
    Signal("dischargeLimit", "The most that it gives", "W", anywhere=True),
)


class EnginePlan(NamedTuple):
    runs: Expr
    speed: Expr
    throttle: Expr


def charging_power(m: Equations, target: Expr, gain: Expr) -> Expr:
    """Needs `SIGNALS`."""
    return clamp(
        gain * (target - m.signal("stateOfCharge")),
        -_CHARGING_SHARE * m.signal("dischargeLimit"),
        _CHARGING_SHARE * m.signal("chargeLimit"),
    )


def engine_runs(m: Equations, *, starts: Expr, stops: Expr, at_first: Expr) -> Expr:
    """Needs `LEAST_RUN_TIME`."""
    mode = m.mode(
        "engine", ("stopped", "running"), at_first | (m.parameter(interface.INITIAL_ENGINE_RPM) > 0)
    )
    mode.switch("stopped", "running", starts)
    mode.switch("running", "stopped", stops & (mode.elapsed > m["leastRunTime"]))
    runs = m.let("engineRuns", mode["running"])
    m.output("engineOn", runs, "", "Whether it wants the engine to run", "Boolean")
    return runs


def plan_engine(m: Equations, engine: PowerUnit, power: Expr, must_turn: Expr) -> EnginePlan:
    """Needs `KEYS`, `SIGNALS`, and the keys and signals of `powerSplitControl`. The wheels ask for `power`."""
    needed = m.let("neededPower", power + charging_power(m, m["targetCharge"], m["chargeGain"]))
    is_helpless = (power > m.signal("dischargeLimit")) | must_turn
    is_spare = (needed < STOP_SHARE * m["startPower"]) & ~is_helpless
    runs = engine_runs(m, starts=(needed > m["startPower"]) | is_helpless, stops=is_spare, at_first=must_turn)
    m.drive(engine.name, "stop", ~runs)

    full, drag = engine.offer("fullTorque", 0), engine.drag_torque
    low, high = m["lowTargetRpm"] * RPM, m["highTargetRpm"] * RPM
    speed = clamp(needed / maximum(m["engineLoad"] * full, 1), low, high)
    torque = needed / maximum(m.signal("engineSpeed"), low)
    throttle = select(runs, clamp((torque + drag) / maximum(full + drag, 1)), 0)
    return EnginePlan(runs, select(runs, speed, 0), throttle)
