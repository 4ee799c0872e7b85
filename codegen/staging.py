"""Turns SymPy expressions into CasADi's, and works each one out no more often than it can change."""

import operator
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from functools import reduce
from typing import Any

import casadi
from casadi import SX
from sympy import Expr, S, Symbol, sin

from halfshaft.model import functions

#: Stands for infinity, so that no operation on a bound gives NaN.
UNBOUNDED = 1e30

_OPERATIONS: dict[type, Callable[..., SX]] = {
    functions.Select: casadi.if_else,
    functions.Less: operator.lt,
    functions.Equal: operator.eq,
    functions.Not: casadi.logic_not,
    functions.Both: casadi.logic_and,
    functions.Either: casadi.logic_or,
    functions.Minimum: casadi.fmin,
    functions.Maximum: casadi.fmax,
    functions.Magnitude: casadi.fabs,
    sin: casadi.sin,
}


class Stage(IntEnum):
    """When a value is first known."""

    LITERAL = 0
    CONSTANT = 1  # once the parameters and the substep's length are
    START = 2  # at the start of a substep
    END = 3  # once it is solved


class Slots:
    """An array through which one kernel hands values to later ones."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.symbols: list[SX] = []
        self.values: list[SX] = []
        self._by_value: dict[int, SX] = {}

    def holding(self, value: SX) -> SX:
        """What later kernels read `value` as. One that is in an array already stays where it is."""
        if value.is_op(casadi.OP_NEG):
            return -self.holding(value.dep(0))
        return value if value.is_symbolic() else self.copying(value)

    def copying(self, value: SX) -> SX:
        if value.is_constant():
            return value
        if value.element_hash() not in self._by_value:
            self.values.append(value)
            self.symbols.append(SX.sym(f"{self.name}{len(self.symbols)}"))
            self._by_value[value.element_hash()] = self.symbols[-1]
        return self._by_value[value.element_hash()]

    def find(self, value: SX) -> SX | None:
        return self._by_value.get(value.element_hash())


class Translation:
    """The expressions of one kernel.

    `hand_over(expression, stage)` says how to read something known before the kernel's own stage, or gives
    None to have it worked out here.
    """

    def __init__(
        self,
        stages: "Stages",
        leaves: Mapping[Symbol, SX],
        own: Stage,
        hand_over: Callable[[Expr, Stage], SX | None] = lambda expression, stage: None,
    ) -> None:
        self._stages, self._own, self._hand_over = stages, own, hand_over
        self._done: dict[Expr, SX] = dict(leaves)

    def __call__(self, expression: Expr) -> SX:
        if expression not in self._done:
            self._done[expression] = self._translate(expression)
        return self._done[expression]

    def _translate(self, expression: Expr) -> SX:
        if expression.is_Symbol:
            if expression not in self._stages.definitions:
                raise ValueError(
                    f"{expression} is used before it is known, at the {self._own.name.lower()} stage"
                )
            return self(self._stages.definitions[expression])
        if expression.is_Atom:
            return SX(max(-UNBOUNDED, min(float(expression), UNBOUNDED)))
        stage = self._stages.of(expression)
        if Stage.LITERAL < stage < self._own and (handed := self._hand_over(expression, stage)) is not None:
            return handed
        if expression.is_Add:
            return self._sum(self._grouped(expression, stage))
        if expression.is_Mul:
            return self._product(self._grouped(expression, stage), stage)
        if expression.is_Pow:
            return _power(self(expression.base), expression.exp)
        if expression.func not in _OPERATIONS:
            raise ValueError(f"{expression.func} cannot be generated; use those of halfshaft.model.functions")
        return _OPERATIONS[expression.func](*map(self, expression.args))

    def _grouped(self, expression: Expr, stage: Stage) -> list[Expr]:
        """The arguments, with those that are known earlier joined into one, to be worked out then."""
        early = [argument for argument in expression.args if self._stages.of(argument) <= Stage.CONSTANT]
        if stage <= Stage.CONSTANT or len(early) < 2:
            return list(expression.args)
        return [expression.func(*early), *(argument for argument in expression.args if argument not in early)]

    def _sum(self, terms: list[Expr]) -> SX:
        return pairwise_sum(map(self, terms))

    def _product(self, factors: list[Expr], stage: Stage) -> SX:
        divisors = [f for f in factors if f.is_Pow and f.exp == S.NegativeOne and self._stages.of(f) == stage]
        product = reduce(operator.mul, (self(f) for f in factors if f not in divisors), SX(1))
        return product / reduce(operator.mul, (self(divisor.base) for divisor in divisors), SX(1))


class Stages:
    def __init__(self, definitions: Mapping[Symbol, Expr], leaves: Mapping[Symbol, Stage]) -> None:
        self.definitions = definitions
        self._stage: dict[Expr, Stage] = dict(leaves)
        for symbol, value in definitions.items():
            self._stage[symbol] = self.of(value)

    def of(self, expression: Expr) -> Stage:
        if expression not in self._stage:
            if expression.is_Symbol:
                raise ValueError(f"{expression} is used, but nothing defines it")
            self._stage[expression] = max(map(self.of, expression.args), default=Stage.LITERAL)
        return self._stage[expression]


def pairwise_sum(terms: Iterable[SX]) -> SX:
    return pairwise(operator.add, terms)


def pairwise(combine: Callable[[Any, Any], SX], terms: Iterable[SX]) -> SX:
    """Combines in a tree, whose branches the processor can run side by side. No terms give 0."""
    level = list(terms) or [SX(0)]
    while len(level) > 1:
        level = [reduce(combine, level[i : i + 2]) for i in range(0, len(level), 2)]
    return level[0]


def _power(base: SX, exponent: Expr) -> SX:
    """By multiplying, since a library's pow is slow and gives other bits on each platform."""
    if not (exponent.is_Number and float(2 * exponent).is_integer()):
        raise ValueError(f"the power {exponent} cannot be generated; use whole and half powers")
    whole, half = divmod(abs(int(2 * exponent)), 2)
    result = reduce(operator.mul, [base] * whole + [casadi.sqrt(base)] * half, SX(1))
    return 1 / result if exponent < 0 else result
