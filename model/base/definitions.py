"""Named expressions that use one another: their order, what they rest on, and their values."""

from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter

from sympy import Expr, Symbol


def symbols_in(expression: Expr) -> list[Symbol]:
    """Sorted, since the same input must give the same bytes."""
    return sorted(expression.free_symbols, key=lambda symbol: symbol.name)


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
        new = waiting.pop().free_symbols - reached
        reached |= new
        waiting.extend(definitions[symbol] for symbol in new if symbol in definitions)
    return reached


class Substitution:
    """Replaces defined symbols, recursively, stopping at those that are given values."""

    def __init__(self, definitions: Mapping[Symbol, Expr], values: Mapping[Symbol, Expr]) -> None:
        self._definitions = definitions
        self._known = dict(values)

    def __call__(self, expression: Expr) -> Expr:
        waiting = self._unknown_in(expression)
        while waiting:  # not recursion: a long chain of shafts is deeper than Python's stack
            definition = self._definitions[waiting[-1]]
            if needed := self._unknown_in(definition):
                waiting.extend(needed)
            else:
                self._known[waiting.pop()] = definition.xreplace(self._known)
        return expression.xreplace(self._known)

    def _unknown_in(self, expression: Expr) -> list[Symbol]:
        return [s for s in expression.free_symbols if s in self._definitions and s not in self._known]
