"""How the two capacities of a shift become commands to real clutches and brakes."""

from sympy import Add, Expr, S, Symbol

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, any_of, clamp, lookup, maximum, select
from halfshaft.model.language.primitives import Memory
from halfshaft.model.library.control.shift.clutch_table import ClutchTable, by_gear
from halfshaft.model.library.control.shift.overlap import ShiftControl

_KISS = 1e-9  # a command that fills an element, or keeps it filled, and carries no torque
_SETTLING = 2.5  # time constants in which the offgoing element's pressure falls to what its load needs
_UNLOADED = S(1) / 5  # stands for the torque factor of an element that only holds idle shafts


def time_to_ready(m: Equations, element: Equations) -> Expr:
    fill = element["fillTime"] + m.step if element.given("fillTime") else S.Zero
    return maximum(fill, _SETTLING * element["pressureLag"]) if element.given("pressureLag") else fill


def work(m: Equations, control: ShiftControl, table: ClutchTable) -> tuple[Expr, Expr]:
    """Commands each element, and returns what the offgoing and the oncoming ones take from the input."""
    offgoing, oncoming = [], []
    for name, element in table.elements.items():
        own = {n: gear.torque_factors[name] for n, gear in table.gears.items() if name in gear.torque_factors}
        was_closed = m.let(f"{name}:wasClosed", any_of(*(control.left == number for number in own)))
        is_closed = m.let(f"{name}:isClosed", any_of(*(control.gear == number for number in own)))
        factors = {number: _UNLOADED if factor.is_zero else factor for number, factor in own.items()}
        factor = m.let(f"{name}:factor", by_gear(select(is_closed, control.gear, control.left), factors))
        capacity = abs(factor) * select(is_closed, control.oncoming, control.offgoing)
        m.drive(name, "command", select(was_closed == is_closed, is_closed, _command(m, element, capacity)))
        if pressure := _pressure(element):
            pressure.initial = is_closed  # rather than the command, which looks at it
        torque = element.statement.rows[0].torque
        offgoing.append((select(is_closed, 0, factor), torque))
        oncoming.append((select(was_closed, 0, factor), torque))
    return m.let("shed", _at_the_input(offgoing)), m.let("taken", _at_the_input(oncoming))


def _at_the_input(factors_and_torques: list[tuple[Expr, Expr]]) -> Expr:
    """The input torque that explains them best, which is exact for one element."""
    size = maximum(Add(*(factor**2 for factor, _ in factors_and_torques)), TINY)
    return Add(*(factor * torque for factor, torque in factors_and_torques)) / size


def _pressure(element: Equations) -> Memory | None:
    return next((each for each in element.statement.states if each.name == f"{element.name}.pressure"), None)


def _command(m: Equations, element: Equations, capacity: Expr) -> Expr:
    """Allows for the element's friction law, its fade and the lag of its pressure."""
    full = element["maxTorque"]
    if element.given("frictionBySlip"):
        full *= lookup(abs(element.statement.rows[0].slip), element.points("frictionBySlip"))
    if element.given("fade"):
        full *= Symbol(f"{element.name}.grip")
    command = capacity / maximum(full, TINY)
    if pressure := _pressure(element):
        command = clamp(command) + element["pressureLag"] / m.step * (clamp(command) - pressure.before)
    return maximum(command, _KISS) if element.given("fillTime") else command
