"""Derivatives by a component's states. Each part of a formula is differentiated once, and its slopes are named,
so they grow in step with the formula however often a part recurs."""

from collections.abc import Callable, Mapping, Sequence

from sympy import Add, Expr, Mul, S, Symbol, log

from halfshaft.model.base.definitions import Recipe, worked_out
from halfshaft.model.language.functions import greater, select
from halfshaft.model.language.opaque import Condition, Opaque
from halfshaft.model.language.operations import OPERATIONS

#: Those that are not 0, by the states' numbers.
Slopes = Mapping[int, Expr]


class Differentiation:
    """It sees through the `definitions`. `named` gives a symbol that stands for a formula."""

    def __init__(
        self, states: Sequence[Symbol], definitions: Mapping[Symbol, Expr], named: Callable[[Expr], Expr]
    ) -> None:
        self._definitions, self._named = definitions, named
        self._done: dict[Expr, Slopes] = {state: {number: S.One} for number, state in enumerate(states)}

    def __call__(self, value: Expr) -> Slopes:
        return worked_out(value, self._done, self._recipe)

    def _recipe(self, value: Expr) -> Recipe[Slopes]:
        if value in self._definitions:
            return [self._definitions[value]], lambda slopes: slopes
        # What cannot be generated is refused later, with its place.
        is_usable = value.is_Add or value.is_Mul or value.is_Pow or value.func in OPERATIONS
        if not is_usable or isinstance(value, Condition):
            return [], dict
        return value.args, lambda *inner: self._chained(value, inner)

    def _chained(self, value: Expr, inner: Sequence[Slopes]) -> Slopes:
        states = sorted({state for slopes in inner for state in slopes})
        if states and isinstance(value, Opaque):
            parts = [self._named(part) for part in value.args]
            found = {s: value.slope(*parts, *(each.get(s, S.Zero) for each in inner)) for s in states}
        else:
            terms: dict[int, list[Expr]] = {state: [] for state in states}
            for place, slopes in enumerate(inner):
                factor = self._named(self._partial(value, place)) if slopes else S.Zero
                for state, slope in slopes.items():
                    terms[state].append(factor * slope)
            found = {state: Add(*each) for state, each in terms.items()}
        return {state: self._named(slope) for state, slope in found.items() if slope != S.Zero}

    def _partial(self, value: Expr, place: int) -> Expr:
        """By one argument. SymPy is given only names, since it would search a formula for its sign."""
        if value.is_Add:
            return S.One
        if value.is_Mul:
            return Mul(*(self._named(part) for other, part in enumerate(value.args) if other != place))
        if not value.is_Pow:
            return value.func(self._named(value.args[0])).fdiff()
        base, exponent = map(self._named, value.args)
        if place:
            return self._named(value) * log(base)
        slope = exponent * base ** (exponent - 1)
        # A root's slope is infinite at 0, as in the drag v·√(v² + w²) at rest.
        return select(greater(base, 0), slope, 0) if exponent.is_Number and 0 < exponent < 1 else slope
