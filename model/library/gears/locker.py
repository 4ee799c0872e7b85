"""A differential's elastic lock: a spring and damper that slips at a cap."""

from sympy import Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import select
from halfshaft.model.language.primitives import Row
from halfshaft.model.library.shaft.spring import settled, spring_row


def elastic_lock(m: Equations, slip: Expr, active: Expr) -> Row:
    """Backward Euler, so that no stiffness rings. The twist follows the torque, so it stops growing at the cap."""
    stiffness = m.following("lockSpring", m["lockTorque"])
    damping = m.following("lockDamp", stiffness / 1000)
    twist = m.state("twist", 0, "rad", "continuous")
    cap = m.let("lockCap", select(active, m["lockTorque"], 0))
    row = spring_row(m, "spring", slip, (-cap, cap), stiffness=stiffness, damping=damping, twist=twist.before)
    twist.update = select(active, settled(row.compliance * (damping * twist.before - m.step * row.torque)), 0)
    m.stores(stiffness * twist.before**2 / 2, stiffness * twist.after**2 / 2)
    return row
