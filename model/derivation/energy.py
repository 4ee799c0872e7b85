"""Books every component's energy: what it supplies, stores and loses.

Work is torque times the mean of the speeds before and after a substep, which is exactly what the substep
adds to the kinetic energy.
"""

from collections.abc import Iterable

from sympy import Add, Expr, S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import less
from halfshaft.model.language.primitives import speed_after, speed_of

# W. A gain below this is rounding, or the solver's tolerance times a torque.
_NEGLIGIBLE_GAIN = 1e-6


def book_energy(m: Equations) -> Expr:
    """Adds `power`, `storedEnergy`, `powerLoss` and `lossEnergy` where they apply, and returns the loss."""
    statement = m.statement
    powers = [(t.supplies, t.applied * (speed_of(t.port) + speed_after(t.port))) for t in statement.torques]
    powers += [(row.supplies, row.torque * (row.slip + row.slip_after)) for row in statement.rows]
    if supplied := [power for supplies, power in powers if supplies]:
        m.output("power", Add(*supplied) / 2, "W", "Mean power put into the drivetrain over the last substep")

    book_stored_energy(m)

    passive = [power for supplies, power in powers if not supplies]
    if not passive:
        return S.Zero
    released = Add(*(before - after for before, after in statement.stored_energy))
    loss = m.let("powerLoss", released / m.step - S.Half * m.let("twicePassivePower", Add(*passive)))
    total = m.state("lossEnergy")
    total.update = total.before + m.step * loss
    m.output("powerLoss", loss, "W", "Mean power lost over the last substep")
    m.output("lossEnergy", total.after, "J", "Energy lost since the start")
    return loss


def book_stored_energy(m: Equations) -> None:
    stored = [inertia.value * speed_after(inertia.port) ** 2 / 2 for inertia in m.statement.inertias]
    stored += [after for _, after in m.statement.stored_energy]
    if stored:
        m.output("storedEnergy", Add(*stored), "J", "Kinetic and elastic energy")


def gained_energy(losses: Iterable[Expr]) -> Expr:
    """Whether the passive parts together made energy, as an undamped spring can when friction sticks."""
    return less(Add(*losses), -_NEGLIGIBLE_GAIN)
