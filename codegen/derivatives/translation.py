"""Turns SymPy expressions into CasADi's, such that each has a derivative everywhere."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce

import casadi
from casadi import SX
from sympy import Expr, Symbol

from halfshaft.model.base.definitions import Recipe, worked_out
from halfshaft.model.language import opaque
from halfshaft.model.language.operations import OPERATIONS

#: Stands for infinity, so that no operation on a bound gives NaN.
UNBOUNDED = 1e30
# Stands for a divisor of 0. In a branch that is not taken, an infinite slope would make a gradient NaN.
_LEAST_DIVISOR = 1e-60

#: Is given each comparison and the name of what it is part of, and returns the truth to go on with.
Decide = Callable[[SX, str], SX]


class Translation:
    """Where the arguments of a minimum or maximum are equal, the first counts.

    So a clamp passes its value's slope on at both ends, and a pedal at 0 or 1 still has an effect.
    """

    def __init__(
        self,
        definitions: Mapping[Symbol, Expr],
        leaves: Mapping[Symbol, SX],
        decide: Decide = lambda holds, name: holds,
    ) -> None:
        self._definitions, self._decide = definitions, decide
        self._done: dict[Expr, SX] = dict(leaves)

    def give(self, values: Mapping[Symbol, SX]) -> None:
        self._done |= values

    def __call__(self, expression: Expr, name: str = "") -> SX:
        names = {expression: name}  # of the definition that each part is met in

        def recipe(current: Expr) -> Recipe[SX]:
            parts = (self._definitions[current],) if current.is_Symbol else current.args
            names.update(dict.fromkeys(parts, current.name if current.is_Symbol else names[current]))
            return parts[::-1], lambda *done: self._combined(current, done[::-1], names[current])

        return worked_out(expression, self._done, recipe)

    def _combined(self, expression: Expr, parts: Sequence[SX], name: str) -> SX:
        if expression.is_Symbol or isinstance(expression, opaque.Faded):
            return parts[0]
        if expression.is_Atom:
            return SX(max(-UNBOUNDED, min(float(expression), UNBOUNDED)))
        if expression.is_Add or expression.is_Mul:
            return reduce(operator.add if expression.is_Add else operator.mul, parts)
        if expression.is_Pow:
            return _power(parts[0], parts[1], expression.exp)
        if not isinstance(expression, opaque.Opaque):
            # The series that the C uses have kinks, which these have not.
            return SX(getattr(casadi, expression.func.__name__)(*parts))

        def decided(holds: SX) -> SX:
            return holds if holds.is_constant() else self._decide(holds, name)

        first, last = parts[0], parts[-1]
        match expression:
            case opaque.Minimum():
                return casadi.if_else(decided(last < first), last, first)
            case opaque.Maximum():
                return casadi.if_else(decided(first < last), last, first)
            case opaque.Magnitude():
                return casadi.if_else(decided(first < 0), -first, first)
        value = OPERATIONS[expression.func].generate(casadi, *parts)
        return decided(value) if isinstance(expression, opaque.Less | opaque.Equal) else value


def _power(base: SX, exponent: SX, stated: Expr) -> SX:
    if stated.is_Integer:
        return (base if stated > 0 else base + _LEAST_DIVISOR * (base == 0)) ** int(stated)
    return casadi.if_else(base > 0, base, _LEAST_DIVISOR) ** exponent
