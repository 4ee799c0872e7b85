"""What a transmission's controller knows of the shafts ahead of it, and how it remembers what it senses."""

from sympy import Add, Expr

from halfshaft.model.language.drives import drives_of
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import Value, maximum
from halfshaft.model.language.parts import inertia_on
from halfshaft.model.language.primitives import Memory

_LEAST_INERTIA = 1e-4  # kg·m²
_QUICK = 0.008  # s


def memo(m: Equations, name: str, initial: Value = 0) -> Memory:
    """A state that acts only on later decisions. Like a timer, it is no part of a linear model."""
    return m.state(name, initial, kind="timer")


def smoothed(m: Equations, name: str, value: Expr, time_constant: Value, initial: Value = 0) -> Memory:
    """A `memo` that lags behind a value."""
    state = m.lag(name, value, time_constant, initial)
    state.kind = "timer"
    return state


def quick_share(m: Equations) -> Expr:
    """How far an estimate moves towards each substep's measurement: quickly, but never more than halfway."""
    return m.step / (m.step + maximum(_QUICK, m.step))


def inertias_ahead(m: Equations, flange: str, gearing: Expr) -> tuple[Expr, Expr]:
    """The inertia on a flange's own shaft, and that with all shafts up to the engine, or else the nearest motor.

    `gearing` is the flange's speed over the power unit's.
    """
    own = m.graph.shaft_of[m.port(flange)]
    shafts = [shaft for drive in drives_of(m, flange)[:1] for shaft in drive.shafts if shaft != own]
    beyond = Add(*(inertia_on(m, shaft) for shaft in shafts))
    near = m.let("ownInertia", maximum(inertia_on(m, own), _LEAST_INERTIA))
    return near, m.let("inertiaAhead", near + beyond / gearing**2)
