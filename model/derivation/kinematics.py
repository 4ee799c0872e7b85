"""Eliminates the relations, leaving every shaft's speed as T·v in the free speeds v."""

from collections.abc import Mapping, Sequence
from functools import partial

from sympy import Expr, Rational, S

from halfshaft.model.base.linear import independent, solve, weighted_sum
from halfshaft.model.derivation.nominal import Nominal
from halfshaft.model.description.description import Description
from halfshaft.model.language.graph import Graph, Port
from halfshaft.model.language.primitives import Relation, Statement, Terms

_PREFERRED_ROLES = ("wheel", "powerUnit", "body")
# Stands for a ratio that changes while running, when deciding which speeds are free.
_TYPICAL_RATIO = Rational(1237, 1009)


class Kinematics:
    """Shafts go by their index in the graph, and free speeds by their position in `free`."""

    def __init__(
        self,
        description: Description,
        graph: Graph,
        statements: Mapping[str, Statement],
        nominal: Nominal,
    ) -> None:
        self._graph, self._nominal = graph, nominal
        self.relations: list[Relation] = [r for statement in statements.values() for r in statement.relations]
        #: Each relation's weights, by shaft.
        self.equations = [self.by_shaft(relation.terms) for relation in self.relations]
        self._refuse_repeated_relations(description)

        self._inertias: dict[int, list[tuple[Port, Expr]]] = {}
        for inertia in (inertia for statement in statements.values() for inertia in statement.inertias):
            self._inertias.setdefault(graph.shaft_of[inertia.port], []).append((inertia.port, inertia.value))
        self._namesakes = [
            nominal.decide(partial(self._choose_namesake, s)) for s in range(len(graph.shafts))
        ]
        #: The shafts whose speeds are free.
        self.free = nominal.decide(self._choose_free_shafts)
        #: Every other shaft, as a sum over free shafts and those listed before it.
        self.chain = solve(self.equations, (s for s in range(len(graph.shafts)) if s not in self.free))
        #: T: every shaft as a sum over the free speeds.
        self.transform: dict[int, dict[int, Expr]] = {shaft: {i: S.One} for i, shaft in enumerate(self.free)}
        self._roots: dict[int, tuple[int, Expr]] = {}
        for shaft, terms in self.chain.items():
            self.transform[shaft] = weighted_sum((weight, self.transform[s]) for s, weight in terms.items())
            if len(terms) == 1:
                ((driver, ratio),) = terms.items()
                root, factor = self.root(driver)
                self._roots[shaft] = root, ratio * factor
        self._refuse_locked_loops(description)

    def by_shaft(self, terms: Terms) -> dict[int, Expr]:
        return weighted_sum((weight, {self._graph.shaft_of[port]: S.One}) for port, weight in terms.items())

    def jacobian(self, terms: Terms) -> dict[int, Expr]:
        """The derivative of a weighted sum of flange speeds by each free speed."""
        return weighted_sum((weight, self.transform[shaft]) for shaft, weight in self.by_shaft(terms).items())

    def root(self, shaft: int) -> tuple[int, Expr]:
        """The first shaft that this one is a plain multiple of, and the multiple."""
        return self._roots.get(shaft, (shaft, S.One))

    def namesake(self, shaft: int) -> Port:
        """The port that a shaft is known by: a wheel's, a power unit's, or else the heaviest one's."""
        return self._namesakes[shaft]

    def independent(self, vectors: Sequence[Mapping[int, Expr]]) -> list[int]:
        """The positions of those that are no sum of earlier ones, with the description's values."""
        return self._nominal.decide(lambda: independent([self.numeric(vector) for vector in vectors]))

    def _choose_namesake(self, shaft: int) -> Port:
        weight = {port: self._nominal(value) for port, value in self._inertias.get(shaft, ())}
        return min(self._graph.shafts[shaft], key=lambda port: (self._rank(port), -weight.get(port, -1)))

    def numeric(self, vector: Mapping[int, Expr]) -> dict[int, Expr]:
        """With the description's values, as exact fractions."""
        values = {key: self._nominal(entry) for key, entry in vector.items()}
        values = {key: v.xreplace(dict.fromkeys(v.free_symbols, _TYPICAL_RATIO)) for key, v in values.items()}
        return {key: v if v.is_Rational else Rational(float(v)) for key, v in values.items()}

    def _rank(self, port: Port) -> int:
        role = self._graph.components[port.component].role
        return _PREFERRED_ROLES.index(role) if role in _PREFERRED_ROLES else len(_PREFERRED_ROLES)

    def _choose_free_shafts(self) -> list[int]:
        """Wheels, then power units, then the heaviest. A shaft with no inertia is free only if it must be."""

        # Eliminating one of these would divide by a ratio that changes, and may be 0.
        varying = {
            s
            for each in self.equations
            for s, weight in each.items()
            if not self._nominal.is_constant(weight)
        }

        def preference(shaft: int) -> tuple[bool, int, Expr, bool, int]:
            inertia = sum((self._nominal(value) for _, value in self._inertias.get(shaft, ())), S.Zero)
            rank = self._rank(self.namesake(shaft))
            lightness = -inertia if rank == len(_PREFERRED_ROLES) else S.Zero
            return bool(inertia.is_zero), rank, lightness, shaft not in varying, shaft

        least_first = sorted(range(len(self._graph.shafts)), key=preference, reverse=True)
        columns: dict[int, dict[int, Expr]] = {shaft: {} for shaft in least_first}
        for number, equation in enumerate(self.equations):
            for shaft, weight in self.numeric(equation).items():
                columns[shaft][number] = weight
        eliminated = {least_first[position] for position in independent(list(columns.values()))}
        return [shaft for shaft in reversed(least_first) if shaft not in eliminated]

    def _refuse_repeated_relations(self, description: Description) -> None:
        needed = self.independent(self.equations)
        for number, relation in enumerate(self.relations):
            if number not in needed:
                cause = "ties shafts that other gears already tie; put a clutch or a spring in the loop"
                raise description.error(relation.owner, cause)

    def _refuse_locked_loops(self, description: Description) -> None:
        held = {
            self.root(shaft)[0] for equation in self.equations if len(equation) == 1 for shaft in equation
        }
        for relation, equation in reversed(list(zip(self.relations, self.equations, strict=True))):
            if any(self.chain.get(shaft) == {} and shaft not in held for shaft in equation):
                cause = (
                    "is in a loop of gears whose ratios contradict each other, so it could never turn; "
                    "put a clutch, a spring or a differential in the loop"
                )
                raise description.error(relation.owner, cause)
