"""The driver's target on a route by distance: up to the limit, down in time for a lower one, and a wait at a stop."""

from typing import NamedTuple

from sympy import Expr

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import clamp, maximum, minimum, select, sqrt
from halfshaft.model.language.parameters import Number

STANDING = 0.05  # m/s
_PREVIEW = 0.6  # s
_ARRIVED = 0.1  # m before a stop; the brake then takes about that far
_LEAD = (
    1.5  # m/s above the speed, at most, so that a vehicle which fell back on a hill does not surge at the top
)

KEYS = (
    Number("routeAcceleration", 1, "On a route: with which it gains speed, if the vehicle can", "m/s2", POSITIVE, tunable=True),
    Number("routeDeceleration", 1, "And with which it slows for a lower limit or a stop", "m/s2", POSITIVE),
)  # fmt: skip
SIGNALS = (
    Signal("nextPlace", "On a route: the Distance at which nextSpeed holds, with speed as the limit here. Else -1", "m", start=-1, range=Range(-1)),
    Signal("nextSpeed", "The limit from there on; 0 is a stop", "m/s", range=NON_NEGATIVE),
    Signal("stopTime", "For how long to stand at that stop", "s", range=NON_NEGATIVE),
)  # fmt: skip


class Plan(NamedTuple):
    is_on_route: Expr
    speed: Expr
    acceleration: Expr  # over the next moment


def plan(m: Equations, speed: Expr) -> Plan:
    """Needs `KEYS`, `SIGNALS` and the signal `speed`."""
    limit, there, lowest = m.signal("speed"), m.signal("nextPlace"), m.signal("nextSpeed")
    gaining, slowing = m["routeAcceleration"], m["routeDeceleration"]
    place, served = m.state("place", unit="m", kind="counter"), m.state("lastStop", -1, "m", "mode")
    place.update = place.before + m.step * (speed + m.after(speed)) / 2
    left, counts = m.let("wayLeft", there - place.before), m.let("isAhead", there > served.before)

    # It stays stopped until it has stood for the time, wherever it came to rest.
    arrives = m.let("arrives", counts & (lowest <= 0) & (left < _ARRIVED))
    wait = m.state("waitLeft", -1, "s", "timer")
    served.update = select(arrives, there, served.before)
    stood = select(abs(speed) < STANDING, m.step, 0)
    wait.update = select(arrives, m.signal("stopTime"), maximum(wait.before - stood, -1))
    stops = m.let("stops", arrives | (wait.before >= 0))

    braking = m.let("brakingCurve", sqrt(lowest**2 + 2 * slowing * maximum(left, 0)))
    most = select(stops, 0, select(counts, minimum(limit, braking), limit))
    last = m.state("plannedSpeed", speed, "m/s")
    now = last.update = m.let(
        "planned", clamp(minimum(last.before + gaining * m.step, speed + _LEAD), 0, most)
    )
    braked = maximum(braking - slowing * _PREVIEW * clamp(speed / maximum(braking, STANDING)), lowest)
    soon = minimum(now + gaining * _PREVIEW, select(stops, 0, select(counts, minimum(limit, braked), limit)))
    return Plan(m.let("onRoute", there >= 0), now, (soon - now) / _PREVIEW)
