"""What springs share, and the flanks of a joint with play."""

from sympy import Expr, S

from halfshaft.model.language import springs
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, UNBOUNDED, clamp, maximum, minimum, select
from halfshaft.model.language.parameters import Choice
from halfshaft.model.language.primitives import Memory, Row
from halfshaft.model.language.springs import settled as settled
from halfshaft.model.language.springs import spring_row as spring_row

INTEGRATION = Choice(
    "integration",
    "trapezoidal",
    "Trapezoidal keeps the energy of any vibration that the substep can follow; backward Euler damps all",
    ("trapezoidal", "backwardEuler"),
)
#: Each flank, with the sign of the twist at which it touches.
_FLANKS = {"drive": 1, "coast": -1}


def is_damped(m: Equations) -> bool:
    """Needs `INTEGRATION`."""
    return bool(m.option("integration") == "backwardEuler")


def rigid_flanks(m: Equations, slip: Expr, twist: Memory, reach: Expr) -> list[Row]:
    """Each allows just the speed that closes what is left of the gap in one substep."""
    rows = [
        m.row(
            name, side * slip, -UNBOUNDED, 0, bias=(side * twist.before - reach) / m.step, starts_closed=True
        )
        for name, side in _FLANKS.items()
    ]
    twist.update = clamp(twist.before + m.step * rows[0].slip_after, -reach, reach)
    return rows


def elastic_flanks(
    m: Equations,
    slip: Expr,
    twist: Memory,
    reach: Expr,
    stiffness: Expr,
    damping: Expr,
    *,
    smooth: bool = False,
) -> list[Row]:
    """In the substep in which a flank lands, only its end counts as pressed, so that landing makes no energy.

    With `smooth`, the damping is lowered while the flanks close, so that it adds no more than the spring gives.
    """
    weight = S.One if is_damped(m) else springs.end_weight(m, slip)
    rows = []
    for name, side in _FLANKS.items():
        depth = m.let(f"{name}Depth", side * twist.before - reach)
        closing = maximum(side * slip, TINY)
        most = stiffness * (depth + m.step * closing / 2) / closing
        rows.append(
            spring_row(
                m,
                name,
                side * slip,
                (-UNBOUNDED, 0),
                stiffness=stiffness,
                damping=select(depth > 0, minimum(damping, most) if smooth else damping, 0),
                twist=select(depth > 0, depth, weight * depth),
                weight=weight,
                starts_closed=True,
            )
        )
    springs.must_follow(m, rows[0], stiffness, damping)
    twist.update = settled(twist.before + m.step * springs.twist_rate(rows[0], weight))
    before, after = (maximum(abs(angle) - reach, 0) for angle in (twist.before, twist.after))
    m.stores(stiffness * before**2 / 2, stiffness * after**2 / 2)
    return rows
