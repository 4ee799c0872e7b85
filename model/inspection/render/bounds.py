"""A constraint's bounds as a line of text, in the names that its component uses."""

from sympy import Expr, Float, Symbol, oo
from sympy.printing.str import StrPrinter

from halfshaft.model.inspection.analysis.mechanics import WrittenRow
from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.language.functions import TINY
from halfshaft.model.language.graph import Port
from halfshaft.model.language.opaque import Equal, Less, Maximum, Minimum
from halfshaft.model.language.operations import OPERATIONS

QUANTITIES = {"mechanical": "speed", "electric": "voltage", "thermal": "temperature"}
_LONGEST = 240  # letters; a longer law goes by its name


class _Printer(StrPrinter):  # type: ignore[misc]
    def __init__(self, points: Points, component: str) -> None:
        super().__init__({"full_prec": False, "order": "none"})
        self._points, self._prefix, self._suffix = points, f"{component}.", f"_{component}"

    def _print_Symbol(self, symbol: Symbol) -> str:
        if port := self._points.ports.get(symbol):
            return f"{_quantity(self._points, port)}({str(port).removeprefix(self._prefix)})"
        return _name(self._points, symbol).removeprefix(self._prefix).removesuffix(self._suffix)

    def _as_ordered_terms(self, total: Expr, order: str | None = None) -> list[Expr]:
        return sorted(total.args, key=lambda term: term.could_extract_minus_sign())

    def _print_Float(self, number: Float) -> str:
        return f"{float(number):.6g}"

    def _print_Infinity(self, _: Expr) -> str:
        return "unbounded"

    def _print_Not(self, call: Expr) -> str:
        """SymPy would take it for its own Not, by the name."""
        (condition,) = call.args
        opposite = {Equal: "{0} != {1}", Less: "{0} >= {1}"}.get(type(condition))
        return (
            opposite.format(*map(self._print, condition.args))
            if opposite
            else f"not {self._print(condition)}"
        )

    def _print_Function(self, call: Expr) -> str:
        arguments = call.args
        if (
            isinstance(call, Minimum)
            and arguments[1] == 1
            and isinstance(arguments[0], Maximum)
            and arguments[0].args[1] == 0
        ):
            return f"clamp({self._print(arguments[0].args[0])})"
        return OPERATIONS[call.func].pattern.format(*map(self._print, arguments))


def _quantity(points: Points, port: Port) -> str:
    return QUANTITIES[points.model.graph.flanges[port].domain]


def _name(points: Points, symbol: Symbol) -> str:
    """What a component named itself keeps that name, without the language's tag."""
    return points.names.get(symbol) or str(symbol.name.partition(":")[0])


def law_text(points: Points, component: str, law: Expr) -> str:
    """Without the floors that only keep a divisor from 0."""
    law = law.replace(
        lambda part: isinstance(part, Maximum) and part.args[1] == TINY, lambda part: part.args[0]
    )
    text = str(_Printer(points, component).doprint(law))
    return text if len(text) <= _LONGEST else "too long to show"


def public_bounds(points: Points, constraint: WrittenRow, numeric: bool) -> tuple[Expr, Expr]:
    """In names as a description's signals have them, such as clutch.pedal and clutch.a.speed."""

    def renamed(symbol: Symbol) -> Symbol:
        port = points.ports.get(symbol)
        return Symbol(f"{port}.{_quantity(points, port)}" if port else _name(points, symbol))

    lower, upper = (law.replace(lambda e: e.is_Symbol, renamed) for law in _laws(points, constraint, numeric))
    return lower, upper


def _laws(points: Points, constraint: WrittenRow, numeric: bool) -> tuple[Expr, Expr]:
    """With `numeric`, the parameters are put in; what changes while running keeps its name."""

    def law(bound: Expr) -> Expr:
        sign, named = (-1, -bound) if bound.could_extract_minus_sign() else (1, bound)
        expression = points.definitions.get(named, named)
        if numeric:
            values = {symbol: points.model.nominal(symbol) for symbol in expression.free_symbols}
            known = {s: v if v.is_Integer else v.evalf() for s, v in values.items() if v.is_number}
            expression = expression.xreplace(known)
        return expression if sign > 0 else -expression

    return law(constraint.row.lower), law(constraint.row.upper)


def bounds_text(points: Points, constraint: WrittenRow, numeric: bool) -> str:
    printer, row = _Printer(points, constraint.component), constraint.row
    lower, upper = (
        law if len(printer.doprint(law)) <= _LONGEST else named
        for law, named in zip(_laws(points, constraint, numeric), (row.lower, row.upper), strict=True)
    )
    low, high = printer.doprint(lower), printer.doprint(upper)
    if row.lower == -row.upper:
        return "unbounded" if upper == oo else f"+-({high})" if upper.is_Add else f"+-{high}"
    if upper == oo:
        return f"{low} or more"
    return f"{high} or less" if lower == -oo else f"{low} to {high}"
