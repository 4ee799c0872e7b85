"""What users call the numbers that a model stores."""

from typing import NamedTuple

from sympy import Expr, Symbol

from halfshaft.model.system import System

_QUANTITIES = {"V": "voltage", "K": "temperature"}


class Named(NamedTuple):
    name: str
    unit: str


def state_names(system: System) -> list[Named]:
    """In the order of `stored_in`. Each goes by its component's output, if one shows just that number."""
    taken = {variable.name for variable in (*system.parameters, *system.inputs, *system.outputs)}
    shown = {variable.name: _resolved(system, value) for variable, value in system.outputs.items()}

    def named(stored: Symbol, unit: str, plain: str, *preferred: str) -> Named:
        name = next((name for name in (*preferred, plain) if shown.get(name) == stored), None)
        return Named(name or (f"{plain}State" if plain in taken else plain), unit)

    names = []
    for speed in system.speeds:
        quantity, component = _QUANTITIES.get(speed.unit, "speed"), speed.name.rpartition(".")[0]
        names.append(named(speed.after, speed.unit, f"{speed.name}.{quantity}", f"{component}.{quantity}"))
    names += [Named(f"{row.name}.lastTorque", "N.m") for row in system.constraints]
    return names + [named(state.after, state.unit, state.name.replace(":", ".")) for state in system.states]


def _resolved(system: System, value: Expr) -> Expr:
    while value in system.definitions:
        value = system.definitions[value]
    return value
