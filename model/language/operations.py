"""The one list of the functions that equations may hold beyond sums, products and powers."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import sympy

from halfshaft.model.language import opaque, series


class Operation(NamedTuple):
    pattern: str  # how it reads, with {0} for its first argument
    evaluate: Callable[..., float]  # on numbers
    generate: Callable[..., Any]  # on CasADi's expressions, after a module with its functions


def _named(pattern: str, evaluate: Callable[..., float], name: str) -> Operation:
    return Operation(pattern, evaluate, lambda ops, *arguments: getattr(ops, name)(*arguments))


OPERATIONS: dict[Any, Operation] = {
    opaque.Select: _named("({1} if {0} else {2})", lambda holds, a, b: a if holds else b, "if_else"),
    opaque.Entry: Operation(
        "(entry {0} of a table, from {1})",
        lambda index, *entries: entries[int(index)],
        lambda ops, index, *entries: sum(ops.if_else(index == i, each, 0) for i, each in enumerate(entries)),
    ),
    opaque.Less: _named("{0} < {1}", operator.lt, "lt"),
    opaque.Equal: _named("{0} = {1}", operator.eq, "eq"),
    opaque.Not: _named("not ({0})", operator.not_, "logic_not"),
    opaque.Both: _named("({0} and {1})", lambda a, b: bool(a and b), "logic_and"),
    opaque.Either: _named("({0} or {1})", lambda a, b: bool(a or b), "logic_or"),
    opaque.Minimum: _named("min({0}, {1})", min, "fmin"),
    opaque.Maximum: _named("max({0}, {1})", max, "fmax"),
    opaque.Magnitude: _named("|{0}|", abs, "fabs"),
    opaque.Floor: _named("floor({0})", math.floor, "floor"),
    opaque.Faded: Operation(
        "{0}",
        lambda value, least: 0 if abs(value) < least else value,
        lambda ops, value, least: ops.if_else(ops.fabs(value) < least, 0, value),
    ),
    sympy.sin: Operation("sin({0})", math.sin, series.sin),
    sympy.cos: Operation("cos({0})", math.cos, series.cos),
    sympy.tanh: Operation("tanh({0})", math.tanh, series.tanh),
    sympy.atan: Operation("atan({0})", math.atan, series.atan),
    sympy.exp: Operation("exp({0})", lambda x: math.exp(min(x, 708)), series.exp),
    sympy.log: Operation("log({0})", lambda x: math.log(x) if x > 0 else -math.inf, series.log),
}
