"""The functions that equations may use beyond + − × ÷ and powers. A condition is a number, 1 or 0."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TypeAlias

import sympy
from sympy import Add, Expr, Integer, Rational, S, oo, pi, sympify

from halfshaft.model.language.opaque import (
    Both,
    Either,
    Entry,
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
    """`chosen` where the condition holds, else `otherwise`. A NaN in the other one does no harm."""
    return Select(as_expression(condition), chosen, otherwise)


def less(left: Value, right: Value) -> Expr:
    """`left < right`."""
    return Less(left, right)


def greater(left: Value, right: Value) -> Expr:
    """`left > right`."""
    return Less(right, left)


def equal(left: Value, right: Value) -> Expr:
    """Whether the two are the same number. `==` would compare the formulas."""
    return Equal(left, right)


def negation(condition: Value) -> Expr:
    """`~condition`."""
    return Not(as_expression(condition))


def all_of(*conditions: Value) -> Expr:
    """The conditions joined by `&`; true if there are none."""
    return reduce(Both, map(as_expression, conditions), S.One)


def any_of(*conditions: Value) -> Expr:
    """The conditions joined by `|`; false if there are none."""
    return reduce(Either, map(as_expression, conditions), S.Zero)


def minimum(*values: Value) -> Expr:
    """The least of them."""
    return sympify(reduce(Minimum, values))


def maximum(*values: Value) -> Expr:
    """The greatest of them."""
    return sympify(reduce(Maximum, values))


def magnitude(value: Value) -> Expr:
    """`abs(value)`."""
    return Magnitude(value)


def clamp(value: Value, low: Value = 0, high: Value = 1) -> Expr:
    """The value, held between `low` and `high`."""
    return Minimum(Maximum(value, low), high)


def between(value: Value, low: Value, high: Value) -> Expr:
    """Whether low < value < high."""
    return all_of(less(low, value), less(value, high))


def floor(value: Value) -> Expr:
    """The whole number at or below the value."""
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


def _by_segment(x: Value, knots: Sequence[Expr], value: Callable[[int], Expr]) -> Expr:
    """The `value` of the segment that holds x, or of the nearest. It halves the knots, so few are compared."""

    def among(first: int, last: int) -> Expr:
        if last - first == 1:
            return value(first)
        middle = (first + last) // 2
        return select(less(x, knots[middle]), among(first, middle), among(middle, last))

    return among(0, len(knots) - 1)


def _offset(x: Value, knots: Sequence[Expr], segment: int) -> Expr:
    """From the segment's start. Only in the outer two can x lie beyond it."""
    if segment == 0:
        x = maximum(x, knots[0])
    if segment == len(knots) - 2:
        x = minimum(x, knots[-1])
    return x - knots[segment]


def _slope(knots: Sequence[Expr], values: Sequence[Expr], segment: int) -> Expr:
    return (values[segment + 1] - values[segment]) / (knots[segment + 1] - knots[segment])


def _share(x: Value, knots: Sequence[Expr]) -> Expr:
    """How far along its segment x is, from 0 to 1."""
    return _by_segment(x, knots, lambda i: _offset(x, knots, i) / (knots[i + 1] - knots[i]))


def lookup(x: Value, points: Points) -> Expr:
    """Linear between the points, whose first values rise, and flat beyond both ends."""
    xs, ys = zip(*points, strict=True)
    if len(xs) == 1:
        return as_expression(ys[0])
    return _by_segment(x, xs, lambda i: ys[i] + _slope(xs, ys, i) * _offset(x, xs, i))


def lookup_slope(x: Value, points: Points) -> Expr:
    """The derivative of `lookup`."""
    xs, ys = zip(*points, strict=True)
    if len(xs) == 1:
        return S.Zero
    inside = all_of(negation(less(x, xs[0])), less(x, xs[-1]))
    return select(inside, _by_segment(x, xs, partial(_slope, xs, ys)), 0)


def lookup2d(x: Value, y: Value, grid: Sequence[Sequence[Expr]]) -> Expr:
    """Bilinear, and flat beyond the edges. As in a `Grid`, x runs down the first column and y along the first row."""
    xs, ys = [row[0] for row in grid[1:]], grid[0][1:]
    if len(xs) == 1:
        return lookup(y, list(zip(ys, grid[1][1:], strict=True)))
    if len(ys) == 1:
        return lookup(x, [(row[0], row[1]) for row in grid[1:]])

    # Row by row as a `Grid`'s parameters lie, so that the C can read the cell's corners in place.
    entries, stride = [entry for row in grid[1:] for entry in row][1:], len(grid[0])
    cell = _by_segment(x, xs, lambda i: Integer(i * stride)) + _by_segment(y, ys, Integer)
    down, along = _share(x, xs), _share(y, ys)

    def in_row(first: int) -> Expr:
        left, right = (Entry(cell, *entries[each:]) for each in (first, first + 1))
        return left + (right - left) * along

    return in_row(0) + (in_row(stride) - in_row(0)) * down
