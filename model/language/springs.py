"""A linear spring and damper as one row, integrated by the trapezoidal rule or by backward Euler."""

from typing import NamedTuple

from sympy import Expr, S

from halfshaft.model.language.core import Core
from halfshaft.model.language.functions import TINY, UNBOUNDED, Value, any_of, faded, less, maximum, select
from halfshaft.model.language.primitives import Memory, Row, Vibration

# rad. A fading twist is cut off here.
_NO_TWIST = 1e-20
# rad/s. Smaller changes of slip are the solver's rounding.
_NO_RINGING = 1e-8


class Spring(NamedTuple):
    twist: Memory
    row: Row  # its torque opposes the twist


def end_weight(m: Core, slip: Expr, prefix: str = "") -> Expr:
    """How much of a substep's rate is taken at its end: a half, by the trapezoidal rule.

    That rule turns a vibration that is too fast for the substep into ringing that never fades. So a slip
    that has gone up, down and up again gets backward Euler until it stops doing that.
    """
    change, turns = m.state(f"{prefix}slipChange"), m.state(f"{prefix}turnsInARow", kind="timer")
    change.update = m.after(slip) - slip
    turns.update = select(less(change.before * change.after, -(_NO_RINGING**2)), turns.before + 1, 0)
    return m.let(f"{prefix}endWeight", select(any_of(m.cautious, less(1, turns.before)), 1, S.Half))


def spring_row(
    m: Core,
    name: str,
    slip: Expr,
    bounds: tuple[Value, Value] = (-UNBOUNDED, UNBOUNDED),
    *,
    stiffness: Value,
    damping: Value,
    twist: Expr,
    weight: Value = 1,
    starts_closed: bool = False,
    vibrates: bool = False,
) -> Row:
    """The torque is −stiffness · (twist + weight · h · rate) − damping · rate, with `twist_rate`'s rate.

    With `vibrates`, the build says so if the substep cannot follow it. A spring that stands in for a rigid
    joint does not need to be followed.
    """
    give = m.let(f"{name}Give", 1 / maximum(weight * (damping + weight * m.step * stiffness), TINY))
    bias = give * stiffness * twist + (1 / S(weight) - 1) * slip
    row = m.row(name, slip, *bounds, compliance=give, bias=bias, starts_closed=starts_closed)
    if vibrates:
        must_follow(m, row, stiffness, damping)
    return row


def must_follow(m: Core, row: Row, stiffness: Value, damping: Value) -> None:
    m.statement.vibrations.append(Vibration(row, S(stiffness), S(damping)))


def twist_rate(row: Row, weight: Value) -> Expr:
    return row.slip + weight * (row.slip_after - row.slip)


def settled(twist: Expr) -> Expr:
    return faded(twist, _NO_TWIST)
