"""Which parameters the outputs follow before the first step."""

from functools import reduce
from operator import or_

from sympy import Expr

from halfshaft.model.base.definitions import free_in, in_dependency_order
from halfshaft.model.system import STEP, TIME, System


def first_dependencies(system: System) -> list[list[int]]:
    """For each output, positions among the parameters; the one past their end stands for the start time.

    The first outputs read no input that was set, but each input's start value.
    """
    stored = (*system.speeds, *system.constraints, *system.states)
    starts = {each.before: each.initial for each in stored} | {each.after: each.before for each in stored}
    # A bit for each, since sets of them would be slow to join along a chain of shafts.
    bits = {symbol: 1 << position for position, symbol in enumerate((*system.parameters.values(), TIME))}
    bits[STEP] = 1  # it starts as MaxSubstep

    def bits_of(expression: Expr) -> int:
        return reduce(or_, (bits.get(symbol, 0) for symbol in free_in(expression)), 0)

    for symbol, value in in_dependency_order({**system.definitions, **starts}).items():
        bits[symbol] = bits_of(value)
    found = (f"{bits_of(value):b}"[::-1] for value in system.outputs.values())
    return [[position for position, digit in enumerate(digits) if digit == "1"] for digits in found]
