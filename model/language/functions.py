"""The functions that equations may use beyond + − × ÷, `sympy.sqrt` and, in signal sources, `sympy.sin`.

They are opaque to SymPy, which keeps it fast, and each maps straight to CasADi. A condition is a number,
1 or 0. With numbers for arguments they fold, so substituting values evaluates an expression.
"""

import sys
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, TypeAlias

from sympy import Add, Expr, Function, Rational, S, oo, pi, sympify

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


def _known(*arguments: Expr) -> bool:
    return all(
        argument.is_Number or (argument.is_number and argument.is_comparable) for argument in arguments
    )


def _truth(holds: Any) -> Expr:
    return S.One if holds else S.Zero


class Opaque(Function):  # type: ignore[misc]
    """A function that the code generator knows."""


class Condition(Opaque):
    def __bool__(self) -> bool:
        """An `if` would take it as true and lose the other branch. SymPy only asks whether it is not 0."""
        if sys._getframe(1).f_globals.get("__name__", "").startswith("sympy."):
            return True
        raise TypeError("a condition is known only while running; use select(condition, a, b) in place of if")


class Select(Opaque):
    @classmethod
    def eval(cls, condition: Expr, chosen: Expr, otherwise: Expr) -> Expr | None:
        if _known(condition):
            return otherwise if condition.is_zero else chosen
        return chosen if chosen == otherwise else None


class Less(Condition):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        return _truth(left < right) if _known(left, right) else None


class Equal(Condition):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        return _truth((left - right).is_zero) if _known(left, right) else None


class Not(Condition):
    @classmethod
    def eval(cls, condition: Expr) -> Expr | None:
        return _truth(condition.is_zero) if _known(condition) else None


class Both(Condition):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        for known, other in ((left, right), (right, left)):
            if _known(known):
                return S.Zero if known.is_zero else other
        return None


class Either(Condition):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        for known, other in ((left, right), (right, left)):
            if _known(known):
                return other if known.is_zero else S.One
        return None


class Minimum(Opaque):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        return min(left, right) if _known(left, right) else None


class Maximum(Opaque):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        return max(left, right) if _known(left, right) else None


class Magnitude(Opaque):
    @classmethod
    def eval(cls, value: Expr) -> Expr | None:
        return abs(value) if _known(value) else None


def select(condition: Value, chosen: Value, otherwise: Value) -> Expr:
    return Select(condition, chosen, otherwise)


def less(left: Value, right: Value) -> Expr:
    return Less(left, right)


def greater(left: Value, right: Value) -> Expr:
    return Less(right, left)


def equal(left: Value, right: Value) -> Expr:
    return Equal(left, right)


def negation(condition: Value) -> Expr:
    return Not(condition)


def all_of(*conditions: Value) -> Expr:
    return reduce(Both, conditions, S.One)


def any_of(*conditions: Value) -> Expr:
    return reduce(Either, conditions, S.Zero)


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
