"""What friction elements have in common."""

from sympy import Expr

from halfshaft.model.base.variables import FOLLOW, NON_NEGATIVE, Range
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, Value, clamp, faded, maximum, select
from halfshaft.model.language.parameters import REQUIRED, Number
from halfshaft.model.language.primitives import Row
from halfshaft.model.library.friction import plates

# rad/s. A slip under this is a stuck one; the solver leaves about 1e-10.
_STUCK_SLIP = 1e-7
# N·m. A fading estimate is cut off here, before it reaches the slow subnormal numbers.
_NO_TORQUE = 1e-12

FACTOR = plates.FACTOR
FOLLOWS = Range(0, may_follow=True)
VISCOUS_TORQUE = Number("viscousTorque", FOLLOW, "The viscous torque's cap; follows 10 × viscousCoef", "N.m", FOLLOWS, tunable=True)  # fmt: skip
COMMANDED = (
    Number("maxTorque", REQUIRED, "What it carries while slipping, at a command of 1", "N.m", NON_NEGATIVE, tunable=True),
    Number("peakFactor", 1, "Breakaway torque over slipping torque", "", Range(1), tunable=True),
    *plates.KEYS,
)  # fmt: skip
COMMAND = Signal("command", "0 is open and 1 is closed; clamped")


def is_stuck(slip: Expr) -> Expr:
    return abs(slip) < _STUCK_SLIP


def friction_row(m: Equations, name: str, slip: Expr, capacity: Value) -> Row:
    """Sticks while it can, and else slips at `capacity`."""
    return m.row(name, slip, -capacity, capacity)


def rubbing_row(m: Equations, name: str, slip: Expr, capacity: Expr) -> Row:
    """The same for an element that is set to `capacity`, and may grip better or worse. Needs `FACTOR`."""
    return friction_row(m, name, slip, m.let(f"{name}:capacity", m[FACTOR.key] * capacity))


def commanded_row(m: Equations, slip: Expr) -> Row:
    """Needs `COMMANDED` and `COMMAND`. The peak applies to a substep that starts stuck."""
    peak = select(is_stuck(slip), m["peakFactor"], 1)
    command, first = clamp(m.signal("command")), m.speed(m.component.flanges[0].name)
    return plates.plates_row(m, "friction", slip, command, peak * m["maxTorque"], first)


def viscous_row(m: Equations, slip: Expr, share: Value = 1, *, starts_closed: bool = False) -> Row:
    """Needs `viscousCoef` and `VISCOUS_TORQUE`. `share` scales both."""
    cap = m.let("viscousCap", share * m.following("viscousTorque", 10 * m["viscousCoef"]))
    give = 1 / maximum(share * m["viscousCoef"], TINY)
    return m.row("viscous", slip, -cap, cap, compliance=give, starts_closed=starts_closed)


def report_friction(
    m: Equations, row: Row, slip: str = "Speed of b minus a", torque: str = "Positive when a drives b"
) -> None:
    """The outputs of every friction element, with what its slip and torque mean."""
    m.output("slip", row.slip_after, "rad/s", slip)
    m.output("torque", row.torque, "N.m", torque)
    m.output("capacity", row.upper, "N.m", "The most that it can carry")


def sensed(m: Equations, name: str, torque: Expr) -> Expr:
    """An estimate of a solved torque from earlier substeps, for use in a bound.

    A bound that feeds back on its own torque would alternate with a plain one-step lag. Moving halfway
    each substep settles it for any loop gain from −3 to 1.
    """
    estimate = m.state(name, unit="N.m")
    moved = (estimate.before + torque) / 2
    estimate.update = faded(moved, _NO_TORQUE)
    return estimate.before
