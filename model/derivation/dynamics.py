"""Turns inertias, torques and rows into the substep's problem, and recovers the torque in every flange."""

from collections import defaultdict
from collections.abc import Mapping

from sympy import Add, Expr, S, Symbol

from halfshaft.model.base.linear import solve
from halfshaft.model.derivation.kinematics import Kinematics
from halfshaft.model.language.functions import TINY, UNBOUNDED, greater, maximum, select
from halfshaft.model.language.graph import Graph, Port
from halfshaft.model.language.primitives import Statement, speed_after, speed_of, torque_into
from halfshaft.model.system import STEP, Constraint, FreeSpeed, Shaft

# An explicit torque is smooth while h·slope is under the inertia; under this share, the slope is dropped.
_NEGLIGIBLE_SLOPE = S.One / 4


class Dynamics:
    """The mass matrix stays in the form Σ inertia · tᵀt, which is sparse where the matrix is not.

    An inertia that turns with one free speed is a diagonal entry. Each other one is a compliant row.
    """

    def __init__(self, graph: Graph, kinematics: Kinematics, statements: Mapping[str, Statement]) -> None:
        self._graph, self._kinematics, self._statements = graph, kinematics, list(statements.values())
        self._order = {shaft: i for i, shaft in enumerate([*kinematics.free, *kinematics.chain])}
        self.definitions: dict[Symbol, Expr] = {}
        self._define_speeds()
        #: By root shaft, the inertia that turns with it.
        self.inertias = self._gather_inertias()
        self._implicit = self._add_slopes()
        self._define_flange_torques()

    def speed(self, shaft: int) -> Symbol:
        return speed_of(self._kinematics.namesake(shaft))

    def free_speeds(self, initial: Mapping[int, Expr]) -> tuple[FreeSpeed, ...]:
        ports = {shaft: self._kinematics.namesake(shaft) for shaft in self._kinematics.free}
        return tuple(
            FreeSpeed(
                str(port),
                speed_of(port),
                speed_after(port),
                initial[shaft],
                self._implicit[shaft],
                self._graph.flanges[port].unit,
            )
            for shaft, port in ports.items()
        )

    def shafts(self) -> tuple[Shaft, ...]:
        torques: dict[int, list[Expr]] = defaultdict(list)
        for torque in (torque for statement in self._statements for torque in statement.torques):
            torques[self._graph.shaft_of[torque.port]].append(torque.value)
        chain = self._kinematics.chain
        return tuple(
            Shaft(self._renumbered(chain.get(s, {})), Add(*torques[s]), self.speed(s)) for s in self._order
        )

    def constraints(self) -> tuple[Constraint, ...]:
        kinematics = self._kinematics
        stated = [
            Constraint(
                name=row.name,
                before=row.last_torque,
                after=row.torque,
                initial=S.Zero,
                terms=self._renumbered(kinematics.by_shaft(row.terms)),
                lower=row.lower,
                upper=row.upper,
                compliance=row.compliance,
                bias=row.bias,
            )
            for statement in self._statements
            for row in statement.rows
        ]
        coupling = [shaft for shaft in self._implicit if kinematics.chain.get(shaft)]
        return (*stated, *map(self._inertia_row, coupling))

    def _inertia_row(self, shaft: int) -> Constraint:
        name = f"{self._kinematics.namesake(shaft)}:inertia"
        return Constraint(
            name=name,
            before=Symbol(f"{name}:last"),
            after=Symbol(f"{name}:solved"),
            initial=S.Zero,
            terms={self._order[shaft]: S.One},
            lower=-UNBOUNDED,
            upper=UNBOUNDED,
            compliance=STEP / maximum(self._implicit[shaft], TINY),
            bias=-self.speed(shaft),
        )

    def _renumbered(self, terms: Mapping[int, Expr]) -> dict[int, Expr]:
        return {self._order[shaft]: weight for shaft, weight in terms.items()}

    def _define_speeds(self) -> None:
        namesakes = [self._kinematics.namesake(shaft) for shaft in range(len(self._graph.shafts))]
        for speed in (speed_of, speed_after):
            for port, shaft in self._graph.shaft_of.items():
                if port != namesakes[shaft]:
                    self.definitions[speed(port)] = speed(namesakes[shaft])
            for shaft, terms in self._kinematics.chain.items():
                total = Add(*(weight * speed(namesakes[other]) for other, weight in terms.items()))
                self.definitions[speed(namesakes[shaft])] = total

    def _gather_inertias(self) -> dict[int, Expr]:
        totals: dict[int, Expr] = {}
        for inertia in (inertia for statement in self._statements for inertia in statement.inertias):
            root, factor = self._kinematics.root(self._graph.shaft_of[inertia.port])
            totals[root] = totals.get(root, S.Zero) + inertia.value * factor**2
        return totals

    def _add_slopes(self) -> dict[int, Expr]:
        """The inertias with h·slope added, which is all that an implicit torque changes."""
        totals = dict(self.inertias)
        for torque in (torque for statement in self._statements for torque in statement.torques):
            root, factor = self._kinematics.root(self._graph.shaft_of[torque.port])
            slope = torque.slope
            if not torque.exact and root in self.inertias:
                threshold = _NEGLIGIBLE_SLOPE * self.inertias[root] / STEP
                slope = select(greater(slope * factor**2, threshold), slope, 0)
            self.definitions[torque.used_slope] = slope
            self.definitions[torque.applied] = torque.value - torque.used_slope * _gain(torque.port)
            if slope != S.Zero:
                totals[root] = totals.get(root, S.Zero) + STEP * torque.used_slope * factor**2
        return totals

    def _define_flange_torques(self) -> None:
        """Each eliminated shaft is in balance, which gives the relations' torques, and those give the rest."""
        applied: dict[Port, list[Expr]] = defaultdict(list)
        for statement in self._statements:
            for inertia in statement.inertias:
                applied[inertia.port].append(-inertia.value / STEP * _gain(inertia.port))
            for torque in statement.torques:
                applied[torque.port].append(torque.applied)
            for row in statement.rows:
                for port, weight in row.terms.items():
                    applied[port].append(weight * row.torque)

        relations = self._kinematics.relations
        balances: dict[int, dict[Expr, Expr]] = {shaft: {} for shaft in self._kinematics.chain}
        for relation, equation in zip(relations, self._kinematics.equations, strict=True):
            for shaft in equation.keys() & balances.keys():
                balances[shaft][relation.torque] = equation[shaft]
        for shaft, balance in balances.items():
            load = Symbol(f"{self._kinematics.namesake(shaft)}:load")
            self.definitions[load] = Add(*(t for port in self._graph.shafts[shaft] for t in applied[port]))
            balance[load] = S.One
        for symbol, terms in solve(list(balances.values())[::-1], (r.torque for r in relations)).items():
            self.definitions[symbol] = Add(*(weight * other for other, weight in terms.items()))

        for relation in relations:
            for port, weight in relation.terms.items():
                applied[port].append(weight * relation.torque)
        for port in self._graph.shaft_of:
            self.definitions[torque_into(port)] = -Add(*applied[port])


def _gain(port: Port) -> Expr:
    return speed_after(port) - speed_of(port)
