"""The mechanics worked out a second time, by another road, so that the derivation has something to be held to.

Every flange is an unknown of its own, the connections and relations are solved as they are stated, and the
mass matrix comes from differentiating. Nothing here uses the derivation's elimination or its sums.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from sympy import EXRAW, Add, Dummy, Expr, S, linsolve, ring

from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.analysis.mechanics import Entries, Vector
from halfshaft.model.inspection.analysis.notation import Form
from halfshaft.model.language.graph import Port
from halfshaft.model.language.primitives import Terms


class Reference:
    def __init__(self, model: Model, form: Form) -> None:
        self._model, self._form = model, form
        ports = {
            f"{name}.{flange.name}": Port(name, flange.name)
            for name, component in model.components.items()
            for flange in component.flanges
        }
        equations: list[Terms] = [
            {port: written for port, weight in relation.terms.items() if (written := form(weight)) != 0}
            for statement in model.statements.values()
            for relation in statement.relations
        ]
        for connection in model.description.connections:
            joined = [ports[name] for name in connection if name in ports]
            equations += [{other: S.One, joined[0]: -S.One} for other in joined[1:] if other != joined[0]]
        #: By flange, its weights on the free speeds.
        self._speeds: dict[Port, Vector] = {
            ports[speed.name]: {i: S.One} for i, speed in enumerate(model.system.speeds)
        }
        left = self._follow(equations)
        #: Whether the free speeds are independent, and fix every other.
        self.is_determined = self._solve(left, [port for port in ports.values() if port not in self._speeds])

    def gradient(self, terms: Terms) -> Vector:
        """Of a weighted sum of flange speeds, by the free speeds."""
        return self._total((self._form(weight), port) for port, weight in terms.items())

    @cached_property
    def hessian(self) -> Entries:
        """Of the kinetic energy, summed part by part."""
        addends: dict[tuple[int, int], list[Expr]] = defaultdict(list)
        for statement in self._model.statements.values():
            parts = [(each.value, {each.port: S.One}) for each in statement.inertias]
            parts += [(row.inertia, dict(row.terms)) for row in statement.rows if row.inertia is not None]
            for inertia, terms in parts:
                weights = self.gradient(terms)
                given = dict(
                    zip(_dummies(len(weights)), [self._form(inertia), *weights.values()], strict=True)
                )
                speeds = list(weights)
                for (i, j), entry in _hessian_of_a_part(len(weights)).items():
                    addends[min(speeds[i], speeds[j]), max(speeds[i], speeds[j])].append(
                        entry.xreplace(given)
                    )
        return {place: Add(*each) for place, each in addends.items()}

    def _total(self, terms: Iterable[tuple[Expr, Port]]) -> Vector:
        addends: dict[int, list[Expr]] = defaultdict(list)
        for weight, port in terms:
            for i, entry in self._speeds[port].items():
                addends[i].append(entry if weight == 1 else weight * entry)
        return {i: total for i, each in addends.items() if (total := Add(*each)) != 0}

    def _follow(self, equations: list[Terms]) -> list[Terms]:
        """Solves each equation that has one unknown left, outwards from the free speeds. Returns the others."""
        naming: dict[Port, list[int]] = defaultdict(list)
        for number, equation in enumerate(equations):
            for port in equation:
                naming[port].append(number)
        left, waiting = dict(enumerate(equations)), list(range(len(equations)))
        for number in waiting:
            if len(unknown := [port for port in left.get(number, ()) if port not in self._speeds]) == 1:
                equation, port = left.pop(number), unknown[0]
                others = ((-weight / equation[port], p) for p, weight in equation.items() if p != port)
                self._speeds[port] = self._total(others)
                waiting += naming[port]
        return list(left.values())

    def _solve(self, equations: list[Terms], ports: list[Port]) -> bool:
        """The loops, by SymPy's solver. The free speeds come last, and are solved for only if they are tied."""
        free = defaultdict[int, Expr](Dummy)
        unknowns = {port: Dummy(str(port)) for port in ports}

        def speed(port: Port) -> Expr:
            return unknowns.get(port) or Add(*(w * free[i] for i, w in self._speeds[port].items()))

        stated = [Add(*(weight * speed(port) for port, weight in each.items())) for each in equations]
        order = [*unknowns.values(), *free.values()]
        solved = dict(zip(order, *linsolve(stated or [S.Zero], order), strict=True)) if order else {}
        for port, unknown in unknowns.items():
            self._speeds[port] = {i: w for i, each in free.items() if (w := solved[unknown].diff(each)) != 0}
        return {each for each in order if solved[each] == each} == set(free.values())


@cache
def _dummies(count: int) -> list[Expr]:
    """An inertia, and its weights on so many free speeds."""
    return [Dummy() for _ in range(1 + count)]


@cache
def _hessian_of_a_part(count: int) -> Entries:
    """Its energy is a polynomial in the free speeds, which SymPy differentiates quickly."""
    inertia, *weights = _dummies(count)
    polynomials, *speeds = ring([Dummy() for _ in weights], EXRAW)
    speed = sum((s.mul_ground(w) for s, w in zip(speeds, weights, strict=True)), polynomials.zero)
    energy = (speed**2).mul_ground(inertia / 2)
    momenta = [energy.diff(each) for each in speeds]
    return {(i, j): momenta[i].diff(speeds[j]).LC for i in range(count) for j in range(i, count)}
