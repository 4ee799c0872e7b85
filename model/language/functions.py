"""The functions that equations may use beyond + − × ÷ and powers. A condition is a number, 1 or 0."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import TypeAlias

import sympy
from sympy import Add, Expr, Rational, S, oo, pi, sympify

from halfshaft.model.language.opaque import (
    Both,
    Either,
    Equal,
    Faded,
    Floor,
    Less,
    Magnitude,
    Maximum,
    Minimum,
    Not,
    Select,
)

Value: TypeAlias = Expr | float
Points: TypeAlias = Sequence[tuple[Expr, Expr]]

#: A bound that is never reached. Select it; never multiply it by what may be 0.
UNBOUNDED = oo
#: One rpm, in rad/s.
RPM = pi / 30
#: Stands in for a divisor of 0 where the quotient may just as well be huge.
TINY = 1e-12


def exact(number: float) -> Expr:
    """The fraction that the number reads as: 0.1 is 1/10."""
    return Rational(repr(float(number)))


def as_expression(value: Value) -> Expr:
    """Python's and SymPy's own truth values become conditions."""
    given = sympify(value)
    if isinstance(given, Expr):
        return given
    if given.is_Relational:
        left, right = given.args
        below, above, same = Less(left, right), Less(right, left), Equal(left, right)
        return {"<": below, ">": above, "==": same, ">=": Not(below), "<=": Not(above), "!=": Not(same)}[
            given.rel_op
        ]
    joined = {sympy.And: all_of, sympy.Or: any_of, sympy.Not: negation}.get(given.func)
    return joined(*given.args) if joined else {S.true: S.One, S.false: S.Zero}[given]  # type: ignore[operator]


def select(condition: Value, chosen: Value, otherwise: Value) -> Expr:
    return Select(as_expression(condition), chosen, otherwise)


def less(left: Value, right: Value) -> Expr:
    return Less(left, right)


def greater(left: Value, right: Value) -> Expr:
    return Less(right, left)


def equal(left: Value, right: Value) -> Expr:
    return Equal(left, right)


def negation(condition: Value) -> Expr:
    return Not(as_expression(condition))


def all_of(*conditions: Value) -> Expr:
    return reduce(Both, map(as_expression, conditions), S.One)


def any_of(*conditions: Value) -> Expr:
    return reduce(Either, map(as_expression, conditions), S.Zero)


def minimum(*values: Value) -> Expr:
    return sympify(reduce(Minimum, values))


def maximum(*values: Value) -> Expr:
    return sympify(reduce(Maximum, values))


def magnitude(value: Value) -> Expr:
    return Magnitude(value)


def clamp(value: Value, low: Value = 0, high: Value = 1) -> Expr:
    return Minimum(Maximum(value, low), high)


def between(value: Value, low: Value, high: Value) -> Expr:
    """Whether low < value < high."""
    return all_of(less(low, value), less(value, high))


def floor(value: Value) -> Expr:
    return Floor(value)


def faded(value: Value, least: float = 1e-30) -> Expr:
    """0 once a decaying value is under `least`, so that it never reaches the slow subnormal numbers."""
    return Faded(value, least)


sin, cos, tanh, atan, exp, log, sqrt = (
    sympy.sin,
    sympy.cos,
    sympy.tanh,
    sympy.atan,
    sympy.exp,
    sympy.log,
    sympy.sqrt,
)


def power(base: Value, exponent: Value) -> Expr:
    """For a base of 0 or more. `**` does the same, and with a whole exponent takes any base."""
    if sympify(exponent).is_number:
        return sympify(base) ** exponent
    return select(equal(base, 0), equal(exponent, 0), sympy.Pow(base, exponent))


def pick(index: Value, choices: Sequence[Value], first: int = 0) -> Expr:
    """The choice numbered `index`, counting from `first`; 0 for an index outside the list."""
    return Add(*(select(equal(index, number), choice, 0) for number, choice in enumerate(choices, first)))


def lookup(x: Value, points: Points) -> Expr:
    """Linear between the points, whose first values rise, and flat beyond both ends."""
    rises = ((y1 - y0) / (x1 - x0) * (clamp(x, x0, x1) - x0) for (x0, y0), (x1, y1) in pairwise(points))
    return Add(points[0][1], *rises)


def lookup_slope(x: Value, points: Points) -> Expr:
    """The derivative of `lookup`."""
    return Add(
        *(
            select(all_of(negation(less(x, x0)), less(x, x1)), (y1 - y0) / (x1 - x0), 0)
            for (x0, y0), (x1, y1) in pairwise(points)
        )
    )


def lookup2d(x: Value, y: Value, grid: Sequence[Sequence[Expr]]) -> Expr:
    """Bilinear, and flat beyond the edges. As in a `Grid`, x runs down the first column and y along the first row."""
    (_, *ys), *rows = grid

    def along(values: Sequence[Expr]) -> Expr:
        return lookup(y, list(zip(ys, values, strict=True)))

    def rise(low: Sequence[Expr], high: Sequence[Expr]) -> Expr:
        slopes = [(b - a) / (high[0] - low[0]) for a, b in zip(low[1:], high[1:], strict=True)]
        return along(slopes) * (clamp(x, low[0], high[0]) - low[0])

    return Add(along(rows[0][1:]), *(rise(low, high) for low, high in pairwise(rows)))
