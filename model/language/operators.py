"""Makes Python's comparisons, `& | ~` and `abs` build conditions, while components state their equations.

To SymPy, `a == b` asks whether two expressions are spelt alike, and any symbol is true. So an author's
`100 if s == 1 else 0` would silently be 0. Sums and products are SymPy's own classes, which no subclass of
ours can reach; so the operators are lent to `Expr` for the time. They act only where an author's code is
the caller: SymPy, and the rest of Halfshaft, see no change.
"""

import numbers
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from sympy import Expr, Symbol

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
        if _is_authors(sys._getframe(1).f_globals.get("__name__", "")) and getattr(_thread, "states", False):
            operands = [as_expression(x) for x in (self, *others) if isinstance(x, numbers.Real | Expr)]
            if len(operands) > len(others) and not all(each.is_number for each in operands):
                return meaning(*operands)
        usual = own or (symbols_own if isinstance(self, Symbol) else None)
        if usual is not None:
            return usual(self, *others)
        if name == "__bool__":
            return True
        return NotImplemented if others else negation(self)

    return operator


_LENT = {name: _lent(name) for name in _MEANINGS}


@contextmanager
def natural_operators() -> Iterator[None]:
    with _lending:
        kept = {name: vars(Expr)[name] for name in _LENT if name in vars(Expr)}
        was_stating, _thread.states = getattr(_thread, "states", False), True
        for name, operator in _LENT.items():
            setattr(Expr, name, operator)
        try:
            yield
        finally:
            _thread.states = was_stating
            for name in _LENT:
                if name in kept:
                    setattr(Expr, name, kept[name])
                else:
                    delattr(Expr, name)
