"""How a controller remembers and filters what it senses."""

from sympy import Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import Value, maximum
from halfshaft.model.language.primitives import Memory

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
