"""Lua's operators, and the functions that a jbeam expression may call.

Numbers go through NumPy, which gives infinity or NaN where Lua does and Python would raise.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from halfshaft.model.description.readers.beamng.syntax import is_number, shown


class LuaError(Exception):
    """What Lua would stop at. The game then takes the expression for nil."""


def is_true(value: Any) -> bool:
    return value is not None and value is not False


def number(value: Any) -> np.float64:
    if is_number(value) or isinstance(value, str):
        try:
            return np.float64(float(value))
        except ValueError:
            pass
    raise LuaError(f"it does arithmetic on {shown(value)}")


def index(table: Any, key: Any) -> Any:
    if isinstance(table, dict):
        return table.get(key) if isinstance(key, str) else None
    if isinstance(table, list):
        return table[int(key) - 1] if is_number(key) and key.is_integer() and 1 <= key <= len(table) else None
    raise LuaError(f"it looks up {shown(key)} in {shown(table)}")


def length(value: Any) -> float:
    if not isinstance(value, str | list):
        raise LuaError(f"it takes the length of {shown(value)}")
    return float(len(value))


def _text(value: Any) -> str:
    if not (is_number(value) or isinstance(value, str)):
        raise LuaError(f"it joins {shown(value)} to text")
    return value if isinstance(value, str) else f"{value:.14g}"


def _numeric(function: Callable[..., Any]) -> Callable[..., float]:
    return lambda *arguments: float(function(*map(number, arguments)))


def _unary(function: Callable[[Any], Any]) -> Callable[..., float]:
    """Lua drops surplus arguments, where NumPy would take them for somewhere to write."""
    return _numeric(lambda x, *_: function(x))


def _equal(left: Any, right: Any) -> bool:
    return left is right if isinstance(left, list | dict) else type(left) is type(right) and left == right


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def ordered(left: Any, right: Any) -> bool:
        if type(left) is not type(right) or not isinstance(left, float | str):
            raise LuaError(f"it compares {shown(left)} with {shown(right)}")
        return compare(left, right)

    return ordered


def _case(selector: Any, *choices: Any) -> Any:
    position = {True: 1.0, False: 2.0}[selector] if isinstance(selector, bool) else selector
    chosen = index(list(choices), position)
    return chosen if is_true(chosen) or not choices else choices[-1]


def _concat(*values: Any) -> str:
    if values and isinstance(values[0], list):
        return (_text(values[1]) if len(values) > 1 else "").join(map(_text, values[0]))
    return "".join(map(_text, values))


def _clamp(x: Any, low: Any = 0.0, high: Any = 1.0) -> Any:
    return min(max(x, low), high)


def _smoothmin(a: Any, b: Any, width: Any = 0.1) -> Any:
    share = _clamp(0.5 + (b - a) / width)
    return share * a + (1 - share) * (b - share * width / 2)


def _vector(axes: str) -> Callable[..., dict[str, float]]:
    return lambda *values: {axis: float(number(value)) for axis, value in zip(axes, values, strict=False)}


CONSTANTS = {"nil": None, "true": True, "false": False, "pi": math.pi, "huge": math.inf}

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": _numeric(operator.add),
    "-": _numeric(operator.sub),
    "*": _numeric(operator.mul),
    "/": _numeric(operator.truediv),
    "%": _numeric(operator.mod),
    "^": _numeric(operator.pow),
    "..": lambda left, right: _text(left) + _text(right),
    "==": _equal,
    "~=": lambda left, right: not _equal(left, right),
    "<": _ordering(operator.lt),
    "<=": _ordering(operator.le),
    ">": _ordering(operator.gt),
    ">=": _ordering(operator.ge),
}

_AS_IN_NUMPY = ("abs", "ceil", "floor", "sqrt", "exp", "log10", "sign", "square")
_TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh")

#: `random` is absent: the same files must give the same drivetrain.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _unary(getattr(np, name)) for name in _AS_IN_NUMPY + _TRIGONOMETRIC},
    "asin": _unary(np.arcsin),
    "acos": _unary(np.arccos),
    "atan": _unary(np.arctan),
    "deg": _unary(np.degrees),
    "rad": _unary(np.radians),
    "modf": _unary(np.trunc),
    "frexp": _unary(lambda x: np.frexp(x)[0]),
    "round": _unary(lambda x: np.floor(x + 0.5)),
    "smoothstep": _unary(lambda x: np.polyval([-2, 3, 0, 0], _clamp(x))),
    "smootherstep": _unary(lambda x: np.polyval([6, -15, 10, 0, 0, 0], _clamp(x))),
    "atan2": _numeric(lambda y, x: np.arctan2(y, x)),
    "fmod": _numeric(lambda x, y: np.fmod(x, y)),
    "ldexp": _numeric(lambda x, exponent: x * np.exp2(exponent)),
    "log": _numeric(lambda x, base=math.e: np.log(x) / np.log(base)),
    "pow": OPERATORS["^"],
    "min": _numeric(lambda first, *rest: min((first, *rest))),
    "max": _numeric(lambda first, *rest: max((first, *rest))),
    "clamp": _numeric(_clamp),
    "smoothmin": _numeric(_smoothmin),
    "case": _case,
    "concat": _concat,
    "vec3": _vector("xyz"),
    "quat": _vector("xyzw"),
    "print": lambda value=None, *_: value,
}
