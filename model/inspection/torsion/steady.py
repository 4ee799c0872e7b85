"""The model's expressions at many operating points at once."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Add, Expr, Mul, Pow, Symbol

from halfshaft.model.base.definitions import reached_from
from halfshaft.model.inspection.analysis.point import Point, Points
from halfshaft.model.language import opaque

Array = NDArray[Any]

_NUDGE = 1e-3  # rad/s, rad or N·m: far above rounding, and too little to leave a table's segment

_OPERATIONS: dict[Any, Callable[..., Any]] = {
    Add: lambda *terms: sum(terms),
    Mul: lambda *factors: math.prod(factors),
    Pow: np.float_power,
    opaque.Select: np.where,
    opaque.Entry: lambda index, *entries: np.array(entries)[np.asarray(index, int)],
    opaque.Less: lambda left, right: 1.0 * np.less(left, right),
    opaque.Equal: lambda left, right: 1.0 * np.equal(left, right),
    opaque.Not: lambda holds: 1.0 * np.logical_not(holds),
    opaque.Both: lambda left, right: 1.0 * np.logical_and(left, right),
    opaque.Either: lambda left, right: 1.0 * np.logical_or(left, right),
    opaque.Minimum: np.minimum,
    opaque.Maximum: np.maximum,
    opaque.Magnitude: np.abs,
    opaque.Floor: np.floor,
    opaque.Faded: lambda value, least: value,
    sympy.sin: np.sin,
    sympy.cos: np.cos,
    sympy.tanh: np.tanh,
    sympy.atan: np.arctan,
    sympy.exp: np.exp,
    sympy.log: np.log,
}


class Steady(Point):
    """A `Point` whose given values may be arrays. Each state has the value with which it would start there."""

    def __init__(
        self, points: Points, gear: int, definitions: Mapping[Symbol, Expr], given: Mapping[Symbol, Any]
    ) -> None:
        super().__init__(points, gear, given=given)
        self._definitions, self._given = definitions, given

    def __call__(self, expression: Expr) -> Any:
        with np.errstate(all="ignore"):  # in a branch that is not taken
            return self.number(expression)

    def over(self, expression: Expr, values: Mapping[Symbol, Any], known: dict[Expr, Any]) -> Any:
        """With some `values` changed. What has no axis of speeds is kept in `known`, for the next call."""
        other = Steady(self._points, self._gear, self._definitions, {**known, **self._given, **values})
        found = other(expression)
        known |= {each: value for each, value in other._numbers.items() if getattr(value, "ndim", 0) < 2}
        return found

    def slopes(self, expression: Expr, leaves: Collection[Symbol]) -> dict[Symbol, Any]:
        """By each of the leaves that it reads, with all states and signals held."""
        followed = self._without_signals
        held = {
            s: self(s) for s in sorted(reached_from([expression], followed), key=str) if s not in followed
        }

        def nudged(leaf: Symbol, by: float) -> Any:
            return Steady(self._points, self._gear, followed, {**held, leaf: held[leaf] + by})(expression)

        return {s: (nudged(s, _NUDGE) - nudged(s, -_NUDGE)) / (2 * _NUDGE) for s in held if s in leaves}

    @cached_property
    def _without_signals(self) -> dict[Symbol, Expr]:
        statements = self._points.model.statements.values()
        signals = {symbol for each in statements for symbol, _ in each.signals.values()}
        return {symbol: value for symbol, value in self._definitions.items() if symbol not in signals}

    def number(self, expression: Expr) -> Any:
        if expression not in self._numbers:
            self._numbers[expression] = self._evaluate(expression)
        return self._numbers[expression]

    def _source(self, symbol: Symbol) -> Expr | None:
        return self._definitions[symbol] if symbol in self._definitions else super()._source(symbol)

    def _evaluate(self, expression: Expr) -> Any:
        if not expression.args:
            return super()._evaluate(expression)
        if isinstance(expression, opaque.Select) and not np.ndim(holds := self.number(expression.args[0])):
            return self.number(expression.args[1 if holds else 2])
        values = [self.number(argument) for argument in expression.args]
        if isinstance(expression, Mul) and any(not np.ndim(value) and value == 0 for value in values):
            return 0.0  # which keeps an angle apart from the speed, where the substep has no length
        return _OPERATIONS[expression.func](*values)
