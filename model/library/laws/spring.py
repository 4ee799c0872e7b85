"""A linear spring and damper as one row, integrated by the trapezoidal rule or by backward Euler."""

from sympy import Expr, S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    TINY,
    UNBOUNDED,
    Value,
    any_of,
    less,
    magnitude,
    maximum,
    select,
)
from halfshaft.model.language.parameters import Choice
from halfshaft.model.language.primitives import Row

# rad. A fading twist is cut off here, before it reaches the slow subnormal numbers.
_NO_TWIST = 1e-20
# rad/s. Smaller changes of slip are the solver's rounding.
_NO_RINGING = 1e-8

INTEGRATION = Choice(
    "integration",
    "trapezoidal",
    "Trapezoidal keeps the energy of any vibration that the substep can follow; backward Euler damps all",
    ("trapezoidal", "backwardEuler"),
)


def end_weight(m: Equations) -> Expr:
    """How much of a substep's rate is taken at its end. Needs `INTEGRATION` and the flanges `a` and `b`.

    The trapezoidal rule turns a vibration that is too fast for the substep into ringing that never fades.
    So a slip that has gone up, down and up again gets backward Euler until it stops doing that.
    """
    if m.option("integration") == "backwardEuler":
        return S.One
    change, turns = m.state("slipChange"), m.state("turnsInARow")
    change.update = m.speed_after("a") - m.speed_after("b") - (m.speed("a") - m.speed("b"))
    turns.update = select(less(change.before * change.after, -(_NO_RINGING**2)), turns.before + 1, 0)
    return m.let("endWeight", select(any_of(m.cautious, less(1, turns.before)), 1, S.Half))


def spring_row(
    m: Equations,
    name: str,
    slip: Expr,
    bounds: tuple[Value, Value] = (-UNBOUNDED, UNBOUNDED),
    *,
    stiffness: Expr,
    damping: Expr,
    twist: Expr,
    weight: Value = 1,
    starts_closed: bool = False,
) -> Row:
    """The torque is −stiffness · (twist + weight · h · rate) − damping · rate, with `twist_rate`'s rate."""
    give = m.let(f"{name}Give", 1 / maximum(weight * (damping + weight * m.step * stiffness), TINY))
    bias = give * stiffness * twist + (1 / S(weight) - 1) * slip
    return m.row(name, slip, *bounds, compliance=give, bias=bias, starts_closed=starts_closed)


def twist_rate(row: Row, weight: Value) -> Expr:
    return row.slip + weight * (row.slip_after - row.slip)


def settled(twist: Expr) -> Expr:
    return select(less(magnitude(twist), _NO_TWIST), 0, twist)
