"""The tire's laws, for each component that has a tire's parameters."""

from typing import NamedTuple

from sympy import Expr, S

from halfshaft.model.base.variables import Variable
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import clamp, maximum
from halfshaft.model.library.vehicle import road_load

_LEAST_FRICTION = 0.05  # of the peak, however heavy the load
_ROLLING_REFERENCE_SPEED = 16.7  # m/s


class Contact(NamedTuple):
    load: Expr  # N, normal to the road
    grip: Expr  # N, the most force along the road
    rolling_moment: Expr  # N·m, against the turning of the wheel


def contact(m: Equations, wheel: str, slip: Expr, travel: Expr) -> Contact:
    """`slip` is the tread's speed less `travel`, the body's. Both are in m/s."""
    surface = Variable(f"Grip_{wheel}", "", "Factor on the tire's friction; below 0 counts as 0", start=1)
    load = m.let("load", maximum(m.signal("frontLoad") + m["position"] * m.signal("loadGradient", 0), 0))
    sensitivity = maximum(1 - m["loadSensitivity"] * (load / m["nominalLoad"] - 1), _LEAST_FRICTION)
    ratio = m.let("slipRatio", slip / maximum(abs(travel), m["lowSpeedFloor"]))
    sliding = clamp((abs(ratio) - m["peakSlipRatio"]) / (1 - m["peakSlipRatio"]))
    peak = maximum(m.input(surface, shared=True), 0) * m["peakFriction"] * sensitivity
    grip = m.let("grip", peak * (1 - (1 - m["falloffLong"]) * sliding) * load)
    if any(
        other.component.role == "body" and road_load.is_stated(other) for other, _ in m.neighbours("road")
    ):
        return Contact(load, grip, S.Zero)
    with_speed = m["rollingResistanceSpeed"] * abs(travel) / _ROLLING_REFERENCE_SPEED
    moment = m.let("rollingMoment", (m["rollingResistance"] + with_speed) * load * m["radius"])
    return Contact(load, grip, moment)
