"""The mechanics worked out a second time, by another road, so that the derivation has something to be held to.

Every flange is an unknown of its own, SymPy's solver takes the connections and relations as they are stated,
and the matrices come from differentiating. Nothing here uses the derivation's elimination or its sums.
"""

from functools import cached_property

from sympy import EXRAW, Add, Dummy, Expr, S, linsolve, ring
from sympy.polys.rings import PolyElement

from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.analysis.mechanics import Vector
from halfshaft.model.inspection.analysis.notation import Form
from halfshaft.model.language.graph import Port
from halfshaft.model.language.primitives import Terms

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
        unknowns = {port: Dummy(name) for name, port in ports.items()}
        free = [unknowns[ports[speed.name]] for speed in model.system.speeds]
        equations = [
            Add(*(form(weight) * unknowns[port] for port, weight in relation.terms.items()))
            for statement in model.statements.values()
            for relation in statement.relations
        ]
        for connection in model.description.connections:
            joined = [unknowns[ports[name]] for name in connection if name in ports]
            equations += [other - joined[0] for other in joined[1:]]
        # The free speeds come last, so they are solved for only if the relations tie them together.
        order = [*(speed for speed in unknowns.values() if speed not in free), *free]
        (solution,) = linsolve(equations or [S.Zero], order)
        solved = dict(zip(order, solution, strict=True))
        #: Whether the free speeds are independent, and fix every other.
        self.is_determined = {speed for speed in order if solved[speed] == speed} == set(free)
        # Speeds and energies are polynomials in the free speeds, which SymPy differentiates quickly.
        self._ring, *self._free = ring(free, EXRAW)
        self._speeds = {port: self._ring(solved[speed]) for port, speed in unknowns.items()}

    def gradient(self, terms: Terms) -> Vector:
        """Of a weighted sum of flange speeds, by the free speeds."""
        return {i: slope.LC for i, slope in self._derivatives(self._total(terms))}

    @cached_property
    def hessian(self) -> Entries:
        """Of the kinetic energy, summed part by part."""
        energy = self._ring.zero
        for statement in self._model.statements.values():
            parts = [(each.value, {each.port: S.One}) for each in statement.inertias]
            parts += [(row.inertia, dict(row.terms)) for row in statement.rows if row.inertia is not None]
            for inertia, terms in parts:
                energy += (self._total(terms) ** 2).mul_ground(self._form(inertia) / 2)
        return {
            (i, j): slope.LC
            for i, momentum in self._derivatives(energy)
            for j, slope in self._derivatives(momentum)
            if i <= j
        }

    def _total(self, terms: Terms) -> PolyElement:
        return sum(
            (self._speeds[port].mul_ground(self._form(w)) for port, w in terms.items()), self._ring.zero
        )

    def _derivatives(self, polynomial: PolyElement) -> list[tuple[int, PolyElement]]:
        """Those that are not 0."""
        return [(i, slope) for i, speed in enumerate(self._free) if (slope := polynomial.diff(speed))]
