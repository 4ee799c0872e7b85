"""Turns rates into updates, by the linearly implicit Euler method: (1 − h·J)·Δx = h·rate."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sympy import Add, Expr, S, Symbol

from halfshaft.model.base.definitions import symbols_in
from halfshaft.model.language.core import Core
from halfshaft.model.language.functions import UNBOUNDED, faded, maximum, minimum
from halfshaft.model.language.primitives import Memory


class Rate(NamedTuple):
    state: Memory
    value: Expr
    lower: Expr
    upper: Expr


def integrate(m: Core, rates: Sequence[Rate]) -> None:
    """J holds the slopes by the component's own states, so states that pull on each other stay stable too.

    A state that feeds itself, and grows, is stepped explicitly: 1 − h·J could reach 0.
    """
    slopes = _Slopes(m, {rate.state.before: number for number, rate in enumerate(rates)})
    jacobian = [slopes.of(rate.value) for rate in rates]
    matrix = [{j: -m.step * slope for j, slope in row.items()} for row in jacobian]
    for i, row in enumerate(matrix):
        row[i] = 1 + maximum(row.get(i, S.Zero), 0)
    changes = _solved(m, matrix, [m.step * rate.value for rate in rates])
    for rate, row, change in zip(rates, jacobian, changes, strict=True):
        value = rate.state.before + change
        value = faded(value) if row else value
        value = value if rate.lower == -UNBOUNDED else maximum(value, rate.lower)
        rate.state.update = value if rate.upper == UNBOUNDED else minimum(value, rate.upper)


class _Slopes:
    """Derivatives by the numbered states, through the component's `let` names."""

    def __init__(self, m: Core, states: Mapping[Symbol, int]) -> None:
        self._m = m
        self._known: dict[Symbol, dict[int, Expr]] = {state: {i: S.One} for state, i in states.items()}

    def of(self, value: Expr) -> dict[int, Expr]:
        terms: dict[int, list[Expr]] = {}
        for symbol in symbols_in(value):
            for state, slope in self._of_name(symbol).items():
                terms.setdefault(state, []).append(value.diff(symbol) * slope)
        sums = {state: Add(*each) for state, each in sorted(terms.items())}
        return {state: slope for state, slope in sums.items() if slope != S.Zero}

    def _of_name(self, symbol: Symbol) -> dict[int, Expr]:
        if symbol not in self._known:
            slopes = self.of(self._m.statement.definitions.get(symbol, S.Zero))
            self._known[symbol] = {state: _named(self._m, slope) for state, slope in slopes.items()}
        return self._known[symbol]


def _solved(m: Core, matrix: list[dict[int, Expr]], right: list[Expr]) -> list[Expr]:
    """Gaussian elimination in the order given; the diagonal starts at 1 or more."""
    for i, pivot in enumerate(matrix):
        for k in (k for k in range(i + 1, len(matrix)) if i in matrix[k]):
            factor = _named(m, matrix[k].pop(i) / pivot[i])
            for j in (j for j in pivot if j > i):
                matrix[k][j] = _named(m, matrix[k].get(j, S.Zero) - factor * pivot[j])
            right[k] = _named(m, right[k] - factor * right[i])
    for i in reversed(range(len(matrix))):
        later = Add(*(entry * right[j] for j, entry in matrix[i].items() if j > i))
        right[i] = (right[i] - later) / matrix[i][i]
        if any(i in row for row in matrix[:i]):
            right[i] = _named(m, right[i])
    return right


def _named(m: Core, value: Expr) -> Expr:
    return value if value.is_Atom else m.let(f"rates:{len(m.statement.definitions)}", value)
