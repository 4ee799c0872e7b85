"""When an engine fires: its switch, stalling, the starter, and stop-start."""

from sympy import Expr, S

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, any_of, select
from halfshaft.model.language.parameters import ABSENT, Number
from halfshaft.model.library import power_unit
from halfshaft.model.library.engine import size

_STANDING = 0.5  # rad/s at a wheel
_PRESSED = 0.02  # of a pedal's travel
_STARTER_REACH = 2  # times stallRpm, where the starter's torque has fallen to 0

KEYS = (
    Number("stallRpm", ABSENT, "It does not fire below this; without it, it never stalls", "rpm", POSITIVE, tunable=True),
    Number("starterTorque", ABSENT, "On the crankshaft at rest; it falls to 0 at twice stallRpm", "N.m", NON_NEGATIVE, tunable=True),
    Number("stopDelay", ABSENT, "Stop-start: it stops once the car has stood this long, braked or in neutral", "s", NON_NEGATIVE, tunable=True),
)  # fmt: skip
SIGNALS = (
    Signal("starter", "Cranks while true. Switching on and stop-start crank without it", type="Boolean"),
    Signal("stop", "1 while a controller has stopped it; unlike running, that is no parking"),
    Signal("wheelSpeed", "Of the nearest wheel, for stop-start", "rad/s", via="shaft"),
    Signal("carGear", "For stop-start; 0 is neutral", anywhere=True, start=1),
)


def is_firing(m: Equations, idle_drag: Expr, *, may_stop: Expr) -> Expr:
    """Needs `KEYS` and `SIGNALS`. It also applies the starter's torque."""
    speed, wanted = m.speed("shaft"), select(m.signal("stop", 0), 0, m.signal("running"))
    if m.given("stopDelay"):
        wanted = wanted & ~(_has_stood(m) & may_stop)
    firing = wanted = m.let("wanted", wanted)
    if m.given("stallRpm"):
        m.require(m["stallRpm"] < m["idleRpm"], "stallRpm", "must be below idleRpm")
        firing = m.let("firing", wanted & (speed > m["stallRpm"] * RPM))
        if m.given("starterTorque"):
            _crank(m, wanted, firing, idle_drag)
        elif m.given("stopDelay"):
            m.require(False, "stopDelay", "needs starterTorque, since the engine can stall")
    elif m.given("starterTorque"):
        m.require(False, "starterTorque", "needs stallRpm; an engine that cannot stall starts by itself")
    if m.given("stallRpm") or m.given("stopDelay"):
        m.output("firing", firing, "", "False while it is off, stalled or stopped", "Boolean")
    return firing


def _has_stood(m: Equations) -> Expr:
    brakes = (interface.pedal(m, pedal) > _PRESSED for pedal in (interface.BRAKE, interface.HANDBRAKE))
    standing = (
        (abs(m.signal("wheelSpeed", 0)) < _STANDING)
        & (power_unit.throttle(m) < _PRESSED)
        & any_of(*brakes, m.signal("carGear", 1) == S.Zero)
    )
    standing = m.let("standing", standing)
    return standing & (m.timer("stood", standing).before >= m["stopDelay"])


def _crank(m: Equations, wanted: Expr, firing: Expr, idle_drag: Expr) -> None:
    torque = size.scale(m) * m["starterTorque"]
    m.advise(
        torque * (1 - S.One / _STARTER_REACH) > idle_drag,
        "starterTorque",
        "is under twice the drag at idle, so it cannot crank the engine up to stallRpm",
    )
    due = m.state("startDue", kind="mode")  # from a stop until it fires; a stall leaves it to the driver
    due.update = select(wanted, due.before & ~firing, 1)
    speed, reach = m.speed("shaft"), _STARTER_REACH * m["stallRpm"] * RPM
    cranking = m.let("cranking", wanted & (due.before | m.signal("starter")) & (speed < reach))
    slope = m.let("starterSlope", select(cranking, torque / reach, 0))
    applied = m.torque("shaft", slope * (reach - speed), slope, supplies=True)
    m.output("crankingTorque", applied, "N.m", "What the starter gives")
