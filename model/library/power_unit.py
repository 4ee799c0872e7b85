"""What an external controller may do to any power unit, and what every one reports."""

from sympy import Expr, S

from halfshaft.model.language import interface
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import Value, clamp, maximum, minimum, select
from halfshaft.model.language.parameters import Choice

CONTROL = Choice("control", "pedal", "Follow the throttle, or the torqueRequest signal", ("pedal", "torque"))
SIGNALS = (
    Signal("throttle", "0 to 1; Throttle unless rewired"),
    Signal("throttleCeiling", "An automatic's hold on the throttle in a shift", via="shaft", start=1),
    Signal("torqueRequest", "The net torque asked for, when control is torque", "N.m"),
    Signal("torqueLimit", "A ceiling on the drive torque", "N.m", start=1e6),
    Signal("running", "On or off", type="Boolean", start=1),
)
CHANGE = Signal("torqueChange", "What an automatic adds to the torque in a shift", "N.m", via="shaft", geared="torque")  # fmt: skip
SUPERVISED = Signal("supervised", "1 while a supervisor gives it torque requests, whatever its control")
START_SPEED = Signal(
    "startSpeed", "What the initial gear asks of the shaft", "rad/s", via="shaft", geared="speed"
)


def gearing(via: str) -> Signal:
    return Signal(
        "gearing", "Speed here over the power unit's, through fixed gears", via=via, geared="speed", start=1
    )


def throttle(m: Equations) -> Expr:
    return clamp(m.signal("throttle", m.input(interface.THROTTLE, shared=True)))


def ceiling(m: Equations) -> Expr:
    return m.signal("throttleCeiling", 1)


def follows_requests(m: Equations) -> Expr:
    """Whether `torque_request` stands in for the throttle. Needs `SUPERVISED`."""
    if m.option("control") == "torque":
        return S.One
    is_free = m.parts("supervisor") and "throttle" not in m.component.rewired
    return m.signal(SUPERVISED.name, 0) if is_free else S.Zero


def torque_request(m: Equations) -> Expr:
    return m.signal("torqueRequest", None if m.option("control") == "torque" else 0)


def requested(m: Equations, speed: Expr, full: Expr) -> Expr:
    """The `torqueRequest`, within what the unit can give. Its limit and ceiling leave braking alone."""
    request, driving = torque_request(m), minimum(ceiling(m) * full, limit(m))
    most = m.let("mostTorque", select(request * speed < 0, full, driving))
    return clamp(request, -most, most)


def limit(m: Equations) -> Expr:
    return maximum(m.signal("torqueLimit"), 0)


def change(m: Equations) -> Expr | None:
    """The `CHANGE`, if anything in the model asks for one."""
    is_asked = any(other.shifts_under_load for other in m.components())
    return m.signal(CHANGE.name, 0) if is_asked or CHANGE.name in m.component.rewired else None


def offer(m: Equations, *, fallback: bool, **values: Value) -> None:
    """Publishes each value to the clutches and gearboxes that the unit drives."""
    for name, value in values.items():
        m.publish(name, value, "shaft", fallback=fallback)


def report_rotor(m: Equations, torque: Expr, *, fallback: bool) -> None:
    offer(m, fallback=fallback, unitTorque=torque)
    m.output("speed", m.speed_after("shaft"), "rad/s", "Of the shaft")
    m.output("torque", torque, "N.m", "Net torque, at the speed with which the substep started")
    m.report("EngineTorque", torque, fallback=fallback)
