"""What launch devices share: the automatic clutch law, and their part in a car's standard outputs."""

from sympy import Expr

from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, TINY, clamp, maximum, select
from halfshaft.model.language.parameters import Number

_RUN_DOWN = 1  # rad/s: an engine that is switched off is left to run down to this, so as not to jolt the car

BITE = Number("clutchBiteRpm", 1200, "How far above idle it is fully closed; 0 for pedal only", "rpm", NON_NEGATIVE, tunable=True)  # fmt: skip


def switched_on(via: str) -> Signal:
    return Signal("switchedOn", "0 closes the clutch, so that the engine holds a parked car", via=via, type="Boolean", start=1)  # fmt: skip


def bite(m: Equations, engine_speed: Expr, driven_speed: Expr) -> Expr:
    """The share of its capacity that an automatic clutch uses. It closes once either side is above idle.

    Needs `BITE`, and the signals `idleSpeed`, `gearing` and `switchedOn`.
    """
    idle, band = m.signal("idleSpeed", 0), m["clutchBiteRpm"] * RPM * m.signal("gearing", 1)
    stopping = select(driven_speed < idle, 1 - interface.pedal(m, interface.BRAKE), 1)
    law = clamp((maximum(engine_speed, driven_speed) - idle) / maximum(band, TINY)) * stopping
    holds = ~m.signal("switchedOn", 1) & (engine_speed < maximum(driven_speed, 0) + _RUN_DOWN)
    return m.let("bite", select((band > 0) & (idle > 0) & ~holds, law, 1))


def report_launch(m: Equations, slip: Expr, torque: Expr, *, fallback: bool = False) -> None:
    m.report("ClutchSlip", slip, fallback=fallback)
    m.report("ClutchTorque", torque, fallback=fallback)
