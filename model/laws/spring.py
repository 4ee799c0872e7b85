"""A linear spring and damper as one row, integrated by the trapezoidal rule or by backward Euler."""

from sympy import Expr, S

from halfshaft.model.equations import Equations
from halfshaft.model.functions import TINY, UNBOUNDED, Value, less, magnitude, maximum, select
from halfshaft.model.parameters import Choice
from halfshaft.model.primitives import Row

# rad. A fading twist is cut off here, before it reaches the slow subnormal numbers.
_NO_TWIST = 1e-20

INTEGRATION = Choice(
    "integration",
    "trapezoidal",
    "Trapezoidal keeps a vibration's energy. Backward Euler damps one too fast for the substep to follow",
    ("trapezoidal", "backwardEuler"),
)


def end_weight(m: Equations) -> Expr:
    """How much of a substep's rate is taken at its end. Needs `INTEGRATION`."""
    if m.option("integration") == "backwardEuler":
        return S.One
    return m.let("endWeight", select(m.cautious, 1, S.Half))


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
