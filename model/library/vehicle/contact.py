"""The tire's laws, for each component that has a tire's parameters."""

from typing import NamedTuple

from sympy import Expr, S, pi

from halfshaft.model.base.variables import Variable
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import clamp, cos, maximum, select, sin, sqrt
from halfshaft.model.library.vehicle import road_load

_LEAST_FRICTION = 0.05  # of the peak, however heavy the load
_ROLLING_REFERENCE_SPEED = 16.7  # m/s


class Contact(NamedTuple):
    load: Expr  # N, normal to the road
    grip: Expr  # N, the most force along the road
    rolling_moment: Expr  # N·m, against the turning of the wheel


def wheel_of(tire: Equations) -> Equations:
    """The tire itself, if there is no wheel on its hub."""
    return next((other for other, _ in tire.neighbours("hub") if other.component.role == "wheel"), tire)


def contact(m: Equations, wheel: str, slip: Expr, travel: Expr, drift: Expr | None = None) -> Contact:
    """`slip` is the tread's speed less `travel`, the body's. A tire that corners has a `drift` too. All are in m/s."""
    surface = Variable(f"Grip_{wheel}", "", "Factor on the tire's friction; below 0 counts as 0", start=1)
    carried = m.signal("frontLoad") + m["position"] * m.signal("loadGradient", 0)
    load = m.let("load", maximum(carried if drift is None else carried + m.signal("loadShift"), 0))
    sensitivity = maximum(1 - m["loadSensitivity"] * (load / m["nominalLoad"] - 1), _LEAST_FRICTION)
    reference = maximum(abs(travel), m["lowSpeedFloor"])
    if drift is None:
        left = _falloff(m, abs(m.let("slipRatio", slip / reference)), m["falloffLong"])
    else:
        left = _combined_falloff(m, slip, drift, reference)
    peak = maximum(m.input(surface, shared=True), 0) * m["peakFriction"] * sensitivity
    grip = m.let("grip", peak * left * load)
    if any(
        other.component.role == "body" and road_load.is_stated(other) for other, _ in m.neighbours("road")
    ):
        return Contact(load, grip, S.Zero)
    with_speed = m["rollingResistanceSpeed"] * abs(travel) / _ROLLING_REFERENCE_SPEED
    moment = m.let("rollingMoment", (m["rollingResistance"] + with_speed) * load * m["radius"])
    return Contact(load, grip, moment)


def _falloff(m: Equations, slip_ratio: Expr, sliding_friction: Expr) -> Expr:
    """The friction over its peak."""
    return 1 - (1 - sliding_friction) * clamp((slip_ratio - m["peakSlipRatio"]) / (1 - m["peakSlipRatio"]))


def _combined_falloff(m: Equations, slip: Expr, drift: Expr, reference: Expr) -> Expr:
    """A slip angle counts as the slip ratio that is as far towards its own peak."""
    angle = m["peakSlipAngleDeg"] * pi / 180
    weight = m.let("driftWeight", m["peakSlipRatio"] * cos(angle) / sin(angle))
    sideways = m.let("driftSquared", (weight * drift) ** 2)
    squared = m.let("slipSquared", slip**2 + sideways)
    along, across = m["falloffLong"], m.following("falloffLat", m["falloffLong"])
    past_peak = _falloff(m, sqrt(squared) / reference, along + (across - along) * sideways / squared)
    return select(squared > (m["peakSlipRatio"] * reference) ** 2, past_peak, 1)
