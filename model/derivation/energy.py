"""Books every component's energy: what it supplies, stores and loses.

Work is torque times the mean of the speeds before and after a substep, which is exactly what the substep
adds to the kinetic energy. A current works at the voltage that the substep solved, and heat flow is power.
"""

from collections.abc import Iterable

from sympy import Add, Expr, S

from halfshaft.model.language.component import HEAT
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import less
from halfshaft.model.language.graph import Port
from halfshaft.model.language.primitives import Inertia, Row, speed_after, speed_of

# W. A gain below this is rounding, or the solver's tolerance times a torque.
_NEGLIGIBLE_GAIN = 1e-6


def book_energy(m: Equations) -> Expr:
    """Adds `power`, `storedEnergy`, `powerLoss` and `lossEnergy` where they apply, and returns the loss."""
    statement = m.statement
    powers = [(t.supplies, t.applied * _twice_effort(m, t.port)) for t in statement.torques]
    powers += [(row.supplies, row.torque * _twice_row_effort(m, row)) for row in statement.rows]
    if supplied := [power for supplies, power in powers if supplies]:
        m.output("power", Add(*supplied) / 2, "W", "Mean power put into the drivetrain over the last substep")

    book_stored_energy(m)

    passive = [power for supplies, power in powers if not supplies and power != S.Zero]
    # A capacitance takes its charge at the final voltage, and stores less than that.
    passive += [
        -each.value * (speed_after(each.port) - speed_of(each.port)) ** 2 / m.step
        for each in statement.inertias
        if m.graph.flanges[each.port].domain == "electric"
    ]
    if not passive:
        return S.Zero
    released = Add(*(before - after for before, after in statement.stored_energy))
    loss = m.let("powerLoss", released / m.step - S.Half * m.let("twicePassivePower", Add(*passive)))
    total = m.state("lossEnergy", 0, "J", "counter")
    total.update = total.before + m.step * loss
    m.output("powerLoss", loss, "W", "Mean power lost over the last substep")
    m.output("lossEnergy", total.after, "J", "Energy lost since the start")
    if HEAT in m.component.flanges:
        _send_as_heat(m, loss)
    return loss


def _twice_effort(m: Equations, port: Port) -> Expr:
    """What a torque, a current or a heat flow is multiplied by to give its power."""
    efforts = {"electric": 2 * speed_after(port), "thermal": S(2)}
    return efforts.get(m.graph.flanges[port].domain, speed_of(port) + speed_after(port))


def _twice_row_effort(m: Equations, row: Row) -> Expr:
    if all(map(m.graph.is_mechanical, row.terms)):
        return row.slip + row.slip_after
    return Add(*(weight * _twice_effort(m, port) for port, weight in row.terms.items()))


def _send_as_heat(m: Equations, loss: Expr) -> None:
    """A substep's loss is known once it is solved, so it flows out in the next."""
    waiting, sent = m.state("heatWaiting", 0, "J"), m.state("heatEnergy", 0, "J", "counter")
    waiting.update, sent.update = m.step * loss, sent.before + waiting.before
    m.inject(HEAT.name, waiting.before / m.step)
    m.output("heatEnergy", sent.after, "J", "The part of lossEnergy that has left through the heat port")


def book_stored_energy(m: Equations) -> None:
    stored = [_stored(m, inertia) for inertia in m.statement.inertias]
    stored += [after for _, after in m.statement.stored_energy]
    if stored:
        kinds = (
            "Kinetic and elastic energy" if all(map(m.graph.is_mechanical, _ports(m))) else "Stored energy"
        )
        m.output("storedEnergy", Add(*stored), "J", kinds)


def _ports(m: Equations) -> list[Port]:
    return [m.port(flange.name) for flange in m.component.flanges]


def _stored(m: Equations, inertia: Inertia) -> Expr:
    """Heat is counted from the temperature at the start, where that is stated."""
    if m.graph.flanges[inertia.port].domain == "thermal":
        return inertia.value * (speed_after(inertia.port) - m.statement.initial_speeds.get(inertia.port, 0))
    return inertia.value * speed_after(inertia.port) ** 2 / 2


def gained_energy(losses: Iterable[Expr]) -> Expr:
    """Whether the passive parts together made energy, as an undamped spring can when friction sticks."""
    return less(Add(*losses), -_NEGLIGIBLE_GAIN)
