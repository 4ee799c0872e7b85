"""Makes Python's comparisons, `& | ~` and `abs` build conditions, while components state their equations.

To SymPy, `a == b` asks whether two expressions are spelt alike, and any symbol is true. So an author's
`100 if s == 1 else 0` would silently be 0.

A value type of our own would be less safe. An author may pass a value through SymPy, as in `Add(*speeds)` or
`sympy.sin(angle)`. What comes back is a bare `Expr`, whose `==` is silently false again. So the operators are
lent to `Expr` itself while equations are stated. They act only where an author's code is the caller: SymPy,
and the rest of Halfshaft, see no change.
"""

import numbers
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from sympy import Expr, Integer, Symbol
from sympy.logic.boolalg import BooleanAtom

from halfshaft.model.language.functions import (
    all_of,
    any_of,
    as_expression,
    equal,
    greater,
    less,
    magnitude,
    negation,
)
from halfshaft.model.language.opaque import NOT_YET_KNOWN


def _refuse(_: Expr) -> bool:
    raise TypeError(NOT_YET_KNOWN)


_MEANINGS: dict[str, Callable[..., Any]] = {
    "__lt__": less,
    "__gt__": greater,
    "__le__": lambda a, b: negation(greater(a, b)),
    "__ge__": lambda a, b: negation(less(a, b)),
    # A set or a dict compares what is spelt alike.
    "__eq__": lambda a, b: True if a.compare(b) == 0 else equal(a, b),
    "__ne__": lambda a, b: False if a.compare(b) == 0 else negation(equal(a, b)),
    "__and__": all_of,
    "__rand__": all_of,
    "__or__": any_of,
    "__ror__": any_of,
    "__invert__": negation,
    "__abs__": magnitude,
    "__bool__": _refuse,
}
_lending = threading.RLock()
_thread = threading.local()


@cache
def _is_authors(module: str) -> bool:
    package = module.partition(".")[0]
    if package == "halfshaft":
        return module.startswith("halfshaft.model.library.")
    return package not in ("sympy", "mpmath", "numpy") and package not in sys.stdlib_module_names


def _lent(name: str) -> Callable[..., Any]:
    meaning, own = _MEANINGS[name], getattr(Expr, name, None)
    symbols_own = getattr(Symbol, name, None)  # a symbol is a truth value to SymPy, with & | ~ of its own

    def operator(self: Expr, *others: Any) -> Any:
        if _is_stating(sys._getframe(1).f_globals.get("__name__", "")):
            operands = [
                as_expression(x) for x in (self, *others) if isinstance(x, numbers.Real | Expr | BooleanAtom)
            ]
            if len(operands) > len(others) and not all(each.is_number for each in operands):
                return meaning(*operands)
        usual = own or (symbols_own if isinstance(self, Symbol) else None)
        if usual is not None:
            return usual(self, *others)
        if name == "__bool__":
            return True
        return NotImplemented if others else negation(self)

    return operator


def _is_stating(module: str) -> bool:
    return _is_authors(module) and getattr(_thread, "states", False)


def _invert(self: Integer) -> Expr:
    """A condition that is known at the build folds to 1 or 0. Inverted bit by bit, both would be true."""
    return negation(self) if _is_stating(sys._getframe(1).f_globals.get("__name__", "")) else -self - 1


_LENT = {(Expr, name): _lent(name) for name in _MEANINGS} | {(Integer, "__invert__"): _invert}


@contextmanager
def natural_operators() -> Iterator[None]:
    with _lending:
        kept = {(kind, name): vars(kind)[name] for kind, name in _LENT if name in vars(kind)}
        was_stating, _thread.states = getattr(_thread, "states", False), True
        for (kind, name), operator in _LENT.items():
            setattr(kind, name, operator)
        try:
            yield
        finally:
            _thread.states = was_stating
            for kind, name in _LENT:
                if (kind, name) in kept:
                    setattr(kind, name, kept[kind, name])
                else:
                    delattr(kind, name)
