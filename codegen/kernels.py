"""The straight-line functions that make up a step, as CasADi expressions over named arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import casadi
from casadi import SX
from sympy import Add, Expr, S, Symbol

from halfshaft.codegen import qp
from halfshaft.codegen.staging import Slots, Stage, Stages, Translation
from halfshaft.model import system as symbols
from halfshaft.model.base.definitions import in_dependency_order
from halfshaft.model.base.linear import weighted_sum
from halfshaft.model.system import Stored, System

# rad/s. A slower free speed becomes exactly 0: a held wheel reads 0.0, and nothing decays into subnormals.
_REST = 1e-9

# Operations. Outputs that take more share one kernel, or each would repeat the work of a long chain of shafts.
_COSTLY_OUTPUT = 150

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
        slots = [Slots(name) for name in ("constants", "carried", "matrix", "vector", "factors")]
        self._constants, self._carried, self._matrix, self._vector, self._factors = slots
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
        self.arrays |= {each.name: each.symbols for each in slots}
        self.arrays |= {name: _symbols(name, len(system.constraints)) for name in ("side", "trial")}
        self.arrays["gains"] = _symbols("gains", len(system.speeds))

        known = dict.fromkeys(self._leaves, Stage.START)
        known |= dict.fromkeys([*named["parameters"], symbols.STEP], Stage.CONSTANT)
        known |= dict.fromkeys([*named["after"], symbols.SOLVER_ROUNDS, symbols.SOLVER_RESIDUAL], Stage.END)
        self._stages = Stages(system.definitions, known)
        self._constant = Translation(self._stages, self._leaves_by(Stage.CONSTANT), Stage.CONSTANT)
        self._start = Translation(self._stages, self._leaves_by(Stage.START), Stage.START, self._hand_over)

        solving, advance = self._solving(self._problem()), self._advance()
        self.outputs: list[OutputSource] = []
        self.output_kernels = self._outputs()
        requirements = [self._constant(requirement.holds) for requirement in system.requirements]
        handed_on = {each.name: each.values for each in (self._matrix, self._vector, self._carried)}
        self.step_kernels = [
            Kernel("check", "Whether each rule between parameters holds", {"holds": requirements}),
            Kernel(
                "hoist",
                "What depends only on the parameters and the substep's length",
                {"constants": self._constants.values},
            ),
            self._initialize(),
            Kernel("assemble", "The substep's problem, from the state at its start", handed_on),
            *solving,
            advance,
        ]

    def _leaves_by(self, stage: Stage) -> dict[Symbol, SX]:
        return {symbol: leaf for symbol, leaf in self._leaves.items() if self._stages.of(symbol) <= stage}

    def _hand_over(self, expression: Expr, stage: Stage) -> SX:
        if stage == Stage.CONSTANT:
            return self._constants.holding(self._constant(expression))
        return self._carried.holding(self._start(expression))

    def _watched(self, expression: Expr) -> SX:
        """What the factors read an expression as: through `matrix`, if it can change between substeps."""
        value = self._start(expression)
        return value if self._stages.of(expression) <= Stage.CONSTANT else self._matrix.copying(value)

    def _problem(self) -> qp.Problem:
        """`matrix` holds all that the factors depend on, so they stand for as long as it does."""
        system, start, passed = self._system, self._start, self._vector.holding

        def translated(terms: Mapping[int, Expr]) -> dict[int, SX]:
            return {shaft: start(weight) for shaft, weight in terms.items()}

        def weights(terms: Mapping[int, Expr]) -> dict[int, SX]:
            return {shaft: self._watched(weight) for shaft, weight in terms.items()}

        count = len(system.speeds)
        chain = {i: translated(shaft.terms) for i, shaft in enumerate(system.shafts) if i >= count}
        felt = qp.reflect(chain, {i: start(shaft.torque) for i, shaft in enumerate(system.shafts)})
        mobilities = [symbols.STEP / speed.inertia for speed in system.speeds]
        sums, terms = _without_multiples(system)
        rows = [
            qp.Row(
                terms=weights(terms[index]),
                compliance=self._watched(row.compliance),
                error=passed(
                    start(Add(*(w * system.shafts[i].speed for i, w in row.terms.items()), row.bias))
                ),
                lower=-passed(start(row.upper)) if row.lower == -row.upper else passed(start(row.lower)),
                upper=passed(start(row.upper)),
                side=self.arrays["side"][index],
            )
            for index, row in enumerate(system.constraints)
        ]
        return qp.Problem(
            gains=[passed(start(mobility) * felt[i]) for i, mobility in enumerate(mobilities)],
            mobilities=[self._watched(mobility) for mobility in mobilities],
            sums={shaft: weights(each) for shaft, each in sums.items()},
            rows=rows,
        )

    def _solving(self, problem: qp.Problem) -> list[Kernel]:
        factors, count, rows = qp.Factors(problem, self._factors.holding), len(problem.gains), problem.rows
        before, after, gains = (self.arrays[name] for name in ("before", "after", "gains"))

        def results(result: qp.Round) -> dict[str, list[SX]]:
            return {"torques": result.torques, "gains": result.gains}

        first, later = (
            factors.first_round(before[count:][: len(rows)]),
            factors.next_round(self.arrays["trial"]),
        )
        torques = after[count:][: len(rows)]
        errors = qp.row_errors(problem, gains, torques)
        speeds = [speed + gain for speed, gain in zip(before[:count], gains, strict=True)]
        judged = {
            "after": [casadi.if_else(casadi.fabs(speed) < _REST, 0, speed) for speed in speeds],
            "errors": errors,
            "residual": [qp.residual(problem, torques, errors)],
        }
        bounds = {"lower": [row.lower for row in rows], "upper": [row.upper for row in rows]}
        return [
            Kernel("factor", "LDL' of the rows that are free", {"factors": self._factors.values}),
            Kernel("first_round", "The torques on the last substep's active set", results(first)),
            Kernel("next_round", "The torques on another, from trial torques", results(later)),
            Kernel("judge", "The speeds that a round leaves, and how far it is from the answer", judged),
            Kernel("bounds", "Every row's bounds, for the search for the active set", bounds),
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
        writes = {"states": [end(state.after) for state in states], "retry": [end(self._system.retry)]}
        return Kernel("advance", "The states after the substep, and whether to repeat it", writes)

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
                owner = variable.name.rpartition(".")[0] or variable.name
                is_cheap = casadi.n_nodes(value) <= _COSTLY_OUTPUT
                groups.setdefault(owner if is_cheap else "", []).append((position, value))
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


def _without_multiples(system: System) -> tuple[dict[int, dict[int, Expr]], list[dict[int, Expr]]]:
    """The shafts that the rows rest on, and the rows' terms. A plain multiple of a shaft gives way to it."""
    count = len(system.speeds)
    needed = {shaft for row in system.constraints for shaft in row.terms}
    for shaft in reversed(range(count, len(system.shafts))):
        if shaft in needed:
            needed |= system.shafts[shaft].terms.keys()
    stands_for = {shaft: {shaft: S.One} for shaft in needed}

    def resolved(terms: Mapping[int, Expr]) -> dict[int, Expr]:
        return weighted_sum((weight, stands_for[shaft]) for shaft, weight in terms.items())

    sums: dict[int, dict[int, Expr]] = {}
    for shaft in sorted(needed - set(range(count))):
        terms = resolved(system.shafts[shaft].terms)
        (sums if len(terms) > 1 else stands_for)[shaft] = terms
    return sums, [resolved(row.terms) for row in system.constraints]


def _symbols(name: str, count: int) -> list[SX]:
    return [SX.sym(f"{name}{index}") for index in range(count)]
