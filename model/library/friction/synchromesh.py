"""A synchronised dog clutch: friction brings the speeds together, and then the teeth carry any torque."""

from sympy import Expr, S

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, UNBOUNDED, maximum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.language.primitives import Row
from halfshaft.model.library.friction.element import is_stuck, report_friction

PARAMETERS = (
    Number("engageTorque", 2000, "Input torque reached at engageTime; it keeps growing until the speeds meet", "N.m", POSITIVE, tunable=True),
    Number("engageTime", 0.1, "0 engages within one substep", "s", NON_NEGATIVE, tunable=True),
    Number("inputInertia", 0.01, "Of the input shaft", "kg.m2", NON_NEGATIVE),
)  # fmt: skip


def engage(
    m: Equations, ratio: Expr, is_closed: Expr, changes: Expr = S.Zero, starts_closed: bool = True
) -> Row:
    """Ties the flange `input` to `output`. `changes` is 1 in the substep in which the ratio jumps."""
    meshed, timer = m.state("meshed", int(starts_closed)), m.state("engagingFor")
    holds = m.let("holds", meshed.before & ~changes)
    since = m.let("engagingFor", select(changes, 0, timer.before))
    ramp = m["engageTorque"] * (since + m.step / 2) / maximum(m["engageTime"], TINY)
    capacity = m.let("capacity", select(is_closed, select(holds, UNBOUNDED, ramp), 0))
    slip = ratio * m.speed("output") - m.speed("input")
    row = m.row("teeth", slip, -capacity, capacity, starts_closed=starts_closed)
    meshed.update = is_closed & select(holds, 1, is_stuck(row.slip_after))
    timer.update = select(is_closed & ~holds, since + m.step, 0)

    m.inertia("input", m["inputInertia"])
    report_friction(
        m, row, "What the output asks of the input, minus its speed", "Positive when the input drives"
    )
    m.output("meshed", meshed.after, "", "Whether the teeth are in", "Boolean")
    m.output("speed", m.speed_after("output"), "rad/s", "Of the output")
    return row
