"""A constraint's bounds as a line of text, in the names that its component uses."""

from sympy import Expr, Float, Symbol, oo
from sympy.printing.str import StrPrinter

from halfshaft.model.inspection.analysis.mechanics import WrittenRow
from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.language.opaque import Equal, Less, Maximum, Minimum
from halfshaft.model.language.operations import OPERATIONS

_LONGEST = 240  # letters; a longer law goes by its name


class _Printer(StrPrinter):  # type: ignore[misc]
    def __init__(self, component: str) -> None:
        super().__init__({"full_prec": False, "order": "none"})
        self._prefix, self._suffix = f"{component}.", f"_{component}"

    def _print_Symbol(self, symbol: Symbol) -> str:
        name, _, kind = symbol.name.removeprefix(self._prefix).rpartition(":")
        return f"speed({name})" if kind == "speed" else str(name or kind).removesuffix(self._suffix)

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


def public_bounds(points: Points, constraint: WrittenRow, numeric: bool) -> tuple[Expr, Expr]:
    """In names as a description's signals have them, such as clutch.pedal and clutch.a.speed."""

    def renamed(symbol: Symbol) -> Symbol:
        name, _, kind = symbol.name.rpartition(":")
        return Symbol(f"{name}.speed" if kind == "speed" else name or kind)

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
    printer, row = _Printer(constraint.component), constraint.row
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
