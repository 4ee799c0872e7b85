"""What a set of gears, clutches and brakes does with some of its elements closed, as formulas in its ratios."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from sympy import QQ, ZZ, Expr, Mul, S
from sympy.polys.matrices import DomainMatrix

from halfshaft.model.base.linear import weighted_sum
from halfshaft.model.language.graph import Graph, Port
from halfshaft.model.language.primitives import Statement, Terms

#: A weighted sum of speeds, by the shafts' numbers in the graph.
Sum = Mapping[int, Expr]


class BadRow(Exception):
    """A choice of closed elements that gives no gear. Its text reads on from the row's name."""


@dataclass(frozen=True)
class Gear:
    """Signs are those of the elements' own outputs `torque` and `slip`."""

    ratio: Expr  # input speed over output speed
    torque_factors: Mapping[str, Expr]  # of each closed element: its torque over the input's
    slip_factors: Mapping[str, Expr]  # of each open one: its slip over the input's speed, unless that is free
    speeds: Mapping[int, Expr]  # of each shaft that is not free, over the input's


class GearSets:
    """The fixed gears around the named friction elements, between two flanges."""

    def __init__(
        self,
        graph: Graph,
        statements: Mapping[str, Statement],
        start: Port,
        end: Port,
        elements: Sequence[str],
    ) -> None:
        def by_shaft(terms: Terms) -> Sum:
            turning = {port: weight for port, weight in terms.items() if not graph.is_housing(port)}
            return weighted_sum((weight, {graph.shaft_of[port]: S.One}) for port, weight in turning.items())

        self._input, self._output = graph.shaft_of[start], graph.shaft_of[end]
        self._slips = {name: by_shaft(statements[name].rows[0].terms) for name in elements}
        ties = [
            by_shaft(relation.terms)
            for statement in statements.values()
            for relation in statement.relations
            if all(
                weight.free_symbols <= set(statement.parameters.values())
                for weight in relation.terms.values()
            )
        ]
        needed = {self._input, self._output, *(shaft for slip in self._slips.values() for shaft in slip)}
        self._ties = _without_branches(ties, needed)
        self.shafts = sorted(needed.union(*self._ties))
        symbols = {
            s for each in (*self._ties, *self._slips.values()) for w in each.values() for s in w.free_symbols
        }
        self._field: Any = ZZ.frac_field(*sorted(symbols, key=str)) if symbols else QQ
        # The same few weights and shares recur in every gear.
        self._element = cache(self._field.from_sympy)
        self._formula = cache(_factored if symbols else QQ.to_sympy)

    def gear(self, closed: Sequence[str]) -> Gear:
        """Raises `BadRow` if they tie the box up, or leave it loose."""
        motions = self._motions(closed)
        turning = next((motion for motion in motions if self._input in motion), None)
        if turning is None or not any(self._output in motion for motion in motions):
            held = "input" if turning is None else "output"
            spare = [name for name in closed if self.is_a_gear([other for other in closed if other != name])]
            advice = f"; leave out {' or '.join(spare)}" if spare else ""
            raise BadRow(f"ties the box up: with {_listed(closed)} closed, its {held} cannot turn{advice}")
        if not self._is_a_gear(motions):
            more = [name for name in self._slips if name not in closed and self.is_a_gear([*closed, name])]
            advice = f"; add {' or '.join(more)}" if more else "; close more elements"
            raise BadRow(
                f"leaves the box loose: with {_listed(closed)} closed, nothing ties its output to its input{advice}"
            )

        per_input = {shaft: speed / turning[self._input] for shaft, speed in turning.items()}

        def over_input(speeds: Sum) -> Expr | None:
            """Unless a motion at a standing input changes it."""
            share = self._of(speeds, per_input)
            others = (motion for motion in motions if motion is not turning)
            is_fixed = all(
                self._of(speeds, m) == share * m.get(self._input, self._field.zero) for m in others
            )
            return self._formula(share) if is_fixed else None

        slips = {name: over_input(slip) for name, slip in self._slips.items() if name not in closed}
        speeds = {shaft: over_input({shaft: S.One}) for shaft in self.shafts}
        return Gear(
            self._formula(turning[self._input] / turning[self._output]),
            self._torque_factors(closed),
            {name: slip for name, slip in slips.items() if slip is not None},
            {shaft: speed for shaft, speed in speeds.items() if speed is not None},
        )

    def is_a_gear(self, closed: Sequence[str]) -> bool:
        return self._is_a_gear(self._motions(closed))

    def stops_the_input(self, closed: Sequence[str]) -> bool:
        """Whether they do, with the output at rest."""
        return self.is_a_gear(closed) or not any(self._input in motion for motion in self._motions(closed))

    def _torque_factors(self, closed: Sequence[str]) -> dict[str, Expr]:
        """Every shaft is in balance. An element that only repeats what the others hold gets no torque."""
        acting = [
            *self._ties,
            {self._output: S.One},
            *(self._slips[name] for name in closed),
            {self._input: -S.One},
        ]
        reduced, divisor, pivots = self._matrix(acting).transpose().rref_den(method="CD", keep_domain=False)
        rows, first = reduced.rep.to_sdm(), len(self._ties) + 1
        torques = {column: rows.get(row, {}).get(len(acting) - 1) for row, column in enumerate(pivots)}

        def share(torque: Any) -> Expr:
            above, below = (self._field.convert_from(each, reduced.domain) for each in (torque, divisor))
            return self._formula(above / below)

        return {name: share(torques.get(first + i) or reduced.domain.zero) for i, name in enumerate(closed)}

    def _is_a_gear(self, motions: Sequence[Mapping[int, Any]]) -> bool:
        ends = [(m.get(self._input), m.get(self._output)) for m in motions]
        ends = [pair for pair in ends if any(pair)]
        return bool(ends) and all(a and b and a * ends[0][1] == b * ends[0][0] for a, b in ends)

    def _motions(self, closed: Sequence[str]) -> list[dict[int, Any]]:
        """A basis of the speeds that the gears and those elements allow."""
        # SymPy's usual method, which avoids fractions, takes five times as long on these.
        reduced, pivots = self._matrix([*self._ties, *(self._slips[name] for name in closed)]).rref(
            method="GJ"
        )
        basis = reduced.nullspace_from_rref(pivots).rep.to_sdm()
        return [{self.shafts[column]: value for column, value in row.items()} for row in basis.values()]

    def _matrix(self, sums: Sequence[Sum]) -> DomainMatrix:
        rows = {
            row: {self.shafts.index(shaft): self._element(weight) for shaft, weight in each.items()}
            for row, each in enumerate(sums)
        }
        return DomainMatrix(rows, (len(sums), len(self.shafts)), self._field)

    def _of(self, speeds: Sum, motion: Mapping[int, Any]) -> Any:
        terms = (self._element(weight) * motion[shaft] for shaft, weight in speeds.items() if shaft in motion)
        return sum(terms, self._field.zero)


def gear_sets_of(
    graph: Graph, statements: Mapping[str, Statement], control: str
) -> tuple[GearSets, dict[int, list[str]]]:
    """Those of a `transmissionControl`, and its closed elements by gear; -1 is reverse."""
    table = {int(gear): closed for gear, closed in statements[control].facts["table"].items()}
    elements = list(dict.fromkeys(name for closed in table.values() for name in closed))
    return GearSets(graph, statements, Port(control, "input"), Port(control, "output"), elements), table


def _factored(fraction: Any) -> Expr:
    (above, up), (below, down) = _factors(fraction.numer), _factors(fraction.denom)
    return Mul(above / below, *up, *(1 / each for each in down))


@lru_cache(maxsize=256)
def _factors(polynomial: Any) -> tuple[Expr, list[Expr]]:
    number, factors = polynomial.factor_list()
    return ZZ.to_sympy(number), [factor.as_expr() ** power for factor, power in factors]


def _without_branches(ties: list[Sum], needed: Collection[int]) -> list[Sum]:
    """A gear with a shaft that nothing else holds, such as the differential behind the box, fixes no speed here."""
    while True:
        held = [shaft for tie in ties for shaft in tie]
        kept = [tie for tie in ties if all(shaft in needed or held.count(shaft) > 1 for shaft in tie)]
        if len(kept) == len(ties):
            return kept
        ties = kept


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
