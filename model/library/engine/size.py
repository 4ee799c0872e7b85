"""What follows from an engine's size: its drag by mean effective pressure, and the scale of its stated data."""

import math

from sympy import Expr, Rational, S

from halfshaft.model.base.variables import Range
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import power
from halfshaft.model.language.parameters import ABSENT, Number

LITRE = Rational(1, 1000)  # m³
#: m³. The default torque curve and inertia are those of an engine of this size.
USUAL_DISPLACEMENT = 1.8 * LITRE
#: m/s of mean piston speed, at which the term in speed and that in its square each add `frictionPressure`.
VISCOUS_SPEED, TURBULENT_SPEED = 18.5, 12.6

_SWEPT = Range(0, 0.5, open_low=True)  # m³; litres typed by mistake lie above it

KEYS = (
    Number("displacement", ABSENT, "Of all cylinders; 2 litres is 0.002. What is not stated follows from it", "m3", _SWEPT),
    Number("referenceDisplacement", ABSENT, "The size for which torques, inertia and fuel are stated; they scale from it", "m3", _SWEPT),
    Number("cylinders", 4, "With displacement, it gives the stroke", "", Range(1, 24), whole=True),
)  # fmt: skip
FRICTION_KEYS = (
    Number("frictionPressure", 1e5, "With displacement and no stated drag: the drag's mean effective pressure at rest", "Pa", Range(0), tunable=True),
)  # fmt: skip


def scale(m: Equations) -> Expr:
    """Needs `KEYS`. The factor on what is stated."""
    if not m.given("referenceDisplacement"):
        return S.One
    if not m.given("displacement"):
        m.require(False, "referenceDisplacement", "needs displacement")
        return S.One
    return m["displacement"] / m["referenceDisplacement"]


def scale_of(m: Equations, key: str) -> Expr:
    """The factor on a key whose default is that of an engine of the usual size."""
    if m.given("displacement") and not m.given(key):
        return m["displacement"] / USUAL_DISPLACEMENT
    return scale(m)


def stroke(m: Equations) -> Expr:
    """Of a cylinder whose bore equals it."""
    return power(4 / math.pi * m["displacement"] / m["cylinders"], 1 / 3)


def drags(m: Equations, *rpms: Expr) -> list[Expr]:
    """Needs `FRICTION_KEYS`. Friction and pumping at each speed, of a four-stroke whose bore equals its stroke."""
    length = m.let("squareStroke", stroke(m))
    at_rest = m.let("dragAtRest", m["frictionPressure"] * m["displacement"] / (4 * math.pi))
    piston_speeds = (length * abs(rpm) / 30 for rpm in rpms)
    return [at_rest * (1 + speed / VISCOUS_SPEED + (speed / TURBULENT_SPEED) ** 2) for speed in piston_speeds]
