"""How the two capacities of a shift become commands to real clutches and brakes."""

from sympy import Add, Expr, S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, maximum, select
from halfshaft.model.language.parts import CommandedFriction, Dog, Freewheel
from halfshaft.model.library.control.shift.calibration import GARAGE_SPEED
from halfshaft.model.library.control.shift.clutch_table import ClutchTable, by_gear
from halfshaft.model.library.control.shift.controller import ShiftController

_KISS = 1e-9  # a command that fills an element, or keeps it filled, and carries no torque
_SETTLING = 2.5  # time constants in which the offgoing element's pressure falls to what its load needs
_SETTLING_RATE = (
    30  # rad/s² of the input's inertia; stands for the drag of wet plates on shafts that idle in neutral
)
_UNLOADED = S(1) / 5  # stands for the torque factor of an element that only holds idle shafts


def time_to_ready(m: Equations, element: CommandedFriction) -> Expr:
    fill = S.Zero if element.fill_time is None else element.fill_time + m.step
    return fill if element.pressure_lag is None else maximum(fill, _SETTLING * element.pressure_lag)


def work(m: Equations, control: ShiftController, table: ClutchTable) -> tuple[Expr, Expr]:
    """Commands each clutch and brake, and returns what the offgoing and the oncoming elements take from the input."""
    offgoing, oncoming = [], []
    elements: dict[str, CommandedFriction | Dog | Freewheel] = {
        **table.frictions,
        **table.dogs,
        **table.freewheels,
    }
    # All but one of first gear's tie nothing to the output, and so keep the idle shafts in step with the input.
    settling = [name for name in table.gears[1].torque_factors if name in table.frictions][1:]
    is_slow = abs(table.ratios[1] * m.speed("output")) < GARAGE_SPEED
    rests = m.let("rests", (control.gear == 0) & is_slow)
    settling_torque = _SETTLING_RATE * control.units.own_inertia
    for name, element in elements.items():
        own = {n: gear.torque_factors[name] for n, gear in table.gears.items() if name in gear.torque_factors}
        was_closed = m.let(f"{name}:wasClosed", table.holds(name, control.left))
        is_closed = m.let(f"{name}:isClosed", table.holds(name, control.gear))
        factors = {number: _UNLOADED if factor is S.Zero else factor for number, factor in own.items()}
        factor = m.let(f"{name}:factor", by_gear(select(is_closed, control.gear, control.left), factors))
        if isinstance(element, CommandedFriction):
            capacity = abs(factor) * select(is_closed, control.oncoming, control.offgoing)
            slips, capacity = control.for_element(was_closed != is_closed, capacity)
            if name in settling:
                slips, capacity = slips | rests, select(rests, settling_torque, capacity)
            m.drive(name, "command", select(slips, _command(m, element, capacity), is_closed))
            if pressure := element.pressure:
                pressure.initial = is_closed  # rather than the command, which looks at it
        torque = element.row.torque
        offgoing.append((select(is_closed, 0, factor), torque))
        oncoming.append((select(was_closed, 0, factor), torque))
    return m.let("shed", _at_the_input(offgoing)), m.let("taken", _at_the_input(oncoming))


def _at_the_input(factors_and_torques: list[tuple[Expr, Expr]]) -> Expr:
    """The input torque that explains them best, which is exact for one element."""
    size = maximum(Add(*(factor**2 for factor, _ in factors_and_torques)), TINY)
    return Add(*(factor * torque for factor, torque in factors_and_torques)) / size


def _command(m: Equations, element: CommandedFriction, capacity: Expr) -> Expr:
    """Allows for the element's friction law, its fade and the lag of its pressure."""
    command = capacity / maximum(element.full_capacity, TINY)
    if element.pressure and element.pressure_lag is not None:
        command = clamp(command) + element.pressure_lag / m.step * (clamp(command) - element.pressure.before)
    return command if element.fill_time is None else maximum(command, _KISS)
