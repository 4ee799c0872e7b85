"""Chooses the modes and inputs whose consequences are worked out only when they change."""

from collections import Counter
from collections.abc import Iterator

import sympy
from sympy import Expr, Symbol

from halfshaft.model.system import STEP, SUBSTEP_COUNT, System

# Operations that an input must spare to be worth watching. One that spares few, such as a throttle or a tire's
# torque, is also likely to change in every step, which would repeat the work of all the others.
_WORTH_WATCHING = 8
_SERIES = (sympy.sin, sympy.cos, sympy.tanh, sympy.atan, sympy.exp, sympy.log)
_SERIES_OPERATIONS = 30


def seldom_changing(system: System) -> set[Symbol]:
    """Any choice gives the right results, since the step watches them. This one is for speed."""
    modes = {state.before for state in system.states if state.kind == "mode"}
    whole = {symbol for variable, symbol in system.inputs.items() if variable.type != "Real"}
    spared = _operations_by_leaf(system, modes | set(system.inputs.values()))
    return {leaf for leaf, count in spared.items() if leaf in modes | whole or count >= _WORTH_WATCHING}


def _operations_by_leaf(system: System, leaves: set[Symbol]) -> Counter[Symbol]:
    """Of the step's operations that depend on nothing but these leaves and constants."""
    depends: dict[Expr, frozenset[Symbol] | None] = {leaf: frozenset([leaf]) for leaf in leaves}
    depends |= dict.fromkeys([*system.parameters.values(), STEP, SUBSTEP_COUNT], frozenset())
    spared: Counter[Symbol] = Counter()

    def of(expression: Expr) -> frozenset[Symbol] | None:
        """None if it depends on anything else."""
        if expression.is_Symbol:
            return depends.get(expression)
        if expression not in depends:
            parts = [part for part in map(of, expression.args) if part is not None]
            found = frozenset().union(*parts) if len(parts) == len(expression.args) else None
            depends[expression] = found
            spared.update(dict.fromkeys(found or (), _SERIES_OPERATIONS if expression.func in _SERIES else 1))
        return depends[expression]

    for symbol, value in system.definitions.items():
        depends[symbol] = of(value)
    for expression in _roots(system):
        of(expression)
    return spared


def _roots(system: System) -> Iterator[Expr]:
    for row in system.constraints:
        yield from (row.lower, row.upper, row.bias, row.compliance)
    yield from (shaft.torque for shaft in system.shafts)
    yield from (state.update for state in system.states)
