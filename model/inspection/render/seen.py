"""A reflected inertia as users get it: a value, a formula, its parts, and a comparison with their own formula."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sympy import Add, Expr, S, expand, factor

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.inspection.analysis.formulas import TEXT, gear_name, is_too_long, number_text, written
from halfshaft.model.inspection.analysis.inertia import Reflection
from halfshaft.model.inspection.analysis.locks import tie_up_remark
from halfshaft.model.inspection.analysis.mechanics import Mechanics
from halfshaft.model.inspection.proof.algebra import is_zero
from halfshaft.model.inspection.proof.expectation import parsed_formula
from halfshaft.model.inspection.render.document import Block, Cell, Heading, Table
from halfshaft.model.inspection.render.equations import legend
from halfshaft.model.inspection.render.printable import Printable

_TOO_FREE = "too much is left free for a formula worth reading"
_LONGEST_FORMULA = 1500  # letters


@dataclass(frozen=True)
class Comparison:
    """True if the two formulas are equal for all values of their symbols."""

    #: Derived minus expected,
    difference: Expr
    #: and its value in this description.
    value: float
    #: The gear in which they were compared, if the expected formula names a gear's ratio; else None.
    gear: int | None = None

    def __bool__(self) -> bool:
        return bool(self.difference == 0)

    def __str__(self) -> str:
        if self:
            return _verdict(self)
        return f"{_verdict(self)}; derived minus expected is {written([self.difference], TEXT)}"


class SeenInertia(Printable):
    """The inertia that a torque on `flange` meets, in `gear` and with the constraints `locked`."""

    def __init__(
        self, reflection: Reflection, symbols: Mechanics, expected: str | Expr | None, *, in_any_gear: bool
    ) -> None:
        self._in_any_gear = in_any_gear  # no forward gear locks anything else
        self._reflection, self._symbols = reflection, symbols
        self._notation = reflection.gear.notation
        self.flange, self.gear, self.locked = str(reflection.port), reflection.gear.number, reflection.locked
        #: Closed too, but taken as open, since with the others they would hold the flange still.
        self.tied_up = list(reflection.tied_up)
        component = symbols.model.components[reflection.port.component]
        linear = any(flange.linear for flange in component.flanges if flange.name == reflection.port.flange)
        self.unit = "kg" if linear else "kg.m2"
        self.value = reflection.value
        #: By component, largest first. They add up to `value`.
        self.shares: dict[str, float] = {}
        for part in reflection.parts:
            self.shares[part.component] = self.shares.get(part.component, 0) + part.value
        self.shares = dict(sorted(self.shares.items(), key=lambda item: _largest_first(item[1])))
        #: With the expected formula, if one was given.
        self.comparison = None if expected is None else self.compare(expected)

    @cached_property
    def _terms(self) -> list[Expr] | None:
        return self._reflection.terms(self._symbols)

    @property
    def formula(self) -> Expr | None:
        """In the symbols of `Inspection.symbols`. None if too little is locked for a formula to be of use."""
        return None if self._terms is None else Add(*self._terms)

    def compare(self, expected: str | Expr) -> Comparison:
        """`expected` may use the short symbols, or full names such as gearbox.gears[1]."""
        if (formula := self.formula) is None:
            raise InputError(Place("--expect"), f"{_TOO_FREE}; lock more")
        form = self._symbols.form
        theirs = form(parsed_formula(expected, self._notation.sources))
        difference, gear = formula - theirs, None
        if not is_zero(difference) and self._names_a_gear(theirs, formula):
            difference, gear = self._notation.spelt_out(difference, self.gear), self.gear
        if is_zero(difference):
            return Comparison(S.Zero, 0.0, gear)
        value = self._notation.value(difference, self.gear)
        if not value.is_Rational:
            raise InputError(Place("--expect"), "the formula divides by 0 with this description's values")
        forms = (difference, expand(difference), factor(difference))
        return Comparison(min(forms, key=lambda each: len(written([each], TEXT))), float(value), gear)

    def _names_a_gear(self, theirs: Expr, ours: Expr) -> bool:
        """Whether their formula has a parameter where ours has a ratio that changes with the gear."""
        if self._symbols.form is not self._notation.general:
            return False
        others = theirs.free_symbols - ours.free_symbols
        gears = self._notation.points.gears
        return any(others & self._notation.spelt_out(ours, gear).free_symbols for gear in gears)

    def _data(self) -> dict[str, Any]:
        data = {key: getattr(self, key) for key in ("flange", "gear", "locked", "value", "unit", "shares")}
        data["tiedUp"] = self.tied_up
        data["formula"] = None if self._terms is None else str(self.formula)
        if (comparison := self.comparison) is not None:
            difference = str(comparison.difference)
            data["expected"] = {
                "equal": bool(comparison),
                "difference": difference,
                "value": comparison.value,
                "gear": comparison.gear,
            }
        return data

    def _blocks(self) -> list[Block]:
        blocks = self._section()
        if self.comparison is not None:
            difference = self.comparison.difference
            blocks.append(f"The expected formula: {_verdict(self.comparison)}.")
            blocks += [Table(["Derived minus expected"], [[difference]])] * (difference != 0)
        return [*blocks, *legend(self._notation, blocks)]

    def _section(self) -> list[Block]:
        geared = self._notation.points.has_neutral
        where = f" in {gear_name(self.gear)}" * geared
        parts = sorted(self._reflection.parts, key=lambda part: _largest_first(part.value))
        rows: list[list[Cell]] = [
            [p.name, p.own, p.speed, p.value, f"{p.value / self.value:.1%}"] for p in parts
        ]
        blocks: list[Block] = [
            Heading(f"Inertia at {self.flange}"),
            f"{number_text(self.value)} {self.unit}{where}. Locked: {', '.join(self.locked) or 'nothing'}.",
            *[f"{tie_up_remark(self.tied_up)}."] * bool(self.tied_up),
            Table(["Part", "Its own", "Speed ratio", f"Seen, {self.unit}", "Share"], rows),
        ]
        if self._terms is not None and is_too_long(self._terms):
            return [*blocks, "The formula is too long to read; the JSON has it."]
        if self._terms is None or len(written(self._terms, TEXT)) > _LONGEST_FORMULA:
            return [*blocks, f"{_TOO_FREE.capitalize()}."]
        is_general = self._symbols.form is self._notation.general and geared
        scope = "In any gear" if is_general and self._in_any_gear else "In symbols"
        return [*blocks, Table([scope], [[tuple(self._terms)]])]


def _largest_first(value: float) -> float:
    """Rounding errors do not reorder equal parts."""
    return -float(f"{value:.10g}")


def _verdict(comparison: Comparison) -> str:
    where = "" if comparison.gear is None else f" in {gear_name(comparison.gear)}"
    if comparison:
        return f"equal{where}"
    if comparison.value:
        return f"differs{where}, by {number_text(comparison.value)} with these values"
    return f"gives the same number{where} with these values, but is not the same formula"
