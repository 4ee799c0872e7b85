"""The straight-line functions that make up a step, as CasADi expressions over named arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import casadi
from casadi import SX
from sympy import Expr, S, Symbol

from halfshaft.codegen import qp
from halfshaft.codegen.staging import Slots, Stage, Stages, Translation, pairwise_sum
from halfshaft.model import system as symbols
from halfshaft.model.definitions import in_dependency_order
from halfshaft.model.system import Stored, System

# rad/s. A slower free speed becomes exactly 0: a held wheel reads 0.0, and nothing decays into subnormals.
_REST = 1e-9

#: The array `clock`, in the order of `ClockField` in state.h.
CLOCK = (
    symbols.STEP,
    symbols.TIME,
    symbols.SUBSTEP_INDEX,
    symbols.CAUTIOUS,
    symbols.SOLVER_ROUNDS,
    symbols.SOLVER_RESIDUAL,
)


@dataclass(frozen=True)
class Kernel:
    name: str
    purpose: str
    writes: Mapping[str, Sequence[SX]]  # by array; what it reads follows from these


@dataclass(frozen=True)
class OutputSource:
    array: str
    index: int
    group: int | None = None  # the kernel that fills it on demand


class Kernels:
    """`arrays` maps each array's name to the symbols by which kernels read it."""

    def __init__(self, system: System) -> None:
        self._system = system
        self.stored: list[Stored] = [*system.speeds, *system.constraints, *system.states]
        self._constants, self._carried, self._matrix, self._vector = map(
            Slots, ("constants", "carried", "matrix", "vector")
        )
        named = {
            "parameters": list(system.parameters.values()),
            "inputs": list(system.inputs.values()),
            "clock": list(CLOCK),
            "before": [stored.before for stored in self.stored],
            "after": [stored.after for stored in self.stored],
        }
        self._leaves = {symbol: SX.sym(symbol.name) for array in named.values() for symbol in array}
        self.arrays: dict[str, list[SX]] = {
            name: [self._leaves[s] for s in array] for name, array in named.items()
        }
        self.arrays |= {
            slots.name: slots.symbols
            for slots in (self._constants, self._carried, self._matrix, self._vector)
        }

        known = dict.fromkeys(self._leaves, Stage.START)
        known |= dict.fromkeys([*named["parameters"], symbols.STEP], Stage.CONSTANT)
        known |= dict.fromkeys([*named["after"], symbols.SOLVER_ROUNDS, symbols.SOLVER_RESIDUAL], Stage.END)
        self._stages = Stages(system.definitions, known)
        self._constant = Translation(self._stages, self._leaves_by(Stage.CONSTANT), Stage.CONSTANT)
        self._start = Translation(self._stages, self._leaves_by(Stage.START), Stage.START, self._hand_over)

        problem, bounds = self._problem()
        solving, advance = self._solving(problem), self._advance()
        self.outputs: list[OutputSource] = []
        self.output_kernels = self._outputs()
        requirements = [self._constant(requirement.holds) for requirement in system.requirements]
        handed_on = {slots.name: slots.values for slots in (self._matrix, self._vector, self._carried)}
        self.step_kernels = [
            Kernel("check", "Whether each rule between parameters holds", {"holds": requirements}),
            Kernel(
                "hoist",
                "What depends only on the parameters and the substep's length",
                {"constants": self._constants.values},
            ),
            self._initialize(),
            Kernel("assemble", "The substep's problem, from the state at its start", handed_on | bounds),
            *solving,
            advance,
        ]

    def _leaves_by(self, stage: Stage) -> dict[Symbol, SX]:
        return {symbol: leaf for symbol, leaf in self._leaves.items() if self._stages.of(symbol) <= stage}

    def _hand_over(self, expression: Expr, stage: Stage) -> SX:
        if stage == Stage.CONSTANT:
            return self._constants.holding(self._constant(expression))
        return self._carried.holding(self._start(expression))

    def _passed(self, slots: Slots, expression: Expr) -> SX:
        """What the solver reads an expression as: through `slots` only if it changes from substep to substep."""
        value = self._start(expression)
        return value if self._stages.of(expression) <= Stage.CONSTANT else slots.holding(value)

    def _problem(self) -> tuple[qp.Problem, dict[str, list[SX]]]:
        """`matrix` holds all that the factors depend on, so they stand for as long as it does."""
        system, start = self._system, self._start

        def weights(terms: Mapping[int, Expr]) -> dict[int, SX]:
            return {index: self._passed(self._matrix, weight) for index, weight in terms.items()}

        mobilities = [symbols.STEP / speed.inertia for speed in system.speeds]
        chain = [{shaft: start(weight) for shaft, weight in each.terms.items()} for each in system.shafts]
        felt = qp.reflect(chain, [start(shaft.torque) for shaft in system.shafts], len(system.speeds))
        unconstrained = [
            start(speed.before) + start(mobility) * torque
            for speed, mobility, torque in zip(system.speeds, mobilities, felt, strict=True)
        ]
        bounds = {
            side: [start(getattr(row, side)) for row in system.constraints] for side in ("lower", "upper")
        }
        for side in bounds:
            self.arrays[side] = _symbols(side, len(system.constraints))

        def bound(side: str, index: int) -> SX:
            return bounds[side][index] if bounds[side][index].is_constant() else self.arrays[side][index]

        rows = [
            qp.Row(
                terms=weights(row.terms),
                jacobian={index: self._jacobian_entry(entry) for index, entry in row.jacobian.items()},
                compliance=self._passed(self._matrix, row.compliance),
                bias=self._passed(self._vector, row.bias),
                lower=bound("lower", index),
                upper=bound("upper", index),
            )
            for index, row in enumerate(system.constraints)
        ]
        problem = qp.Problem(
            speeds=[self._vector.holding(speed) for speed in unconstrained],
            mobilities=[self._passed(self._matrix, mobility) for mobility in mobilities],
            shafts=[weights(shaft.terms) for shaft in system.shafts],
            rows=rows,
        )
        return problem, bounds

    def _jacobian_entry(self, entry: Expr) -> SX:
        """Only the symbols that change go through `matrix`; their products are left to the factoring."""
        changing = [s for s in sorted(entry.free_symbols, key=str) if self._stages.of(s) > Stage.CONSTANT]
        if not changing:
            return self._start(entry)
        leaves = self._leaves_by(Stage.CONSTANT) | {s: self._passed(self._matrix, s) for s in changing}
        return Translation(self._stages, leaves, Stage.START, self._hand_over)(entry)

    def _solving(self, problem: qp.Problem) -> list[Kernel]:
        factorization = qp.Factorization([row.jacobian for row in problem.rows])
        sizes = {"is_free": len(problem.rows), "trial": len(problem.rows), "factors": factorization.size}
        self.arrays |= {name: _symbols(name, size) for name, size in sizes.items()}
        factors = factorization.factor(problem, self.arrays["is_free"])
        result = qp.newton_round(problem, factorization, self.arrays["factors"], self.arrays["trial"])
        speeds = [casadi.if_else(casadi.fabs(speed) < _REST, 0, speed) for speed in result.speeds]
        solved = {"after": [*speeds, *result.torques], "errors": result.errors, "residual": [result.residual]}
        return [
            Kernel("factor", "LDL' of the rows that are free", {"factors": factors}),
            Kernel(
                "newton", "One round: the torques and speeds with the other rows held at their bounds", solved
            ),
        ]

    def _advance(self) -> Kernel:
        """A state's new value is itself defined here, since other updates may use it."""
        states = self._system.states
        updates = {state.after: state.update for state in states}
        definitions = in_dependency_order({**self._system.definitions, **updates})
        leaves = {symbol: leaf for symbol, leaf in self._leaves.items() if symbol not in updates}
        stages = Stages(definitions, {symbol: self._stages.of(symbol) for symbol in leaves})

        def hand_over(expression: Expr, stage: Stage) -> SX | None:
            return self._hand_over(expression, stage) if self._stages.of(expression) == stage else None

        end = Translation(stages, leaves, Stage.END, hand_over)
        values = [end(state.after) for state in states]
        checksum = pairwise_sum([*(self._leaves[speed.after] for speed in self._system.speeds), *values])
        writes = {"states": values, "verdict": [checksum, end(self._system.retry)]}
        return Kernel(
            "advance",
            "The states after the substep, a sum that is finite if all is, and whether to retry",
            writes,
        )

    def _initialize(self) -> Kernel:
        """Nothing has been solved yet, so each value after equals the one before."""
        starts = {stored.before: stored.initial for stored in self.stored}
        starts |= {stored.after: stored.before for stored in self.stored}
        leaves = {symbol: leaf for symbol, leaf in self._leaves.items() if symbol not in starts}
        definitions = in_dependency_order({**self._system.definitions, **starts})
        initial = Translation(Stages(definitions, dict.fromkeys(leaves, Stage.START)), leaves, Stage.LITERAL)
        return Kernel(
            "initialize", "The state at the start", {"after": [initial(s.before) for s in self.stored]}
        )

    def _outputs(self) -> list[Kernel]:
        """A stored value is read where it lies. The rest are grouped by component and worked out on demand."""

        def already_known(expression: Expr, stage: Stage) -> SX | None:
            if stage == Stage.CONSTANT:
                return self._hand_over(expression, stage)
            return self._carried.find(self._start(expression))

        end = Translation(self._stages, self._leaves, Stage.END, already_known)
        in_place = {
            s.element_hash(): (name, i)
            for name in ("after", "clock", "carried")
            for i, s in enumerate(self.arrays[name])
        }
        groups: dict[str, list[tuple[int, SX]]] = {}
        for position, (variable, expression) in enumerate(self._system.outputs.items()):
            value = end(S(expression))
            if (place := in_place.get(value.element_hash())) is None:
                groups.setdefault(variable.name.rpartition(".")[0] or variable.name, []).append(
                    (position, value)
                )
            self.outputs.append(OutputSource(*(place or ("outputs", 0))))
        kernels, filled = [], 0
        for group, members in enumerate(groups.values()):
            for offset, (position, _) in enumerate(members):
                self.outputs[position] = OutputSource("outputs", filled + offset, group)
            kernels.append(
                Kernel(f"outputs{group}", "Outputs", {f"outputs + {filled}": [v for _, v in members]})
            )
            filled += len(members)
        return kernels


def _symbols(name: str, count: int) -> list[SX]:
    return [SX.sym(f"{name}{index}") for index in range(count)]
