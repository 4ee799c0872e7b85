"""Turns SymPy expressions into CasADi's, and works each one out no more often than it can change."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import partial, reduce
from typing import Any

import casadi
from casadi import SX
from sympy import Add, Expr, Mul, S, Symbol

from halfshaft.codegen import scalars
from halfshaft.codegen.values import indexed
from halfshaft.model.base.definitions import Recipe, worked_out
from halfshaft.model.language import series
from halfshaft.model.language.functions import equal
from halfshaft.model.language.opaque import Entry, Select
from halfshaft.model.language.operations import OPERATIONS
from halfshaft.model.system import SUBSTEP_INDEX

#: Stands for infinity, so that no operation on a bound gives NaN.
UNBOUNDED = 1e30
_IS_FIRST = equal(SUBSTEP_INDEX, 0)


class Stage(IntEnum):
    """When a value is first known."""

    LITERAL = 0
    CONSTANT = 1  # once the parameters and the substep's length are
    SETTLED = 2  # and the modes and inputs that seldom change
    START = 3  # at the start of a substep
    END = 4  # once it is solved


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
        if value.is_op(casadi.OP_NEG) and (negated := self.find(value.dep(0))) is not None:
            return -negated
        return self._by_value.get(value.element_hash())


class Translation:
    """The expressions of one kernel.

    `hand_over(expression, stage)` says how to read something known before the kernel's own stage, or gives
    None to have it worked out here. `opened(expression)` does the same for what only a step's first substep needs.
    """

    def __init__(
        self,
        stages: "Stages",
        leaves: Mapping[Symbol, SX],
        own: Stage,
        hand_over: Callable[[Expr, Stage], SX | None] = lambda expression, stage: None,
        opened: Callable[[Expr], SX | None] = lambda expression: None,
    ) -> None:
        self._stages, self._own, self._hand_over, self._opened = stages, own, hand_over, opened
        self._usual = stages.usual
        self._done: dict[Expr, SX] = dict(leaves)

    def translated(self) -> set[Expr]:
        return set(self._done)

    def __call__(self, expression: Expr) -> SX:
        return worked_out(expression, self._done, self._recipe)

    def _recipe(self, expression: Expr) -> Recipe[SX]:
        if expression.is_Symbol:
            if expression not in self._stages.definitions:
                raise ValueError(
                    f"{expression} is used before it is known, at the {self._own.name.lower()} stage"
                )
            return [self._stages.definitions[expression]], lambda value: value
        if expression.is_Atom:
            return [], lambda: SX(max(-UNBOUNDED, min(float(expression), UNBOUNDED)))
        stage = self._stages.of(expression)
        if Stage.LITERAL < stage < self._own and (handed := self._hand_over(expression, stage)) is not None:
            return [], lambda: handed
        stage = self._usual.of(expression)
        if expression.is_Add:
            return self._grouped(expression, stage), lambda *terms: pairwise_sum(terms)
        if expression.is_Mul:
            if stage > Stage.CONSTANT and (merged := self._with_constants_merged(expression, stage)):
                return self._product(merged, stage)
            return self._product(self._grouped(expression, stage), stage)
        if expression.is_Pow and not (expression.exp.is_Number and float(2 * expression.exp).is_integer()):
            return expression.args, partial(series.power, scalars)
        if expression.is_Pow:
            return [expression.base], lambda base: _power(base, expression.exp)
        if isinstance(expression, Entry) and self._stages.lie_in_a_row(expression.args[1:]):
            return expression.args[:2], indexed
        if expression.func not in OPERATIONS:
            raise ValueError(
                f"{expression.func} cannot be generated; use those of halfshaft.model.language.functions"
            )
        generate = partial(OPERATIONS[expression.func].generate, scalars)
        is_opening = isinstance(expression, Select) and expression.args[0] == _IS_FIRST
        if is_opening and (first := self._opened(expression.args[1])) is not None:
            return expression.args[::2], lambda is_first, later: generate(is_first, first, later)
        return expression.args, generate

    def _grouped(self, expression: Expr, stage: Stage) -> list[Expr]:
        """The arguments, with those that are known earlier joined into one, to be worked out then."""
        earlier = min(stage - 1, Stage.SETTLED)
        early = [argument for argument in expression.args if self._usual.of(argument) <= earlier]
        if stage <= Stage.CONSTANT or len(early) < 2:
            return list(expression.args)
        return [expression.func(*early), *(argument for argument in expression.args if argument not in early)]

    def _with_constants_merged(self, product: Expr, stage: Stage) -> list[Expr]:
        """Its factors, if one hides a number that can join the constant: `h` times a mean, or half a power."""
        constants = [factor for factor in product.args if self._usual.of(factor) <= Stage.CONSTANT]
        others = [factor for factor in product.args if factor not in constants]
        if not constants or len(others) != 1:
            return []
        hidden = self._stages.definitions.get(others[0], others[0])
        parts = [term.as_coeff_Mul() for term in Add.make_args(hidden)]
        number = parts[0][0]
        if abs(number) == 1 or any(abs(each) != abs(number) for each, _ in parts):
            return []
        return [Mul(number, *constants), Add(*(rest if each == number else -rest for each, rest in parts))]

    def _product(self, factors: list[Expr], stage: Stage) -> tuple[Sequence[Expr], Callable[..., SX]]:
        """With one division at most. An earlier stage's divisor has been inverted then."""
        divisors = [f for f in factors if f.is_Pow and f.exp == S.NegativeOne and self._usual.of(f) == stage]
        above = [factor for factor in factors if factor not in divisors]

        def quotient(*values: SX) -> SX:
            product = _multiplied(values[: len(above)])
            return scalars.over(product, _multiplied(values[len(above) :])) if divisors else product

        return [*above, *(divisor.base for divisor in divisors)], quotient


class Stages:
    def __init__(
        self,
        definitions: Mapping[Symbol, Expr],
        leaves: Mapping[Symbol, Stage],
        parameters: Sequence[Symbol],
        untapped: Mapping[Symbol, Expr],
    ) -> None:
        self.definitions = definitions
        self._places = {symbol: place for place, symbol in enumerate(parameters)}
        self._stage: dict[Expr, Stage] = dict(leaves)
        for symbol, value in definitions.items():
            self._stage[symbol] = self.of(value)
        idle = {symbol: untapped.get(symbol, value) for symbol, value in definitions.items()}
        #: The stages without the taps. Terms are grouped by these, so that an idle tap changes no rounding.
        self.usual: Stages = Stages(idle, leaves, parameters, {}) if untapped else self

    def of(self, expression: Expr) -> Stage:
        if expression not in self._stage:
            if expression.is_Symbol:
                raise ValueError(f"{expression} is used, but nothing defines it")
            self._stage[expression] = max(map(self.of, expression.args), default=Stage.LITERAL)
        return self._stage[expression]

    def lie_in_a_row(self, values: Sequence[Expr]) -> bool:
        """Whether they are parameters that follow each other in memory."""
        first = self._places.get(values[0])
        return first is not None and all(
            self._places.get(v) == place for place, v in enumerate(values, first)
        )


def pairwise_sum(terms: Iterable[SX]) -> SX:
    return pairwise(scalars.plus, terms)


def pairwise(combine: Callable[[Any, Any], SX], terms: Iterable[SX]) -> SX:
    """Combines in a tree, whose branches the processor can run side by side. No terms give 0."""
    level = list(terms) or [SX(0)]
    while len(level) > 1:
        level = [reduce(combine, level[i : i + 2]) for i in range(0, len(level), 2)]
    return level[0]


def _multiplied(factors: Sequence[SX]) -> SX:
    return pairwise(scalars.times, factors or [SX(1)])


def _power(base: SX, exponent: Expr) -> SX:
    """By multiplying, since a library's pow is slow and gives other bits on each platform."""
    whole, half = divmod(abs(int(2 * exponent)), 2)
    result = _multiplied([base] * whole + ([scalars.sqrt(base)] if half else []))
    return scalars.over(1, result) if exponent < 0 else result
