"""One substep as an unstaged function, which is smooth once the active set is given."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import casadi
from casadi import MX, SX, Function
from sympy import Expr, S, Symbol

from halfshaft.codegen.derivatives import active_set
from halfshaft.codegen.derivatives.translation import Translation
from halfshaft.model import system as symbols
from halfshaft.model.system import Stored, System

# rad/s. As in the C, a slower speed reads exactly 0, since conditions ask whether a shaft is at rest.
_REST = 1e-9
# Rounding to this changes no speed that matters, and has no slope.
_GRAIN = 2.0**-400


def stored_in(system: System) -> list[Stored]:
    """In the order in which an FMU keeps them."""
    return [*system.speeds, *system.constraints, *system.states]


def column(values: Iterable[SX | float]) -> SX:
    return casadi.densify(casadi.vertcat(SX(0, 1), *values))


class Substep:
    """Expressions in `state`, `inputs`, `parameters`, `clock` and the `choices`.

    `clock` holds the substep's length, middle, index and count. `choices` holds whether the substep is
    cautious, and each row's side. Parameters in `values` are numbers, and take no place in `parameters`.
    With `freezable`, the comparisons take the truths in `frozen[1:]` whenever `frozen[0]` is set.
    """

    def __init__(self, system: System, values: Mapping[Symbol, float], *, freezable: bool = False) -> None:
        self.system, stored = system, stored_in(system)
        free = [symbol for symbol in system.parameters.values() if symbol not in values]
        named: list[Sequence[Symbol]] = [
            [each.before for each in stored],
            list(system.inputs.values()),
            free,
            [symbols.STEP, symbols.TIME, symbols.SUBSTEP_INDEX, symbols.SUBSTEP_COUNT],
        ]
        self._leaves = {symbol: SX.sym(symbol.name) for group in named for symbol in group}
        self.state, self.inputs, self.parameters, self.clock = (
            column(self._leaves[symbol] for symbol in group) for group in named
        )
        self.choices = SX.sym("choices", 1 + len(system.constraints))
        self._leaves |= {symbol: SX(value) for symbol, value in values.items()}
        self._leaves |= {symbols.CAUTIOUS: self.choices[0]}
        self._leaves |= {symbols.SOLVER_ROUNDS: SX(1), symbols.SOLVER_RESIDUAL: SX(0)}

        self._frozen, self._truths = [SX.sym("frozen")], list[SX]()
        #: For each comparison, the name of what it is part of.
        self.compared_in: list[str] = []
        definitions = {**system.definitions, **{state.after: state.update for state in system.states}}
        self._value = value = Translation(definitions, self._leaves, *[self._freezable] * freezable)
        self._assemble()
        value.give(self._solved())
        self.after = column(value(each.after) for each in stored)
        self.outputs = column(value(S(output), variable.name) for variable, output in system.outputs.items())
        self._retry = value(system.retry)
        self.frozen, self.truths = column(self._frozen), column(self._truths)

    @property
    def point(self) -> list[SX]:
        return [self.state, self.inputs, self.parameters, self.clock]

    @cached_property
    def initial(self) -> SX:
        """The state at the start, which does not depend on `state`."""
        stored = stored_in(self.system)
        starts = {each.before: each.initial for each in stored} | {each.after: each.before for each in stored}
        leaves = {symbol: leaf for symbol, leaf in self._leaves.items() if symbol not in starts}
        value = Translation({**self.system.definitions, **starts}, leaves | {symbols.CAUTIOUS: SX(0)})
        return column(value(each.before) for each in stored)

    @cached_property
    def choose(self) -> Function:
        """From the `point` to the choices. It has no derivative: a small change makes the same choices."""
        point = self.attempt.mx_in()[:-1]
        choices = MX(self.attempt(*point, 0))
        if not self._retry.is_zero():
            gains_energy = self._thawed("retry", self.choices, [self._retry])(*point, choices)
            cautious = MX(self.attempt(*point, 1))
            choices = MX(casadi.if_else(gains_energy, cautious, choices, True))
        return Function(
            "choose", point, [choices], {"is_diff_in": [False] * len(point), "is_diff_out": [False]}
        )

    @cached_property
    def attempt(self) -> Function:
        """The same, but it is told whether to be cautious."""
        point = [MX.sym(f"point{i}", each.shape) for i, each in enumerate(self.point)]
        cautious, sides = MX.sym("cautious"), MX(0, 1)
        if self.system.constraints:
            guess = active_set.first_guess(self.slips, self.compliances, self.lower, self.upper)
            posed = [self._matrix, self._unloaded, self.lower, self.upper, guess]
            problem = self._thawed("problem", self.choices[0], posed)
            sides = MX(active_set.search(self._matrix.sparsity())(*problem(*point, cautious)))
        return Function("attempt", [*point, cautious], [casadi.vertcat(cautious, sides)])

    def _thawed(self, name: str, given: SX, results: list[SX]) -> Function:
        results = casadi.substitute(results, [self.frozen], [SX.zeros(self.frozen.shape)])
        return Function(name, [*self.point, given], results, {"cse": True})

    def _freezable(self, holds: SX, name: str) -> SX:
        if any(casadi.is_equal(holds.dep(i), self.clock[2]) for i in range(holds.n_dep())):
            return holds  # which substep of a step this is does not switch anything
        self._frozen.append(SX.sym(f"truth{len(self._truths)}"))
        self._truths.append(holds)
        self.compared_in.append(name)
        return casadi.if_else(self._frozen[0], self._frozen[-1], holds)

    def _assemble(self) -> None:
        system, value, count = self.system, self._value, len(self.system.speeds)
        shafts = [casadi.sparsify(row) for row in casadi.vertsplit(SX.eye(count))]

        def by_free_speeds(terms: Mapping[int, Expr]) -> SX:
            return sum((value(weight) * shafts[shaft] for shaft, weight in terms.items()), SX(1, count))

        for shaft in system.shafts[count:]:
            shafts.append(by_free_speeds(shaft.terms))
        rows = system.constraints
        self.jacobian = casadi.vertcat(SX(0, count), *(by_free_speeds(row.terms) for row in rows))
        self.lower, self.upper, self.compliances, biases = (
            column(value(getattr(row, field), row.name) for row in rows)
            for field in ("lower", "upper", "compliance", "bias")
        )
        self.slips = self.jacobian @ self.state[:count] + biases
        self._mobilities = column(self.clock[0] / value(speed.inertia) for speed in system.speeds)
        applied = casadi.vertcat(*shafts).T @ column(value(shaft.torque) for shaft in system.shafts)
        self._gains = self._mobilities * applied
        self._unloaded = casadi.densify(self.jacobian @ self._gains + self.slips)
        matrix = self.jacobian @ casadi.diag(self._mobilities) @ self.jacobian.T
        self._matrix = casadi.triu2symm(casadi.triu(matrix)) + casadi.diag(self.compliances)

    def _solved(self) -> dict[Symbol, SX]:
        system, gains, torques = self.system, self._gains, SX(0, 1)
        if system.constraints:
            sides = self.choices[1:]
            correction = active_set.corrector(self._matrix, sides)
            torques = active_set.held_torques(sides, self.lower, self.upper)
            gains = gains + self._mobilities * (self.jacobian.T @ torques)
            for _ in range(active_set.PASSES):
                change = correction(self.jacobian @ gains + self.slips + self.compliances * torques)
                torques, gains = torques + change, gains + self._mobilities * (self.jacobian.T @ change)
        speeds = self.state[: len(system.speeds)] + gains
        speeds -= casadi.if_else(casadi.fabs(speeds) < _REST, casadi.floor(speeds / _GRAIN) * _GRAIN, 0)
        solved = casadi.vertsplit(casadi.vertcat(speeds, torques))
        return dict(zip((each.after for each in (*system.speeds, *system.constraints)), solved, strict=True))
