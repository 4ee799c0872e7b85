"""Named expressions that use one another: their order, what they rest on, and their values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from graphlib import TopologicalSorter
from typing import TypeVar

from sympy import Expr, Symbol

Value = TypeVar("Value")
#: The expressions to work out first, and what makes a value of theirs.
Recipe = tuple[Sequence[Expr], Callable[..., Value]]


@lru_cache(maxsize=2**14)  # a few cars' worth
def free_in(expression: Expr) -> frozenset[Symbol]:
    """Its `free_symbols`. SymPy would search a part again each time that it occurs."""
    if expression.is_Symbol:
        return frozenset([expression])
    return frozenset().union(*map(free_in, expression.args))


def symbols_in(expression: Expr) -> list[Symbol]:
    """Sorted, since the same input must give the same bytes."""
    return sorted(free_in(expression), key=lambda symbol: symbol.name)


def in_dependency_order(definitions: Mapping[Symbol, Expr]) -> dict[Symbol, Expr]:
    """Raises `graphlib.CycleError` on a loop."""
    uses = {
        symbol: [s for s in symbols_in(value) if s in definitions] for symbol, value in definitions.items()
    }
    return {symbol: definitions[symbol] for symbol in TopologicalSorter(uses).static_order()}


def reached_from(expressions: Iterable[Expr], definitions: Mapping[Symbol, Expr]) -> set[Symbol]:
    """Every symbol that the expressions use, directly or through definitions."""
    reached: set[Symbol] = set()
    waiting = list(expressions)
    while waiting:
        new = free_in(waiting.pop()) - reached
        reached |= new
        waiting.extend(definitions[symbol] for symbol in new if symbol in definitions)
    return reached


def worked_out(expression: Expr, done: dict[Expr, Value], recipe: Callable[[Expr], Recipe[Value]]) -> Value:
    """Adds it to `done`, after all that it needs. A long chain of shafts is too deep for recursion."""
    recipes, waiting = {}, [expression]
    while waiting:
        if (current := waiting.pop()) in done:
            continue
        if current not in recipes:
            recipes[current] = recipe(current)
            waiting += [current, *reversed(recipes[current][0])]
        else:
            parts, combine = recipes[current]
            done[current] = combine(*(done[part] for part in parts))
    return done[expression]


class Substitution:
    """Replaces defined symbols, recursively, stopping at those that are given values."""

    def __init__(self, definitions: Mapping[Symbol, Expr], values: Mapping[Symbol, Expr]) -> None:
        self._definitions = definitions
        self._known = dict(values)

    def __call__(self, expression: Expr) -> Expr:
        for symbol in self._unknown_in(expression):
            worked_out(symbol, self._known, self._recipe)
        return expression.xreplace(self._known)

    def _recipe(self, symbol: Symbol) -> Recipe[Expr]:
        definition = self._definitions[symbol]
        return self._unknown_in(definition), lambda *_: definition.xreplace(self._known)

    def _unknown_in(self, expression: Expr) -> list[Symbol]:
        return [s for s in free_in(expression) if s in self._definitions and s not in self._known]
