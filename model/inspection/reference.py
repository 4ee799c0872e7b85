"""The mechanics worked out a second time, by another road, so that the derivation has something to be held to.

Every flange is an unknown of its own, SymPy's solver takes the connections and relations as they are stated,
and the matrices come from differentiating. Nothing here uses the derivation's elimination or its sums.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from sympy import Add, Dummy, Expr, S, linsolve

from halfshaft.model.derivation import Model
from halfshaft.model.graph import Port
from halfshaft.model.inspection.mechanics import Vector
from halfshaft.model.inspection.notation import Form
from halfshaft.model.primitives import Terms

#: The upper triangle of a matrix, or any other table of entries. Those that are 0 may be left out.
Entries = dict[tuple[int, int], Expr]


class Reference:
    def __init__(self, model: Model, form: Form) -> None:
        self._model, self._form = model, form
        ports = {
            f"{name}.{flange.name}": Port(name, flange.name)
            for name, component in model.components.items()
            for flange in component.flanges
        }
        self._speeds: dict[Port, Expr] = {port: Dummy(name) for name, port in ports.items()}
        self._free = {self._speeds[ports[speed.name]]: i for i, speed in enumerate(model.system.speeds)}
        equations = [
            self._total(r.terms) for statement in model.statements.values() for r in statement.relations
        ]
        for connection in model.description.connections:
            joined = [self._speeds[ports[name]] for name in connection if name in ports]
            equations += [other - joined[0] for other in joined[1:]]
        bound = [speed for speed in self._speeds.values() if speed not in self._free]
        # The free speeds come last, so they are solved for only if the relations tie them together.
        (solution,) = linsolve(equations or [S.Zero], [*bound, *self._free])
        solved = dict(zip([*bound, *self._free], solution, strict=True))
        #: Whether the free speeds are independent, and fix every other.
        self.is_determined = {speed for speed, value in solved.items() if speed == value} == set(self._free)
        self._speeds = {port: solved[speed] for port, speed in self._speeds.items()}

    def gradient(self, terms: Terms) -> Vector:
        """Of a weighted sum of flange speeds, by the free speeds."""
        total = self._total(terms)
        return {self._free[speed]: total.diff(speed) for speed in self._free_in(total)}

    @cached_property
    def hessian(self) -> Entries:
        """Of the kinetic energy, summed part by part."""
        addends: dict[tuple[int, int], list[Expr]] = defaultdict(list)
        for statement in self._model.statements.values():
            parts = [(each.value, {each.port: S.One}) for each in statement.inertias]
            parts += [(row.inertia, dict(row.terms)) for row in statement.rows if row.inertia is not None]
            for inertia, terms in parts:
                energy = self._form(inertia) * self._total(terms) ** 2 / 2
                speeds = self._free_in(energy)
                for position, first in enumerate(speeds):
                    momentum = energy.diff(first)
                    for second in speeds[position:]:
                        addends[self._free[first], self._free[second]].append(momentum.diff(second))
        return {place: Add(*terms) for place, terms in addends.items()}

    def _total(self, terms: Terms) -> Expr:
        return Add(*(self._form(weight) * self._speeds[port] for port, weight in terms.items()))

    def _free_in(self, expression: Expr) -> Sequence[Expr]:
        return sorted(expression.free_symbols & self._free.keys(), key=self._free.__getitem__)
