"""Reads a formula that a user wrote. It is parsed, never run."""

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

from sympy import Expr, S

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.language.functions import exact
from halfshaft.model.language.parameters import shown

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_LONGEST = 5000  # letters
_HIGHEST_POWER = 8
_PLACE = Place("--expect")
_ACCEPTED = "write names and numbers joined by + - * / ^ and brackets, such as I_FL + r_gearbox^2*I_engine"


def parsed_formula(formula: str | Expr, names: Mapping[str, Expr]) -> Expr:
    """With each name replaced by what it stands for, and each decimal read as the fraction that it spells."""
    text = str(formula).strip().replace("^", "**")
    try:
        if len(text) > _LONGEST:
            raise InputError(_PLACE, f"the formula is too long; the limit is {_LONGEST} letters")
        value = _value(ast.parse(f"({text})", mode="eval").body, names, 1)
    except (SyntaxError, ValueError, RecursionError, OverflowError, TypeError):
        raise InputError(_PLACE, f"{shown(str(formula))} is no formula; {_ACCEPTED}") from None
    if value.has(S.ComplexInfinity, S.NaN):
        raise InputError(_PLACE, f"{shown(str(formula))} divides by 0")
    return value


def _value(node: ast.expr, names: Mapping[str, Expr], power: int) -> Expr:
    """`power` is what the node is raised to by all that encloses it."""
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return exact(number)
        case ast.Name() | ast.Attribute() | ast.Subscript():
            if (name := ast.unparse(node)) not in names:
                raise InputError(
                    Place("--expect", key=name), f"is no symbol of this model; {suggest(name, names)}"
                )
            return names[name]
        case ast.BinOp(left, ast.Pow(), right):
            exponent = _value(right, names, 1)
            if not exponent.is_Integer or abs(exponent) * power > _HIGHEST_POWER:
                raise InputError(_PLACE, f"a power must be a whole number of at most {_HIGHEST_POWER}")
            return _value(left, names, max(abs(int(exponent)), 1) * power) ** exponent
        case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
            return _OPERATORS[type(operation)](_value(left, names, power), _value(right, names, power))
        case ast.UnaryOp(operation, operand) if type(operation) in _OPERATORS:
            return _OPERATORS[type(operation)](_value(operand, names, power))
    raise SyntaxError
