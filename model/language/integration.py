"""Turns rates into updates, by the linearly implicit Euler method: (1 − h·J)·Δx = h·rate."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from sympy import Add, Expr, S

from halfshaft.model.language.core import Core
from halfshaft.model.language.functions import UNBOUNDED, faded, maximum, minimum
from halfshaft.model.language.primitives import Memory
from halfshaft.model.language.slopes import Differentiation


class Rate(NamedTuple):
    state: Memory
    value: Expr
    lower: Expr
    upper: Expr


def integrate(m: Core, rates: Sequence[Rate]) -> None:
    """J holds the slopes by the component's own states, so states that pull on each other stay stable too.

    A state that feeds itself, and grows, is stepped explicitly: 1 − h·J could reach 0.
    """

    @cache
    def named(value: Expr) -> Expr:
        is_plain = value.is_Atom or value.is_number
        return value if is_plain else m.let(f"rates:{len(m.statement.definitions)}", value)

    slopes_of = Differentiation([rate.state.before for rate in rates], m.statement.definitions, named)
    jacobian = [slopes_of(rate.value) for rate in rates]
    matrix = [{j: -m.step * slope for j, slope in row.items()} for row in jacobian]
    for i, row in enumerate(matrix):
        row[i] = 1 + maximum(row.get(i, S.Zero), 0)
    changes = _solved(matrix, [m.step * rate.value for rate in rates], named)
    for rate, slopes, change in zip(rates, jacobian, changes, strict=True):
        value = rate.state.before + change
        value = faded(value) if slopes else value
        value = value if rate.lower == -UNBOUNDED else maximum(value, rate.lower)
        rate.state.update = value if rate.upper == UNBOUNDED else minimum(value, rate.upper)


def _solved(matrix: list[dict[int, Expr]], right: list[Expr], named: Callable[[Expr], Expr]) -> list[Expr]:
    """Gaussian elimination on the diagonal, which starts at 1 or more.

    The state that is coupled to the fewest others goes first, so a chain or a star stays sparse.
    """
    side = len(matrix)  # the right side is one more column
    # The terms of each entry. They are added up once, when it is needed.
    rows = {i: {j: [entry] for j, entry in (row | {side: right[i]}).items()} for i, row in enumerate(matrix)}
    readers = {j: {i for i in rows if j in rows[i]} - {j} for j in rows}
    pivots: dict[int, dict[int, Expr]] = {}
    while rows:
        i = min(rows, key=lambda i: (len(rows[i]) - 2) * len(readers[i]))
        pivot = {j: Add(*terms) for j, terms in rows.pop(i).items()}
        pivots[i] = pivot = {j: named(entry) for j, entry in pivot.items()} if readers[i] else pivot
        for k in sorted(readers[i]):
            factor = named(-named(Add(*rows[k].pop(i))) / pivot[i])
            for j in (j for j in pivot if j != i):
                rows[k].setdefault(j, []).append(factor * pivot[j])
        for j in pivot.keys() - {i, side}:
            readers[j] = (readers[j] | readers[i]) - {i, j}
    changes: dict[int, Expr] = {}
    for i, pivot in reversed(pivots.items()):
        later = Add(*(entry * changes[j] for j, entry in pivot.items() if j not in (i, side)))
        change = (pivot[side] - later) / pivot[i]
        changes[i] = named(change) if any(i in other for k, other in pivots.items() if k != i) else change
    return [changes[i] for i in range(side)]
