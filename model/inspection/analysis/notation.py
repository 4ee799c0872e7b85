"""Short symbols with a legend, and the three ways to write an expression with them."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import starmap

from sympy import Expr, Function, Rational, S, Symbol, Tuple

from halfshaft.model.base.definitions import symbols_in
from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.language.functions import exact
from halfshaft.model.language.opaque import Condition
from halfshaft.model.library.friction.losses import mesh_of

Form = Callable[[Expr], Expr]

_LETTER_BY_UNIT = {"kg.m2": "I", "kg": "m", "N.m/rad": "k", "N.m.s/rad": "d"}
_LETTER_BY_KEY = {"gearRatio": "i", "finalDrive": "f", "diffTorqueSplit": "s", "radius": "R", "reverse": "gR"}
_LETTER_BY_KEY |= {"efficiency": "eta", "backEfficiency": "etaB"}
_QUALIFIERS = {"input": "in", "output": "out"}
_PLAIN_VALUES = (0, 0.5, 1)


@dataclass(frozen=True)
class Meaning:
    name: str  # as the FMU has it
    value: float | None  # none if it varies while running
    unit: str
    text: str


class Notation:
    def __init__(self, points: Points) -> None:
        self.points = points
        self.legend: dict[Symbol, Meaning] = {}
        self._short: dict[Expr, Symbol] = {}
        self._taken: set[str] = set()
        #: Holds in every forward gear; the gear's ratio is a symbol.
        self.general: Form = cache(self._general)

    def in_gear(self, gear: int) -> Form:
        """In terms of the parameters."""
        return cache(lambda expression: self.general(self.points(gear).formula(expression)))

    def numeric(self, gear: int) -> Form:
        """As exact fractions."""

        @cache
        def number(expression: Expr) -> Expr:
            if expression.is_Mul:  # the factors recur all along a chain of gears
                factors = [number(factor) for factor in expression.args]
                return Rational(math.prod(f.p for f in factors), math.prod(f.q for f in factors))
            formula = self.points(gear).formula(expression)
            value = formula.xreplace(
                {s: exact(self.points.parameters[s].start) for s in formula.free_symbols}
            )
            return value if value.is_Rational else exact(value)

        return number

    def new_symbol(self, letter: str, *subscripts: str) -> Symbol:
        name = "_".join([letter, *(re.sub(r"\W+", "_", each).strip("_") for each in subscripts if each)])
        # Python reads a name in this normal form, and so does --expect.
        name = "".join(c if f"x{c}".isidentifier() else "x" for c in unicodedata.normalize("NFKC", name))
        while name in self._taken:
            name += "x"
        self._taken.add(name)
        return Symbol(name)

    def meanings(self, symbols: Collection[Symbol]) -> dict[Symbol, Meaning]:
        """In the order of the description."""
        order = {name: position for position, name in enumerate(self.points.model.description.parts)}
        entries = [(symbol, meaning) for symbol, meaning in self.legend.items() if symbol in symbols]
        return dict(sorted(entries, key=lambda e: (order.get(e[1].name.rpartition(".")[0], -1), e[1].name)))

    @cached_property
    def sources(self) -> dict[str, Expr]:
        """What each name stands for, short or in full, of all that inertias and ratios are made of."""
        points, stated = self.points, list[Expr]()
        meshes = filter(None, starmap(mesh_of, points.model.statements.items()))
        efficiencies = [each for mesh in meshes for each in (mesh.efficiency, mesh.back_efficiency)]
        for statement in points.model.statements.values():
            stated += [inertia.value for inertia in statement.inertias]
            stated += [row.inertia for row in statement.rows if row.inertia is not None]
            stated += [weight for each in statement.relations for weight in each.terms.values()]
            stated += [weight for each in statement.rows for weight in each.terms.values()]
        stated = list(dict.fromkeys(stated))
        formulas = [points(gear).formula(each) for gear in points.gears for each in (*stated, *efficiencies)]
        for expression in stated:
            self.general(expression)
        for parameter in (*symbols_in(Tuple(*formulas)), *points.road.parameters):
            self.symbol(parameter)
        by_name = {str(source): source for source in self._short if source.is_Symbol}
        return {symbol.name: source for source, symbol in self._short.items()} | by_name

    def value(self, expression: Expr, gear: int) -> Expr:
        """Of an expression in the short symbols, as an exact fraction."""
        number, used = self.numeric(gear), expression.free_symbols
        return expression.xreplace({s: number(source) for source, s in self._short.items() if s in used})

    def spelt_out(self, expression: Expr, gear: int) -> Expr:
        """An expression in the short symbols, with each ratio that changes written as it is in this gear."""
        form, used = self.in_gear(gear), expression.free_symbols
        return expression.xreplace({s: form(source) for source, s in list(self._short.items()) if s in used})

    def _general(self, expression: Expr) -> Expr:
        points = self.points
        if expression.is_number:
            return exact(expression) if expression.is_Float else expression
        if expression in points.settings:
            return exact(points.settings[expression])
        if expression in points.parameters:
            is_plain = self._is_plain(expression)
            return exact(points.parameters[expression].start) if is_plain else self.symbol(expression)
        if not (expression.is_Symbol or isinstance(expression, Function)):
            return expression.func(*map(self.general, expression.args))
        if points.model.nominal(expression).is_number and not expression.has(Function):
            return self.general(points.definitions[expression])
        if points.model.nominal(expression).is_number:
            chosen = points(1).formula(expression)
            return self.symbol(expression) if chosen.has(Function) else self.general(chosen)
        if isinstance(points.definitions.get(expression, expression), Condition):
            values = {points(gear, any_speed=True).number(expression) for gear in points.gears if gear > 0}
            if values in ({0}, {1}):
                return S(int(values.pop()))
        return self.symbol(expression)

    def _is_plain(self, parameter: Symbol) -> bool:
        """A ratio left at 1 or a split left at 1/2 would only clutter a formula."""
        variable = self.points.parameters[parameter]
        owner, _, key = variable.name.rpartition(".")
        component = self.points.model.components.get(owner)
        defaults = [p.default for p in component.parameters if p.key == key] if component else []
        return not variable.unit and variable.start in _PLAIN_VALUES and defaults == [variable.start]

    def symbol(self, source: Expr) -> Symbol:
        if (first := self.points.road.same_radius.get(source, source)) != source:
            self._short[source] = self.symbol(first)
        if source not in self._short:
            name = source.name if source.is_Symbol else ""
            owner, _, key = name.rpartition(".")
            key = key.partition(":")[0]
            if variable := self.points.parameters.get(source):
                meaning = Meaning(name, variable.start, variable.unit, variable.meaning)
            else:
                text = "Ratio in use" if "ratio" in key.lower() else "Changes while running"
                meaning = Meaning(name or str(source), None, "", text)
            letter, qualifier = _letter(key, meaning)
            self._short[source] = self.new_symbol(letter, owner, _QUALIFIERS.get(qualifier, qualifier))
            self.legend[self._short[source]] = meaning
        return self._short[source]


def _letter(key: str, meaning: Meaning) -> tuple[str, str]:
    """And what tells it from the component's other symbols of that letter."""
    if meaning.unit in _LETTER_BY_UNIT:
        return _LETTER_BY_UNIT[meaning.unit], re.sub(
            "(?i)inertia|mass|stiffness|damping|viscousCoef", "", key
        )
    if key in _LETTER_BY_KEY:
        return _LETTER_BY_KEY[key], ""
    if listed := re.fullmatch(r"(gears|ratios)\[(\d+)\]", key):
        return f"g{listed[2]}", ""
    if "ratio" in key.lower():
        return "r" if meaning.value is None else "i", re.sub("(?i)ratio", "", key)
    return re.sub(r"\W+|_", "", key) or "x", ""
