"""Variables and "$=" expressions. An expression is parsed and interpreted here, never run as code."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from typing import Any

import numpy as np
from lark import Lark, Token, Tree, UnexpectedInput

from halfshaft.model.description.readers.beamng import lua
from halfshaft.model.description.readers.beamng.limits import MAX_EXPRESSION_LENGTH
from halfshaft.model.description.readers.beamng.lua import LuaError
from halfshaft.model.description.readers.beamng.report import Report
from halfshaft.model.description.readers.beamng.syntax import Array, Object, Origin, printable, shown


@dataclass(frozen=True)
class Scope:
    """What the values of one part can refer to."""

    #: By name with its "$". The merged `components` tree is the variable "$components".
    variables: Mapping[str, Any]
    include: Callable[[str, Origin], Array]
    report: Report

    def substituted(self, value: Any, origin: Origin, key: str) -> Any:
        """`value` with every variable and expression in it replaced. None stands for nil."""
        if isinstance(value, str):
            return self._resolved(value, origin, key) if value.startswith("$") else value
        if isinstance(value, Array):
            return Array(value.origin, (self.substituted(item, value.origin, key) for item in value))
        if isinstance(value, Object):
            result = Object(value.origin)
            for name, item in value.items():
                at = value.origin_of(name)
                result.put(name, self.substituted(item, at, name), at)
            return result
        return value

    def _resolved(self, text: str, origin: Origin, key: str) -> Any:
        if text.startswith("$="):
            if len(text) > MAX_EXPRESSION_LENGTH:
                cause = f"is an expression of {len(text)} characters; the limit is {MAX_EXPRESSION_LENGTH}"
                raise origin.error(cause, printable(key))
            try:
                return self._evaluate(text[2:], origin)
            except LuaError as error:
                self.report.skip(origin, f"is left unset, since {shown(text)} fails: {error}", key)
                return None
        if text.startswith("$>>"):
            value: Any = self.variables
            for name in f"${text[3:].strip()}".split("."):
                value = value.get(name) if isinstance(value, Mapping) else None
        else:
            value = self.variables.get(text)
        if value is None:
            self.report.skip(origin, f"is left unset, since {shown(text)} is not defined", key)
        return value

    def _evaluate(self, expression: str, origin: Origin) -> Any:
        # Leaves first and without recursion. A failure is a value, so that "and" and "or" can pass it over.
        tree = _parsed(expression)
        values: dict[int, Any] = {}
        with np.errstate(all="ignore"):
            for node in tree.iter_subtrees():
                operands = [
                    values[id(child)] if isinstance(child, Tree) else str(child) for child in node.children
                ]
                try:
                    values[id(node)] = value = self._apply(node.data, operands, origin)
                except LuaError as error:
                    values[id(node)] = value = error
                if isinstance(value, str) and len(value) > MAX_EXPRESSION_LENGTH:
                    raise origin.error(
                        f"an expression makes text of more than {MAX_EXPRESSION_LENGTH} characters"
                    )
        if isinstance(result := values[id(tree)], LuaError):
            raise result
        return result

    def _apply(self, rule: str, operands: list[Any], origin: Origin) -> Any:
        first = operands[0]
        if rule in ("and_", "or_") and not isinstance(first, LuaError):
            return first if lua.is_true(first) == (rule == "or_") else operands[1]
        if failure := next((operand for operand in operands if isinstance(operand, LuaError)), None):
            return failure
        match rule:
            case "number":
                return float(int(first, 16)) if first[:2].lower() == "0x" else float(first)
            case "string":
                return first[1:-1]
            case "variable":
                return self.variables.get(first)
            case "constant":
                return lua.CONSTANTS.get(first)
            case "negative":
                return float(-lua.number(first))
            case "not_":
                return not lua.is_true(first)
            case "length":
                return lua.length(first)
            case "field" | "item":
                return lua.index(first, operands[1])
            case "binary":
                return lua.OPERATORS[operands[1]](first, operands[2])
        return self._call(first, operands[1:], origin)

    def _call(self, name: str, arguments: list[Any], origin: Origin) -> Any:
        if name == "include":
            if not (arguments and isinstance(arguments[0], str)):
                raise LuaError("include takes the path of a CSV file")
            return self.include(arguments[0], origin)
        if name not in lua.FUNCTIONS:
            raise LuaError(f"there is no function {printable(name)}")
        try:
            value = lua.FUNCTIONS[name](*arguments)
        except TypeError:
            raise LuaError(f"{name} does not take {len(arguments)} arguments") from None
        # A vector becomes an object like those that are read.
        return Object(origin, value) if type(value) is dict else value


@cache
def _grammar() -> Lark:
    grammar = resources.files(__package__).joinpath("expression.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", maybe_placeholders=False)


@lru_cache(maxsize=4096)
def _parsed(expression: str) -> Tree[Token]:
    try:
        return _grammar().parse(expression)
    except UnexpectedInput as error:
        raise LuaError(f"it cannot be read from character {(error.pos_in_stream or 0) + 3} on") from None
