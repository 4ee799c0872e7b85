"""The functions that SymPy only carries, which keeps it fast. A condition is a number, 1 or 0.

With numbers for arguments they fold, so substituting values evaluates an expression. Each has its
derivative; at a kink that is the one on the side of larger arguments.
"""

import math
import sys
from typing import Any

from sympy import Expr, Function, Integer, S, Symbol, cacheit, sympify

NOT_YET_KNOWN = "a condition is known only while running; use select(condition, a, b) in place of if"


def known(*arguments: Expr) -> bool:
    return all(
        argument.is_Number or (argument.is_number and argument.is_comparable) for argument in arguments
    )


def _truth(holds: Any) -> Expr:
    return S.One if holds else S.Zero


class Opaque(Function):  # type: ignore[misc]
    """A function that `operations.OPERATIONS` gives the meaning of."""

    is_commutative = True  # or SymPy would work that out for each one

    @cacheit  # type: ignore[untyped-decorator]
    def __new__(cls, *given: Any, evaluate: bool = True) -> Any:
        """Without the checks that SymPy makes of each call, which take most of its time."""
        arguments = [sympify(each) for each in given]
        folded = cls.eval(*arguments) if evaluate else None
        return Expr.__new__(cls, *arguments) if folded is None else folded

    def _eval_derivative(self, by: Symbol) -> Expr:
        return self.slope(*self.args, *(argument.diff(by) for argument in self.args))

    @staticmethod
    def slope(*arguments_and_their_slopes: Expr) -> Expr:
        return S.Zero


class Condition(Opaque):
    def __bool__(self) -> bool:
        """An `if` would take it as true and lose the other branch. SymPy only asks whether it is not 0."""
        if sys._getframe(1).f_globals.get("__name__", "").startswith("sympy."):
            return True
        raise TypeError(NOT_YET_KNOWN)


class Select(Opaque):
    @classmethod
    def eval(cls, condition: Expr, chosen: Expr, otherwise: Expr) -> Expr | None:
        if known(condition):
            return otherwise if condition.is_zero else chosen
        return chosen if chosen == otherwise else None

    @staticmethod
    def slope(*given: Expr) -> Expr:
        return Select(given[0], given[4], given[5])


class Entry(Opaque):
    """Of its other arguments, the one that the first numbers, from 0."""

    @classmethod
    def eval(cls, index: Expr, *entries: Expr) -> Expr | None:
        if known(index):
            return entries[int(index)]
        return entries[0] if len(set(entries)) == 1 else None

    @staticmethod
    def slope(*given: Expr) -> Expr:
        return Entry(given[0], *given[len(given) // 2 + 1 :])


class Less(Condition):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        return _truth(left < right) if known(left, right) else None


class Equal(Condition):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        return _truth((left - right).is_zero) if known(left, right) else None


class Not(Condition):
    @classmethod
    def eval(cls, condition: Expr) -> Expr | None:
        return _truth(condition.is_zero) if known(condition) else None


class Both(Condition):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        for one, other in ((left, right), (right, left)):
            if known(one):
                return S.Zero if one.is_zero else other
        return None


class Either(Condition):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        for one, other in ((left, right), (right, left)):
            if known(one):
                return other if one.is_zero else S.One
        return None


class Minimum(Opaque):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        return min(left, right) if known(left, right) else None

    @staticmethod
    def slope(*given: Expr) -> Expr:
        return Select(Less(given[0], given[1]), given[2], given[3])


class Maximum(Opaque):
    @classmethod
    def eval(cls, left: Expr, right: Expr) -> Expr | None:
        return max(left, right) if known(left, right) else None

    @staticmethod
    def slope(*given: Expr) -> Expr:
        return Select(Less(given[0], given[1]), given[3], given[2])


class Magnitude(Opaque):
    @classmethod
    def eval(cls, value: Expr) -> Expr | None:
        return abs(value) if known(value) else None

    @staticmethod
    def slope(*given: Expr) -> Expr:
        return Select(Less(given[0], 0), -given[1], given[1])


class Floor(Opaque):
    @classmethod
    def eval(cls, value: Expr) -> Expr | None:
        return Integer(math.floor(value)) if known(value) and value.is_finite else None


class Faded(Opaque):
    """Its first argument, or 0 where that is smaller than the second. To a derivative it is the first."""

    @classmethod
    def eval(cls, value: Expr, least: Expr) -> Expr | None:
        return (S.Zero if abs(value) < least else value) if known(value, least) else None

    @staticmethod
    def slope(*given: Expr) -> Expr:
        return given[2]
