"""How a controller remembers and filters what it senses."""

from typing import NamedTuple

from sympy import Expr, S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import Value, maximum
from halfshaft.model.language.parts import PowerUnit
from halfshaft.model.language.primitives import Memory
from halfshaft.model.library.control.cycle_mean import Firing, without_ripple

_OBSERVER_LAG = 0.008  # s; well inside the shortest phase of a shift


def memo(m: Equations, name: str, initial: Value = 0) -> Memory:
    """A state that acts only on later decisions. Like a timer, it is no part of a linear model."""
    return m.state(name, initial, kind="timer")


def smoothed(m: Equations, name: str, value: Expr, time_constant: Value, initial: Value = 0) -> Memory:
    """A `memo` that lags behind a value."""
    state = m.lag(name, value, time_constant, initial)
    state.kind = "timer"
    return state


def observer_gain(m: Equations) -> Expr:
    """How far an estimate moves towards each substep's measurement: quickly, but never more than halfway."""
    return m.step / (m.step + maximum(_OBSERVER_LAG, m.step))


class Sensed(NamedTuple):
    """A speed at the start of the substep, and at its end."""

    before: Expr
    after: Expr


def sensed_speed(m: Equations, name: str, speed: Expr) -> Sensed:
    """As a cycle's mean, if an engine pulses."""
    if not (firing := _firing(m)):
        return Sensed(speed, m.after(speed))
    mean = without_ripple(m, name, m.after(speed), speed, firing)
    return Sensed(mean.before, mean.after)


def cycle_mean(m: Equations, name: str, value: Expr, initial: Value = 0) -> Expr:
    """The same for any other value. It is known when that value is."""
    firing = _firing(m)
    return S(without_ripple(m, name, value, initial, firing).update) if firing else value


def _firing(m: Equations) -> Firing | None:
    unit = next((each for each in PowerUnit.all(m) if each.has("offer", "firingPhase")), None)
    return Firing(unit.offer("firingPhase", S.Zero), unit.offer("firingFrequency", S.Zero)) if unit else None
